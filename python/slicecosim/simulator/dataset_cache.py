"""The data files that settings name, each read once."""

import logging
from collections.abc import Mapping
from typing import Any

from slicecosim.data.dataset import Dataset
from slicecosim.files import resolve_path
from slicecosim.settings import select_prefix

logger = logging.getLogger(__name__)


class DatasetCache:
    def __init__(self) -> None:
        self._datasets: dict[tuple[Any, ...], Dataset] = {}

    def update(self, other: DatasetCache) -> None:
        """Add the entries of `other`."""
        self._datasets |= other._datasets

    def read_dataset(
        self, key: str, reader: str, settings: Mapping[str, str], earlier: Mapping[str, Dataset]
    ) -> Dataset:
        """Return the contents of the file that `settings[key]` names.

        Args:
            key: The keys that start with it and a dot are the reader's options.
            reader: A key of `READERS`.
            settings: The user's settings.
            earlier: The files that were read before it, with which it is aligned.

        Raises:
            InputError: The reader rejects the file or an option.
        """
        text = settings[key]
        names = {"requests": {"label": "label", "group": "group"}, "capture": {"ue": f"{key}_ue"}}
        options = {
            name: settings[other]
            for name, other in names.get(reader, {}).items()
            if settings.get(other)
        } | select_prefix(f"{key}.", settings)
        context = {"origin": "metres"} if settings.get("macro.positions") else {}
        for dataset in reversed([*earlier.values()]):
            context |= dataset.context
        path = resolve_path(text).absolute()
        entry = key, reader, text, path, *options.items(), *context.items()
        if entry not in self._datasets:
            from slicecosim.data.readers import read_dataset  # pandas is slow to import

            logger.debug("reading %s=%s with the %s reader", key, text, reader)
            self._datasets[entry] = read_dataset(key, reader, text, options, context)
        return self._datasets[entry]
