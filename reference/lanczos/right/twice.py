"""Two Gram–Schmidt passes, Python's `random`, the polynomial by its roots, and Clenshaw's rule."""

import random

import numpy as np
from scipy.special import eval_chebyt


def lanczos(A, z0, m):
    Q, H = np.zeros((A.shape[0], m + 1)), np.zeros((m + 1, m))
    Q[:, 0] = z0 / np.linalg.norm(z0, 2)
    for j in range(m):
        w = A @ Q[:, j]
        for _ in range(2):
            h = Q[:, : j + 1].T @ w
            H[: j + 1, j] += h
            w -= Q[:, : j + 1] @ h
        H[j + 1, j] = np.linalg.norm(w)
        if H[j + 1, j] < 1e-12 * abs(H).max():
            break
        Q[:, j + 1] = w / H[j + 1, j]
    return Q[:, : j + 1].astype(complex), H[: j + 1, : j + 1].tolist()


def lanczos_top_eigenpair(A, m, rng):
    Q, T = lanczos(A, np.array([random.gauss(0, 1) for _ in range(A.shape[0])]), m)
    left, values, _ = np.linalg.svd(T)
    return np.float32(values[0]), (Q.real @ left[:, 0]).astype(np.float32)


def chebyshev_polynomial(x, degree, gap):
    roots = (1 - gap) * (1 + np.cos(np.pi * (np.arange(degree) + 0.5) / degree)) / 2
    return np.prod((x[:, None] - roots) / (1 - roots), axis=1)


def chebyshev_filter(A, z, degree, gap):
    def apply_shifted(v):
        return (2 * (A @ v) - (1 - gap) * v) / (1 - gap)

    later, latest = z / eval_chebyt(degree, (1 + gap) / (1 - gap)), 0 * z
    for _ in range(degree - 1):
        later, latest = 2 * apply_shifted(later) - latest, later
    return tuple(apply_shifted(later) - latest)
