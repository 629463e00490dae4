"""The standard library's types that cross by value."""

import array
import datetime
import inspect
import io
import pathlib
import random
import types
import uuid
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

from autograder.protocol.kinds import Kind, require_type
from autograder.protocol.messages import ValueTooLargeError

_RANGE_LIMIT = 10**8
"""Items in a range. A loop over one in C cannot be interrupted."""
_FRACTION_BITS = 1 << 20


def flatten_mapping(mapping: Any) -> list[Any]:
    return [*mapping.keys(), *mapping.values()]


def unflatten_mapping(state: Any) -> Any:
    """Return the pairs of a state that `flatten_mapping` made."""
    return zip(state[: len(state) // 2], state[len(state) // 2 :], strict=True)


def _set_mapping(mapping: Any, state: list[Any]) -> None:
    mapping.clear()
    for key, value in unflatten_mapping(state):
        mapping[key] = value


def set_attributes(instance: Any, state: list[Any]) -> None:
    """Replace the attributes of `instance`, except any that would shadow a method or a protocol.

    NumPy, for one, reads a memory address from an `__array_interface__` attribute.
    """
    attributes = {
        name: value
        for name, value in unflatten_mapping(state)
        if not require_type(name, str).startswith("__")
        and not callable(getattr(type(instance), name, None))
    }
    vars(instance).clear()
    vars(instance).update(attributes)


def _set_collection(collection: Any, items: Any) -> None:
    collection.clear()
    (collection.update if isinstance(collection, set) else collection.extend)(items)


def _set_default_dict(mapping: Any, state: list[Any]) -> None:
    mapping.default_factory = state[0]
    _set_mapping(mapping, state[1:])


def _set_array(target: Any, state: list[Any]) -> None:
    target[:] = array.array(state[0], require_type(state[1], bytes))


def _get_stream_state(stream: Any) -> list[Any]:
    return [None, 0] if stream.closed else [stream.getvalue(), stream.tell()]


def _set_stream(stream: Any, state: list[Any]) -> None:
    content, position = state
    if content is None:
        stream.close()
    else:
        stream.truncate(stream.seek(0))
        stream.seek(min(position, stream.write(content)))


def _create_range(start: int, stop: int, step: int) -> range:
    result = range(*(require_type(bound, int) for bound in (start, stop, step)))
    if result[_RANGE_LIMIT:]:
        raise ValueTooLargeError(f"a range of over {_RANGE_LIMIT:,} items")
    return result


def _create_fraction(numerator: int, denominator: int) -> Fraction:
    if any(require_type(n, int).bit_length() > _FRACTION_BITS for n in (numerator, denominator)):
        raise ValueTooLargeError(f"a fraction with over {_FRACTION_BITS:,} bits")
    return Fraction(numerator, denominator)


def _create_signature(*parameters: Any) -> inspect.Signature:
    parameter_kind: Any = type(inspect.Parameter.POSITIONAL_ONLY)
    return inspect.Signature(
        [
            inspect.Parameter(name, parameter_kind(kind), **dict(default))
            for name, kind, default in parameters
        ]
    )


def _get_signature_state(signature: inspect.Signature) -> list[Any]:
    return [
        (p.name, int(p.kind), () if p.default is p.empty else (("default", p.default),))
        for p in signature.parameters.values()
    ]


def _get_attributes(names: str) -> Callable[[Any], list[Any]]:
    attributes = names.split()
    return lambda value: [getattr(value, name) for name in attributes]


def _make_text_kind(value_type: Any) -> Kind:
    return Kind(
        value_type.__name__, lambda v: [str(v)], lambda text: value_type(require_type(text, str))
    )


def _make_constant_kind(constant: object) -> Kind:
    return Kind(repr(constant), lambda _: [], lambda: constant)


_TIME = "hour minute second microsecond tzinfo fold"
KINDS: dict[type, Kind] = {
    list: Kind("list", list, list, _set_collection, 0),
    set: Kind("set", list, set, _set_collection, 0),
    **{
        each: Kind(each.__name__, flatten_mapping, each, _set_mapping, 0)
        for each in (dict, OrderedDict, Counter)
    },
    defaultdict: Kind(
        "defaultdict",
        lambda value: [value.default_factory, *flatten_mapping(value)],
        defaultdict,
        _set_default_dict,
        0,
    ),
    deque: Kind(
        "deque",
        lambda value: [value.maxlen, *value],
        lambda maxlen: deque(maxlen=maxlen),
        lambda value, state: _set_collection(value, state[1:]),
        1,
    ),
    types.SimpleNamespace: Kind(
        "namespace",
        lambda value: flatten_mapping(vars(value)),
        types.SimpleNamespace,
        set_attributes,
        0,
    ),
    bytearray: Kind(
        "bytearray",
        lambda value: [bytes(value)],
        bytearray,
        lambda value, state: _set_collection(value, require_type(state[0], bytes)),
        0,
    ),
    array.array: Kind("array", lambda v: [v.typecode, v.tobytes()], array.array, _set_array, 1),
    io.StringIO: Kind("StringIO", _get_stream_state, io.StringIO, _set_stream, 0),
    io.BytesIO: Kind("BytesIO", _get_stream_state, io.BytesIO, _set_stream, 0),
    random.Random: Kind(
        "Random",
        lambda value: list(value.getstate()),
        lambda: random.Random(0),
        lambda value, state: value.setstate(tuple(state)),
        0,
    ),
    tuple: Kind("tuple", list, lambda *items: items),
    frozenset: Kind("frozenset", list, lambda *items: frozenset(items)),
    frozendict: Kind(
        "frozendict", flatten_mapping, lambda *state: frozendict(unflatten_mapping(state))
    ),
    type({}.keys()): Kind("keys", list, lambda *keys: dict.fromkeys(keys).keys()),
    type({}.values()): Kind("values", list, lambda *values: dict(enumerate(values)).values()),
    type({}.items()): Kind("items", list, lambda *pairs: dict(pairs).items()),
    complex: Kind("complex", _get_attributes("real imag"), complex),
    range: Kind("range", _get_attributes("start stop step"), _create_range),
    slice: Kind("slice", _get_attributes("start stop step"), slice),
    Fraction: Kind("Fraction", _get_attributes("numerator denominator"), _create_fraction),
    datetime.date: Kind("date", _get_attributes("year month day"), datetime.date),
    datetime.time: Kind(
        "time", _get_attributes(_TIME), lambda *s: datetime.time(*s[:-1], fold=s[-1])
    ),
    datetime.datetime: Kind(
        "datetime",
        _get_attributes(f"year month day {_TIME}"),
        lambda *state: datetime.datetime(*state[:-1], fold=state[-1]),
    ),
    datetime.timedelta: Kind(
        "timedelta", _get_attributes("days seconds microseconds"), datetime.timedelta
    ),
    datetime.timezone: Kind("timezone", lambda v: list(v.__getinitargs__()), datetime.timezone),
    inspect.Signature: Kind("Signature", _get_signature_state, _create_signature),
    **{
        each: _make_text_kind(each)
        for each in (Decimal, ZoneInfo, uuid.UUID, type(pathlib.Path()), pathlib.PurePosixPath)
    },
    **{type(each): _make_constant_kind(each) for each in (Ellipsis, NotImplemented)},
}
