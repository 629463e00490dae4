"""Spectral partitioning: the reference solution."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, eigsh

Array = NDArray[np.float64]


def cut_size(A: csr_array, c: Array) -> int:
    """cᵀLc = cᵀDc − cᵀAc, and cᵀDc is the sum of the degrees."""
    return round(float(A.sum() - c @ (A @ c)) / 4)


def imbalance(c: Array) -> int:
    return int(abs(c.sum()))


def fiedler_vector(A: csr_array) -> tuple[float, Array]:
    """The top eigenpair of shift·(I − 11ᵀ/n) − L, in which the ones vector has eigenvalue 0.

    Asking for one eigenvalue, at the top, is safe even when it is repeated or when λ2 = 0.
    """
    degrees = A.sum(axis=0)
    shift = 2 * degrees.max()  # at least ‖L‖
    flipped = LinearOperator(
        A.shape, lambda x: shift * (x - x.mean()) - degrees * x + A @ x, dtype=float
    )
    start = np.random.default_rng(0).standard_normal(len(degrees))
    values, vectors = eigsh(flipped, k=1, which="LA", v0=start, tol=1e-9)
    return float(shift - values[0]), vectors[:, 0]


def spectral_bisection(A: csr_array) -> Array:
    return np.where(fiedler_vector(A)[1] >= 0, 1.0, -1.0)


def _compute_ranks(A: csr_array) -> NDArray[np.intp]:
    """Return each node's rank in the Fiedler vector's order. Unlike entries, ranks never tie."""
    return np.argsort(np.argsort(fiedler_vector(A)[1]))


def _split_at_rank(ranks: NDArray[np.intp], size: int) -> Array:
    return np.where(ranks < size, 1.0, -1.0)


def balanced_bisection(A: csr_array) -> Array:
    return _split_at_rank(_compute_ranks(A), A.shape[0] // 2)


def sweep_cut(A: csr_array) -> Array:
    """A node that crosses over cuts its edges to later nodes, and uncuts those to earlier ones."""
    ranks, n = _compute_ranks(A), A.shape[0]
    node, neighbour = ranks[np.array(A.nonzero())]
    cuts = np.cumsum(np.bincount(node, np.sign(neighbour - node)))[:-1]
    sizes = np.arange(1, n)
    best = sizes[np.argmin(cuts / np.minimum(sizes, n - sizes))]
    return _split_at_rank(ranks, best)
