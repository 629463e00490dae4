"""Random walks: the reference solution."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

Array = NDArray[np.float64]


def _compute_degrees(A: csr_array) -> Array:
    return np.asarray(A.sum(axis=0))


def transition_matrix(A: csr_array) -> csr_array:
    return A @ diags_array(1 / _compute_degrees(A))


def walk_distribution(A: csr_array, p0: Array, steps: int) -> Array:
    """Each node shares its mass equally among its neighbours: one sparse product a step."""
    p, degrees = p0, _compute_degrees(A)
    for _ in range(steps):
        p = A @ (p / degrees)
    return p


def simulate_walk(A: csr_array, start: int, steps: int, rng: Generator) -> NDArray[np.int64]:
    """In CSR form, a node's neighbours are one slice of `indices`."""
    neighbours = [row.tolist() for row in np.split(A.indices, A.indptr[1:-1])]
    walk = [start]
    for u in rng.random(steps).tolist():
        choices = neighbours[walk[-1]]
        walk.append(choices[int(u * len(choices))])
    return np.array(walk)


def normalized_adjacency(A: csr_array) -> csr_array:
    scale = diags_array(_compute_degrees(A) ** -0.5)
    return scale @ A @ scale


def stationary_distribution(A: csr_array) -> Array:
    """AD⁻¹ applied to the degrees is A·1, which is the degrees again."""
    return _compute_degrees(A) / float(A.sum())


def spectral_gap(A: csr_array) -> float:
    """A dense solver, since an iterative one can miss a repeated eigenvalue."""
    magnitudes = np.sort(np.abs(np.linalg.eigvalsh(normalized_adjacency(A).toarray())))
    return float(1 - magnitudes[-2])


def mixing_time(A: csr_array, start: int, eps: float) -> int:
    if spectral_gap(A) < 1e-10:
        raise ValueError("a walk on a bipartite or disconnected graph does not mix")
    P, pi = transition_matrix(A), stationary_distribution(A)
    p, t = np.eye(len(pi))[start], 0
    while np.abs(p - pi).sum() / 2 > eps:
        p, t = P @ p, t + 1
    return t
