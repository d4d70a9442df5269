"""A file's cells as text: delimited text, spreadsheets and Parquet."""

import collections
import csv
import io
from pathlib import Path
from typing import NamedTuple

import clevercsv
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import python_calamine

from slicecosim.data.content import detect_encoding
from slicecosim.data.options import FILE_KEY, TableOptions
from slicecosim.errors import InputError

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_SAMPLE_LINES = 60
_MAX_COLUMNS = 2000
_BLOCK_BYTES = 4_000_000


class Cells(NamedTuple):
    frame: pd.DataFrame
    """Trimmed text; the index is the line in the file."""
    inferences: dict[str, str]


def read_cells(path: Path, content: bytes | Path, options: TableOptions) -> Cells:
    """The suffix of `path` selects the format. Only Parquet can have a directory as `content`."""
    suffix = path.suffix.lower()
    try:
        if isinstance(content, Path) or suffix == ".parquet":
            return _read_parquet(content if isinstance(content, Path) else io.BytesIO(content))
        if suffix in SPREADSHEET_SUFFIXES:
            return _read_sheet(content, options.sheet)
        return _read_text(content, detect_encoding(content), options.separator)
    except (
        OSError,
        ValueError,
        csv.Error,
        clevercsv.Error,
        python_calamine.CalamineError,
    ) as error:
        raise InputError(f"{path}: {error}") from None


def _read_parquet(source: Path | io.BytesIO) -> Cells:
    frame = pd.read_parquet(source)
    if frame.index.name or isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.reset_index()
    body = frame.astype(str).fillna("").set_axis(range(frame.shape[1]), axis=1)
    cells = pd.concat([pd.DataFrame([list(map(str, frame.columns))]), body])
    return Cells(cells.set_axis(range(1, len(cells) + 1)), {"header": "1"})


def _read_sheet(content: bytes, name: str | None) -> Cells:
    workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = {title.casefold(): title for title in workbook.sheet_names}
    if name is not None and name.casefold() not in names:
        raise ValueError(f"has no sheet {name!r}, only {', '.join(names.values())}")
    sheets = (
        workbook.get_sheet_by_name(title, load_merged_cells=False)
        for title in (names.values() if name is None else [names[name.casefold()]])
    )
    sheet = max(sheets, key=lambda sheet: sheet.height)  # the others are usually notes
    rows = [
        [str(cell).removesuffix(".0").strip() for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    frame = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=str)
    return Cells(frame, {"sheet": f"{sheet.name} (of {', '.join(names.values())})"})


def _read_text(content: bytes, encoding: str, separator_name: str | None) -> Cells:
    head = content[:200_000].decode(encoding, "ignore").removeprefix("\N{BYTE ORDER MARK}")
    if not (sample := [line for line in head.splitlines() if line.strip()][:_SAMPLE_LINES]):
        raise ValueError("holds no rows")
    separator = _SEPARATORS[separator_name] if separator_name else _detect_separator(sample)
    widths = collections.Counter(map(len, csv.reader(sample, delimiter=separator)))
    if (width := widths.most_common(1)[0][0]) > _MAX_COLUMNS:
        raise ValueError(f"has more than {_MAX_COLUMNS} columns")
    other_rows: dict[int, str] = {}

    def keep_other_row(row: pa.csv.InvalidRow) -> str:
        other_rows[row.number] = row.text
        return "skip"

    names = list(map(str, range(width)))
    try:
        table = pa.csv.read_csv(
            pa.py_buffer(content),
            pa.csv.ReadOptions(
                use_threads=False, column_names=names, block_size=_BLOCK_BYTES, encoding=encoding
            ),
            pa.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=keep_other_row,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:  # a cell is larger than a block
        numbers = (
            number for number, line in enumerate(io.BytesIO(content), 1) if line.count(b'"') % 2
        )
        raise ValueError(
            f"line {next(numbers, 1)}: a quote opens a cell that does not end"
        ) from None
    index = pd.RangeIndex(1, len(table) + len(other_rows) + 1).difference(list(other_rows))
    frame = table.to_pandas().set_axis(index).set_axis(range(width), axis=1)
    del table
    if other_rows:  # titles, comments, and rows that omit their last cells
        split_rows = [
            next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])[:_MAX_COLUMNS]
            for text in other_rows.values()
        ]
        other_frame = pd.DataFrame(split_rows, index=list(other_rows), dtype=str)
        frame = pd.concat([frame, other_frame]).sort_index().fillna("")
    if len(frame) < content.count(b"\n") + (not content.endswith(b"\n")) or b"\n" not in content:
        _reject_open_quotes(frame, separator, width)
    for column in frame:
        if not (cells := frame[column].str.strip()).equals(frame[column]):
            frame[column] = cells
    pa.default_memory_pool().release_unused()
    name = next((name for name, text in _SEPARATORS.items() if text == separator), "none")
    return Cells(frame, {"separator": name})


def _detect_separator(sample: list[str]) -> str:
    """A file with one column gets a separator that does not occur."""
    lines = "\n".join(line for line in sample if not line.startswith("#")) or sample[0]
    # Dates and names contain spaces, so a space separates only where nothing else can.
    candidates = [separator for separator in ",;\t|" if separator in lines] or [" "]
    dialect = clevercsv.Detector().detect(lines, delimiters=candidates)
    if dialect is None:
        raise ValueError(f"has no evident separator; set {FILE_KEY}.separator")
    return dialect.delimiter or "\x1f"


def _reject_open_quotes(frame: pd.DataFrame, separator: str, width: int) -> None:
    """A cell may have line breaks, but not a line that is a row of the table."""
    row_pattern = rf"[\r\n](?:[^\r\n]*[{separator}]){{{min(width - 1, 50)}}}"
    for column in frame:
        if (is_open := frame[column].str.contains(row_pattern)).any():
            raise ValueError(
                f"line {is_open.idxmax()}: a quote opens a cell that runs over the following rows"
            )
