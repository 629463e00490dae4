import conjugate_gradients as right
import numpy as np
from scipy.sparse.linalg import cg


def solve__steepest_descent(A, b, tol):
    """test_systems: conjugate to the one before [concept]"""
    x = np.zeros_like(b)
    while np.linalg.norm(r := b - A @ x) > tol * np.linalg.norm(b):
        x += (r @ r) / (r @ (A @ r)) * r
    return x


def solve__absolute_tolerance(A, b, tol):
    """test_systems: relative to"""
    return right.solve(A, b, tol / np.linalg.norm(b))


def solve__reversed(A, b, tol):
    """test_systems: sign is reversed"""
    return right.solve(A, -b, tol)


def solve__library(A, b, tol):
    """test_systems: forbidden [concept]"""
    return cg(A, b)[0]
