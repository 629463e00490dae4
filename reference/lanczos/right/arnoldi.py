"""One Gram–Schmidt pass and no recurrence, T by products, and a polynomial in x/(1 − gap)."""

import numpy as np
from numpy.polynomial import Chebyshev


def lanczos(A, z0, m):
    z0 /= np.linalg.norm(z0)
    Q = z0[:, None]
    while Q.shape[1] < m:
        w = A @ Q[:, -1]
        w -= Q @ (Q.T @ w)
        if np.linalg.norm(w) < 1e-10:
            break
        Q = np.column_stack([Q, w / np.linalg.norm(w)])
    return np.matrix(Q), Q.T @ (A @ Q)


def lanczos_top_eigenpair(A, m, rng):
    Q, T = lanczos(A, np.random.rand(A.shape[0]), m)
    values, vectors = np.linalg.eig(T)
    top = values.real.argmax()
    return values[top], Q @ vectors[:, [top]]


def chebyshev_polynomial(x, degree, gap):
    T = Chebyshev.basis(degree)
    return list(T(x / (1 - gap)) / T(1 / (1 - gap)))


def chebyshev_filter(A, z, degree, gap):
    terms = [z, A.dot(z) / (1 - gap)]
    while len(terms) <= degree:
        terms.append(2 * A.dot(terms[-1]) / (1 - gap) - terms[-2])
    return terms[-1][:, None] / Chebyshev.basis(degree)(1 / (1 - gap))
