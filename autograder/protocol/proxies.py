"""Local stand-ins for the objects and classes of the other process."""

from collections.abc import Callable
from typing import Any, Protocol

from autograder.protocol.subclasses import request_subclass

_ARITHMETIC = (
    "add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "divmod", "pow", "lshift",
    "rshift", "and", "or", "xor",
)  # fmt: skip


def _to_dunders(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


COMPARING_METHODS = _to_dunders("eq ne lt le gt ge contains hash") | {
    f"__{prefix}{name}__" for name in _ARITHMETIC for prefix in ("", "r")
}
"""With these a test compares an answer to the expected value, so an answer could fake them."""
SPECIAL_METHODS = (
    COMPARING_METHODS
    | {f"__i{name}__" for name in _ARITHMETIC}
    | _to_dunders(
        "call iter next reversed len getitem setitem delitem bool str repr format bytes enter exit "
        "int float complex index round trunc floor ceil neg pos abs invert array fspath"
    )
)
_FORWARDED_DUNDERS = _to_dunders(
    "name qualname doc dict slots annotations code defaults kwdefaults signature wrapped self func "
    "version author members abstractmethods dataclass_fields match_args"
)
"""No other dunder is forwarded. Libraries probe for some, and would trust what they got."""


class Requester(Protocol):
    def request(self, operation: str, *values: Any) -> Any: ...
    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
    def release_handle(self, handle: int) -> None: ...


class UnsupportedError(Exception):
    """A test does something that cannot cross between the judge and the worker."""


def get_remote_attribute(peer: Requester, target: Any, name: str) -> Any:
    """Read an attribute in the other process. Raises AttributeError."""
    if name.startswith("__") and name.endswith("__") and name not in _FORWARDED_DUNDERS:
        raise AttributeError(name)
    return peer.request("getattr", target, name)


class _RemoteDocstring:
    def __get__(self, instance: Any, owner: Any) -> Any:
        return owner._proxy_peer.request(
            "getattr", owner if instance is None else instance, "__doc__"
        )


class ProxyClass(type):
    """The metaclass of the classes that mirror a class of the other process."""

    _proxy_peer: Requester
    _proxy_class_id: int

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        is_subclass = bases and "_proxy_class_id" not in namespace
        if is_subclass and all("_proxy_class_id" in vars(base) for base in bases):
            return request_subclass(name, bases, namespace, COMPARING_METHODS)
        return super().__new__(cls, name, bases, namespace)

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        if "_proxy_class_id" not in vars(cls):
            raise UnsupportedError(
                f"its class {cls.__name__} mixes a base of the submission with another"
            )
        return cls._proxy_peer.call(cls, args, kwargs)

    def __getattr__(cls, name: str) -> Any:
        if "_proxy_class_id" not in vars(cls) or name.startswith("_proxy_"):
            raise AttributeError(name)
        return get_remote_attribute(cls._proxy_peer, cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        cls._proxy_peer.request("setattr", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        cls._proxy_peer.request("delattr", cls, name)

    def __dir__(cls) -> Any:
        return cls._proxy_peer.request("dir", cls) if "_proxy_class_id" in vars(cls) else []


class Proxy(metaclass=ProxyClass):
    """The base of every mirror class that is not an exception."""

    __slots__ = ("__weakref__", "_proxy_handle")
    _proxy_peer: Requester
    _proxy_handle: int

    def __getattr__(self, name: str) -> Any:
        return get_remote_attribute(self._proxy_peer, self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._proxy_peer.request("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._proxy_peer.request("delattr", self, name)

    def __dir__(self) -> Any:
        return self._proxy_peer.request("dir", self)

    def __copy__(self) -> Any:
        return self._proxy_peer.request("copy", self)

    def __deepcopy__(self, _memo: Any) -> Any:
        return self._proxy_peer.request("deepcopy", self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object>"

    def __del__(self) -> None:
        self._proxy_peer.release_handle(self._proxy_handle)


def is_proxy(value: object) -> bool:
    """Unlike `isinstance`, this never reads an attribute of `value`."""
    return issubclass(type(value), Proxy)


def get_plain_value(value: Any) -> Any:
    """Return the base value of a proxy whose class extends a plain type. Else return `value`."""
    if is_proxy(value) and type(value)._proxy_has_base_value:
        base_value = value._proxy_peer.request("base_value", value)
        return None if is_proxy(base_value) else base_value
    return value


def make_forwarding_method(name: str) -> Callable[..., Any]:
    if name == "__call__":
        return lambda self, /, *args, **kwargs: self._proxy_peer.call(self, args, kwargs)
    if name == "__array__":
        return lambda self, *_args, **_kwargs: self._proxy_peer.request(name, self)
    return lambda self, *args: self._proxy_peer.request(name, self, *args)


def make_base_value_method(name: str) -> Callable[..., Any]:
    def apply_to_base_value(self: Any, *args: Any) -> Any:
        return getattr(get_plain_value(self), name)(*map(get_plain_value, args))

    return apply_to_base_value


class _IterableProxyClass(ProxyClass):
    """Mirrors a class that is itself a collection, such as an Enum."""

    __iter__ = make_forwarding_method("__iter__")
    __len__ = make_forwarding_method("__len__")
    __getitem__ = make_forwarding_method("__getitem__")

    def __bool__(cls) -> bool:
        return True


def create_mirror_class(
    name: str, bases: tuple[type, ...], namespace: dict[str, Any], is_iterable: bool
) -> type:
    """Return a class with `namespace`, whose docstring and instance dictionary are remote."""
    if not any(issubclass(base, BaseException) for base in bases):
        bases = bases or (Proxy,)
        namespace["__slots__"] = ()
        namespace["__dict__"] = property(lambda self: self.__getattr__("__dict__"))
    namespace["__doc__"] = _RemoteDocstring()
    mirror: type = (_IterableProxyClass if is_iterable else ProxyClass)(name, bases, namespace)
    return mirror
