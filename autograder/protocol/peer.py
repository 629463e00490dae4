"""One end of a connection: it makes requests, serves them, and keeps the tables of handles."""

import copy
import inspect
import itertools
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from autograder.protocol.classes import (
    find_safe_class,
    list_special_methods,
    mirror_class,
    to_base_value,
)
from autograder.protocol.codec import Codec
from autograder.protocol.kinds import Kind, require_type
from autograder.protocol.messages import (
    CLASS_LIMIT,
    HANDLE_LIMIT,
    Payload,
    ProtocolError,
    Raised,
    Request,
    Returned,
    ValueTooLargeError,
)
from autograder.protocol.proxies import (
    SPECIAL_METHODS,
    Proxy,
    ProxyClass,
    is_proxy,
    make_forwarding_method,
)
from autograder.protocol.standard_kinds import flatten_mapping, set_attributes

type Blobs = list[Any]

_EXCEPTION_NUMBER, _EXCEPTION_MEMORY = "_proxy_number", 16


@dataclass(frozen=True, slots=True)
class _ImplicitClass:
    """A class that is sent only to describe a value, so the other process may not use it."""

    value: type


def _get_attribute(target: Any, name: str) -> Any:
    return inspect.signature(target) if name == "__signature__" else getattr(target, name)


def _bind_special_method(target: Any, name: str) -> Any:
    """Look up `name` on the type alone, as Python's operators do."""
    for base in type(target).__mro__:
        if name in vars(base):
            method = vars(base)[name]
            bind = getattr(type(method), "__get__", None)
            return bind(method, target, type(target)) if bind else method
    raise AttributeError(name)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "getattr": _get_attribute,
    "setattr": setattr,
    "delattr": delattr,
    "dir": dir,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "base_value": to_base_value,
}


def _format_exception(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _create_exception(
    error_type: Any, args: Any, text: str, cause: Any, *attributes: Any
) -> BaseException:
    """Only a built-in exception's constructor runs, since any other may have side effects."""
    if not issubclass(error_type, BaseException):
        raise ProtocolError("an exception's class is not an exception")
    error: BaseException = error_type.__new__(error_type, *require_type(args, tuple))
    if error_type.__module__ == "builtins" and not isinstance(error_type, ProxyClass):
        with suppress(TypeError):
            error_type.__init__(error, *args)
    set_attributes(error, list(attributes))
    if isinstance(error_type, ProxyClass):
        vars(error)["_proxy_text"] = require_type(text, str)
    error.__cause__ = cause
    return error


class Peer(ABC):
    """`shared_modules` are the handout's modules. Their classes exist in both processes."""

    def __init__(
        self,
        is_judge: bool,
        tracks_changes: bool,
        keeps_read_only: bool,
        shared_modules: Collection[str],
    ) -> None:
        self.codec = Codec(self, is_judge, tracks_changes, keeps_read_only)
        self.depth = 0
        """Requests in progress, in either direction."""
        self._exports: dict[int, Any] = {}
        """The objects of this process that the other may refer to, by handle."""
        self._shared_modules = shared_modules
        self._instance_kind = Kind(
            "@instance",
            lambda value: [type(value), *flatten_mapping(vars(value))],
            self._create_instance,
            lambda value, state: set_attributes(value, state[1:]),
            1,
        )
        self._handles: dict[int, int] = {}
        self._handle_numbers = itertools.count()
        self._proxies = weakref.WeakValueDictionary[int, Proxy]()
        self._released_handles: list[int] = []
        self._described_classes: dict[type, int] = {}
        self._classes: list[type] = []
        self._passed_classes: set[type] = set()
        self._is_judge = is_judge
        self._mirrors: dict[int, type] = {}
        self._sent_exceptions: dict[int, BaseException] = {}
        self._last_exception_number = 0

    @abstractmethod
    def exchange(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]:
        """Send `request`, serve the other side's requests, and return its reply."""

    @abstractmethod
    def perform(self, operation: str, values: list[Any], kwargs: dict[str, Any]) -> Any:
        """Carry out a request of the other side, usually by `apply_operation`."""

    def choose_method(
        self, class_name: str, method_name: str, has_base_value: bool
    ) -> Callable[..., Any] | None:
        """Return a mirror class's implementation of a comparing method, or None to omit it."""
        return make_forwarding_method(method_name)

    def request(self, operation: str, *values: Any) -> Any:
        """Run `operation` in the other process. Returns its result, or raises its exception."""
        return self.send_request(Request(operation=operation), values)

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        request = Request(operation="call", keywords=list(kwargs))
        return self.send_request(request, (target, *args, *kwargs.values()))

    def send_request(self, request: Request, values: Sequence[Any]) -> Any:
        blobs = self.pack(request, values)
        self.depth += 1
        try:
            reply, blobs = self.exchange(request, blobs)
        finally:
            self.depth -= 1
        return self.read_reply(reply, blobs)

    def read_reply(self, reply: Returned, blobs: Blobs) -> Any:
        values = self.unpack(reply, blobs)
        if len(values) != 1:
            raise ProtocolError("a reply does not have one value")
        if type(reply) is not Raised:
            return values[0]
        if not issubclass(type(values[0]), BaseException):
            raise ProtocolError("a raised value is not an exception")
        raise values.pop()

    def read_request(self, request: Request, blobs: Blobs) -> tuple[list[Any], dict[str, Any]]:
        """Return the positional values and the keyword arguments of `request`."""
        values = self.unpack(request, blobs)
        if not request.keywords:
            return values, {}
        count = len(request.keywords)
        return values[:-count], dict(zip(request.keywords, values[-count:], strict=False))

    def pack(self, message: Payload, values: Sequence[Any]) -> Blobs:
        blobs = self.codec.pack(message, values, self.depth == 0)
        if self._released_handles:
            released, self._released_handles = self._released_handles, []
            message.released_handles = [each for each in released if each not in self._proxies]
        return blobs

    def unpack(self, message: Payload, blobs: Blobs) -> list[Any]:
        values = self.codec.unpack(message, blobs)
        for handle in message.released_handles:
            if handle in self._exports:
                del self._handles[id(self._exports.pop(handle))]
        return values

    def release_handle(self, handle: int) -> None:
        self._released_handles.append(handle)

    @staticmethod
    def apply_operation(operation: str, values: list[Any], kwargs: dict[str, Any]) -> Any:
        target, *args = values
        if operation == "call":
            return target(*args, **kwargs)
        if operation in SPECIAL_METHODS:
            return _bind_special_method(target, operation)(*args)
        return _OPERATIONS[operation](target, *args)

    def export(self, value: Any) -> int:
        """Return the handle by which the other process refers to `value`."""
        if (handle := self._handles.get(id(value))) is None:
            if len(self._exports) >= HANDLE_LIMIT:
                raise ValueTooLargeError(f"over {HANDLE_LIMIT:,} live objects")
            handle = self._handles[id(value)] = next(self._handle_numbers)
            self._exports[handle] = value
        return handle

    def is_exported(self, value: Any) -> bool:
        """Return whether this process passed `value` to the other by reference."""
        return id(value) in self._handles or (
            type(value) is not ProxyClass
            and isinstance(value, type)
            and value in self._passed_classes
        )

    def find_object_kind(self, key: type | str) -> Kind | None:
        is_shared = key == "@instance" if isinstance(key, str) else self._is_shared_class(key)
        return self._instance_kind if is_shared else None

    def _is_shared_class(self, value_type: type) -> bool:
        """Return whether instances cross by value: those of the handout's ordinary classes."""
        return (
            value_type.__module__ in self._shared_modules
            and not isinstance(value_type, ProxyClass)
            and cast(object, value_type.__new__) is object.__new__
            and value_type.__dictoffset__ != 0
        )

    def _create_instance(self, value_type: Any) -> Any:
        if not self._is_shared_class(value_type):
            raise ProtocolError("an instance's class is not in the handout")
        return object.__new__(value_type)

    def encode_object(self, value: Any) -> tuple[str, Sequence[Any]]:
        value_type = type(value)
        if is_proxy(value) and value._proxy_peer is self:
            return "@yours", [value._proxy_handle]
        if value_type is _ImplicitClass:
            return self._encode_class(value.value)
        if issubclass(value_type, type):
            self._passed_classes.add(value)
            return self._encode_class(value)
        if issubclass(value_type, BaseException):
            return self._encode_exception(value)
        return "@object", [self.export(value), _ImplicitClass(value_type)]

    def _encode_exception(self, error: BaseException) -> tuple[str, Sequence[Any]]:
        """A test's exception keeps its identity if it returns before many others have crossed."""
        number = None if self._is_judge else vars(error).get(_EXCEPTION_NUMBER)
        if number is not None and self._last_exception_number - number < _EXCEPTION_MEMORY:
            return "@your-exception", [number]
        if self._is_judge:
            number = self._last_exception_number = self._last_exception_number + 1
            self._sent_exceptions[number % _EXCEPTION_MEMORY] = error
        public = {k: v for k, v in vars(error).items() if not k.startswith(("__", "_proxy_"))}
        cause = None if error.__cause__ is error else error.__cause__
        state = type(error), error.args, _format_exception(error), cause, *flatten_mapping(public)
        return "@exception", [number, *state]

    def _encode_class(self, value: type) -> tuple[str, Sequence[Any]]:
        if isinstance(value, ProxyClass) and vars(value).get("_proxy_peer") is self:
            return "@your-class", [value._proxy_class_id]
        if (class_id := self._described_classes.get(value)) is not None:
            return "@class", [class_id]
        if len(self._classes) >= CLASS_LIMIT:
            raise ValueTooLargeError(f"over {CLASS_LIMIT:,} classes")
        class_id = self._described_classes[value] = len(self._classes)
        self._classes.append(value)
        return "@class", [
            class_id,
            str(value.__module__),
            value.__qualname__,
            " ".join(list_special_methods(value)),
            hasattr(type(value), "__iter__"),
            *(_ImplicitClass(base) for base in value.__bases__ if base is not object),
        ]

    def decode_object(self, tag: str, items: list[Any]) -> Any:
        match tag, items:
            case "@yours", [int(handle)]:
                return self._exports[handle]
            case "@your-class", [int(class_id)] if self._may_use_class(self._classes[class_id]):
                return self._classes[class_id]
            case "@class", [int(class_id)]:
                return self._mirrors[class_id]
            case "@class", [int(class_id), *description] if len(self._mirrors) < CLASS_LIMIT:
                self._mirrors[class_id] = self.resolve_class(*description[:2]) or mirror_class(
                    self, class_id, description, self.choose_method
                )
                return self._mirrors[class_id]
            case "@your-exception", [int(number)]:
                return self._sent_exceptions[number % _EXCEPTION_MEMORY]
            case "@exception", [number, *state]:
                error = _create_exception(*state)
                if not self._is_judge:
                    vars(error)[_EXCEPTION_NUMBER] = number
                    self._last_exception_number = max(number, self._last_exception_number)
                return error
            case "@object", [int(handle), mirror] if len(self._proxies) < HANDLE_LIMIT:
                if (proxy := self._proxies.get(handle)) is None:
                    proxy = self._proxies[handle] = self._create_proxy(handle, mirror)
                return proxy
        raise ProtocolError("an object is invalid, or there are too many")

    def _may_use_class(self, value: type) -> bool:
        """A worker that got a file object must not get the class that opens any file."""
        return (
            not self._is_judge or value in self._passed_classes or issubclass(value, BaseException)
        )

    def resolve_class(self, module: str, qualified_name: str) -> type | None:
        """Return the local class to use in place of a mirror, if there is one."""
        resolved: type | None = find_safe_class(module, qualified_name, self._shared_modules)
        return resolved

    def _create_proxy(self, handle: int, mirror: Any) -> Proxy:
        if not isinstance(mirror, ProxyClass):  # A class of the handout, such as an Enum.
            methods = " ".join(list_special_methods(mirror))
            description = [mirror.__module__, mirror.__qualname__, methods, False, mirror]
            mirror = mirror_class(self, -1, description, self.choose_method)
        if not issubclass(mirror, Proxy):
            raise ProtocolError("an object's class is an exception")
        proxy: Proxy = object.__new__(mirror)
        object.__setattr__(proxy, "_proxy_handle", handle)
        return proxy
