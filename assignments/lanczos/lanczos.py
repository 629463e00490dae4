"""Lanczos and Chebyshev. Replace each `raise NotImplementedError` with your code.

`A` is a symmetric d x d operator. Whatever NumPy code needs only products works on it, such as
`A @ x` and `np.dot(A, x)`. Its entries cannot be read.
The grader counts products, and a block of k columns counts k. Either sign of an eigenvector or of a
column of Q is right.

Forbidden: the eigensolvers and the SVD of scipy.sparse.linalg. Dense solvers are allowed, for T.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

Array = NDArray[np.float64]


def lanczos(A: LinearOperator, z0: Array, m: int) -> tuple[Array, Array]:
    """Return (Q, T), of shapes d x m and m x m, for 1 ≤ m ≤ d, in at most 2m + 1 products.

    The first j columns of Q span z0, A·z0, ..., A^(j−1)·z0; z0 is not a unit vector. Every entry
    of QᵀQ − I is within 1e-8. QᵀAQ is tridiagonal and equals T, within 1e-8·‖A‖.

    Orthogonality must last for 100 steps. That takes reorthogonalisation against all earlier
    columns. One Gram–Schmidt pass is enough on these matrices; in general, two are safer.

    If the Krylov space ends early, with the new vector's norm below about 1e-10·‖A‖, return only
    the columns that you have, and T to match. In those checks 1 ≤ ‖A‖ ≤ 5. In the others ‖A‖ may
    be far from 1, and a new vector's norm is never below 1e-7.
    """
    raise NotImplementedError


def lanczos_top_eigenpair(A: LinearOperator, m: int, rng: Generator) -> tuple[float, Array]:
    """Return (lam, y), the estimate of A's top eigenpair from m ≥ 1 Lanczos steps.

    A is positive semidefinite. Start at random, and take y = Qz for T's top eigenvector z. So y
    is the unit vector with the largest yᵀAy in the Krylov space of the first vector that you
    multiply, of dimension at least m unless it ends early, and lam = yᵀAy. Each holds within 1e-6,
    relative to ‖A‖ for lam. Use at most 2m + 2 products.

    With gap γ and m = ⌈ln(d/ε)/√γ⌉, y must be within ε of ±v1.
    """
    raise NotImplementedError


def chebyshev_polynomial(x: Array, degree: int, gap: float) -> Array:
    """Return p(x) for each entry of the 1-D array x in [0, 1], which need not contain 1.

    p is any polynomial of at most that degree, chosen from `degree` and `gap` alone, for which
    p(1) = 1 within 1e-8 and |p| ≤ 2·exp(−degree·√gap) on [0, 1 − gap].

    1 ≤ degree ≤ 200, 0 < gap < 1 and degree·√gap ≤ 20.
    """
    raise NotImplementedError


def chebyshev_filter(A: LinearOperator, z: Array, degree: int, gap: float) -> Array:
    """Return p(A)z, not normalised, for a p as in `chebyshev_polynomial`.

    A has the eigenvalue 1, and all its others are in [0, 1 − gap]. Use at most degree + 1 products.
    """
    raise NotImplementedError
