"""The registry of the types that cross by value, each with the functions that convert it."""

import functools
import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.protocol.messages import ProtocolError

LIBRARIES = ("numpy", "scipy", "networkx", "pandas")
"""Each has a module `<library>_kinds`, which is imported when one of its values first crosses."""


@dataclass(frozen=True, slots=True)
class Blob:
    """Bytes inside a state. They are sent without a copy, and arrive as a writable buffer."""

    data: Any


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    get_state: Callable[[Any], list[Any]]
    create: Callable[..., Any]
    """Takes the items of a state as its arguments, and must validate them."""
    set_state: Callable[[Any, list[Any]], None] | None = None
    """Updates a mutable value in place."""
    header_size: int | None = None
    """For a container, which may contain itself: the leading items that create it empty."""


def _load_kinds(library: str) -> Mapping[type, Kind]:
    name = library if library in LIBRARIES else "standard"
    kinds: Mapping[type, Kind] = importlib.import_module(f"{__package__}.{name}_kinds").KINDS
    return kinds


@functools.lru_cache(maxsize=1024)
def find_kind(value_type: type) -> Kind | None:
    """Return the kind of exactly this type, if it crosses by value."""
    return _load_kinds(str(value_type.__module__).partition(".")[0]).get(value_type)


@functools.lru_cache(maxsize=1024)
def get_kind(name: str) -> Kind:
    """Return the kind that a node's tag names. Raises ProtocolError."""
    for kind in _load_kinds(name.partition(".")[0]).values():
        if kind.name == name:
            return kind
    raise ProtocolError("a value has an unknown type")


def is_plain_type(value_type: type) -> bool:
    """Return whether values of exactly this type cross by value."""
    return value_type in (bool, int, float, str, bytes) or find_kind(value_type) is not None


def require_type[T](value: object, expected: type[T]) -> T:
    """Return `value` if it has exactly the type `expected`. Raises ProtocolError."""
    if type(value) is not expected:
        raise ProtocolError(f"a value is not of type {expected.__name__}")
    return value
