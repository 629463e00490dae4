"""Wrong answers, named question__mistake. A docstring gives the check and the diagnosis."""

import math
from types import SimpleNamespace

import numpy as np
import power_method as right
from numpy.linalg import norm
from scipy.sparse.linalg import LinearOperator, eigsh, svds

ONES = SimpleNamespace(standard_normal=np.ones)
FIRST_AXIS = SimpleNamespace(standard_normal=lambda d: np.eye(d)[0])


def iterate_until(A, rng, is_done):
    v = right.power_method(A, 1, rng)
    for step in range(10**6):
        w = A @ v
        if is_done(step, v, w, v @ w):
            break
        v = w / norm(w)
    return v @ w, v


def iterate_with_cap(A, tol, rng, steps):
    return iterate_until(
        A, rng, lambda t, v, w, lam: t > steps or norm(w - lam * v) <= tol * abs(lam)
    )


def find_by_deflation(A, k, tol, rng, compute_deflation, find=right.top_eigenpair):
    pairs = []
    rest = LinearOperator(A.shape, lambda x: A @ x - compute_deflation(pairs, x), dtype=float)
    for _ in range(k):
        pairs.append(find(rest, tol, rng))
    return [lam for lam, _ in pairs], np.column_stack([v for _, v in pairs])


def power_method__extra_step(A, iterations, rng):
    """test_steps: one step too many [minor]"""
    return right.power_method(A, iterations + 1, rng)


def power_method__missing_step(A, iterations, rng):
    """test_steps: takes one step too few [minor]"""
    return right.power_method(A, max(1, iterations - 1), rng)


def power_method__returns_previous(A, iterations, rng):
    """test_steps: one step too few [minor]"""
    return iterate_until(A, rng, lambda step, *_: step >= iterations - 2)[1]


def power_method__ones(A, iterations, rng):
    """test_random_start: start vector is fixed, and here it is orthogonal to the [minor]"""
    return right.power_method(A, iterations, ONES)


def power_method__first_axis(A, iterations, rng):
    """test_random_start: start vector is fixed, and here it is orthogonal to the [minor]"""
    return right.power_method(A, iterations, FIRST_AXIS)


def power_method__random_axis(A, iterations, rng):
    """test_random_start: along one axis [minor]"""
    axis = SimpleNamespace(standard_normal=lambda d: np.eye(d)[rng.integers(1, d - 1)])
    return right.power_method(A, iterations, axis)


def power_method__normalises_once(A, iterations, rng):
    """test_extreme_norm: overflows when ‖A‖ is huge [minor]"""
    v = A**iterations @ rng.standard_normal(A.shape[0])
    return v / norm(v)


def power_method__padded_norm(A, iterations, rng):
    """test_extreme_norm: right unless ‖A‖ is tiny [minor]"""
    v = rng.standard_normal(A.shape[0])
    for _ in range(iterations):
        v = A @ v
        v /= norm(v) + 1e-12
    return v


def power_method__stops_when_converged(A, iterations, rng):
    """test_short_and_long_run: fewer products [minor]"""
    v = rng.standard_normal(A.shape[0])
    for _ in range(iterations):
        previous, v = v, A @ v
        v /= norm(v)
        if norm(v - previous) < 1e-13:
            break
    return v


def power_method__absolute_value(A, iterations, rng):
    """test_negative_steps: takes the absolute value of the entries [concept]"""
    return abs(right.power_method(A, iterations, rng))


def iterations_needed__rounds_down(d, gap, eps):
    """test_count_everywhere: round up [minor]"""
    return int(math.log(math.sqrt(d) / eps) / -math.log(1 - gap))


def iterations_needed__ignores_dimension(d, gap, eps):
    """test_count_everywhere: count does not depend on d [concept]"""
    return math.ceil(4 * math.log(1 / eps) / gap)


def iterations_needed__root_of_gap(d, gap, eps):
    """test_count_everywhere: count grows like 1/√gap, which is Lanczos's rate [concept]"""
    return math.ceil(4 * math.log(d / eps) / math.sqrt(gap))


def iterations_needed__common_logarithm(d, gap, eps):
    """test_count_everywhere: logarithm has base 10 [concept]"""
    return math.ceil(math.log10(d / eps) / gap)


def iterations_needed__gap_squared(d, gap, eps):
    """test_count_everywhere: count grows faster than 1/gap [concept]"""
    return math.ceil(math.log(d / eps) / gap**2)


def iterations_needed__at_least_ten(d, gap, eps):
    """test_small_counts: Too many [minor]"""
    return max(10, right.iterations_needed(d, gap, eps))


def iterations_needed__not_rounded(d, gap, eps):
    """test_count_everywhere: whole number [form]"""
    return math.log(d / eps) / gap


def iterations_needed__negative(d, gap, eps):
    """test_count_everywhere: not positive [concept]"""
    return math.ceil(math.log(d / eps) / math.log(1 - gap))


def top_eigenpair__norm(A, tol, rng):
    """test_negative: sign is lost [minor]"""
    _, v = right.top_eigenpair(A, tol, rng)
    return norm(A @ v), v


def top_eigenpair__watches_the_vector(A, tol, rng):
    """test_negative: not for a negative one [minor]"""
    return iterate_until(A, rng, lambda _, v, w, lam: norm(w / norm(w) - v) < tol)


def top_eigenpair__absolute_tolerance(A, tol, rng):
    """test_relative_tolerance: not when that is tiny or huge [minor]"""
    return iterate_until(A, rng, lambda _, v, w, lam: norm(w - lam * v) <= tol)


def top_eigenpair__tolerance_floor(A, tol, rng):
    """test_relative_tolerance: not when that is tiny or huge [minor]"""
    return iterate_until(A, rng, lambda _, v, w, lam: norm(w - lam * v) <= tol * max(1, abs(lam)))


def top_eigenpair__padded_tolerance(A, tol, rng):
    """test_relative_tolerance: not when that is tiny or huge [minor]"""
    return iterate_until(A, rng, lambda _, v, w, lam: norm(w - lam * v) <= tol * abs(lam) + 1e-12)


def top_eigenpair__largest_entry(A, tol, rng):
    """test_loose_tolerance: stops too early [minor]"""
    return iterate_until(A, rng, lambda _, v, w, lam: abs(w - lam * v).max() <= tol * abs(lam))


def top_eigenpair__capped(A, tol, rng):
    """test_narrow_gap: stops too early [minor]"""
    return iterate_with_cap(A, tol, rng, 500)


def top_eigenpair__fixed_steps(A, tol, rng):
    """test_stopping: more products [concept]"""
    return iterate_until(A, rng, lambda step, *_: step == 3000)


def top_eigenpair__ones(A, tol, rng):
    """test_dominance: start vector is fixed, and here it is orthogonal to the [minor]"""
    return right.top_eigenpair(A, tol, ONES)


def top_eigenpair__squared(A, tol, rng):
    """test_stopping: Rayleigh quotient [minor]"""
    lam, v = right.top_eigenpair(A, tol / 2, rng)
    return lam**2, v


def top_eigenpair__library(A, tol, rng):
    """test_stopping: forbidden [concept]"""
    return eigsh(A, k=1, tol=tol)


def top_eigenpairs__no_deflation(A, k, tol, rng):
    """test_mixed_signs: Every pair is the top one [concept]"""
    return find_by_deflation(A, k, tol, rng, lambda pairs, x: 0)


def top_eigenpairs__deflates_the_last(A, k, tol, rng):
    """test_deflation: every pair found so far [concept]"""
    return find_by_deflation(
        A, k, tol, rng, lambda pairs, x: sum(m * (v @ x) * v for m, v in pairs[-1:])
    )


def top_eigenpairs__deflates_by_magnitude(A, k, tol, rng):
    """test_close_magnitudes: deflation doubles the eigenvalue instead of removing [minor]"""
    return find_by_deflation(
        A, k, tol, rng, lambda pairs, x: sum(abs(m) * (v @ x) * v for m, v in pairs)
    )


def top_eigenpairs__capped(A, k, tol, rng):
    """test_close_magnitudes: stops too early [minor]"""

    def compute_deflation(pairs, x):
        return sum(m * (v @ x) * v for m, v in pairs)

    return find_by_deflation(
        A, k, tol, rng, compute_deflation, lambda *given: iterate_with_cap(*given, 500)
    )


def top_eigenpairs__sorted_by_value(A, k, tol, rng):
    """test_mixed_signs: wrong order [minor]"""
    lams, V = right.top_eigenpairs(A, k, tol, rng)
    return np.sort(lams)[::-1], V[:, np.argsort(-lams)]


def top_eigenpairs__rows(A, k, tol, rng):
    """test_mixed_signs: transposed [form]"""
    lams, V = right.top_eigenpairs(A, k, tol, rng)
    return lams, V.T


def top_eigenpairs__magnitudes(A, k, tol, rng):
    """test_mixed_signs: sign is lost [minor]"""
    lams, V = right.top_eigenpairs(A, k, tol, rng)
    return abs(lams), V


def top_eigenpairs__loose(A, k, tol, rng):
    """test_close_magnitudes: run to tol [concept]"""
    return right.top_eigenpairs(A, k, math.sqrt(tol), rng)


def top_eigenpairs__scaled_columns(A, k, tol, rng):
    """test_wide_range: norm of a column of V is not 1 [form]"""
    lams, V = right.top_eigenpairs(A, k, tol, rng)
    return lams, A @ V


def top_singular_triplet__squared(X, tol, rng):
    """test_tall_and_wide: square root [minor]"""
    sigma, u, v = right.top_singular_triplet(X, tol, rng)
    return sigma**2, u, v


def top_singular_triplet__swapped(X, tol, rng):
    """test_square: swapped [form]"""
    return right.top_singular_triplet(X.T, tol, rng)


def top_singular_triplet__unmatched_signs(X, tol, rng):
    """test_square: signs of u and v [minor]"""
    sigma, u, v = right.top_singular_triplet(X, tol, rng)
    return sigma, -u, v


def top_singular_triplet__long_u(X, tol, rng):
    """test_tall_and_wide: norm of u [form]"""
    sigma, _, v = right.top_singular_triplet(X, tol, rng)
    return sigma, X @ v, v


def top_singular_triplet__rebuilds(X, tol, rng):
    """test_tall_and_wide: more products [concept]"""
    n, d = X.shape
    return right.top_singular_triplet(X @ np.eye(d) if d < n else np.eye(n) @ X, tol, rng)


def top_singular_triplet__absolute_tolerance(X, tol, rng):
    """test_triplet_tolerance: not when that is tiny or huge [minor]"""
    lam, v = iterate_until(X.T @ X, rng, lambda _, v, w, lam: norm(w - lam * v) <= tol)
    return math.sqrt(lam), X @ v / norm(X @ v), v


def top_singular_triplet__loose(X, tol, rng):
    """test_square: sigma is right, but it stops before u and v have converged [concept]"""
    return right.top_singular_triplet(X, 100 * tol, rng)


def top_singular_triplet__capped(X, tol, rng):
    """test_square: stops too early when it is narrow [minor]"""
    lam, v = iterate_with_cap(X.T @ X, tol, rng, 100)
    return math.sqrt(lam), X @ v / norm(X @ v), v


def top_singular_triplet__ones(X, tol, rng):
    """test_triplet_dominance: start vector is fixed, and here it is orthogonal to [minor]"""
    return right.top_singular_triplet(X, tol, ONES)


def top_singular_triplet__library(X, tol, rng):
    """test_square: forbidden [concept]"""
    u, sigma, vt = svds(X, k=1)
    return sigma, u, vt


def top_eigenpair__ignores_tol(A, tol, rng):
    """test_loose_tolerance: ignores [minor]"""
    return right.top_eigenpair(A, 1e-6, rng)


def top_eigenpair__no_stopping_rule(A, tol, rng):
    """test_stopping: a fixed number [concept]"""
    return iterate_until(A, rng, lambda step, *_: step == 100)


def top_eigenpair__watches_the_eigenvalue(A, tol, rng):
    """test_stopping: eigenvalue has settled [minor]"""
    lams = [0]
    return iterate_until(
        A, rng, lambda _, v, w, lam: lams.append(lam) or abs(lam - lams[-2]) < tol * abs(lam)
    )


def top_eigenpair__swapped(A, tol, rng):
    """test_stopping: swapped [form]"""
    return right.top_eigenpair(A, tol, rng)[::-1]
