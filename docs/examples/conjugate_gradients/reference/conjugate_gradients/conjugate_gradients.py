"""Conjugate gradients: the reference solution."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator


def solve(A: LinearOperator, b: NDArray[np.float64], tol: float) -> NDArray[np.float64]:
    x, residual, direction = np.zeros_like(b), b, b
    while (size := residual @ residual) > tol**2 * (b @ b):
        image = A @ direction
        step = size / (direction @ image)
        x, residual = x + step * direction, residual - step * image
        direction = residual + (residual @ residual) / size * direction
    return x
