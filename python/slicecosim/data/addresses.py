"""Which addresses of a capture are the UE's."""

import contextlib
import ipaddress

import pandas as pd

type Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_PRIVATE_NETWORKS = [
    ipaddress.ip_network(text)
    for text in (
        "10.0.0.0/8",
        "172.16.0.0/12",
        "192.168.0.0/16",
        "100.64.0.0/10",
        "192.0.0.0/29",
        "fc00::/7",
    )
]


def parse_address(text: str) -> Address | None:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(text)
    return None


def normalize_address(text: str) -> str:
    return str(parse_address(text) or text.lower())


def infer_ue_addresses(packets: pd.DataFrame) -> dict[str, str]:
    """Return the UE's address in each IP version, with the evidence for it.

    Args:
        packets: In time order, with the columns `source` and `is_request`, and possibly
            `destination`. Without any IP address, the other names form one family.
    """
    ends = packets.filter(["source", "destination"])
    addresses = {
        text: parse_address(text) for column in ends for text in ends[column].unique() if text
    }
    versions = {
        text: address.version
        for text, address in addresses.items()
        if address and not (address.is_multicast or address.is_link_local or address.is_unspecified)
    } or dict.fromkeys(addresses, 0)
    result = {}
    for version in sorted(set(versions.values())):
        family = [text for text in versions if versions[text] == version]
        if not (rows := packets[ends.isin(family).all(axis=1)]).empty:
            address, evidence = _select_address(rows, addresses)
            result[address] = evidence
    return result


def _select_address(packets: pd.DataFrame, addresses: dict[str, Address | None]) -> tuple[str, str]:
    candidates = list(packets["source"].unique())
    scores = {}
    if "destination" in packets:
        counts = pd.concat([packets["source"], packets["destination"]]).value_counts()
        candidates = list(dict.fromkeys([*candidates, *counts.index]))
        scores["it is in the most packets"] = (counts / counts.max() > 0.95).to_dict()
    scores["it is private"] = {
        text: any(address in network for network in _PRIVATE_NETWORKS)
        for text, address in addresses.items()
        if address
    }
    scores["it sends the requests"] = packets.groupby("source")["is_request"].sum().to_dict()
    for evidence, score in scores.items():
        best = max(score.get(text, 0) for text in candidates)
        remaining = [text for text in candidates if score.get(text, 0) == best]
        if len(remaining) == 1:
            return remaining[0], evidence if len(candidates) > 1 else "it is the only one"
        candidates = remaining
    return candidates[0], "it is the first source, and there is no other evidence"
