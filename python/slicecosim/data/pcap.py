"""The packets of a pcap or pcapng file."""

import functools
import io
import ipaddress
import logging
import struct
from typing import Any

import pandas as pd

_MAGIC_NUMBERS = tuple(
    map(bytes.fromhex, ("a1b2c3d4", "d4c3b2a1", "a1b23c4d", "4d3cb2a1", "0a0d0d0a"))
)
_ETHERNET = 1
# By link type: the offsets of the EtherType, if there is one, and of the IP header.
_LINK_LAYERS = {
    _ETHERNET: (12, 14),
    113: (14, 16),
    276: (0, 20),
    0: (None, 4),
    108: (None, 4),
} | dict.fromkeys((12, 14, 101, 228, 229), (None, 0))
_IP_TYPES, _VLAN_TYPES = (b"\x08\x00", b"\x86\xdd"), (b"\x81\x00", b"\x88\xa8")
_TCP, _UDP, _FIRST_UNPRIVILEGED_PORT = 6, 17, 1024


def is_pcap(content: bytes) -> bool:
    return content.startswith(_MAGIC_NUMBERS)


def parse_pcap(content: bytes) -> pd.DataFrame:
    """Return `time`, `size` on the wire, `source`, `destination` and `is_request` by packet number.

    Addresses are empty without IP. A request goes from an unprivileged to a privileged port.

    Raises:
        ValueError: The file is truncated or corrupt, or has an unsupported link type.
    """
    from scapy.error import Scapy_Exception  # slow to import, and few runs need it
    from scapy.utils import RawPcapReader

    problems = _ProblemCollector()
    logger = logging.getLogger("scapy.runtime")
    logger.filters.insert(0, problems)
    rows = []
    try:
        reader: Any = RawPcapReader(io.BytesIO(content))  # type: ignore[arg-type]
        for frame, record in reader:
            if hasattr(record, "tsresol"):
                ticks = (record.tshigh or 0) << 32 | (record.tslow or 0)
                time, link_type = ticks / record.tsresol, record.linktype
            else:
                time = record.sec + record.usec / (1e9 if reader.nano else 1e6)
                link_type = reader.linktype
                if len(frame) < min(record.caplen, 65_535):
                    problems.messages.append("the file ends within it")
            rows.append((time, record.wirelen, *_parse_frame(frame, link_type)))
    except (Scapy_Exception, struct.error) as error:
        problems.messages.append(str(error))
    finally:
        logger.removeFilter(problems)
    if problems.messages:
        raise ValueError(f"is corrupt near packet {len(rows)}: {problems.messages[0]}")
    columns = ["time", "size", "source", "destination", "is_request"]
    return pd.DataFrame(rows, columns=columns, index=range(1, len(rows) + 1))


class _ProblemCollector(logging.Filter):
    """Scapy logs a corrupt block, and then stops as if the file had ended."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: list[str] = []

    def filter(self, record: logging.LogRecord) -> bool:
        self.messages.append(record.getMessage())
        return False


def _parse_frame(frame: bytes, link_type: int) -> tuple[str, str, bool]:
    """Scapy's dissectors take a hundred times as long as reading these few fields."""
    if link_type not in _LINK_LAYERS:
        raise ValueError(f"has the link type {link_type}; export it from Wireshark as CSV")
    type_offset, offset = _LINK_LAYERS[link_type]
    while link_type == _ETHERNET and frame[offset - 2 : offset] in _VLAN_TYPES:
        type_offset, offset = offset + 2, offset + 4
    header = frame[offset : offset + 64]
    version = header[0] >> 4 if header else 0
    if type_offset is not None and frame[type_offset : type_offset + 2] not in _IP_TYPES:
        version = 0
    if version == 4 and len(header) >= 20:
        addresses, protocol = (header[12:16], header[16:20]), header[9]
        length = 4 * (header[0] & 15)
    elif version == 6 and len(header) >= 40:
        addresses, protocol, length = (header[8:24], header[24:40]), header[6], 40
    else:
        return "", "", False
    ports = header[length : length + 4] if protocol in (_TCP, _UDP) else b""
    source_port, destination_port = int.from_bytes(ports[:2]), int.from_bytes(ports[2:])
    is_request = len(ports) == 4 and destination_port < _FIRST_UNPRIVILEGED_PORT <= source_port
    return _format_address(addresses[0]), _format_address(addresses[1]), is_request


@functools.lru_cache(maxsize=4096)
def _format_address(packed: bytes) -> str:
    return str(ipaddress.ip_address(packed))
