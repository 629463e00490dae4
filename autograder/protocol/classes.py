"""Describing a class to the other process, and resolving or mirroring it there."""

import abc
import collections
import sys
import types
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, cast

from autograder.protocol.kinds import find_kind, is_plain_type, require_type
from autograder.protocol.proxies import (
    COMPARING_METHODS,
    SPECIAL_METHODS,
    ProxyClass,
    Requester,
    create_mirror_class,
    make_base_value_method,
    make_forwarding_method,
)

_TEST_FRAMEWORKS = ("unittest", "_pytest", "pytest", "hypothesis", "bdb", "autograder")
"""Their exceptions skip or end a test run, so the other process must not be able to raise them."""
_ABSTRACT_MODULES = ("abc", "collections.abc", "numbers")
_INTERPRETER_TYPES = {
    each.__name__: each
    for each in (types.FunctionType, types.GeneratorType, map, filter, zip, enumerate, property)
}


def find_by_name(module: str, qualified_name: str) -> Any:
    """Return the object with this name in a module that is already imported, or None."""
    value: Any = sys.modules.get(module)
    for name in qualified_name.split("."):
        value = vars(value).get(name) if isinstance(value, type | types.ModuleType) else None
    return value


def find_safe_class(module: str, qualified_name: str, shared_modules: Collection[str]) -> Any:
    """Return the local class with this name, if the other process may refer to it. Else None."""
    value = find_by_name(module, qualified_name)
    if not isinstance(value, type) or isinstance(value, ProxyClass):
        return None
    if issubclass(value, BaseException):
        is_framework = any(
            each.__module__.partition(".")[0] in _TEST_FRAMEWORKS or each is KeyboardInterrupt
            for each in value.__mro__
        )
        # pytest's outcomes claim to be builtins.
        is_disguised = find_by_name(value.__module__, value.__qualname__) is not value
        return None if is_framework or is_disguised else value
    is_known = value.__module__ in shared_modules or value.__module__ in _ABSTRACT_MODULES
    return value if is_known or is_plain_type(value) else None


def find_plain_base(value_type: type) -> type | None:
    return next((base for base in value_type.__mro__ if is_plain_type(base)), None)


def to_base_value(value: Any) -> Any:
    """Return an instance of a subclass of a plain type as that type, bypassing its overrides."""
    base: Any = find_plain_base(type(value))
    if base in (int, float, complex, bytes, str):
        return getattr(base, f"__{base.__name__}__")(value)
    if base in (tuple, list, set, frozenset, collections.deque):
        return base(base.__iter__(value))
    if issubclass(base, dict):
        return dict(dict.items(value)) if base is collections.defaultdict else base(dict(value))
    kind = find_kind(base)
    assert kind
    state = kind.get_state(value)
    result = kind.create(*state[: kind.header_size])
    if kind.header_size is not None and kind.set_state:
        kind.set_state(result, state)
    return result


def list_special_methods(value_type: type) -> list[str]:
    """Return the special methods that a class defines or inherits, except from `object`."""
    defined = {
        name: value for base in value_type.__mro__[-2::-1] for name, value in vars(base).items()
    }
    return sorted(name for name in SPECIAL_METHODS & defined.keys() if defined[name] is not None)


def _find_apparent_class(module: str, name: str, bases: list[Any]) -> type | None:
    """Return the class that `isinstance` should see in addition to the mirror class."""
    for base in bases:
        if isinstance(base, ProxyClass):
            base = vars(base).get("_proxy_apparent_class")
        if base is not None and base.__module__ not in _ABSTRACT_MODULES:
            return cast(type, base)
    return _INTERPRETER_TYPES.get(name) if module == "builtins" else None


def mirror_class(
    peer: Requester,
    class_id: int,
    description: list[Any],
    choose_method: Callable[[str, str, bool], Callable[..., Any] | None],
) -> type:
    """Create the mirror of a class of the other process.

    `choose_method(class name, method name, has base value)` returns the implementation of one of
    COMPARING_METHODS, or None if it must not be forwarded.
    """
    module, qualified_name, method_names, is_iterable, *bases = description
    name = require_type(qualified_name, str).rpartition(".")[2]
    namespace: dict[str, Any] = {
        "__module__": require_type(module, str),
        "__qualname__": qualified_name,
        "_proxy_peer": peer,
        "_proxy_class_id": class_id,
    }
    if not all(isinstance(base, type) for base in bases):
        raise TypeError("a base is not a class")
    if exception_bases := tuple(base for base in bases if issubclass(base, BaseException)):
        namespace["__str__"] = lambda self: vars(self).get("_proxy_text", "")
        return create_mirror_class(name, exception_bases, namespace, False)

    apparent = _find_apparent_class(module, name, bases)
    has_base_value = apparent is not None and is_plain_type(apparent)
    namespace |= {"_proxy_apparent_class": apparent, "_proxy_has_base_value": has_base_value}
    if apparent is not None:
        namespace["__class__"] = property(lambda _: apparent)
    if apparent is types.FunctionType:  # As an attribute of a class, a function is a method.
        namespace["__get__"] = lambda self, owner, _=None: (
            self if owner is None else types.MethodType(self, owner)
        )
    for method_name in SPECIAL_METHODS.intersection(require_type(method_names, str).split()):
        if method_name not in COMPARING_METHODS:
            namespace[method_name] = make_forwarding_method(method_name)
        elif method := choose_method(name, method_name, has_base_value):
            namespace[method_name] = method
        elif has_base_value and getattr(apparent, method_name, None):
            namespace[method_name] = make_base_value_method(method_name)
    mirror_bases = tuple(base for base in bases if isinstance(base, ProxyClass))
    mirror = create_mirror_class(name, mirror_bases, namespace, bool(is_iterable))
    for base in bases:
        if isinstance(base, abc.ABCMeta):
            with suppress(TypeError, RuntimeError):
                base.register(mirror)
    return mirror
