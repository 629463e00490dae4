"""A test's subclass of a submission's class.

It is created in the worker, with callbacks as methods.
"""

import types
from collections.abc import Iterator, Mapping
from typing import Any

_LOCAL_NAMES = (
    "__classcell__", "__classdictcell__", "__annotate_func__", "__firstlineno__", "__orig_bases__",
    "__static_attributes__",
)  # fmt: skip
_WRAPPERS: dict[str, Any] = {
    "property": property,
    "staticmethod": staticmethod,
    "classmethod": classmethod,
}

type _Member = tuple[Any, ...]
"""The name of a wrapper or '', and then its arguments or the value."""


class _RemoteAttribute:
    """Lets `super().name` work in the judge, where a mirror class has no attributes of its own."""

    def __init__(self, mirror: Any, name: str) -> None:
        self._mirror, self._name = mirror, name

    def __get__(self, instance: Any, owner: Any) -> Any:
        peer, name = self._mirror._proxy_peer, self._name
        is_overridden = (
            next(each for each in owner.__mro__ if name in vars(each)) is not self._mirror
        )
        if instance is not None and is_overridden:
            return peer.request("super_getattr", instance, self._mirror, name)
        return peer.request("getattr", owner if instance is None else instance, name)


def _describe_member(value: Any) -> _Member:
    if isinstance(value, property):
        return "property", value.fget, value.fset, value.fdel
    if isinstance(value, staticmethod | classmethod):
        return type(value).__name__, value.__func__
    return "", value


def _list_inherited_names(members: Mapping[str, _Member]) -> Iterator[str]:
    """Yield the names that the methods may look up on a base class."""
    for function in (*member[1:] for member in members.values()):
        if isinstance(function, types.FunctionType):
            names = function.__code__.co_names
            yield from (name for name in names if "super" in names or name == "__init__")


def request_subclass(
    name: str, bases: tuple[Any, ...], namespace: Mapping[str, Any], excluded: frozenset[str]
) -> Any:
    """Return the mirror of the new class. `super()` does not reach the `excluded` methods."""
    members = {
        key: _describe_member(value) for key, value in namespace.items() if key not in _LOCAL_NAMES
    }
    mirror = bases[0]._proxy_peer.request("subclass", name, bases, members)
    for attribute in set(_list_inherited_names(members)) - excluded - {"__class__", "__dict__"}:
        for each in (mirror, *bases):
            type.__setattr__(each, attribute, _RemoteAttribute(each, attribute))
    if cell := namespace.get("__classcell__"):
        cell.cell_contents = mirror
    return mirror


def create_subclass(name: str, bases: tuple[type, ...], members: Mapping[str, _Member]) -> type:
    """Serve `request_subclass` in the worker."""
    namespace = {
        key: _WRAPPERS[kind](*values) if kind else values[0]
        for key, (kind, *values) in members.items()
    }
    return types.new_class(name, bases, exec_body=lambda body: body.update(namespace))


def get_inherited_attribute(instance: Any, base: type, name: str) -> Any:
    """Return what `super()` finds when its search starts at `base`."""
    order = type(instance).__mro__
    return getattr(super(order[order.index(base) - 1], instance), name)
