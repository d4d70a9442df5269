"""Migration of format-1 configs, which list every key without telling choices from defaults."""

from typing import Any

from slicecosim.config.resolution import resolve_config
from slicecosim.settings import Settings, are_values_equal
from slicecosim.simulator.location import LOCATION_KEYS
from slicecosim.simulator.session import share_simulator

_IDENTIFYING_KEYS = ("scenario", "command", *LOCATION_KEYS)
# The last parts of the keys of format 1 that add keys or change other keys' defaults.
_STRUCTURAL_KEYS = (
    *("fidelity", "tenants", "cells", "positions", "slices", "action", "layout", "observation"),
    *("data", "label", "first_packets", "traffic", "capture", "slicing_period", "steering_period"),
)


# The later keys whose values come closest to the network of format 1.
_NETWORK_KEYS = {
    "macro.sectors": 1,
    "macro.wraparound": False,
    "macro.min_distance_m": 10,
    "small.antenna_gain_dbi": 0,
    "radio.indoor_fraction": 0,
    "radio.max_grants": 0,
    "uplink.access": "ideal",
}


@share_simulator()
def migrate_config(stored: Settings, overrides: Settings) -> dict[str, Any]:
    """Return the choices in `stored`, and the keys that approximate the network of format 1."""
    choices = _infer_choices(stored, overrides)
    identity = {key: overrides[key] for key in _IDENTIFYING_KEYS if key in overrides}
    config = resolve_config(choices | identity)
    values = config.values
    slice_keys = {
        f"{name}.{key}": value
        for name in config.evaluation.slice_names
        for key, value in [
            ("target_bler", 0.1),
            ("mcs_table", values.get("radio.mcs_table")),
            ("indoor_fraction", 0),
        ]
        if name.lower() == "urllc"  # the other slices' defaults follow the `radio.` keys
    }
    return choices | {
        key: value
        for key, value in (_NETWORK_KEYS | slice_keys).items()
        if key in values and key not in stored and not are_values_equal(value, values[key])
    }


def _infer_choices(stored: Settings, overrides: Settings) -> dict[str, Any]:
    """Return the keys of `stored` that differ from the defaults that its other keys imply."""
    merged = {**stored, **overrides}
    identity = {key: merged[key] for key in _IDENTIFYING_KEYS if key in merged}
    # If `preset` was edited, the other values are still those of the preset that wrote them.
    presets = (
        [{"preset": name} for name in dict.fromkeys([stored["preset"], "default"])]
        if "preset" in stored
        else [{}]
    )
    differences = [(preset, _find_differences(stored, identity | preset)) for preset in presets]
    preset, differing = min(differences, key=lambda pair: len(pair[1]))
    structural = {
        key: value for key, value in differing.items() if key.rpartition(".")[2] in _STRUCTURAL_KEYS
    }
    if structural:
        differing = structural | _find_differences(stored, identity | preset | structural)
    # A value that equals its default so far may differ from the one that the other choices imply.
    differing |= _find_differences(stored, identity | preset | differing)
    choices = {key: stored[key] for key in ("preset", *_IDENTIFYING_KEYS) if key in stored}
    return choices | differing


def _find_differences(stored: Settings, choices: Settings) -> dict[str, Any]:
    defaults = resolve_config(choices).values
    return {
        key: value
        for key, value in stored.items()
        if key not in ("preset", *_IDENTIFYING_KEYS)
        and (key not in defaults or not are_values_equal(value, defaults[key]))
    }
