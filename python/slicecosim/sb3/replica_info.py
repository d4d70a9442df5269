"""One replica's entry in the `infos` of a Stable-Baselines3 vector environment."""

import collections
import functools
from collections.abc import KeysView
from typing import Any

from slicecosim.simulator.tensors import Array


class ReplicaInfo(collections.UserDict[str, Any]):
    """The KPIs by name. Building every replica's dict at once would take longer than the step."""

    def __init__(self, table: tuple[KeysView[str], Array], row: int) -> None:
        self._table = table
        self._row = row

    @functools.cached_property
    def data(self) -> dict[str, Any]:  # type: ignore[override]
        names, kpis = self._table
        return dict(zip(names, kpis[self._row].tolist(), strict=True))

    def get(self, key: str, default: Any = None) -> Any:
        """SB3 looks up absent keys at every step, which must not build the dict."""
        if "data" in self.__dict__ or key in self._table[0]:
            return self.data.get(key, default)
        return default

    def copy(self) -> Any:
        return self.data.copy()

    def __or__(self, other: Any) -> Any:
        return self.data | dict(other)

    def __ror__(self, other: Any) -> Any:
        return dict(other) | self.data

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.data,)
