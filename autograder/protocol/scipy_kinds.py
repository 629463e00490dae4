"""SciPy's sparse arrays and matrices, which cross with their class."""

import functools
from typing import Any

import numpy as np
import scipy.sparse

from autograder.protocol.kinds import Kind, require_type
from autograder.protocol.messages import SIZE_LIMIT, ProtocolError, ValueTooLargeError
from autograder.protocol.numpy_kinds import create_array, get_array_state

_DIMENSION_LIMIT = SIZE_LIMIT // 8
_SENT_AS_CSR = ("lil", "dok")
_INDEX_DTYPES = np.dtype("i4"), np.dtype("i8")
_USUAL_DTYPES = np.dtype("f8"), *_INDEX_DTYPES
_EMPTY_CSR = vars(scipy.sparse.csr_array((1, 1)))


def _get_state(matrix: Any) -> list[Any]:
    if max(matrix.shape) > _DIMENSION_LIMIT:
        raise ValueTooLargeError(f"a sparse matrix with over {_DIMENSION_LIMIT:,} rows or columns")
    if matrix.format in _SENT_AS_CSR:
        matrix = matrix.tocsr()
    if matrix.format == "coo":
        arrays = [matrix.data, *matrix.coords]
    elif matrix.format == "dia":
        arrays = [matrix.data, matrix.offsets]
    else:
        arrays = [matrix.data, matrix.indices, matrix.indptr]
    return [tuple(map(int, matrix.shape)), *(item for a in arrays for item in get_array_state(a))]


def _is_valid_csr(shape: Any, data: Any, indices: Any, indptr: Any) -> bool:
    """Return whether these are the usual arrays of a CSR matrix. `indptr` must be in order."""
    return bool(
        list(map(type, shape)) == [int, int]
        and min(shape) > 0
        and data.dtype in _USUAL_DTYPES
        and indices.dtype == indptr.dtype in _INDEX_DTYPES
        and indptr.shape == (shape[0] + 1,)
        and data.shape == indices.shape == (indptr[-1],)
        and indptr[0] == 0 < len(indices)
        and 0 <= indices.min() <= indices.max() < shape[1]
    )


def _create_matrix(matrix_type: Any, shape: Any, *state: Any) -> Any:
    """SciPy's compiled code trusts indices, so each one is checked here."""
    if max(require_type(shape, tuple)) > _DIMENSION_LIMIT:
        raise ProtocolError("a sparse matrix's shape is out of range")
    data, *indices = (create_array(*state[start : start + 4]) for start in range(0, len(state), 4))
    if any(array.dtype.kind != "i" for array in indices):
        raise ProtocolError("a sparse matrix's indices are not integers")
    matrix_format = matrix_type.__name__[:3]
    if matrix_format == "coo":
        return matrix_type((data, tuple(indices)), shape=shape)
    if matrix_format == "dia":
        if (abs(indices[0].astype(float)) > _DIMENSION_LIMIT).any():
            raise ProtocolError("a sparse matrix's offsets are out of range")
        return matrix_type((data, *indices), shape=shape)
    if (indices[1][1:] < indices[1][:-1]).any():
        raise ProtocolError("a sparse matrix's indptr is out of order")
    if matrix_format == "csr" and _is_valid_csr(shape, data, *indices):
        # The constructor and `check_format` would cost more than the rest of a call.
        matrix = object.__new__(matrix_type)
        vars(matrix).update(
            _EMPTY_CSR, _shape=shape, data=data, indices=indices[0], indptr=indices[1]
        )
        return matrix
    is_converted = matrix_format in _SENT_AS_CSR
    matrix = (scipy.sparse.csr_array if is_converted else matrix_type)(
        (data, *indices), shape=shape
    )
    matrix.check_format(full_check=True)
    return matrix_type(matrix) if is_converted else matrix


def _set_matrix(target: Any, state: list[Any]) -> None:
    source = _create_matrix(type(target), *state)
    vars(target).clear()
    vars(target).update(vars(source))


KINDS: dict[type, Kind] = {
    each: Kind(
        f"scipy.{each.__name__}", _get_state, functools.partial(_create_matrix, each), _set_matrix
    )
    for each in (
        getattr(scipy.sparse, f"{matrix_format}_{suffix}")
        for matrix_format in ("csr", "csc", "coo", "bsr", "dia", *_SENT_AS_CSR)
        for suffix in ("array", "matrix")
    )
}
