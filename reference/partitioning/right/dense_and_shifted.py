"""A dense solver for small graphs and shift-invert for large ones, with lists and plain loops."""

import numpy as np
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh


def cut_size(A, c):
    return sum(c[i] > c[j] for i, j in zip(*A.nonzero(), strict=True))


def imbalance(c):
    return abs(list(c).count(1) - list(c).count(-1))


def fiedler_vector(A):
    L, n = laplacian(A), A.shape[0]
    if n > 2000:
        values, vectors = eigsh(L.tocsc(), k=2, sigma=-1e-3)
        centred = vectors - vectors.mean(axis=0)
        v = max(centred.T, key=np.linalg.norm)
        return [values.max(), (v / np.linalg.norm(v)).tolist()]
    values, vectors = np.linalg.eigh(L.toarray() + 2)
    return [values[0], vectors[:, 0].tolist()]


def spectral_bisection(A):
    return [1 if entry < 0 else -1 for entry in fiedler_vector(A)[1]]


def list_threshold_cuts(A):
    v = fiedler_vector(A)[1]
    order = sorted(range(len(v)), key=v.__getitem__)
    return [np.where(np.isin(range(len(v)), order[:k]), -1, 1) for k in range(1, len(v))]


def balanced_bisection(A):
    return tuple(list_threshold_cuts(A)[(A.shape[0] - 1) // 2])


def sweep_cut(A):
    return min(list_threshold_cuts(A)[::-1], key=lambda c: cut_size(A, c) / (len(c) - imbalance(c)))
