"""No eigensolver: the power method on the centred matrix, and belief propagation."""

import numpy as np
from scipy.sparse import coo_matrix


def sample_sbm(n, p, q, rng):
    labels = (-1) ** np.arange(n)
    i, j = np.triu_indices(n, 1)
    kept = np.random.default_rng().random(len(i)) < np.where(labels[i] == labels[j], p, q)
    ends = np.r_[i[kept], j[kept]], np.r_[j[kept], i[kept]]
    return coo_matrix((np.ones(2 * kept.sum()), ends), shape=(n, n)), labels.astype(complex)


def expected_adjacency(n, p, q):
    lams, V = expected_eigenpairs(n, p, q)
    return V @ np.diag(lams) @ V.T


def expected_eigenpairs(n, p, q):
    V = np.full((n, 2), n**-0.5)
    V[n // 2 :, 1] *= -1
    return [n * (p + q) / 2, n * (p - q) / 2], V


def recovery_rate(labels, truth):
    return 1 - min(np.count_nonzero(labels - truth), np.count_nonzero(labels + truth)) / len(truth)


def recover_communities(A):
    v = np.random.default_rng(3).standard_normal(A.shape[0])
    for _ in range(60):
        v = A @ v - A.nnz / len(v) * v.mean()
        v /= abs(v).max()
    return np.copysign(1, v)


def recover_sparse_communities(A):
    source, target = A.nonzero()
    back = np.lexsort((source, target))
    messages = 0.1 * np.random.randn(A.nnz)
    for _ in range(60):
        votes = np.arctanh(0.8 * np.tanh(messages))
        field = np.bincount(target, votes, A.shape[0])
        field -= field.mean()
        messages = field[source] - votes[back]
    return np.where(field > 0, 1.0, -1.0)
