"""Optional dependencies."""

import importlib.util

from slicecosim.errors import InputError


def require_extra(module: str, extra: str, feature: str) -> None:
    """Raise an InputError that names `feature` and the pip `extra` if `module` is not installed."""
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f"{feature}: needs the extra {extra}; run `pip install '.[{extra}]'` in the clone"
        )
