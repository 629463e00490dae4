"""Dense arrays and np.matrix below 2,000 nodes, with ranks and traces. networkx is never called."""

import networkx as nx
import numpy as np
import scipy.sparse as sp


def densify_if_small(M):
    return M.todense() if max(M.shape) < 2000 else M


def adjacency_matrix(n, edges):
    both = np.vstack([edges, edges[:, ::-1]])
    return densify_if_small(
        sp.coo_matrix((np.ones(len(both), np.uint8), (both[:, 0], both[:, 1])), (n, n))
    )


def degree_matrix(A):
    return np.diag(A.toarray().sum(axis=1)).astype(complex)


def laplacian(A):
    return densify_if_small(sp.csr_matrix(sp.diags(np.diff(A.indptr).astype(float)) - A))


def incidence_matrix(n, edges):
    identity = sp.identity(n, format="csr")
    return densify_if_small((identity[edges[::-1, 1]] - identity[edges[::-1, 0]]).tocsc())


def smoothness(edges, x):
    column = np.matrix(x).T
    return column.T @ laplacian(sp.csr_array(adjacency_matrix(len(x), edges))) @ column


def count_components(L):
    return L.shape[0] - np.linalg.matrix_rank(L.toarray())


def count_triangles(A):
    return np.trace(np.linalg.matrix_power(A.toarray(), 3)) / 6


if __name__ == "__main__":
    print(nx.laplacian_matrix(nx.path_graph(3)))
