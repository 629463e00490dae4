"""The stochastic block model: the reference solution."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import eigsh

Array = NDArray[np.float64]


def _make_labels(n: int) -> Array:
    return np.repeat([1.0, -1.0], n // 2)


def sample_sbm(n: int, p: float, q: float, rng: Generator) -> tuple[csr_array, Array]:
    """One draw for each pair above the diagonal, mirrored below it."""
    labels = _make_labels(n)
    upper = np.triu(rng.random((n, n)) < np.where(labels[:, None] == labels, p, q), k=1)
    return csr_array(upper | upper.T, dtype=float), labels


def expected_adjacency(n: int, p: float, q: float) -> Array:
    return np.where(np.equal.outer(_make_labels(n), _make_labels(n)), p, q)


def expected_eigenpairs(n: int, p: float, q: float) -> tuple[Array, Array]:
    """The matrix is (p + q)/2 · 11ᵀ + (p − q)/2 · ggᵀ, where g holds the labels."""
    lams = n * np.array([p + q, p - q]) / 2
    return lams, np.column_stack([np.ones(n), _make_labels(n)]) / np.sqrt(n)


def recovery_rate(labels: Array, truth: Array) -> float:
    agreement = float(np.mean(labels == truth))
    return max(agreement, 1 - agreement)


def _split_by_second_vector(M: csr_array) -> Array:
    """Signs need little accuracy. eigsh sorts upward, so the second largest comes first."""
    start = np.random.default_rng(0).standard_normal(M.shape[0])
    _, vectors = eigsh(M, k=2, which="LA", v0=start, tol=1e-4)
    second: Array = vectors[:, 0]
    return np.where(second >= 0, 1.0, -1.0)


def recover_communities(A: csr_array) -> Array:
    return _split_by_second_vector(A)


def recover_sparse_communities(A: csr_array) -> Array:
    """The Bethe Hessian is (r² − 1)I − rA + D. Its bottom eigenvectors are the top of rA − D."""
    degrees = A.sum(axis=0)
    r = np.sqrt(degrees.mean())
    return _split_by_second_vector(r * A - diags_array(degrees))
