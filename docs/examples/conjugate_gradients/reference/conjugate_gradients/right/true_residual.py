import numpy as np


def solve(A, b, tol):
    x, r, p = 0 * b, b, b
    while np.linalg.norm(r) > tol * np.linalg.norm(b):
        Ap = A.dot(p)
        x += (p @ r) / (p @ Ap) * p
        r = b - A.dot(x)
        p = r - (r @ Ap) / (p @ Ap) * p
    return x.tolist()
