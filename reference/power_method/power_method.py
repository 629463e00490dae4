"""The power method: the reference solution."""

import math

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

Array = NDArray[np.float64]


def _normalize(x: Array) -> Array:
    return x / float(norm(x))


def power_method(A: LinearOperator, iterations: int, rng: Generator) -> Array:
    """Normalising at every step changes no direction, and keeps the entries in range."""
    v: Array = rng.standard_normal(A.shape[0])
    for _ in range(iterations):
        v = _normalize(A @ v)
    return v


def iterations_needed(d: int, gap: float, eps: float) -> int:
    """The error is about d·(1 − gap)ᵗ ≤ d·exp(−gap·t) at worst."""
    return math.ceil(math.log(d / eps) / gap)


def top_eigenpair(A: LinearOperator, tol: float, rng: Generator) -> tuple[float, Array]:
    """One product gives the Rayleigh quotient, the residual and the next vector."""
    v = _normalize(rng.standard_normal(A.shape[0]))
    while True:
        Av = A @ v
        lam = float(v @ Av)
        if norm(Av - lam * v) <= tol * abs(lam):
            return lam, v
        v = _normalize(Av)


def top_eigenpairs(A: LinearOperator, k: int, tol: float, rng: Generator) -> tuple[Array, Array]:
    """A − V·diag(lams)·Vᵀ has a zero in place of each eigenvalue found so far."""
    lams, V = np.zeros(k), np.zeros((A.shape[0], k))
    deflated = LinearOperator(A.shape, lambda x: A @ x - V @ (lams * (x @ V)), dtype=float)
    for i in range(k):
        lams[i], V[:, i] = top_eigenpair(deflated, tol, rng)
    return lams, V


def top_singular_triplet(
    X: LinearOperator, tol: float, rng: Generator
) -> tuple[float, Array, Array]:
    """v is the top eigenvector of XᵀX, which is applied as two products and never formed."""
    _, v = top_eigenpair(X.T @ X, tol, rng)
    Xv = X @ v
    return float(norm(Xv)), _normalize(Xv), v
