"""Wrong answers, named question__mistake. A docstring gives the check and the diagnosis."""

import lanczos as right
import numpy as np
from numpy.linalg import norm
from numpy.polynomial import Chebyshev, Polynomial
from scipy.sparse.linalg import eigsh


def build_basis(A, z0, m, window, end):
    columns = [z0 / norm(z0)]
    while len(columns) < m:
        w = A @ columns[-1]
        for q in 2 * columns[-window:]:
            w -= (q @ w) * q
        if norm(w) < end:
            break
        columns.append(w / norm(w))
    Q = np.column_stack(columns)
    return Q, Q.T @ (A @ Q)


def lanczos__three_terms_only(A, z0, m):
    """test_long_run: reorthogonalise [minor]"""
    return build_basis(A, z0, m, 2, 1e-10)


def lanczos__recent_columns_only(A, z0, m):
    """test_long_run: reorthogonalise [minor]"""
    return build_basis(A, z0, m, 20, 1e-10)


def lanczos__never_ends(A, z0, m):
    """test_early_end: beyond its end [minor]"""
    return build_basis(A, z0, m, m, 0)


def lanczos__ends_too_eagerly(A, z0, m):
    """test_near_end: Q has too few columns [minor]"""
    return build_basis(A, z0, m, m, 1e-6)


def lanczos__ends_by_a_loose_ratio(A, z0, m):
    """test_near_end: Q has too few columns [minor]"""
    first = A @ z0
    return build_basis(
        A,
        z0,
        1 if norm(first - (z0 @ first) / (z0 @ z0) * z0) < 1e-4 * norm(first) else m,
        m,
        1e-10,
    )


def lanczos__ends_only_at_rounding(A, z0, m):
    """test_near_end: beyond its end [minor]"""
    return build_basis(A, z0, m, m, 1e-14)


def lanczos__pads_with_zeros(A, z0, m):
    """test_early_end: beyond its end [minor]"""
    Q, T = right.lanczos(A, z0, m)
    return np.pad(Q, [(0, 0), (0, m - len(T))]), np.pad(T, (0, m - len(T)))


def lanczos__raw_start(A, z0, m):
    """test_basis: norm of a column of Q is not 1 [form]"""
    Q, T = right.lanczos(A, z0, m)
    return np.column_stack([z0, Q[:, 1:]]), T


def lanczos__starts_late(A, z0, m):
    """test_basis: not along z0 [concept]"""
    return right.lanczos(A, A @ z0, m)


def lanczos__extra_column(A, z0, m):
    """test_basis: Q has one column too many [minor]"""
    return right.lanczos(A, z0, m + 1)


def lanczos__one_off_diagonal(A, z0, m):
    """test_basis: T has the β on only one side of its diagonal [minor]"""
    Q, T = right.lanczos(A, z0, m)
    return Q, np.triu(T)


def lanczos__last_alpha(A, z0, m):
    """test_basis: last diagonal entry [minor]"""
    Q, T = right.lanczos(A, z0, m)
    T[-1, -1] = 0
    return Q, T


def lanczos__any_basis(A, z0, m):
    """test_basis: do not span [concept]"""
    Q = np.linalg.qr(np.column_stack([z0, np.eye(len(z0), m - 1)]))[0]
    return Q, Q.T @ (A @ Q)


def lanczos_top_eigenpair__bottom(A, m, rng):
    """test_narrow_gap: bottom eigenpair [concept]"""
    lam, y = right.lanczos_top_eigenpair(-A, m, rng)
    return -lam, y


def lanczos_top_eigenpair__row_of_eigenvectors(A, m, rng):
    """test_best_vector: as columns [concept]"""
    Q, T = right.lanczos(A, rng.standard_normal(A.shape[0]), m)
    values, vectors = np.linalg.eigh(T)
    return values[-1], Q @ vectors[-1]


def lanczos_top_eigenpair__small_vector(A, m, rng):
    """test_narrow_gap: return y = Qz [concept]"""
    values, vectors = np.linalg.eigh(right.lanczos(A, rng.standard_normal(A.shape[0]), m)[1])
    return values[-1], vectors[:, -1]


def lanczos_top_eigenpair__missing_step(A, m, rng):
    """test_best_vector: takes one Lanczos step too few [minor]"""
    return right.lanczos_top_eigenpair(A, max(1, m - 1), rng)


def lanczos_top_eigenpair__power_method(A, m, rng):
    """test_narrow_gap: the power method's vector [concept]"""
    y = rng.standard_normal(A.shape[0])
    for _ in range(2 * m):
        y = A @ y
        y /= norm(y)
    return y @ (A @ y), y


def lanczos_top_eigenpair__ones(A, m, rng):
    """test_random_start: start vector is fixed, and here it is orthogonal to v1 [minor]"""
    Q, T = right.lanczos(A, np.ones(A.shape[0]), m)
    values, vectors = np.linalg.eigh(T)
    return values[-1], Q @ vectors[:, -1]


def lanczos_top_eigenpair__assumes_m_columns(A, m, rng):
    """test_small_space: IndexError [minor]"""
    Q, T = right.lanczos(A, rng.standard_normal(A.shape[0]), m)
    values, vectors = np.linalg.eigh(T)
    return values[m - 1], Q @ vectors[:, m - 1]


def lanczos_top_eigenpair__library(A, m, rng):
    """test_narrow_gap: forbidden [concept]"""
    return eigsh(A, k=1)


def lanczos_top_eigenpair__power_steps_on_T(A, m, rng):
    """test_best_without_a_gap: contains a better vector [minor]"""
    Q, T = right.lanczos(A, rng.standard_normal(A.shape[0]), m)
    z = np.linalg.matrix_power(T / norm(T, 2), 1000)[0]
    return z @ T @ z / (z @ z), Q @ z / norm(z)


def chebyshev_polynomial__power(x, degree, gap):
    """test_polynomial: too large [concept]"""
    return x**degree


def chebyshev_polynomial__not_scaled(x, degree, gap):
    """test_polynomial: p(1) is not 1 [form]"""
    return Chebyshev.basis(degree)(x / (1 - gap))


def chebyshev_polynomial__not_stretched(x, degree, gap):
    """test_polynomial: too large [concept]"""
    return Chebyshev.basis(degree)(x)


def chebyshev_polynomial__extra_degree(x, degree, gap):
    """test_polynomial: degree of p is one too high [minor]"""
    return right.chebyshev_polynomial(x, degree + 1, gap)


def chebyshev_polynomial__missing_degree(x, degree, gap):
    """test_polynomial: full degree [minor]"""
    T = Chebyshev.basis(degree - 1, domain=[0, 1 - gap])
    return T(x) / T(1)


def chebyshev_polynomial__scaled_by_largest(x, degree, gap):
    """test_same_polynomial: changes with the points [minor]"""
    p = right.chebyshev_polynomial(x, degree, gap)
    return p / abs(p).max()


def chebyshev_polynomial__monomials(x, degree, gap):
    """test_polynomial: not at a high one [minor]"""
    T = Chebyshev.basis(min(degree, 60), domain=[0, 1 - gap])
    return T.convert(kind=Polynomial)(x) / T(1)


def chebyshev_polynomial__cosine_only(x, degree, gap):
    """test_polynomial: NaN [concept]"""
    return np.cos(degree * np.arccos(x / (1 - gap)))


def chebyshev_polynomial__step(x, degree, gap):
    """test_polynomial: at most that degree [concept]"""
    return np.clip((x - 1) / gap + 1, 0, None)


def chebyshev_filter__normalised(A, z, degree, gap):
    """test_filter: is normalised [form]"""
    y = right.chebyshev_filter(A, z, degree, gap)
    return y / norm(y)


def chebyshev_filter__unit_start(A, z, degree, gap):
    """test_filter: z is normalised first [form]"""
    return right.chebyshev_filter(A, z / norm(z), degree, gap)


def chebyshev_filter__power(A, z, degree, gap):
    """test_filter: too large [concept]"""
    return A**degree @ z


def chebyshev_filter__extra_degree(A, z, degree, gap):
    """test_filter: degree of p is one too high [minor]"""
    return right.chebyshev_filter(A, z, degree + 1, gap)


def chebyshev_filter__half_the_interval(A, z, degree, gap):
    """test_filter: p is small on most of [0, 1 − gap], but too large at its end [concept]"""
    return right.chebyshev_filter(A, z, degree, min(0.95, 2 * gap))


def chebyshev_filter__rebuilds(A, z, degree, gap):
    """test_filter: more products [concept]"""
    return right.chebyshev_filter(A @ np.eye(len(z)), z, degree, gap)


def chebyshev_polynomial__wrong_recurrence(x, degree, gap):
    """test_polynomial: recurrence [concept]"""
    s = np.r_[x, 1] / (1 - gap)
    previous, current = np.ones_like(s), s
    for _ in range(degree - 1):
        previous, current = current, 2 * s * current + previous
    return current[:-1] / current[-1]
