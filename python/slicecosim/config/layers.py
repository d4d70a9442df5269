"""The two layers of settings that a user supplies: a config file, and the overrides of it."""

from pathlib import Path
from typing import Any, NamedTuple

from slicecosim.config.file import DEFAULTS_KEY, read_config_file
from slicecosim.settings import Settings, Source, are_values_equal, flatten_settings, parse_list


class UserSettings(NamedTuple):
    values: dict[str, Any]
    sources: dict[str, Source]


def load_user_settings(overrides: Settings) -> UserSettings:
    """Merge `overrides` over the file that their key `config` names. None omits a key."""
    values = {key: value for key, value in flatten_settings(overrides).items() if value is not None}
    from_file = (
        _read_choices(Path(values.pop("config")).expanduser(), values) if "config" in values else {}
    )
    sources = dict.fromkeys(from_file, Source.FILE) | dict.fromkeys(values, Source.OVERRIDE)
    return UserSettings(from_file | values, sources)


def merge_config_file(overrides: Settings) -> dict[str, Any]:
    """Return the values of `load_user_settings`."""
    return load_user_settings(overrides).values


def _read_choices(path: Path, overrides: Settings) -> dict[str, Any]:
    """Return the keys of the file, except those that it lists as unchanged defaults."""
    stored = read_config_file(path)
    if stored.pop("format", None) == 1:
        from slicecosim.config.format1 import migrate_config  # it imports this module

        return migrate_config(stored, overrides)
    defaults = dict(
        str(entry).partition("=")[::2] for entry in parse_list(stored.pop(DEFAULTS_KEY, []))
    )
    return {
        key: value
        for key, value in stored.items()
        if key not in defaults or not are_values_equal(value, defaults[key])
    }
