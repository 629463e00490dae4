"""Readers, which validate an answer in stages: type, shape, finiteness.

Each accepts every representation of a right answer: any numeric dtype, lists, np.matrix, any
sparse format, a column for a vector, a complex number with no imaginary part, 3.0 for 3. Each also
repairs the mistakes of form that apply to it, and records them, so that the check can go on.
"""

import array
import collections
import itertools
import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from autograder.kit.context import Reading, note_form_mistake, use_reading
from autograder.kit.failures import Wrong, WrongShape
from autograder.kit.formatting import format_value
from autograder.protocol.proxies import get_plain_value

type Floats = NDArray[np.float64]

MAX_MAGNITUDE = 1e100
"""Larger entries are rejected, so that a check's own arithmetic cannot overflow."""
_ENTRY_LIMIT = 1 << 23
_SEQUENCES = (list, tuple, range, collections.deque, array.array)
_SCALARS = (numbers.Number, np.bool)
_PERMUTED_PARTS_LIMIT = 3


def _format_detail(value: Any, expected: str) -> str:
    return f"Returned: {format_value(value)}\nExpected: {expected}"


def _reject_shape(diagnosis: str, value: Any, expected: str) -> WrongShape:
    if value is None:
        diagnosis = f"{diagnosis} It is None: is a `return` missing?"
    return WrongShape(diagnosis, _format_detail(value, expected))


def _is_numeric(value: Any) -> bool:
    """Return whether `value` nests numbers and arrays at most 3 deep, within _ENTRY_LIMIT."""
    level = [value]
    for _ in range(4):
        if all(issubclass(each, _SCALARS) for each in set(map(type, level))):
            return True
        arrays = [item for item in level if issubclass(type(item), np.ndarray)]
        sequences = [item for item in level if type(item) in _SEQUENCES]
        scalar_count = sum(issubclass(type(item), _SCALARS) for item in level)
        size = sum(each.size for each in arrays) + sum(map(len, sequences))
        if len(arrays) + len(sequences) + scalar_count < len(level) or size > _ENTRY_LIMIT:
            return False
        object_arrays = (each.flat for each in arrays if each.dtype == object)
        level = [*items for items in (*sequences, *object_arrays)]
    return False


def _to_array(value: Any, name: str, kind: str, expected: str) -> NDArray[Any]:
    value = get_plain_value(value)
    if issparse(value):
        if math.prod(value.shape) > _ENTRY_LIMIT:
            raise _reject_shape(f"The shape of {name} is wrong.", value, expected)
        return np.asarray(value.toarray())
    if type(value).__module__ == "pandas" and hasattr(value, "to_numpy"):
        value = value.to_numpy()
    is_array = type(value) is np.ndarray and value.dtype != object
    if is_array or (_is_numeric(value) and not np.ma.is_masked(value)):
        try:
            entries = np.asarray(value)
            entries = entries.astype(complex) if entries.dtype == object else entries
            if entries.dtype.kind in "biufc":
                return entries
        except ValueError, TypeError, OverflowError:  # Ragged rows, or an enormous int.
            pass
    diagnosis = f"The type of {name} is wrong: it should be {kind}."
    if type(value) is np.ndarray and value.size and issparse(value.flat[0]):
        diagnosis += " Its entries are sparse matrices, as from np.dot or np.array on one. Use `@`."
    raise _reject_shape(diagnosis, value, expected)


def _to_real(entries: NDArray[Any], name: str) -> Floats:
    if entries.dtype.kind == "c":
        if entries.imag.any() and np.isfinite(entries).all():
            detail = _format_detail(entries, "real numbers")
            raise Wrong(f"There is an imaginary part in {name}.", detail)
        entries = entries.real + entries.imag
    real = np.array(entries, dtype=np.float64)
    if real.size and not max(real.max(), -real.min()) <= MAX_MAGNITUDE:
        if np.isfinite(real).all():
            detail = _format_detail(real, f"at most {MAX_MAGNITUDE:g}")
            raise Wrong(f"There is an enormous number in {name}.", detail)
        raise Wrong(f"There is a NaN or inf in {name}.", _format_detail(real, "finite numbers"))
    return real


def _get_shape(value: Any) -> Any:
    return value.shape if issubclass(type(value), np.ndarray) else type(value)


def parts(value: Any, *names: str) -> tuple[Any, ...]:
    """Return a tuple or list with one part for each name. Another order is a mistake of form."""
    value, expected = get_plain_value(value), f"({', '.join(names)})"
    if type(value) not in (tuple, list) or len(value) != len(names):
        raise _reject_shape(f"The result should be the tuple {expected}.", value, expected)
    shapes = list(map(_get_shape, value))
    orders = (
        itertools.permutations(range(len(names))) if len(names) <= _PERMUTED_PARTS_LIMIT else ()
    )
    for order in itertools.islice(orders, 1, None):
        returned = ", ".join(names[order.index(index)] for index in range(len(names)))
        diagnosis = f"The results are swapped: it returns ({returned}), not {expected}."
        keeps_shapes = [shapes[index] for index in order] == shapes
        if use_reading(Reading((names, order), diagnosis, keeps_shapes)):
            return tuple(value[index] for index in order)
    return tuple(value)


def number(value: Any, name: str = "the result") -> float:
    """Return one finite real number. Raises Wrong."""
    entries = _to_array(value, name, "one number", "one number")
    if entries.size != 1:
        diagnosis = f"The shape of {name} is wrong: it should be one number."
        raise _reject_shape(diagnosis, value, "a number")
    return float(_to_real(entries, name).item())


def integer(value: Any, name: str = "the result") -> int:
    """Return a whole number. A number that is not rounded is a mistake of form."""
    real = number(value, name)
    if type(value) is int:
        return value
    if real != round(real):
        diagnosis = f"The value of {name} is not rounded: it should be a whole number."
        note_form_mistake(diagnosis, f"Returned: {real!r}\nExpected: a whole number")
        if math.ceil(real) != round(real) and use_reading(Reading(("ceil", name), diagnosis)):
            return math.ceil(real)
    return round(real)


def vector(value: Any, length: int, name: str = "the result", hint: str = "") -> Floats:
    """Return a float vector of `length`. `hint` is added to the diagnosis of another length."""
    expected = f"a vector of length {length}"
    entries = _to_array(value, name, "a vector of numbers", expected)
    is_vector = entries.ndim <= 1 or (entries.ndim == 2 and 1 in entries.shape)
    if not is_vector or (entries.ndim == 0 and length != 1):
        raise _reject_shape(
            f"The shape of {name} is wrong: it should be a vector.", value, expected
        )
    if entries.size != length:
        raise _reject_shape(f"The length of {name} is wrong. {hint}".strip(), value, expected)
    return _to_real(entries.reshape(length), name)


def _normalize_columns(columns: Floats, name: str, tol: float) -> Floats:
    norms = np.linalg.norm(columns, axis=0)
    worst = norms[abs(norms - 1).argmax()]
    if abs(worst - 1) <= tol:
        return columns
    detail = f"Measured: a norm of {worst:.10g}\nAllowed: 1, within {tol:g}"
    if not norms.min() > 1e-150:
        raise Wrong(f"The norm of {name} is not 1, but 0.", detail)
    note_form_mistake(f"The norm of {name} is not 1: divide it by its 2-norm.", detail)
    normalized: Floats = columns / norms
    return normalized


def unit_vector(value: Any, length: int, name: str = "the result", tol: float = 1e-6) -> Floats:
    """Return a vector of norm 1 within `tol`. Another nonzero norm is a mistake of form."""
    return _normalize_columns(vector(value, length, name)[:, None], name, tol)[:, 0]


def signs(value: Any, length: int, name: str = "the result") -> Floats:
    """Return a vector of +1 and -1. Labels 0 and 1 are a mistake of form.

    So are a few zeros among the signs, which are then assigned so as to even the sides.
    """
    x = vector(value, length, name)
    if (np.abs(x) == 1).all():
        return x
    diagnosis, detail = f"Every entry of {name} should be +1 or -1.", _format_detail(x, "+1 and -1")
    if np.array_equal(np.unique(x), [0, 1]):
        note_form_mistake(
            f"{diagnosis} These are 0 and 1: True is 1, but 0 is 0, and so is False.", detail
        )
        return 2 * x - 1
    if np.isin(x, (-1, 0, 1)).all():
        diagnosis += " Some are 0, as np.sign(0) is."
        if len(zeros := np.flatnonzero(x == 0)) <= length / 4:
            note_form_mistake(diagnosis, detail)
            x, plus_count = x.copy(), max(0, int(len(zeros) - x.sum()) // 2)
            x[zeros[:plus_count]], x[zeros[plus_count:]] = 1, -1
            return x
    raise Wrong(diagnosis, detail)


def _orient_matrix(entries: Any, shape: tuple[int, int | None], name: str) -> Any:
    """Return `entries` or its transpose, whichever has `shape`. Raises WrongShape."""

    def has_shape(candidate: tuple[int, ...]) -> bool:
        if shape[1] is None:
            return (
                len(candidate) == 2 and candidate[0] == shape[0] and 1 <= candidate[1] <= shape[0]
            )
        return candidate == shape

    diagnosis = f"The rows and columns of {name} are transposed."
    expected = f"shape ({shape[0]}, {'any' if shape[1] is None else shape[1]})"
    if has_shape(entries.shape):
        is_square = entries.shape[0] == entries.shape[1] > 1
        return entries.T if is_square and use_reading(Reading(("T", name), diagnosis)) else entries
    if not has_shape(entries.shape[::-1]):
        raise _reject_shape(f"The shape of {name} is wrong.", entries, expected)
    note_form_mistake(diagnosis, _format_detail(entries, expected))
    return entries.T


def matrix(
    value: Any, shape: tuple[int, int | None], name: str = "the result", unit_columns: float = 0
) -> Floats:
    """Return a dense float matrix. Its transpose is a mistake of form.

    A width of None accepts from 1 to `shape[0]` columns. If `unit_columns` is positive, a column
    whose norm differs from 1 by more than that is a mistake of form too.
    """
    rows, columns = shape
    entries = _to_array(value, name, "a matrix of numbers", f"a matrix with {rows} rows")
    if entries.ndim < 2 and entries.size == rows and (columns in (1, None) or rows == 0):
        entries = entries.reshape(rows, columns or 1)
    real = _to_real(_orient_matrix(entries, shape, name), name)
    return _normalize_columns(real, f"a column of {name}", unit_columns) if unit_columns else real


def sparse_matrix(value: Any, shape: tuple[int, int], name: str = "the result") -> Any:
    """Return a csr_array with no duplicate or zero entries, for answers too large to densify."""
    if not issparse(value):
        return csr_array(matrix(value, shape, name))
    rows = _orient_matrix(value, shape, name).tocsr()
    rows = csr_array((_to_real(rows.data, name), rows.indices.copy(), rows.indptr.copy()), shape)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows
