"""The tables that a RAN's summary arrays fill: `users`, `cells`, `packets` and `slots`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from slicecosim.simulator.tensors import Array

type Columns = dict[str, Any]

_USER_MEASUREMENTS = ("coupling_gain_db", "geometry_sinr_db", "throughput_mbps", "deadline_miss")
_INTEGER_COLUMNS = ("ue", "cell", "bytes", "prbs", "mcs", "transmission")
_OUTCOMES = ("delivered", "queued", "dropped")
_DROP_REASONS = ("queue_full", "harq_failure")


def extract_network_tables(episodes: Columns, slice_names: Sequence[str]) -> dict[str, Columns]:
    """Remove the tables' arrays from `episodes`, and return each table that the scenario has."""
    tables = {
        "users": _extract_users(episodes, slice_names),
        "cells": _extract_cells(episodes, slice_names),
        "packets": _extract_packets(episodes, slice_names),
        "slots": _extract_trace(episodes, "slots.", slice_names),
    }
    return {name: columns for name, columns in tables.items() if columns}


def _pop_columns(episodes: Columns, prefix: str) -> Columns:
    keys = [key for key in episodes if key.startswith(prefix)]
    return {key.removeprefix(prefix): episodes.pop(key) for key in keys}


def _extract_users(episodes: Columns, slice_names: Sequence[str]) -> Columns:
    if "user_coupling_gain_db" not in episodes:
        return {}
    counts = [len(cells) for cells in episodes["user_cell"]]
    return {
        "episode": np.repeat(episodes["episode"], counts),
        "ue": np.concatenate([np.arange(count) for count in counts]),
        "slice": np.array(slice_names)[np.concatenate(episodes["user_slice"]).astype(int)],
        "cell": np.concatenate(episodes["user_cell"]).astype(int),
    } | {name: np.concatenate(episodes.pop(f"user_{name}")) for name in _USER_MEASUREMENTS}


def _extract_cells(episodes: Columns, slice_names: Sequence[str]) -> Columns:
    if not (columns := _pop_columns(episodes, "cells.")):
        return {}
    shape = len(episodes["episode"]), len(columns["prb_use"][0]) // len(slice_names), -1
    values = {name: np.reshape(rows, shape) for name, rows in columns.items()}
    episode, cell, slice_index = np.indices(values["prb_use"].shape).reshape(3, -1)
    index = {"episode": episode, "cell": cell, "slice": np.array(slice_names)[slice_index]}
    return index | {name: array.ravel() for name, array in values.items()}


def _extract_trace(episodes: Columns, prefix: str, slice_names: Sequence[str]) -> Columns:
    columns = {name: rows[0] for name, rows in _pop_columns(episodes, prefix).items()}
    if not columns:
        return {}
    columns |= {
        name: columns[name].astype(np.int32) for name in _INTEGER_COLUMNS if name in columns
    }
    if "decoded" in columns:
        columns["decoded"] = columns["decoded"].astype(bool)
    return columns | {
        "slice": _to_categories(columns["slice"], slice_names),
        "direction": _to_categories(columns["direction"], ("downlink", "uplink")),
    }


def _extract_packets(episodes: Columns, slice_names: Sequence[str]) -> Columns:
    if not (columns := _extract_trace(episodes, "packets.", slice_names)):
        return {}
    outcomes, missed = columns["outcome"], columns["missed"]
    is_counted = ~np.isnan(missed) & (columns["arrival_ms"] >= episodes.pop("warmup_end_ms")[0][0])
    return columns | {
        "delay_ms": np.where(
            outcomes == 0, columns["departure_ms"] - columns["arrival_ms"], np.nan
        ),
        "outcome": _to_categories(np.minimum(outcomes, 2), _OUTCOMES),
        "drop_reason": _to_categories(outcomes - 2, _DROP_REASONS),
        "missed": pa.array(missed, mask=~is_counted),
    }


def _to_categories(indices: Array, names: Sequence[str]) -> pa.Array:
    """A negative index becomes null."""
    return pa.DictionaryArray.from_arrays(
        pa.array(indices.astype(np.int16), mask=indices < 0), list(names)
    )
