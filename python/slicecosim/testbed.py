"""Slice ratios in the formats of real stacks. None of those stacks was run against them.

In each function, `slices` is the list of that name in the JSON file beside an exported model, and
`ratios` maps `dedicated_ratio`, `min_ratio` and `max_ratio` to one cell's percentages by slice.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from slicecosim.errors import InputError

type Slices = Sequence[Mapping[str, Any]]
type Ratios = Mapping[str, ArrayLike]

_TOLERANCE = 1e-3  # a model's float32 29.999998 means 30


def round_ratios(ratios: Ratios) -> dict[str, list[int]]:
    """Return integers with dedicated <= min <= max, a max of at least 1, and mins that fit 100.

    A real stack applies one set of ratios to both directions, so mins that exceed 100 together are
    scaled down, even those of slices with different directions.

    Raises:
        InputError: A ratio is missing or not from 0 to 100, or the lengths differ.
    """
    try:
        values = np.array(
            [np.ravel(ratios[f"{name}_ratio"]) for name in ("dedicated", "min", "max")], float
        )
    except (KeyError, ValueError) as error:
        raise InputError(
            f"ratios: needs dedicated_ratio, min_ratio and max_ratio of equal lengths ({error!r})"
        ) from None
    if not (abs(values - 50) <= 50 + _TOLERANCE).all():
        raise InputError(f"ratios: must be from 0 to 100, but are {values.tolist()}")
    dedicated, minimum, maximum = values.clip(0, 100)
    minimum = np.minimum(np.maximum(minimum, dedicated), maximum)
    minimum /= max(1, minimum.sum() / 100)
    dedicated, minimum, maximum = np.floor(
        np.array([np.minimum(dedicated, minimum), minimum, maximum]) + _TOLERANCE
    ).astype(int)
    return {
        "dedicated_ratio": dedicated.tolist(),
        "min_ratio": minimum.tolist(),
        "max_ratio": maximum.clip(1).tolist(),
    }


def create_ts28541_policies(
    slices: Slices, ratios: Ratios, plmn: str = "00101"
) -> list[dict[str, Any]]:
    """Return an `RRMPolicyRatio` of TS 28.541 for each slice. `plmn` is the MCC and the MNC."""
    return [
        {
            "id": entry["name"],
            "attributes": {
                "resourceType": "PRB",
                "rRMPolicyMemberList": [
                    {
                        "plmnId": {"mcc": plmn[:3], "mnc": plmn[3:]},
                        "snssai": {"sst": entry["sst"], "sd": f"{entry['sd']:06X}"},
                    }
                ],
                "rRMPolicyMaxRatio": maximum,
                "rRMPolicyMinRatio": minimum,
                "rRMPolicyDedicatedRatio": dedicated,
            },
        }
        for entry, dedicated, minimum, maximum in _iterate_slices(slices, ratios)
    ]


def create_ocudu_config(slices: Slices, ratios: Ratios) -> dict[str, Any]:
    """Return the section `cell_cfg.slicing` of OCUDU's YAML configuration."""
    entries = [
        {
            "sst": entry["sst"],
            "sd": entry["sd"],
            "sched_cfg": {
                "min_prb_policy_ratio": minimum,
                "max_prb_policy_ratio": maximum,
                **({"ded_prb_policy_ratio": dedicated} if dedicated else {}),
                "priority": entry.get("priority", 0),
            },
        }
        for entry, dedicated, minimum, maximum in _iterate_slices(slices, ratios)
    ]
    return {"cell_cfg": {"slicing": entries}}


def create_ocudu_commands(
    slices: Slices, ratios: Ratios, plmn: str = "00101"
) -> list[dict[str, Any]]:
    """Return an `rrm_policy_ratio_set` command of OCUDU's remote control for each slice."""
    return [
        {
            "cmd": "rrm_policy_ratio_set",
            "policies": {
                "resourceType": "PRB",
                "rRMPolicyMemberList": [{"plmn": plmn, "sst": entry["sst"], "sd": entry["sd"]}],
                "min_prb_policy_ratio": minimum,
                "max_prb_policy_ratio": maximum,
                "dedicated_ratio": dedicated,
            },
        }
        for entry, dedicated, minimum, maximum in _iterate_slices(slices, ratios)
    ]


def _iterate_slices(slices: Slices, ratios: Ratios) -> Iterator[tuple[Any, ...]]:
    rounded = round_ratios(ratios)
    if (count := len(rounded["min_ratio"])) != len(slices):
        raise InputError(f"ratios: has {count} values for {len(slices)} slices; pass one cell's")
    return zip(slices, *rounded.values(), strict=True)
