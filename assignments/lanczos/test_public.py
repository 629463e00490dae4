"""The public checks. Each hidden check applies the criteria of one of these to other inputs."""

import lanczos_criteria as criteria
from lanczos_criteria import build_semidefinite, build_spread, draw_full_start

from autograder.kit import check, expect


@check("lanczos")
def test_basis(student, rng):
    """Q is an orthonormal Krylov basis and T = QᵀAQ, from m = 1 to m = d."""
    for d, m in [(30, 4), (30, 1), (6, 6)]:
        criteria.check_lanczos(
            student, build_spread(d, 2.0), draw_full_start(build_spread(d, 2.0), rng), m
        )
    criteria.check_scaling(student, 30, rng)


@check("lanczos", scale=True)
def test_long_run(student, rng):
    """Q stays orthonormal for 50 steps when some eigenvalues lie far out."""
    criteria.check_lanczos(student, criteria.build_with_outliers(120), rng.standard_normal(120), 50)


@check("lanczos")
def test_early_end(student, rng):
    """Stops when the Krylov space ends, and not when it only nearly ends."""
    criteria.check_early_end(student, 12, [(2, 6), (1, 3)], rng)
    criteria.check_near_end(student, 21, rng)


@check("lanczos_top_eigenpair")
def test_best_vector(student, rng):
    """y is the best vector of the Krylov space."""
    cases = [(build_semidefinite(80, 0.04, 2.0), m, rng) for m in (6, 4)]
    expect.for_each(criteria.check_best_vector, student, cases)
    criteria.check_best_vector(student, build_semidefinite(80, 0.04, 2.0), 1, rng)
    criteria.check_best_vector(student, build_semidefinite(100, 1e-5, 1.0), 60, rng)


@check("lanczos_top_eigenpair")
def test_convergence(student, rng):
    """Comes within ε of v1 in ⌈ln(d/ε)/√γ⌉ steps, also when the obvious starts fail."""
    criteria.check_convergence(student, build_semidefinite(100, 0.04, 2.0), 0.04, 1e-3, rng)
    criteria.check_convergence(student, criteria.build_decoyed(60), 0.5, 1e-3, rng)


@check("lanczos_top_eigenpair")
def test_small_space(student, rng):
    """Works when the Krylov space ends early."""
    criteria.check_small_space(student, 20, rng)


DEGREES = [(10, 0.1), (6, 0.3), (1, 0.5), (2, 0.7), (20, 0.5), (70, 0.02)]


@check("chebyshev_polynomial")
def test_polynomial(student, rng):
    """p has the degree, is 1 at 1 and is small on [0, 1 − gap], whichever points are asked for."""
    criteria.check_degrees(criteria.check_polynomial, student, DEGREES)
    criteria.check_same_polynomial(student, 5, 0.3, rng)


@check("chebyshev_filter")
def test_filter(student, rng):
    """Keeps the part of z along v1, and shrinks the rest."""
    criteria.check_degrees(criteria.check_filter, student, [(*each, rng) for each in DEGREES])
