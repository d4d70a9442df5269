"""A packet capture, with directions relative to the UE."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from slicecosim.data import times
from slicecosim.data.addresses import infer_ue_addresses, normalize_address, parse_address
from slicecosim.data.cache import read_cached
from slicecosim.data.content import read_content
from slicecosim.data.dataset import Dataset, create_preview
from slicecosim.data.numbers import parse_numbers
from slicecosim.data.options import CaptureOptions
from slicecosim.data.pcap import is_pcap, parse_pcap
from slicecosim.data.table import Table, format_count, parse_table
from slicecosim.errors import InputError
from slicecosim.files import resolve_path

# Wireshark's column titles and tshark's field names, in order of preference.
_TIME_NAMES = ("time|wscol(cls)?time", "frametime(relative|epoch)", "frametime(utc)?")
_SIZE_NAMES = ("length|framelen|wscol(packet)?length", "iplen")
_ADDRESS_NAMES = {
    "source": "source|wscol(source|defsrc)|ip(v6)?src",
    "destination": "destination|wscol(destination|defdst)|ip(v6)?dst",
}


def read_capture(
    text: str, options: CaptureOptions | None = None, context: Mapping[str, str] | None = None
) -> Dataset:
    """Read the capture file `text` with `parse_capture`."""
    path = resolve_path(text)
    return parse_capture(text, path, read_cached(read_content, path), options or CaptureOptions())


def parse_capture(text: str, path: Path, content: bytes, options: CaptureOptions) -> Dataset:
    """Convert a pcap or pcapng file, or a table from Wireshark or tshark.

    Args:
        text: The file's path, as the setting gives it.
        path: Where it is.
        content: Its bytes.
        options: What is not to be inferred.

    Returns:
        A row for each of the UE's packets: seconds since the first, bytes, and 1 for the uplink.

    Raises:
        InputError: A column is missing, a cell is invalid, or the packets span less than 1 ms.
    """
    if is_pcap(content):
        try:
            packets = parse_pcap(content)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        table = Table(path, hashlib.sha256(content).hexdigest(), pd.DataFrame(), None, {}, [])
    else:
        table = parse_table(path, content, options)
        packets = _parse_packet_table(table, options)
    packets = packets.sort_values("time", kind="stable")
    is_uplink, is_downlink = _find_directions(table, packets, options)
    if other_count := int((~is_uplink & ~is_downlink).sum()):
        table.remarks.append(f"{format_count(other_count, 'other packet')} not from or to the UE")
    rows = (
        packets[["time", "size"]]
        .assign(uplink=is_uplink)[is_uplink | is_downlink]
        .to_numpy(float, copy=True)
    )
    if not len(rows) or (duration_s := rows[-1, 0] - rows[0, 0]) < 1e-3:
        raise table.create_error("needs packets of the UE that span at least 1 ms")
    rows[:, 0] -= rows[0, 0]
    summary = (
        f"{is_uplink.sum()} uplink and {is_downlink.sum()} downlink packets over {duration_s:.0f} s"
    )
    bits, edges = np.histogram(rows[:, 0], 200, weights=8 * rows[:, 1])
    preview = create_preview(
        edges[1:], bits / np.diff(edges) / 1e6, "time (s)", "both directions (Mb/s)"
    )
    return Dataset(text, rows, table.create_note(summary), table.sha256, preview=preview)


def _parse_packet_table(table: Table, options: CaptureOptions) -> pd.DataFrame:
    def find_first(patterns: tuple[str, ...], title: str) -> int:
        return next(
            (index for name in patterns for index in table.match_columns(name)), 0
        ) or table.find_column(title)

    time_columns = list(map(table.find_column, options.time)) or [find_first(_TIME_NAMES, "Time")]
    table.inferences["time"] = table.format_columns(time_columns)
    size_column = find_first(_SIZE_NAMES, "Length")
    sizes = parse_numbers(table, size_column)
    table.reject_first_invalid(
        ~sizes.between(1, 10**6), size_column, "is not a packet size in bytes"
    )
    seconds = times.parse_times(table, time_columns, options.time_format, "s").seconds
    packets = pd.DataFrame({"time": seconds, "size": sizes, "is_request": False})
    find_first((_ADDRESS_NAMES["source"],), "Source")
    for name, pattern in _ADDRESS_NAMES.items():
        for column in table.match_columns(pattern):  # tshark has a column for each IP version
            codes, texts = table.cells[column].factorize()
            # Of nested headers, as in ICMP errors, tshark lists the outer address first.
            addresses = pd.Index(texts).map(lambda text: normalize_address(text.partition(",")[0]))
            cells = pd.Series(addresses.take(codes), index=packets.index)
            packets[name] = cells.where(cells != "", packets[name]) if name in packets else cells
    for column in table.match_columns("(wscol)?protocol")[:1]:
        # A DNS reply repeats its query, so it is longer.
        is_dns = table.cells[column].str.upper() == "DNS"
        means = sizes[is_dns].groupby(packets["source"]).mean()
        packets["is_request"] = is_dns & (packets["source"].map(means) < means.max())
    return packets


def _find_directions(
    table: Table, packets: pd.DataFrame, options: CaptureOptions
) -> tuple[pd.Series[bool], pd.Series[bool]]:
    ends = packets.filter(["source", "destination"])
    if addresses := list(map(normalize_address, options.ue)):
        for address in addresses:
            if not ends.eq(address).any(axis=None):
                frequent = ", ".join(ends["source"].value_counts().index[:3])
                raise table.create_error(
                    f"has no packet of {address}; its main sources are {frequent}"
                )
        table.inferences["ue"] = ",".join(addresses)
    else:
        evidence = infer_ue_addresses(packets)
        addresses = list(evidence)
        table.inferences["ue"] = ",".join(
            f"{address} ({text})" for address, text in evidence.items()
        )
    is_uplink = packets["source"].isin(addresses)
    if "destination" in packets:
        return is_uplink, packets["destination"].isin(addresses) & ~is_uplink
    sources = packets["source"].unique()
    peers = (
        [text for text in sources if parse_address(text)]
        if any(map(parse_address, addresses))
        else sources
    )
    return is_uplink, packets["source"].isin(peers) & ~is_uplink
