"""Three products an iteration, numpy's global generator, lists and columns."""

import numpy as np
from scipy.sparse.linalg import aslinearoperator, eigsh


def power_method(A, iterations, rng):
    v = np.random.rand(A.shape[0], 1)
    for _ in range(iterations):
        v = A.dot(v)
        v /= np.linalg.norm(v, 2)
    A.dot(v)
    return -v


def iterations_needed(d, gap, eps):
    return np.ceil(np.log(np.sqrt(d) / eps) / -np.log(1 - gap))


def top_eigenpair(A, tol, rng):
    v = np.random.randn(A.shape[0])
    while True:
        v = A.matvec(v)
        v /= np.linalg.norm(v)
        lam = v @ A.matvec(v)
        if np.linalg.norm(A.matvec(v) - lam * v) <= tol * abs(lam):
            return [lam, v.tolist()]


def top_eigenpairs(A, k, tol, rng):
    lams, vectors = [], []
    for _ in range(k):
        lam, v = top_eigenpair(A, tol, rng)
        column = aslinearoperator(np.array(v)[:, None])
        A = A - lam * (column @ column.T)
        lams.append(lam)
        vectors.append(v)
    return lams, np.matrix(vectors).T


def top_singular_triplet(X, tol, rng):
    lam, v = top_eigenpair(X.T @ X, tol, rng)
    u = X @ np.array(v)
    return lam**0.5, u / np.linalg.norm(u), tuple(v)


if __name__ == "__main__":
    print(eigsh(np.diag([3.0, 2.0, 1.0]), k=1))
