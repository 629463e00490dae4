"""Dense arrays and np.matrix, eigenvectors, and numpy's global generator."""

import numpy as np


def transition_matrix(A):
    M = np.matrix(A.toarray())
    return M / M.sum(axis=0)


def walk_distribution(A, p0, steps):
    if A.shape[0] < 500:
        return np.linalg.matrix_power(transition_matrix(A), steps) @ p0[:, None]
    P = A.multiply(1 / A.sum(axis=0)).tocsr()
    for _ in range(steps):
        p0 = P.dot(p0)
    return p0


def simulate_walk(A, start, steps, rng):
    P, walk = np.asarray(transition_matrix(A)), np.full(steps + 1, float(start))
    for t in range(steps):
        walk[t + 1] = np.random.choice(len(P), p=P[:, int(walk[t])])
    return walk


def normalized_adjacency(A):
    root = np.sqrt(A.sum(axis=1))
    return (A.toarray() / root / root[:, None]).astype(np.float32)


def stationary_distribution(A):
    values, vectors = np.linalg.eig(transition_matrix(A))
    v = vectors[:, values.real.argmax()]
    return v / v.sum()


def spectral_gap(A):
    return 1 - sorted(abs(np.linalg.eigvals(transition_matrix(A))))[-2]


def mixing_time(A, start, eps):
    if abs(spectral_gap(A)) < 1e-9:
        raise ValueError
    pi, p0 = stationary_distribution(A).real, np.eye(A.shape[0])[start]
    t = 0.0
    while abs(walk_distribution(A, p0, int(t)) - pi).sum() > 2 * eps:
        t += 1
    return t
