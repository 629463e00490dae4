"""The graph Laplacian: the reference solution."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

Edges = NDArray[np.int64]


def adjacency_matrix(n: int, edges: Edges) -> csr_array:
    one_way = csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(n, n))
    return one_way + one_way.T


def degree_matrix(A: csr_array) -> csr_array:
    return diags_array(A.sum(axis=0), format="csr")


def laplacian(A: csr_array) -> csr_array:
    return degree_matrix(A) - A


def incidence_matrix(n: int, edges: Edges) -> csr_array:
    m = len(edges)
    rows, signs = np.repeat(np.arange(m), 2), np.tile([1.0, -1.0], m)
    return csr_array((signs, (rows, edges.ravel())), shape=(m, n))


def smoothness(edges: Edges, x: NDArray[np.float64]) -> float:
    """xᵀLx = xᵀBᵀBx = ‖Bx‖²."""
    Bx = incidence_matrix(len(x), edges) @ x
    return float(Bx @ Bx)


def count_components(L: csr_array) -> int:
    """The threshold lies far above rounding, and far below λ2 ≥ 4/n² of any component."""
    return int((np.linalg.eigvalsh(L.toarray()) < 1e-8).sum())


def count_triangles(A: csr_array) -> int:
    """Σλ³ = trace(A³) counts closed walks of three steps: six for each triangle."""
    return round(float((np.linalg.eigvalsh(A.toarray()) ** 3).sum()) / 6)
