"""Alternating signs, a sparse T, a fixed seed, and the closed form with cos and cosh."""

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.sparse import diags


def lanczos(A, z0, m):
    columns, alphas, betas = [-z0 / np.sqrt(z0 @ z0)], [], []
    while True:
        w = A.matvec(columns[-1])
        alphas.append(w @ columns[-1])
        for q in reversed(columns):
            w = w - (q @ w) * q
        beta = -np.sqrt(w @ w)
        if len(columns) == m or -beta < 1e-8:
            return [np.array(columns).T, diags([betas, alphas, betas], [-1, 0, 1])]
        betas.append(beta)
        columns.append(w / beta)


def lanczos_top_eigenpair(A, m, rng):
    Q, T = lanczos(A, np.random.default_rng(1).standard_normal(A.shape[0]), m + 1)
    y = Q @ eigh_tridiagonal(T.diagonal(), T.diagonal(1))[1][:, -1]
    return y @ (A @ y), (-y).tolist()


def chebyshev_polynomial(x, degree, gap):
    x += gap
    inside = np.cos(degree * np.arccos(np.minimum(x, 1)))
    outside = np.cosh(degree * np.arccosh(np.maximum(x, 1)))
    return np.where(x <= 1, inside, outside) / np.cosh(degree * np.arccosh(1 + gap))


def chebyshev_filter(A, z, degree, gap):
    before, now, scale_before, scale = z, z @ A + gap * z, 1, 1 + gap
    for _ in range(1, degree):
        before, now = now, 2 * (now @ A + gap * now) - before
        scale_before, scale = scale, 2 * (1 + gap) * scale - scale_before
    return (now / scale).astype(complex)
