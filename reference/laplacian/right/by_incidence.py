"""Everything from B, with repeated and explicit zero entries, changing its own arguments."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import coo_array, dia_array, triu


def incidence_matrix(n, edges):
    edges.sort(axis=1)
    rows = np.arange(len(edges))
    values = np.repeat(np.float32([0.5, 0.5, -1]), len(edges))
    return coo_array((values, (np.tile(rows, 3), edges.T[[0, 0, 1]].ravel())), (len(edges), n))


def adjacency_matrix(n, edges):
    B = incidence_matrix(n, edges).tocsr()
    A = (-B.T @ B).tocoo()
    A.data[A.row == A.col] = 0
    return A


def degree_matrix(A):
    return dia_array(([(A @ A).diagonal()], [0]), shape=A.shape)


def laplacian(A):
    B = incidence_matrix(A.shape[0], np.column_stack(triu(A).nonzero()))
    return (B.T @ B).tobsr(blocksize=(1, 1))


def smoothness(edges, x):
    x -= x.mean()
    return complex(np.linalg.norm(incidence_matrix(len(x), edges).tocsr() @ x, 2) ** 2)


def count_components(L):
    return np.isclose(eigh(L.toarray(), eigvals_only=True), 0, atol=1e-6).sum().astype(np.uint8)


def count_triangles(A):
    return np.rint((np.linalg.eigvals(A.toarray()) ** 3).sum().real / 6)
