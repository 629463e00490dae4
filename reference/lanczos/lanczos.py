"""Lanczos and Chebyshev: the reference solution."""

from collections.abc import Callable

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

Array = NDArray[np.float64]


def lanczos(A: LinearOperator, z0: Array, m: int) -> tuple[Array, Array]:
    """The three-term recurrence, and then one pass that removes what rounding let back in."""
    Q, T = np.zeros((m, len(z0))), np.zeros((m, m))  # The basis is kept in rows.
    Q[0] = z0 / norm(z0)
    for j in range(m):
        Aq = A @ Q[j]
        T[j, j] = Q[j] @ Aq
        basis = Q[: j + 1]
        w = Aq - T[j, : j + 1] @ basis
        w -= (basis @ w) @ basis
        beta = norm(w)
        if j + 1 == m or beta <= 1e-10 * np.abs(T).max():
            break
        T[j, j + 1] = T[j + 1, j] = beta
        Q[j + 1] = w / beta
    return basis.T, T[: j + 1, : j + 1]


def lanczos_top_eigenpair(A: LinearOperator, m: int, rng: Generator) -> tuple[float, Array]:
    """For y = Qz, yᵀAy = zᵀTz: the best y comes from the top eigenvector of the small T."""
    Q, T = lanczos(A, rng.standard_normal(A.shape[0]), m)
    values, vectors = np.linalg.eigh(T)
    return float(values[-1]), Q @ vectors[:, -1]


def _apply_polynomial(
    multiply_by_x: Callable[[Array], Array], z: Array, degree: int, gap: float
) -> Array:
    """T(s(x))·z / T(s(1)), where s(x) = 2x/(1 − gap) − 1 maps [0, 1 − gap] onto [−1, 1]."""

    def multiply_by_s(v: Array) -> Array:
        return 2 / (1 - gap) * multiply_by_x(v) - v

    previous, current = z, multiply_by_s(z)
    for _ in range(degree - 1):
        previous, current = current, 2 * multiply_by_s(current) - previous
    return current / float(np.cosh(degree * np.arccosh(2 / (1 - gap) - 1)))


def chebyshev_polynomial(x: Array, degree: int, gap: float) -> Array:
    return _apply_polynomial(lambda v: x * v, np.ones_like(x), degree, gap)


def chebyshev_filter(A: LinearOperator, z: Array, degree: int, gap: float) -> Array:
    return _apply_polynomial(lambda v: A @ v, z, degree, gap)
