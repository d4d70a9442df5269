"""The keys that settle what a reader would otherwise infer. Each follows its file's key."""

from typing import Annotated, Literal

from pydantic import Field

from slicecosim.options import CommaSeparated, Options

FILE_KEY = "<key>"
"""In a reader's messages, it stands for the key that names the file."""

Names = Annotated[tuple[str, ...], CommaSeparated]
Pair = Annotated[tuple[float, float], CommaSeparated]


class TableOptions(Options):
    sheet: str | None = None
    """Name of the workbook's sheet; by default the longest"""
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = None
    """Separator of the cells in a text file"""
    header: Annotated[int, Field(ge=1)] | Literal["none"] | None = None
    """Line number of the column names, or none; lines above it are skipped"""
    decimal: Literal["point", "comma"] | None = None
    """Decimal mark; the other one separates thousands"""
    where: Names = ()
    """Row filter: a list of COLUMN=VALUE, all of which must hold"""


class TimeOptions(TableOptions):
    time: Names = ()
    """Columns that form the time, such as Date,Hour; or none"""
    time_format: str | None = None
    """A strptime format such as %d/%m/%Y %H:%M; for numbers s, ms, us, ns, min, h or excel"""


class SeriesOptions(TimeOptions):
    aggregate: Literal["sum", "mean"] | None = None
    """How rows with the same time are combined"""


class LoadOptions(SeriesOptions):
    zone: str | None = None
    """Time zone, such as Europe/Berlin or +09:00, for times with an offset and epoch times"""


class ChannelOptions(SeriesOptions):
    unit: Literal["snr_db", "cqi"] | None = None
    """Meaning of the values; by default cqi if the column's name contains CQI"""
    period_s: float = Field(1, ge=1e-3, le=1e6)
    """Time between two rows of a table without times"""


class CaptureOptions(TimeOptions):
    ue: Names = ()
    """Addresses of the UE"""


class RequestOptions(CaptureOptions):
    label: str | None = None
    """Column of the class labels"""
    group: str | None = None
    """Column whose groups are held out together; by default the first feature"""
    features: Names = ()
    """Columns of the features; by default all except the label and identifiers"""
    classes: Names = ()
    """Class names of the labels, as a list of LABEL=NAME"""


class SiteOptions(TableOptions):
    latitude: str | None = None
    """Column of the latitude in degrees"""
    longitude: str | None = None
    """Column of the longitude in degrees"""
    x: str | None = None
    """Column of the eastward coordinate in metres"""
    y: str | None = None
    """Column of the northward coordinate in metres"""
    height: str | None = None
    """Column of the antenna height above ground in metres, or none"""
    azimuth: str | None = None
    """Column of the boresight in degrees clockwise from north, or none; a row is then a sector"""
    power: str | None = None
    """Column of the transmit power in dBm, or none"""
    area: Annotated[tuple[float, float, float], CommaSeparated] | None = None
    """Selects the sites in a circle: LATITUDE,LONGITUDE,RADIUS_M or X,Y,RADIUS_M"""


class MobilityOptions(Options):
    start_s: float | None = None
    """Time of the trace at which an episode starts; by default its first"""
    end_s: float | None = None
    """Time of the trace after which it is not read"""
    unit: Literal["metres", "degrees"] | None = None
    """Unit of x and y; degrees are longitude and latitude, as from --fcd-output.geo"""
    origin: Pair | None = None
    """LATITUDE,LONGITUDE of the point 0,0 of whichever of the trace and the sites is in metres"""
    offset: Pair | None = None
    """X,Y in metres that are added to every position"""
    presence: Literal["listed", "always"] | None = None
    """Whether a vehicle exists only between its first and last record, or always"""
