"""Hidden checks of lanczos.

Only the convergence checks depend on luck. They fail a right answer when its start has less than
1e-8 of its usual part along v1, which has a chance below 1e-7.
"""

import lanczos_criteria as criteria
import numpy as np
import pytest
from lanczos_criteria import build_semidefinite, build_spread, draw_full_start

from autograder.kit import check, expect

DEGREES = {
    "low": [(8, 0.25), (5, 0.1), (16, 0.1), (2, 0.5)],
    "the lowest": [(12, 0.3), (1, 0.3), (1, 0.8)],
    "high": [(7, 0.4), (30, 0.04), (25, 0.6), (100, 0.01)],
    "the highest": [(9, 0.2), (200, 0.0025), (199, 0.01)],
}


@check("lanczos", weight=3)
@pytest.mark.parametrize("m", [5, 12])
def test_basis(student, rng, m):
    """Q is an orthonormal Krylov basis, and T = QᵀAQ is tridiagonal."""
    criteria.check_lanczos(student, build_spread(200, 2.0), rng.standard_normal(200), m)


@check("lanczos")
def test_extreme_sizes(student, rng):
    """Works for the smallest m, and for m = d."""
    for d, m in [(8, 8), (40, 2), (40, 1)]:
        criteria.check_lanczos(
            student, build_spread(d, 2.0), draw_full_start(build_spread(d, 2.0), rng), m
        )


@check("lanczos")
def test_scaling(student, rng):
    """Works whatever the norms of A and z0."""
    criteria.check_scaling(student, 40, rng)


@check("lanczos", weight=3, scale=True)
def test_long_run(student, rng):
    """Q stays orthonormal in a long run with outlying eigenvalues."""
    z0 = rng.standard_normal(400)
    criteria.check_lanczos(student, criteria.build_with_outliers(400), z0 / np.linalg.norm(z0), 100)


@check("lanczos", weight=2)
def test_early_end(student, rng):
    """Stops when the Krylov space ends."""
    criteria.check_early_end(student, 30, [(3, 10), (1, 4), (5, 6), (3, 3)], rng)


@check("lanczos")
def test_near_end(student, rng):
    """Tells a Krylov space that nearly ends from one that ends but for rounding."""
    criteria.check_near_end(student, 41, rng)


@check("lanczos_top_eigenpair", weight=3)
def test_best_vector(student, rng):
    """y is the best vector of the Krylov space."""
    P = build_semidefinite(200, 0.04, 3.0)
    expect.for_each(criteria.check_best_vector, student, [(P, 8, rng), (P, 5, rng), (P, 3, rng)])
    criteria.check_best_vector(student, P, 1, rng)


@check("lanczos_top_eigenpair", scale=True)
def test_best_without_a_gap(student, rng):
    """y is the best vector also after many steps, when there is almost no gap."""
    criteria.check_best_vector(student, build_semidefinite(300, 1e-5, 1.0), 120, rng)


@check("lanczos_top_eigenpair", weight=2, scale=True)
def test_narrow_gap(student, rng):
    """Converges at the rate √γ, where the power method is still far off."""
    criteria.check_convergence(student, build_semidefinite(600, 0.01, 1.0), 0.01, 1e-4, rng)


@check("lanczos_top_eigenpair")
def test_random_start(student, rng):
    """Finds v1 when it is orthogonal to the obvious starts."""
    criteria.check_convergence(student, criteria.build_decoyed(100), 0.5, 1e-4, rng)


@check("lanczos_top_eigenpair")
def test_small_space(student, rng):
    """Works when the Krylov space ends early."""
    criteria.check_small_space(student, 30, rng)


@check("chebyshev_polynomial")
@pytest.mark.parametrize("kind", DEGREES)
def test_polynomial(student, kind):
    """At {kind} degrees, p has the degree, is 1 at 1, and is small below the gap."""
    criteria.check_degrees(criteria.check_polynomial, student, DEGREES[kind])


@check("chebyshev_polynomial")
def test_same_polynomial(student, rng):
    """p is the same whichever points are asked for."""
    criteria.check_same_polynomial(student, 9, 0.3, rng)


@check("chebyshev_filter")
@pytest.mark.parametrize("kind", DEGREES)
def test_filter(student, rng, kind):
    """At {kind} degrees, returns p(A)z for such a polynomial, within the budget."""
    criteria.check_degrees(criteria.check_filter, student, [(*each, rng) for each in DEGREES[kind]])
