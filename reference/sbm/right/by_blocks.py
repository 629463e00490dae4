"""Blocks from a module's own seeded generator, booleans, np.matrix, and the median."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import eigsh

DICE = np.random.default_rng(2024)


def sample_sbm(n, p, q, rng):
    h = n // 2
    first, second = (np.tril(DICE.binomial(1, p, (h, h)), -1) for _ in range(2))
    lower = np.block([[first, np.zeros((h, h))], [DICE.binomial(1, q, (h, h)), second]])
    return np.matrix(lower + lower.T, dtype=bool), np.r_[-np.ones(h), np.ones(h)][:, None]


def expected_adjacency(n, p, q):
    return sp.kron(np.float32([[p, q], [q, p]]), np.ones((n // 2, n // 2), np.float32), "coo")


def expected_eigenpairs(n, p, q):
    V = np.kron([[-1, -1], [-1, 1]], np.ones((n // 2, 1))) * n**-0.5
    return np.array([[p + q], [p - q]], dtype=complex) * n / 2, np.matrix(V)


def recovery_rate(labels, truth):
    labels *= truth
    return np.float32(0.5 + abs(labels.mean()) / 2)


def recover_communities(A):
    v = eigsh(A, k=2)[1][:, 0]
    return np.where(v > np.median(v), 1, -1).astype(np.int8)


def recover_sparse_communities(A):
    degrees = A.sum(axis=0)
    r = np.sqrt(degrees @ degrees / degrees.sum() - 1)
    v = eigsh(sp.diags(r * r - 1 + degrees) - r * A, k=2, which="SA", tol=1e-3)[1][:, 1]
    return tuple(np.where(v < 0, 1, -1))
