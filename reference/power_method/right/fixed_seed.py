"""A generator of its own with a fixed seed, products from the left, and complex dtypes."""

import math

import numpy as np


def draw_start(d):
    return np.random.default_rng(0).standard_normal(d)


def normalize(x):
    return x / math.sqrt(x @ x)


def power_method(A, iterations, rng):
    v = draw_start(A.shape[0])
    for _ in range(iterations):
        v = normalize(v @ A)
    return v.astype(complex)


def iterations_needed(d, gap, eps):
    return np.int64(math.floor(5 * math.log(d / eps) / gap + 1))


def iterate(multiply, d, tol):
    v = normalize(draw_start(d))
    while True:
        w = multiply(v)
        lam = w @ v
        if math.dist(w, lam * v) <= tol * abs(lam) / 2:
            return lam, v
        v = normalize(w)


def top_eigenpair(A, tol, rng):
    lam, v = iterate(lambda x: x @ A, A.shape[0], tol)
    return complex(lam), v.astype(np.float32)


def top_eigenpairs(A, k, tol, rng):
    found, lams = [], []

    def project(x):
        return x - sum((u @ x) * u for u in found)

    for _ in range(k):
        lam, v = iterate(lambda x: project(A @ project(x)), A.shape[0], tol)
        found.append(v)
        lams.append(lam)
    return tuple(lams), np.column_stack(found).astype(complex)


def top_singular_triplet(X, tol, rng):
    _, u = iterate(lambda x: X @ (x @ X), X.shape[0], tol)
    v = X.rmatvec(u)
    return np.array(math.sqrt(v @ v)), -u, -normalize(v)
