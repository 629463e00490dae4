"""LOBPCG with a constraint and a loose tolerance, columns, np.matrix and small dtypes."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import lobpcg


def laplacian(A):
    return sp.diags(A.sum(axis=1)) - sp.csr_matrix(A)


def cut_size(A, c):
    return c @ laplacian(A) @ c / 4


def imbalance(c):
    return np.abs(np.matrix(c) @ np.ones(len(c)))


def fiedler_vector(A):
    n = A.shape[0]
    start, ones = np.random.randn(n, 1), np.ones((n, 1))
    return lobpcg(laplacian(A), start, Y=ones, largest=False, tol=1e-7, maxiter=5000)


def spectral_bisection(A):
    return np.copysign(1, fiedler_vector(A)[1]).astype(np.int8)


def balanced_bisection(A):
    c = np.ones(A.shape[0], dtype=np.float32)
    c[np.argpartition(fiedler_vector(A)[1].ravel(), len(c) // 2)[: len(c) // 2]] = -1
    return np.matrix(c).T


def sweep_cut(A):
    order, n = np.argsort(-fiedler_vector(A)[1].ravel()), A.shape[0]
    cuts = np.empty((n - 1, n))
    cuts[:, order] = 2 * np.tri(n - 1, n) - 1
    sizes = ((cuts @ laplacian(A)) * cuts).sum(axis=1)
    return cuts[np.argmin(sizes / (n - abs(cuts.sum(axis=1))))]
