"""A scope in which each data file is read once, however many settings name it."""

import contextlib
import contextvars
from collections.abc import Callable, Hashable, Iterator
from typing import Any

_entries: contextvars.ContextVar[dict[Any, Any]] = contextvars.ContextVar("entries")


@contextlib.contextmanager
def share_data_files() -> Iterator[None]:
    """Reuse parsed files within the block. A nested block uses the cache of the outer one."""
    token = _entries.set(_entries.get({}))
    try:
        yield
    finally:
        _entries.reset(token)


def read_cached[Content](read: Callable[..., Content], *arguments: Hashable) -> Content:
    """Return `read(*arguments)`, from the cache if called within `share_data_files`."""
    entries = _entries.get({})
    if (key := (read, *arguments)) not in entries:
        entries[key] = read(*arguments)
    content: Content = entries[key]
    return content
