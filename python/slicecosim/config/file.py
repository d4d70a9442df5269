"""Reading and writing config files."""

import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from slicecosim.data.content import decode_text
from slicecosim.errors import InputError
from slicecosim.settings import Setting, flatten_settings, format_value
from slicecosim.storage.migrations import FORMAT, check_format
from slicecosim.storage.run_directory import read_json

DEFAULTS_KEY = "defaults"
"""Lists `key=value` for the keys that had their default when the file was written."""
_MAX_BYTES = 1_000_000
_MAX_NODES = 200_000
_MAX_DEPTH = 32


class _Loader(yaml.SafeLoader):
    """Numbers and dates stay text, so that they are parsed as on the command line."""


for _tag in ("int", "float"):
    _Loader.add_constructor(
        f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value.replace("_", "")
    )
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def read_config_file(path: Path) -> dict[str, Any]:
    """Return the dotted keys of a YAML file, a run directory or a sweep directory.

    Raises:
        InputError: The file is unreadable or malformed, or sets a key twice.
    """
    if (path / "sweep.json").is_file():
        return _read_sweep_settings(path / "sweep.json")
    if (path / "config.yaml").is_file():
        path /= "config.yaml"
    try:
        settings = flatten_settings(_parse_yaml(_read_text(path)))
    except yaml.YAMLError as error:
        raise InputError(f"config={path}: is not YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise InputError(f"config={path}: is nested more than {_MAX_DEPTH} levels deep") from None
    except InputError as error:
        raise InputError(f"config={path}: {error}") from None
    if "format" in settings:
        version = str(settings["format"])
        settings["format"] = int(version) if version.isdecimal() else version
        check_format(settings["format"], f"config={path}")
    return {key: value for key, value in settings.items() if value is not None}


def format_config(settings: Mapping[str, Setting]) -> str:
    """Return every key with its value, unit and help, as YAML that `config=` reads."""
    lines, defaults = [f"format: {FORMAT}"], []
    for key, setting in settings.items():
        value = None if key == "out" else setting.value  # a run directory is never written twice
        details = "; ".join(filter(None, [setting.unit, setting.allowed]))
        comment = " ".join((f"{setting.help} ({details})" if details else setting.help).split())
        lines.append(f"{_format_flow({key: value})[1:-1]:<34} # {comment}")
        if value is not None and not setting.is_user_choice:
            defaults.append(f"{key}={format_value(value)}")
    explanation = (
        "These values were not set by the user. While a key above has the value listed here, it "
        "follows the preset and the other keys."
    )
    lines += textwrap.wrap(explanation, 100, initial_indent="# ", subsequent_indent="# ")
    lines.append(f"{DEFAULTS_KEY}: {_format_flow(defaults, width=80)}")
    return "\n".join(lines) + "\n"


def _format_flow(value: object, width: float = 1e9) -> str:
    return yaml.safe_dump(value, default_flow_style=True, width=width, allow_unicode=True).strip()


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(str(error.strerror)) from None
    if len(content) > _MAX_BYTES:
        raise InputError(f"is larger than {_MAX_BYTES} bytes")
    try:
        return decode_text(content)
    except UnicodeError as error:
        raise InputError(str(error)) from None


def _parse_yaml(text: str) -> dict[Any, Any]:
    if (root := yaml.compose(text, _Loader)) is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise InputError("must hold lines of the form `key: value`")
    keys: set[str] = set()
    for count, key in enumerate(_walk_keys(root, "", 0)):
        if count > _MAX_NODES:
            raise InputError(f"has more than {_MAX_NODES} values once its aliases are expanded")
        if key in keys:
            raise InputError(f"sets {key!r} twice")
        keys.update([key] if key else [])
    document: dict[Any, Any] = _Loader("").construct_document(root)
    return document


def _walk_keys(node: yaml.Node, key: str, depth: int, is_checked: bool = True) -> Iterator[str]:
    """Yield the dotted key of each value, and an empty string for each other node.

    PyYAML accepts duplicate keys, recursive aliases, and entries without a value, which is what
    a missing space or a comma in a number gives between braces.
    """
    if depth > _MAX_DEPTH:
        raise InputError(
            f"{key.partition('.')[0]}: contains itself, or has more than {_MAX_DEPTH} levels"
        )
    yield key if is_checked and not isinstance(node, yaml.MappingNode) else ""
    if isinstance(node, yaml.SequenceNode):
        for element in node.value:
            yield from _walk_keys(element, key, depth + 1, is_checked=False)
    if not isinstance(node, yaml.MappingNode):
        return
    previous_key = key
    for name, value in node.value:
        child_key = f"{key}.{name.value}" if key else str(name.value)
        if node.flow_style and value.value == "" and value.tag.endswith(":null"):
            if ":" in name.value:
                raise InputError(f"{child_key}: expected a space after the colon")
            raise InputError(
                f"{previous_key}: {name.value!r} after the comma is not `key: value`; write "
                "numbers with a decimal point and no thousands separator, and lists in brackets"
            )
        yield from _walk_keys(value, child_key, depth + 1, is_checked)
        previous_key = child_key


def _read_sweep_settings(path: Path) -> dict[str, Any]:
    match read_json(path):
        case {"keys": dict(keys), "axes": dict(axes), "versus": versus}:
            return flatten_settings(keys | {"sweep": axes} | ({"versus": versus} if versus else {}))
    raise InputError(f"config={path}: expected the fields keys, axes and versus")
