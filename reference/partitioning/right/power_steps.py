"""The power method, run just to the stated residual, with complex results and changed arguments."""

import numpy as np


def cut_size(A, c):
    return A[c > 0][:, c < 0].sum()


def imbalance(c):
    c[c < 0] = 0
    return complex(abs(2 * c.sum() - len(c)))


def fiedler_vector(A):
    degrees = A @ np.ones(A.shape[0])
    top, v = degrees.max(), np.random.default_rng(5).standard_normal(len(degrees))
    while True:
        v -= v.mean()
        v /= np.linalg.norm(v)
        Lv = degrees * v - A @ v
        if np.linalg.norm(Lv - (v @ Lv) * v) <= 0.9e-5 * top:
            return v @ Lv, -v.astype(complex)
        v = 2 * top * v - Lv


def spectral_bisection(A):
    return (2 * (fiedler_vector(A)[1].real > 0) - 1).astype(complex)


def balanced_bisection(A):
    order = np.argsort(fiedler_vector(A)[1].real, kind="stable")
    return [-1 if node in order[: (len(order) + 1) // 2] else 1 for node in range(len(order))]


def sweep_cut(A):
    n = A.shape[0]
    c, cut, best = -np.ones(n), 0, (np.inf, None)
    for size, node in enumerate(np.argsort(fiedler_vector(A)[1].real)[:-1], 1):
        cut -= c[A.indices[A.indptr[node] : A.indptr[node + 1]]].sum()
        c[node] = 1
        if cut / min(size, n - size) < best[0]:
            best = cut / min(size, n - size), c.copy()
    return best[1]
