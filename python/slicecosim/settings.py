"""Settings as flat mappings with dotted keys, and their values as command-line text."""

import contextlib
import enum
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

type Settings = Mapping[str, Any]


class Source(enum.StrEnum):
    """The layer that a setting's value came from, in order of increasing precedence."""

    DEFAULT = "default"
    PRESET = "preset"
    FILE = "file"
    OVERRIDE = "override"


@dataclass(frozen=True)
class Setting:
    value: Any
    unit: str
    allowed: str
    """The valid range or choices, as text."""
    help: str
    source: Source = Source.DEFAULT

    @property
    def is_user_choice(self) -> bool:
        return self.source in (Source.FILE, Source.OVERRIDE)


def flatten_settings(settings: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Convert `{"iot": {"price": 2}}` to `{"iot.price": 2}`."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat |= flatten_settings(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def select_prefix(prefix: str, settings: Settings) -> dict[str, Any]:
    """Return the entries whose keys start with `prefix`, with the prefix removed."""
    return {key.removeprefix(prefix): settings[key] for key in settings if key.startswith(prefix)}


def format_value(value: object) -> str:
    """Return `value` as it is typed after `key=`."""
    if isinstance(value, list | tuple):
        return ",".join(map(format_value, value))
    if callable(value):
        definition = value if hasattr(value, "__qualname__") else type(value)
        return f"{definition.__module__}:{definition.__qualname__}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def split_list(text: str) -> list[str]:
    """Split at the commas outside brackets, and remove each element's enclosing brackets.

    `a, b` gives `a` and `b`; `[32,32],[64]` gives `32,32` and `64`. Empty elements are kept.
    """
    parts = map(str.strip, re.findall(r"(?:^|,)((?:\[[^]]*]|[^,])*)", text))
    return [part[1:-1] if re.fullmatch(r"\[.*]", part) else part for part in parts]


def parse_list(value: object) -> list[Any]:
    """Return the elements of a list setting: a sequence, or text with optional brackets."""
    if isinstance(value, list | tuple):
        return list(value)
    parts = split_list(str(value))
    return [part for part in (split_list(parts[0]) if len(parts) == 1 else parts) if part]


def are_values_equal(first: object, second: object) -> bool:
    """Compare by value, not by spelling: `0.10, 2e-1` equals `[0.1, 0.2]`."""
    elements = [
        list(map(parse_scalar, parse_list(format_value(value)))) for value in (first, second)
    ]
    return elements[0] == elements[1]


def parse_scalar(text: str) -> int | float | str:
    """Return the finite number that `text` spells, or else `text`."""
    with contextlib.suppress(ValueError):
        return int(text)
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return text
