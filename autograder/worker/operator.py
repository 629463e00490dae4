"""The operator that a submission receives. NumPy code that needs only products works on it."""

import functools
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy import asarray, broadcast_to, ndarray
from scipy.sparse import issparse
from scipy.sparse.linalg import LinearOperator

from autograder.loader.rewrites import CONVERSIONS

type Multiply = Callable[[Any], Any]
"""Takes an ndarray of one or two dimensions, and returns the product with as many."""

_FLOAT = np.dtype("f8")
_ENTRY_METHODS = frozenset({
    "toarray", "todense", "tolist", "tocsr", "diagonal", "trace", "max", "min", "flatten", "ravel",
    "reshape", "item", "data", "flat", "nnz", "any", "all", "nonzero", "mean",
})  # fmt: skip


class NeedsEntriesError(TypeError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} needs the entries of an operator, which has only products")


class _Row:
    """`A[0]`, which is only good for its length."""

    def __init__(self, length: int) -> None:
        self.shape, self.size = (length,), length

    def __len__(self) -> int:
        return self.size

    def _refuse(self, *_args: Any, **_kwargs: Any) -> NoReturn:
        raise NeedsEntriesError("A[i]")

    __getitem__ = __iter__ = __array__ = __getattr__ = __matmul__ = __mul__ = __rmul__ = _refuse


def _is_scalar(value: Any) -> bool:
    return value.size == 1 if isinstance(value, ndarray) else np.isscalar(value)


def _looks_like_projector(matrix: Any, size: int) -> bool:
    """Return whether `matrix` is square, symmetric and not diagonal, as I − vvᵀ is.

    A product with it stays lazy. One with any other block is computed, and counted by column.
    """
    return bool(
        matrix.shape == (size, size)
        and np.count_nonzero(matrix) > size
        and np.allclose(matrix, matrix.T)
    )


def to_operator(value: Any, shape: tuple[int, int] | None = None) -> Operator:
    """Wrap a matrix or a LinearOperator. A scalar or a vector is broadcast to `shape`."""
    if isinstance(value, Operator):
        return value
    if not issparse(value) and not isinstance(value, LinearOperator):
        value = broadcast_to(asarray(value), shape) if shape else asarray(value)
    return Operator(value.shape, lambda x: value @ x, lambda x: value.T @ x)


class Operator(LinearOperator):  # type: ignore[misc]
    """A matrix that can be multiplied by, but whose entries cannot be read.

    Without `multiply_transposed` it is symmetric, and its transpose is itself.
    """

    def __init__(
        self, shape: tuple[int, int], multiply: Multiply, multiply_transposed: Multiply | None
    ) -> None:
        super().__init__(_FLOAT, shape)
        self._multiply, self._multiply_transposed = multiply, multiply_transposed
        self._vector_shape = (shape[1],)
        self._transposed = None if multiply_transposed else self

    def __matmul__(self, x: Any) -> Any:
        if type(x) is ndarray and x.shape == self._vector_shape:
            return self._multiply(x)
        if isinstance(x, LinearOperator):
            return self._compose(to_operator(x))
        array = asarray(x.toarray() if issparse(x) else x)
        if array.ndim not in (1, 2) or array.shape[0] != self.shape[1]:
            raise ValueError(f"dimension mismatch: shapes {self.shape} and {array.shape}")
        if _looks_like_projector(array, self.shape[1]):
            return self._compose(to_operator(array))
        result = self._multiply(array)
        return np.asmatrix(result) if isinstance(x, np.matrix) else result

    def __rmatmul__(self, x: Any) -> Any:
        is_matrix = issparse(x) or isinstance(x, LinearOperator | ndarray)
        return (self.T @ (x if is_matrix else asarray(x)).T).T

    def matvec(self, x: Any) -> Any:
        """LinearOperator's own method costs as much as the product."""
        is_vector = type(x) is ndarray and x.shape == self._vector_shape
        return self._multiply(x) if is_vector else super().matvec(x)

    def _compose(self, right: Operator) -> Operator:
        if self.shape[1] != right.shape[0]:
            raise ValueError(f"dimension mismatch: shapes {self.shape} and {right.shape}")
        return Operator(
            (self.shape[0], right.shape[1]),
            lambda x: self._multiply(right._multiply(x)),
            lambda x: right.T._multiply(self.T._multiply(x)),
        )

    def __add__(self, other: Any) -> Any:
        if _is_scalar(other) and other == 0:
            return self
        if other is self:
            return self * 2
        term = to_operator(other, self.shape)
        if term.shape != self.shape:
            raise ValueError(f"dimension mismatch: shapes {self.shape} and {term.shape}")
        return Operator(
            self.shape,
            lambda x: self._multiply(x) + term._multiply(x),
            lambda x: self.T._multiply(x) + term.T._multiply(x),
        )

    def __sub__(self, other: Any) -> Any:
        if other is self:  # A − A.T, in a test of symmetry.
            return broadcast_to(0.0, self.shape)
        return self + -(asarray(other) if isinstance(other, list) else other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        """As for any LinearOperator, `*` with an array is the matrix product."""
        if not _is_scalar(other):
            return self @ other
        factor = asarray(other).item()
        transposed = self._multiply_transposed
        return Operator(
            self.shape,
            lambda x: factor * self._multiply(x),
            transposed and (lambda x: factor * transposed(x)),
        )

    def __rmul__(self, other: Any) -> Any:
        return self * other if _is_scalar(other) else self.__rmatmul__(other)

    def __truediv__(self, other: Any) -> Any:
        if not _is_scalar(other):
            raise NeedsEntriesError("Division by an array")
        return self * (1 / other)

    def __neg__(self) -> Any:
        return self * -1

    def __pow__(self, exponent: int) -> Operator:
        def apply_repeatedly(operator: Operator, x: Any) -> Any:
            for _ in range(exponent):
                x = operator._multiply(x)
            return x

        return Operator(
            self.shape, lambda x: apply_repeatedly(self, x), lambda x: apply_repeatedly(self.T, x)
        )

    def __eq__(self, other: object) -> Any:
        return broadcast_to(_are_close(self, other, rtol=1e-12, atol=0), self.shape)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def _transpose(self) -> Operator:
        if self._transposed is None:
            assert self._multiply_transposed
            self._transposed = Operator(self.shape[::-1], self._multiply_transposed, self._multiply)
            self._transposed._transposed = self
        return self._transposed

    def _matmat(self, block: Any) -> Any:
        return self._multiply(asarray(block.toarray() if issparse(block) else block))

    def _rmatmat(self, block: Any) -> Any:
        return self.T._matmat(block)

    def copy(self, *_args: Any, **_kwargs: Any) -> Operator:
        """No operation changes an operator in place, so it can be its own copy."""
        return self

    def sum(self, axis: int | None = None) -> Any:
        if axis in (0, -2):
            return self.T.sum(axis=1)
        row_sums = self @ np.ones(self.shape[1])
        return row_sums.sum() if axis is None else row_sums

    __radd__, __hash__, _adjoint = __add__, object.__hash__, _transpose
    _matvec, _rmatvec, dot = _matmat, _rmatmat, __mul__
    astype = conj = conjugate = __copy__ = __deepcopy__ = __pos__ = copy
    real, mT = property(copy), property(_transpose)
    size = property(lambda self: self.shape[0] * self.shape[1])

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and index == 0:
            return _Row(self.shape[1])
        raise NeedsEntriesError("Indexing")

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise NeedsEntriesError("Indexing")

    def __iter__(self) -> NoReturn:
        raise NeedsEntriesError("Iteration")

    def __abs__(self) -> NoReturn:
        raise NeedsEntriesError("abs")

    def __getattr__(self, name: str) -> NoReturn:
        if name in _ENTRY_METHODS:
            raise _MissingEntriesAttributeError(f".{name}")
        raise AttributeError(f"an operator has no attribute {name!r}")

    def __array__(self, *_args: Any, **_kwargs: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if not caller.startswith(("scipy.sparse._base", "scipy.sparse._sputils")):
            raise NeedsEntriesError("Conversion to an array")
        # A sparse matrix defers to the other operand if that converts to a scalar object.
        scalar = np.empty((), object)
        scalar[()] = self
        return scalar

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **_kwargs: Any) -> Any:
        name = ufunc.__name__
        if method == "__call__" and name in _BINARY_UFUNCS:
            left, right = inputs
            forward, reflected = _BINARY_UFUNCS[name]
            if left is self:
                return getattr(self, forward)(right)
            if reflected and (name != "multiply" or _is_scalar(left)):
                return getattr(self, reflected)(left)
        if name in _UNARY_UFUNCS:
            return _UNARY_UFUNCS[name](self)
        raise NeedsEntriesError(f"np.{name}")

    def __array_function__(self, function: Any, _types: Any, args: Any, kwargs: Any) -> Any:
        if function.__name__ not in _FUNCTIONS:
            raise NeedsEntriesError(f"np.{function.__name__}")
        return _FUNCTIONS[function.__name__](*args, **kwargs)


class _MissingEntriesAttributeError(NeedsEntriesError, AttributeError):
    """An AttributeError, so that `hasattr(A, "toarray")` is False."""


def _are_close(left: Any, right: Any, rtol: float = 1e-5, atol: float = 1e-8, **_: Any) -> bool:
    """Compare two matrices by their products with one random vector."""
    if left is right:
        return True
    shape = left.shape if isinstance(left, Operator) else right.shape
    first, second = to_operator(left, shape), to_operator(right, shape)
    if first.shape != second.shape:
        return False
    probe = np.random.default_rng(0).standard_normal(shape[1])
    x, y = first @ probe, second @ probe
    return bool(np.linalg.norm(x - y) <= atol * shape[0] + rtol * np.linalg.norm(y))


def _dot(left: Any, right: Any) -> Any:
    return left * right if isinstance(left, Operator) else right.__rmul__(left)


def _einsum(subscripts: str, *operands: Any, **_: Any) -> Any:
    """Support the sums that are chains of products, such as "ij,j->i" and "i,ij,j"."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    indices, result = terms[0], operands[0]
    for term, operand in zip(terms[1:], operands[1:], strict=True):
        if len(common := set(indices) & set(term)) != 1 or common & set(output):
            raise NeedsEntriesError("np.einsum")
        (index,) = common
        left = result if indices[-1] == index else result.T
        result = left @ (operand if term[0] == index else operand.T)
        indices = (indices + term).replace(index, "")
    if len(terms) == 1 and len(set(output or indices)) < 2:
        raise NeedsEntriesError("np.einsum")
    return result if indices == (output if arrow else "".join(sorted(indices))) else result.T


_BINARY_UFUNCS = {
    "add": ("__add__", "__radd__"),
    "subtract": ("__sub__", "__rsub__"),
    "multiply": ("__mul__", "__rmul__"),
    "divide": ("__truediv__", ""),
    "matmul": ("__matmul__", "__rmatmul__"),
    "matvec": ("__matmul__", ""),
    "vecmat": ("__matmul__", "__rmatmul__"),
    "equal": ("__eq__", "__eq__"),
}
_UNARY_UFUNCS: dict[str, Callable[[Operator], Any]] = {
    "negative": Operator.__neg__,
    "conjugate": Operator.copy,
    "isfinite": lambda A: broadcast_to(True, A.shape),
    "isnan": lambda A: broadcast_to(False, A.shape),
    "isinf": lambda A: broadcast_to(False, A.shape),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "dot": _dot,
    "inner": lambda left, right: left @ (right if np.ndim(right) < 2 else right.T),
    "multi_dot": lambda factors: functools.reduce(lambda x, y: y @ x, reversed(factors)),
    "einsum": _einsum,
    "matrix_power": Operator.__pow__,
    "transpose": lambda A, axes=None: A.T,
    "matrix_transpose": Operator._transpose,
    "sum": Operator.sum,
    "shape": lambda A: A.shape,
    "ndim": lambda A: 2,
    "size": lambda A, axis=None: A.size if axis is None else A.shape[axis],
    "allclose": _are_close,
    "isclose": lambda A, B, *a, **k: broadcast_to(_are_close(A, B, *a, **k), np.shape(A)),
    "array_equal": lambda A, B: _are_close(A, B, 1e-12, 0),
    "iscomplexobj": lambda A: False,
    "isrealobj": lambda A: True,
    "zeros_like": lambda A, dtype=float: np.zeros(A.shape, dtype),
    "result_type": lambda *xs: np.result_type(
        *(_FLOAT if isinstance(x, Operator) else x for x in xs)
    ),
    **dict.fromkeys(("copy", "real", "atleast_2d", "astype", "nan_to_num"), Operator.copy),
}


def call_with_operator(function: Any, first: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The hook of `loader.rewrites`: call `function`, unless it would convert an operator."""
    if type(first) is Operator:
        name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
        if name == "dot" and (isinstance(owner, ndarray) or issparse(owner)):
            return first.__rmatmul__(owner)
        if name in CONVERSIONS and str(function.__module__).startswith(("numpy", "scipy")):
            return _are_close(first, first.T) if name.startswith("is") else first
    return function(first, *args, **kwargs)
