"""networkx, other sparse formats, eigsh, a lazy walk, and changing its own arguments."""

import networkx as nx
import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.linalg import eigsh


def transition_matrix(A):
    A.data /= np.diff(A.indptr)[A.indices]
    return A.tocsc()


def walk_distribution(A, p0, steps):
    P = transition_matrix(A)
    for _ in range(steps):
        p0[:] = P @ p0
    return p0.astype(complex)


def simulate_walk(A, start, steps, rng):
    own, walk = np.random.default_rng(), [start]
    for _ in range(steps):
        walk.append(own.choice(A[[walk[-1]], :].nonzero()[1]))
    return np.array(walk, dtype=np.uint16)[:, None]


def normalized_adjacency(A):
    L = nx.normalized_laplacian_matrix(nx.from_scipy_sparse_array(A))
    return coo_matrix(np.eye(A.shape[0]) - L).todok()


def stationary_distribution(A):
    lazy = (np.eye(A.shape[0]) + transition_matrix(A).toarray()) / 2
    return np.linalg.matrix_power(lazy, 2**20)[:, 0]


def is_ergodic(A):
    G = nx.from_scipy_sparse_array(A)
    return nx.is_connected(G) and not nx.is_bipartite(G)


def spectral_gap(A):
    if not is_ergodic(A):
        return False
    return 1 - abs(eigsh(normalized_adjacency(A).tocsr(), k=2)[0]).min()


def mixing_time(A, start, eps):
    if not is_ergodic(A):
        raise ValueError("periodic or reducible")
    error = -A.sum(axis=0) / A.sum()
    error[start] += 1
    P, t = transition_matrix(A), np.int32(0)
    while np.linalg.norm(error, 1) / 2 > eps:
        error, t = P @ error, t + 1
    return t
