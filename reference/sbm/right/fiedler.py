"""Plain loops with `random`, shuffled nodes, the Fiedler vector, and regularised normalisation."""

import random

import numpy as np
from scipy.sparse import diags
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh, lobpcg


def sample_sbm(n, p, q, rng):
    labels = random.sample([1, -1] * (n // 2), n)
    A = [[0] * n for _ in range(n)]
    for i in range(n):
        for j in range(i):
            A[i][j] = A[j][i] = int(random.random() < (p if labels[i] == labels[j] else q))
    return [A, labels]


def expected_adjacency(n, p, q):
    return [[p if (i < n / 2) == (j < n / 2) else q for j in range(n)] for i in range(n)]


def expected_eigenpairs(n, p, q):
    values, vectors = np.linalg.eigh(expected_adjacency(n, p, q))
    return (values[-1], values[-2]), vectors[:, [-1, -2]]


def recovery_rate(labels, truth):
    return max(sum(a == s * b for a, b in zip(labels, truth, strict=True)) for s in (1, -1)) / len(
        truth
    )


def recover_communities(A):
    n = A.shape[0]
    _, v = lobpcg(
        laplacian(A), np.random.randn(n, 1), Y=np.ones((n, 1)), largest=False, maxiter=200
    )
    return [1 if entry > 0 else -1 for entry in v[:, 0]]


def recover_sparse_communities(A):
    degrees = A.sum(axis=1)
    scale = diags((degrees + degrees.mean()) ** -0.5)
    v = eigsh(scale @ A @ scale, k=2, which="LA", tol=1e-4)[1][:, :1]
    return np.where(v > 0, 1, -1)
