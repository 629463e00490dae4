"""The power method. Replace each `raise NotImplementedError` with your code.

`A` is a symmetric d x d operator. Whatever NumPy code needs only products works on it, such as
`A @ x`, `np.dot(A, x)`, `A.T` and `A - lam * np.outer(v, v)`. Its entries cannot be read.
The grader counts products, and a block of k columns counts k. Its norm may be far from 1.

Eigenvalues are ordered by magnitude, and the gap is γ = (|λ1| − |λ2|) / |λ1|. Either sign of a
vector is right. "Unit" means a 2-norm of 1, within 1e-6. `tol` is between 1e-6 and 1e-3.

Forbidden: library eigensolvers and SVDs (eig, eigh, eigsh, lobpcg, schur, svd, svds and their
relatives). `np.linalg.norm` and `qr` are fine.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

Array = NDArray[np.float64]


def power_method(A: LinearOperator, iterations: int, rng: Generator) -> Array:
    """Return the unit vector along Aᵗz, where t = `iterations` ≥ 1.

    z, the first vector that you multiply, must be random: v1 may be orthogonal to any start that
    can be guessed. Use t or t + 1 products, and do not stop early. λ1 may be negative, and A may
    be scaled by 1e50 or 1e-50.
    """
    raise NotImplementedError


def iterations_needed(d: int, gap: float, eps: float) -> int:
    """Return a number of iterations that takes a random start to within `eps` of ±v1.

    Any whole number from ln(√d / eps) / −ln(1 − gap) to 5·ln(d / eps) / gap + 1 is right, ends
    included. d ≥ 2, 0 < gap < 1 and 0 < eps ≤ 1/2.
    """
    raise NotImplementedError


def top_eigenpair(A: LinearOperator, tol: float, rng: Generator) -> tuple[float, Array]:
    """Return (lam, v): the eigenvalue of largest magnitude, with its sign, and a unit eigenvector.

    Start at random, and stop once ‖Av − lam·v‖ ≤ tol·|lam|. You are not told the gap γ, which is
    between 0.01 and 0.5. The budget is 4·ln(d / tol) / γ + 20 products, which leaves room for
    three an iteration.
    """
    raise NotImplementedError


def top_eigenpairs(A: LinearOperator, k: int, tol: float, rng: Generator) -> tuple[Array, Array]:
    """Return (lams, V): the k ≥ 1 eigenvalues of largest magnitude, and their eigenvectors.

    `lams` is in order of falling magnitude, with signs kept. V is d x k, a vector in each column.
    Use deflation or its equal, and run each pair to `tol` on the deflated operator. Then, as is
    required, each ‖Av − lam·v‖ ≤ 100·tol·|λ1| and each entry of VᵀV − I is within 1000·tol.

    |λk| ≥ |λ1| / 20. The budget is k times that of `top_eigenpair`, with γ the least of
    1 − |λ(i+1) / λi| over i ≤ k. Again γ is at least 0.01.
    """
    raise NotImplementedError


def top_singular_triplet(
    X: LinearOperator, tol: float, rng: Generator
) -> tuple[float, Array, Array]:
    """Return (sigma, u, v): the largest singular value of X, and its unit singular vectors.

    X is an n x d operator, tall, wide or square, and not symmetric. u has length n and v length d.
    Both ‖Xv − sigma·u‖ and ‖Xᵀu − sigma·v‖ must be at most 10·tol·sigma.

    Products with X and with X.T both count, and the lazy `X.T @ X` is fine. The budget is twice
    that of `top_eigenpair`, with max(n, d) for d and the gap of XᵀX for γ, which is at least 0.04.
    """
    raise NotImplementedError
