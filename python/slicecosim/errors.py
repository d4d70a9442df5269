"""The errors that slicecosim raises."""

import contextlib
import difflib
import functools
import site
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path

_MAX_LISTED_NAMES = 12
_HINTS = {
    "key": "`slicecosim show scenario=NAME` and `slicecosim COMMAND --help` list the keys",
    "command": "`slicecosim --help` lists the commands",
    "scenario": "`slicecosim list` lists the scenarios",
    "agent": "`slicecosim list` lists the agents",
}


class Error(Exception):
    """The base of every slicecosim error."""


class InputError(Error, ValueError):
    """A key, value or file cannot be used. The command line exits with status 2."""


class ActionError(InputError):
    """An action does not fit the action space. The episode can go on."""


class StateError(Error, RuntimeError):
    """An environment was called in a state that does not allow the call, such as before `reset`."""


class SimulatorError(Error, RuntimeError):
    """The simulator failed or died. A reset starts another."""


def create_unknown_name_error(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not in `known`.

    It suggests the closest name, or lists the names, or names the command that lists them.
    """
    names = list(known)
    matches = difflib.get_close_matches(name.lower(), names, n=1) or [
        candidate for candidate in names if candidate.endswith(f".{name.lower()}")
    ]
    if matches:
        hint = f"did you mean {' or '.join(map(repr, matches))}?"
    elif len(names) > _MAX_LISTED_NAMES and kind in _HINTS:
        hint = _HINTS[kind]
    else:
        hint = f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}; {hint}")


def reject_unknown_keys(keys: Iterable[str], known: Iterable[str]) -> None:
    """Raise InputError for the first of `keys` that is not in `known`."""
    names = list(known)
    for key in keys:
        if not names:
            raise InputError(f"{key}: this command takes no keys")
        if key not in names:
            raise create_unknown_name_error("key", key, names)


@functools.cache
def list_library_directories() -> tuple[str, ...]:
    """Return the directories of this package, the standard library and the installed packages."""
    return (
        f"{Path(__file__).parent}/",
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )


@contextlib.contextmanager
def wrap_user_errors(label: str) -> Iterator[None]:
    """Convert an exception from a user's code to an InputError that starts with `label`.

    The error's note is the traceback within the user's code.
    """
    try:
        yield
    except Error:
        raise
    except (Exception, SystemExit) as error:
        excluded = ("<frozen", *list_library_directories())
        frames = traceback.extract_tb(error.__traceback__)
        user_frames = [frame for frame in frames if not frame.filename.startswith(excluded)]
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SystemExit):
            cause = f"called sys.exit({error.code!r})"
        if not user_frames:
            raise InputError(f"{label}: {cause}") from error
        location = f"{user_frames[-1].filename}, line {user_frames[-1].lineno}"
        wrapped = InputError(f"{label}: {cause} ({location})")
        lines = traceback.StackSummary.from_list(user_frames).format()
        wrapped.add_note(f"Traceback (most recent call last):\n{''.join(lines).rstrip()}")
        raise wrapped from error
