"""NumPy's arrays, scalars and generators, which cross with their dtype and memory order."""

import ast
import functools
import math
from typing import Any

# Bound at import, so that a submission that patches numpy does not patch these.
from numpy import asarray, copyto, dtype, dtypes, empty, frombuffer, matrix, ndarray, sctypeDict
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.ma import MaskedArray, getmaskarray
from numpy.random import MT19937, PCG64, PCG64DXSM, SFC64, Generator, Philox, RandomState

from autograder.protocol.kinds import Blob, Kind, require_type
from autograder.protocol.messages import SIZE_LIMIT, ProtocolError, ValueTooLargeError

_ITEM_DTYPES = ("O", "T")
"""Object and variable-width string arrays hold pointers, so their items cross one by one."""
_BIT_GENERATORS = {each.__name__: each for each in (MT19937, PCG64, PCG64DXSM, SFC64, Philox)}


def _format_dtype(value: Any) -> str:
    if value.kind in _ITEM_DTYPES:
        return str(value.kind)
    return str(value.str) if value.names is None else repr(dtype_to_descr(value))


@functools.lru_cache(maxsize=256)
def _parse_dtype(text: str) -> Any:
    is_structured = require_type(text, str).startswith("[")
    return descr_to_dtype(ast.literal_eval(text[:10_000])) if is_structured else dtype(text)


def get_array_state(array: Any) -> list[Any]:
    """Return [dtype, shape, memory order, data]. Raises ValueTooLargeError."""
    if array.nbytes > SIZE_LIMIT or array.size > SIZE_LIMIT:
        raise ValueTooLargeError(f"an array of over {SIZE_LIMIT >> 20} MB")
    array, order = asarray(array), "F" if array.flags.fnc else "C"
    flat = array.ravel(order)
    if array.dtype.hasobject:
        data: Any = tuple(flat.tolist())
    else:
        data = Blob(flat.view("u1").data if array.nbytes else b"")
    return [_format_dtype(array.dtype), array.shape, order, data]


def create_array(dtype_text: str, shape: tuple[int, ...], order: Any, data: Any) -> Any:
    """Return the array of a state, as a view of its blob. Raises ProtocolError."""
    item_type = _parse_dtype(dtype_text)
    lengths = [require_type(length, int) for length in require_type(shape, tuple)]
    if min(lengths, default=0) < 0 or math.prod(max(1, n) for n in lengths) > SIZE_LIMIT:
        raise ProtocolError("an array's shape is out of range")
    if item_type.hasobject:
        flat = empty(len(require_type(data, tuple)), item_type)
        for index, item in enumerate(data):
            flat[index] = item
        return flat.reshape(shape, order=order)
    buffer = require_type(data, Blob).data
    if len(buffer) != math.prod(shape) * item_type.itemsize:
        raise ProtocolError("an array's data does not match its shape")
    return ndarray(shape, item_type, buffer, order=order)


def _set_array(target: Any, state: list[Any]) -> None:
    source, was_writeable = create_array(*state[:4]), target.flags.writeable
    if source.shape != target.shape and source.size == target.size:
        target.resize(source.shape, refcheck=False)  # The same size reallocates nothing.
    target.flags.writeable = True
    copyto(target, source, casting="no")
    target.flags.writeable = was_writeable


def get_view_state(array: Any) -> list[Any] | None:
    """Return where `array` lies in its base, or None if it cannot be described that way."""
    base = array.base
    if array.dtype.hasobject or not array.size or not base.flags.forc:
        return None
    offset = array.__array_interface__["data"][0] - base.__array_interface__["data"][0]
    return [base, _format_dtype(array.dtype), array.shape, offset, array.strides]


def create_view(base: Any, dtype_text: str, shape: Any, offset: int, strides: Any) -> Any:
    """Return a view of `base`. NumPy checks its bounds. Raises ProtocolError."""
    item_type = _parse_dtype(dtype_text)
    if item_type.hasobject or require_type(base, ndarray).dtype.hasobject or not base.size:
        raise ProtocolError("a view has an invalid base or dtype")
    # Bounded, so that NumPy's own check cannot overflow.
    if max(map(abs, (offset, *shape, *strides))) > SIZE_LIMIT or math.prod(shape) > SIZE_LIMIT:
        raise ProtocolError("a view's shape is out of range")
    return ndarray(shape, item_type, base, offset, strides)


def _get_masked_state(array: Any) -> list[Any]:
    return [*get_array_state(array.data), *get_array_state(getmaskarray(array))]


def _set_masked_array(target: Any, state: list[Any]) -> None:
    _set_array(target.data, state)
    target.mask = create_array(*state[4:])


def _freeze_state(state: Any) -> Any:
    """Return a bit generator's state as nested tuples, so that it can be compared for changes."""
    if isinstance(state, dict):
        return "dict", *((key, _freeze_state(value)) for key, value in state.items())
    return ("array", str(state.dtype), state.tobytes()) if isinstance(state, ndarray) else state


def _thaw_state(state: Any) -> Any:
    match state:
        case ("dict", *pairs):
            return {key: _thaw_state(value) for key, value in pairs}
        case ("array", "uint32" | "uint64" as name, bytes(data)):
            return frombuffer(data, name)
    return state


def _validate_generator_state(frozen: Any) -> Any:
    state = _thaw_state(frozen)
    # NumPy uses these positions as indices without a check.
    if not (0 <= state["state"].get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4):
        raise ProtocolError("a generator's position is out of range")
    return state


def _make_scalar_kind(scalar_type: Any) -> Kind:
    name = f"numpy.{scalar_type.__name__}"
    if dtype(scalar_type).char in "?bhilqBHILQefdFD":
        return Kind(name, lambda value: [value.item()], lambda item: scalar_type(+item))
    return Kind(
        name,
        lambda value: get_array_state(asarray(value)),
        lambda *state: create_array(*state).reshape(())[()],
    )


KINDS: dict[type, Kind] = {
    ndarray: Kind("numpy.ndarray", get_array_state, create_array, _set_array),
    matrix: Kind(
        "numpy.matrix", get_array_state, lambda *s: create_array(*s).view(matrix), _set_array
    ),
    MaskedArray: Kind(
        "numpy.MaskedArray",
        _get_masked_state,
        lambda *state: MaskedArray(create_array(*state[:4]), create_array(*state[4:])),
        _set_masked_array,
    ),
    Generator: Kind(
        "numpy.Generator",
        lambda value: [
            type(value.bit_generator).__name__,
            _freeze_state(value.bit_generator.state),
        ],
        lambda name: Generator(_BIT_GENERATORS[name](0)),
        lambda value, s: setattr(value.bit_generator, "state", _validate_generator_state(s[1])),
        1,
    ),
    RandomState: Kind(
        "numpy.RandomState",
        lambda value: [_freeze_state(value.get_state(legacy=False))],
        lambda: RandomState(0),
        lambda value, state: value.set_state(_validate_generator_state(state[0])),
        0,
    ),
    **{each: _make_scalar_kind(each) for each in set(sctypeDict.values())},
    **dict.fromkeys(
        (getattr(dtypes, name) for name in dtypes.__all__ if name.endswith("DType")),
        Kind("numpy.dtype", lambda value: [_format_dtype(value)], _parse_dtype),
    ),
}
