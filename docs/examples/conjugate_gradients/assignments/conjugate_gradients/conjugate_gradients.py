"""Conjugate gradients. Library solvers are forbidden."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator


def solve(A: LinearOperator, b: NDArray[np.float64], tol: float) -> NDArray[np.float64]:
    """Return x with ‖Ax − b‖ ≤ tol·‖b‖, for a positive definite operator A and b ≠ 0.

    With condition number κ, use at most √κ·ln(2√κ / tol) + 5 products: two an iteration.
    """
    raise NotImplementedError
