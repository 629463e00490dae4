"""Detecting forbidden calls. This is a teaching guard, which a determined student can bypass."""

import fnmatch
import functools
import importlib
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

from autograder.common.errors import InputError
from autograder.loader.interrupts import Interrupt

_HEAP_TYPE_FLAG = 1 << 9
_NUMERIC_LIBRARIES = frozenset({"numpy", "scipy"})


class ForbiddenCall(Interrupt):
    pass


def _list_modules(package: str) -> list[ModuleType]:
    names = sorted(name for name in sys.modules if f"{name}.".startswith(f"{package}."))
    return [module for name in names if isinstance(module := sys.modules[name], ModuleType)]


@functools.cache
def find_forbidden(patterns: tuple[str, ...]) -> dict[str, Any]:
    """Return the functions and classes that `patterns` match, each under its shortest name.

    Raises InputError if a pattern's module cannot be imported.
    """
    targets: dict[int, tuple[str, Any]] = {}
    for pattern in patterns:
        package, _, glob = pattern.rpartition(".")
        try:
            top = importlib.import_module(package)
        except ImportError as error:
            raise InputError(f"assignment.toml forbids {pattern}, but: {error}.") from None
        for module in _list_modules(package) if glob == "*" else [top]:
            for name in fnmatch.filter(vars(module), glob):
                value = vars(module)[name]
                if name.startswith("_") or not callable(value):
                    continue
                # `package.*` matches what the package defines, not what it imports.
                if glob != "*" or str(getattr(value, "__module__", "")).startswith(package):
                    targets.setdefault(id(value), (f"{module.__name__}.{name}", value))
    return dict(targets.values())


class Guard:
    """Records the forbidden calls that are made while `calls` is a list.

    A library's own calls do not count: `norm(x, 2)` may use an SVD. A function that the submission
    hands to a thread, a `partial` or a library does count.
    """

    def __init__(self, patterns: tuple[str, ...], packages: tuple[str, ...]) -> None:
        self.calls: list[str] | None = None
        self._patterns = patterns
        self._libraries = _NUMERIC_LIBRARIES.union(packages)

    def _is_internal_call(self, frame: FrameType | None, name: str, target: Any) -> bool:
        """Return whether library code on top of the stack refers to the function by name."""
        short_name = name.rpartition(".")[2]
        while frame is not None:
            module = str(frame.f_globals.get("__name__"))
            if module.partition(".")[0] not in self._libraries and module != __name__:
                return False
            names = frame.f_code.co_names
            if short_name in names or "get_lapack_funcs" in names:
                return True
            if any(frame.f_globals.get(each) is target for each in names):
                return True
            frame = frame.f_back
        return False

    def _check_call(self, name: str, target: Any) -> None:
        if self.calls is not None and not self._is_internal_call(sys._getframe(2), name, target):
            self.calls.append(name)
            raise ForbiddenCall(name)

    def _wrap_function(self, name: str, function: Any) -> Callable[..., Any]:
        def guarded(*args: Any, **kwargs: Any) -> Any:
            self._check_call(name, guarded)
            return function(*args, **kwargs)

        # No `__wrapped__`, nor any other attribute that leads to the function.
        for attribute in ("__name__", "__module__", "__doc__"):
            if isinstance(value := getattr(function, attribute, None), str):
                setattr(guarded, attribute, value)
        return guarded

    def _wrap_class(self, name: str, target: Any) -> None:
        initialize = target.__init__

        def guarded(*args: Any, **kwargs: Any) -> None:
            self._check_call(name, target)
            initialize(*args, **kwargs)

        target.__init__ = guarded

    def install(self) -> None:
        """Replace each forbidden function under every name that its library has for it."""
        wrappers = {}
        for name, value in find_forbidden(self._patterns).items():
            if not isinstance(value, type):
                wrappers[id(value)] = self._wrap_function(name, value)
            elif "__init__" in vars(value) and value.__flags__ & _HEAP_TYPE_FLAG:
                self._wrap_class(name, value)
        for library in {pattern.partition(".")[0] for pattern in self._patterns}:
            for module in _list_modules(library):
                names = vars(module)
                names.update({n: wrappers[id(v)] for n, v in names.items() if id(v) in wrappers})


@functools.cache
def install_guard(patterns: tuple[str, ...], packages: tuple[str, ...]) -> Guard:
    """Return the process's guard for `patterns`, which is installed on the first call."""
    guard = Guard(patterns, packages)
    guard.install()
    return guard
