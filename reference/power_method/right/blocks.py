"""Python's `random`, block products with QR, and alternation between X and its transpose."""

import math
import random

import numpy as np
from numpy.linalg import norm, qr


def power_method(A, iterations, rng):
    v = np.array([random.choice([-1, 1]) for _ in range(A.shape[0])])
    for _ in range(iterations):
        v = A @ v
        v = v / abs(v).max()
    return list(v / norm(v))


def iterations_needed(d, gap, eps):
    return float(math.ceil(2 * math.log(d / eps) / gap))


def top_eigenpair(A, tol, rng):
    lams, V = top_eigenpairs(A, 1, tol, rng)
    return lams, V


def top_eigenpairs(A, k, tol, rng):
    AV = np.random.default_rng().standard_normal((A.shape[0], k))
    while True:
        V = qr(AV)[0]
        AV = A @ V
        lams = (V * AV).sum(axis=0)
        if (norm(AV - V * lams, axis=0) <= tol * abs(lams)).all():
            return lams, V


def top_singular_triplet(X, tol, rng):
    v = rng.uniform(-1, 1, X.shape[1])
    while True:
        v /= norm(v)
        u = X @ v
        sigma = norm(u)
        w = X.T @ (u / sigma)
        if norm(w - sigma * v) <= 9 * tol * sigma:
            return [sigma, u[:, None] / sigma, v[:, None]]
        v = w
