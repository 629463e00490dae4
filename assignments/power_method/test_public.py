"""The public checks. Each hidden check applies the criteria of one of these to other inputs."""

import power_method_criteria as criteria
from power_method_criteria import build_decoyed, build_gapped, build_leading

from autograder.kit import check, expect


@check("power_method")
def test_steps(student, rng):
    """Three steps give A³z, normalised, and so on for other counts and for a negative λ1."""
    cases = [(build_gapped(20, 0.2, top), t, rng) for top, t in [(2.0, 3), (2.0, 2), (-2.0, 6)]]
    expect.for_each(criteria.check_steps, student, cases)
    criteria.check_steps(student, build_gapped(20, 0.2, 2.0), 1, rng)
    criteria.check_steps(student, build_gapped(10, 0.7, 1.5), 60, rng)


@check("power_method")
def test_extreme_norms(student, rng):
    """Works when ‖A‖ is 1e50 or 1e-50."""
    criteria.check_extreme_norms(student, 20, 10, rng)


@check("power_method")
def test_random_start(student, rng):
    """Finds v1 when it is orthogonal to the obvious starts."""
    criteria.check_random_start(student, 30, rng)


@check("iterations_needed")
def test_counts(student):
    """The count lies between the two bounds."""
    cases = [
        (100, 0.1, 1e-3),
        (10_000, 2e-5, 1e-6),
        (10**11, 0.2, 0.5),
        (2, 0.05, 1e-13),
        (2, 0.98, 0.5),
    ]
    expect.for_each(criteria.check_iteration_count, student, cases)


@check("top_eigenpair")
def test_wide_and_narrow_gap(student, rng):
    """Stops soon when the gap is 0.5, and continues long enough when it is 0.012."""
    criteria.check_narrow_gap(student, 200, 100, 0.012, rng)


@check("top_eigenpair")
def test_negative_eigenvalue(student, rng):
    """Finds a negative dominant eigenvalue."""
    criteria.check_negative_eigenvalue(student, 40, rng)


@check("top_eigenpair")
def test_tolerance(student, rng):
    """Uses tol, relative to the eigenvalue."""
    criteria.check_relative_tolerance(student, 40, rng)
    criteria.check_loose_tolerance(student, 40, rng)


@check("top_eigenpair")
def test_dominance(student, rng):
    """Is not misled when an obvious start is a lesser eigenvector."""
    criteria.check_top_eigenpair(student, build_decoyed(30), 0.5, 1e-6, rng)


@check("top_eigenpairs")
def test_mixed_signs(student, rng):
    """Finds three eigenpairs, also when their signs are mixed."""
    criteria.check_eigenpairs_after_control(
        student, 30, (-6.0, 3.0, -1.5), criteria.NOT_NEGATIVE, rng
    )


@check("top_eigenpairs")
def test_hard_pairs(student, rng):
    """Finds eigenvalues that are close, or tiny, or hidden from the obvious starts."""
    criteria.check_eigenpairs_after_control(student, 30, (5.0, 4.75), criteria.CAPPED, rng)
    with expect.diagnose_as(criteria.NOT_RELATIVE):
        criteria.check_top_eigenpairs(student, build_leading(30, (2e-7, 1e-7)), 2, 1e-6, rng)
    criteria.check_top_eigenpairs(student, build_decoyed(200), 1, 1e-6, rng)


@check("top_singular_triplet")
def test_tall_and_wide(student, rng):
    """Finds the top triplet of a tall and of a wide matrix, without rebuilding it."""
    criteria.check_top_triplet(student, 30, 12, 0.5, 3.0, rng)
    criteria.check_top_triplet(student, 300, 320, 0.75, 5.0, rng)


@check("top_singular_triplet")
def test_hard_triplets(student, rng):
    """Works for a narrow gap, for a tiny norm, and when the obvious starts fail."""
    criteria.check_triplet_after_control(student, 20, 20, 0.07, [2.0], criteria.CAPPED, rng)
    with expect.diagnose_as(criteria.NOT_RELATIVE):
        criteria.check_top_triplet(student, 20, 20, 0.5, 1e-4, rng)
    criteria.check_top_triplet(student, 25, 20, 0.5, 3.0, rng, has_decoys=True)
