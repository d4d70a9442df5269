"""Importing a user's module, and making independent copies of a function and its state."""

import contextlib
import functools
import importlib
import importlib.machinery
import importlib.util
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import cloudpickle

from slicecosim.errors import (
    InputError,
    create_unknown_name_error,
    list_library_directories,
    wrap_user_errors,
)
from slicecosim.files import resolve_path

_SHARED_PACKAGES = {"__main__", "__mp_main__", "slicecosim", "slicecosim_native"}

type Modules = dict[str, ModuleType]


class UserModule:
    """The module that `source`, a `FILE.py` or a dotted name, refers to.

    Its local modules are itself, the Python modules below the directory that it is imported from
    and, if it is installed, the modules of its pure-Python package.
    """

    def __init__(self, source: str) -> None:
        self._path = resolve_path(source).absolute() if source.endswith(".py") else None
        if self._path and not self._path.is_file():
            raise InputError(f"{source}: no such Python file")
        self._name = f"slicecosim_user_{self._path.stem}" if self._path else source
        search_directory = str(self._path.parent if self._path else Path.cwd())
        if search_directory not in sys.path:
            sys.path.append(search_directory)
        self.module = self.load_module()
        self._package = self._name.partition(".")[0]
        location = Path(_get_location(sys.modules.get(self._package)))
        root = location.parents[1] if location.name == "__init__.py" else location.parent
        self._root = f"{search_directory if self._path else root}/"
        self._is_pure_python = self._package not in sys.stdlib_module_names and all(
            _get_location(module).endswith(".py")
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] == self._package
        )

    def load_module(self) -> ModuleType:
        if self._path is None:
            return importlib.import_module(self._name)
        spec = importlib.util.spec_from_file_location(self._name, self._path)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def find_local_modules(self) -> Modules:
        """The local modules that are in `sys.modules` now."""
        return {
            name: module
            for name, module in list(sys.modules.items())
            if self._is_local(name.partition(".")[0], _get_location(module))
        }

    def _is_local(self, package: str, location: str) -> bool:
        if package in _SHARED_PACKAGES or not location.endswith(".py"):
            return False
        if package == self._package and self._is_pure_python:
            return True
        return location.startswith(self._root) and not location.startswith(
            list_library_directories()
        )


def import_attribute(key: str, reference: str) -> tuple[UserModule, Any]:
    """Import `reference`, the value `FILE.py:NAME` or `MODULE:NAME` of `key`."""
    source, _, name = reference.rpartition(":")
    with wrap_user_errors(f"{key}={reference}"):
        user_module = UserModule(source)
    module = user_module.module
    if (target := getattr(module, name, None)) is None:
        defined_names = [
            attribute
            for attribute, value in vars(module).items()
            if getattr(value, "__module__", "") == module.__name__
        ]
        raise InputError(
            f"{key}={reference}: {create_unknown_name_error('name', name, defined_names)}"
        )
    return user_module, target


def get_source_file(reference: str) -> str | None:
    """Return the file of `FILE.py:NAME`; None for any other text."""
    source = reference.rpartition(":")[0]
    return source if source.endswith(".py") else None


class FunctionSource(Protocol):
    def isolate_copies(self) -> contextlib.AbstractContextManager[object]:
        """Return the context within which copies are created and called."""

    def create_copy(self) -> Callable[..., Any]:
        """Return the function with state that no other copy shares."""


class ImportedFunction:
    """Each copy executes the function's module, and the local modules that it imports, again."""

    def __init__(self, user_module: UserModule, name: str) -> None:
        self._user_module = user_module
        self._name = name
        self._original_modules = user_module.find_local_modules()

    @contextlib.contextmanager
    def isolate_copies(self) -> Iterator[None]:
        for name in self._original_modules:
            sys.modules.pop(name, None)
        try:
            yield
        finally:
            sys.modules.update(self._original_modules)

    def create_copy(self) -> Callable[..., Any]:
        modules = _ModuleCopy(self._user_module)
        function = getattr(modules.call(self._user_module.load_module), self._name)
        return functools.partial(modules.call, function)


class PickledFunction:
    """Each copy has a separate closure and globals, as they are when this is constructed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        module = sys.modules.get(function.__module__)
        if module:  # cloudpickle would otherwise refer to an importable function by name
            cloudpickle.register_pickle_by_value(module)
        try:
            self._pickled = cloudpickle.dumps(function)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"agent={function!r}: cannot be copied for each episode ({error}); "
                "use a class, or FILE.py:NAME"
            ) from None
        finally:
            if module:
                cloudpickle.unregister_pickle_by_value(module)

    def isolate_copies(self) -> contextlib.AbstractContextManager[object]:
        return contextlib.nullcontext()

    def create_copy(self) -> Callable[..., Any]:
        function: Callable[..., Any] = cloudpickle.loads(self._pickled)
        return function


class _ModuleCopy:
    """A private set of local modules, which is in `sys.modules` only during `call`."""

    def __init__(self, user_module: UserModule) -> None:
        self._user_module = user_module
        self._modules: Modules = {}

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        sys.modules.update(self._modules)
        module_count = len(sys.modules)
        try:
            return function(*arguments)
        finally:
            if len(sys.modules) != module_count:  # a function body can import too
                self._modules = self._user_module.find_local_modules()
            for name in self._modules:
                sys.modules.pop(name, None)


def _get_location(module: object) -> str:
    """The module's file; for a namespace package, the `__init__.py` that it would have."""
    attributes = getattr(module, "__dict__", {})  # `module.__getattr__` may import lazily
    if isinstance(file := attributes.get("__file__"), str):
        return file
    loader = attributes.get("__loader__")
    if isinstance(loader, importlib.machinery.NamespaceLoader):
        with contextlib.suppress(KeyError, StopIteration):  # its parent package may be hidden
            return f"{next(iter(attributes['__path__']))}/__init__.py"
    return ""
