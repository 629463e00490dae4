"""Hidden checks of power_method.

A right answer can fail only through an unlucky start, almost orthogonal to v1. The tightest case
is the gap of 0.01 at three products an iteration: the budget covers a start whose part along v1 is
1/70,000 of its part along the next eigenvector, so the chance is 9e-6.
"""

import itertools

import power_method_criteria as criteria
import pytest
from power_method_criteria import build_decoyed, build_gapped, build_leading

from autograder.kit import check, expect


@check("power_method", weight=4)
def test_steps(student, rng):
    """Returns Aᵗz, normalised."""
    expect.for_each(
        criteria.check_steps, student, [(build_gapped(100, 0.1, 3.0), t, rng) for t in (7, 25)]
    )


@check("power_method")
def test_short_and_long_run(student, rng):
    """Takes a single step, and takes every step after it has converged."""
    criteria.check_steps(student, build_gapped(30, 0.5, 1.5), 120, rng)
    criteria.check_steps(student, build_gapped(100, 0.1, 3.0), 1, rng)


@check("power_method")
def test_negative_steps(student, rng):
    """Works when λ1 is negative."""
    criteria.check_steps(student, build_gapped(100, 0.1, -3.0), 8, rng)


@check("power_method", weight=2)
def test_extreme_norm(student, rng):
    """Works on a matrix of huge or tiny norm."""
    criteria.check_extreme_norms(student, 30, 12, rng)


@check("power_method", weight=2)
def test_random_start(student, rng):
    """Finds v1 when it is orthogonal to the obvious starts."""
    criteria.check_random_start(student, 100, rng)


@check("iterations_needed", weight=2)
def test_count_everywhere(student):
    """The count follows the dimension, the gap and the accuracy together."""
    cases = itertools.product([50, 10**6, 10**12], [0.3, 0.01, 1e-5], [0.4, 1e-4, 1e-12])
    expect.for_each(criteria.check_iteration_count, student, cases)


@check("iterations_needed")
def test_small_counts(student):
    """The count is right where it is small."""
    cases = itertools.product([2, 5, 300], [0.9, 0.5, 0.07], [0.5, 1e-2, 1e-14])
    expect.for_each(criteria.check_iteration_count, student, cases)


@check("top_eigenpair", weight=10)
def test_stopping(student, rng):
    """Stops soon when the gap is wide, and later when it is narrower.

    The second matrix needs more products than the first one's budget, so no fixed count passes.
    """
    criteria.check_narrow_gap(student, 400, 100, 0.05, rng)


@check("top_eigenpair", weight=4)
def test_negative(student, rng):
    """Keeps the sign of a negative eigenvalue."""
    criteria.check_negative_eigenvalue(student, 100, rng)


@check("top_eigenpair", weight=3)
def test_narrow_gap(student, rng):
    """Continues long enough when the gap is very narrow."""
    criteria.check_narrow_gap(student, 100, 200, 0.01, rng)


@check("top_eigenpair", weight=3)
def test_relative_tolerance(student, rng):
    """The tolerance is relative to the eigenvalue."""
    criteria.check_relative_tolerance(student, 100, rng)


@check("top_eigenpair")
def test_loose_tolerance(student, rng):
    """Stops sooner when the tolerance is loose."""
    criteria.check_loose_tolerance(student, 100, rng)


@check("top_eigenpair", weight=2)
def test_dominance(student, rng):
    """Is not misled when an obvious start is a lesser eigenvector."""
    criteria.check_top_eigenpair(student, build_decoyed(100), 0.5, 1e-6, rng)


@check("top_eigenpairs", weight=5)
def test_deflation(student, rng):
    """Finds four eigenpairs, each run to tol."""
    criteria.check_top_eigenpairs(student, build_leading(100, (10, 7, 5, 3)), 4, 1e-6, rng)


@check("top_eigenpairs", weight=3)
def test_mixed_signs(student, rng):
    """Finds eigenvalues of mixed signs, by falling magnitude."""
    criteria.check_eigenpairs_after_control(
        student, 60, (10.0, -6.0, 3.5), criteria.NOT_NEGATIVE, rng
    )


@check("top_eigenpairs", weight=2)
def test_close_magnitudes(student, rng):
    """Separates eigenvalues of close magnitudes."""
    criteria.check_eigenpairs_after_control(student, 40, (-10.0, -4.0), criteria.NOT_NEGATIVE, rng)
    with expect.diagnose_as(criteria.CAPPED):
        criteria.check_top_eigenpairs(student, build_leading(40, (-10, 9.9, 4.0)), 3, 1e-6, rng)


@check("top_eigenpairs")
def test_wide_range(student, rng):
    """Finds eigenvalues far below the first, in a matrix of small norm."""
    criteria.check_eigenpairs_after_control(
        student, 60, (1.2e-7, 3.6e-8, 6.6e-9), criteria.NOT_RELATIVE, rng
    )


@check("top_eigenpairs")
def test_few_pairs(student, rng):
    """Finds one pair or two, within the budget and whatever the eigenvectors."""
    criteria.check_top_eigenpairs(student, build_gapped(400, 0.5, 3.0), 1, 1e-6, rng)
    criteria.check_top_eigenpairs(student, build_decoyed(100), 1, 1e-6, rng)
    criteria.check_top_eigenpairs(student, build_leading(400, (4e5, 2e5)), 2, 1e-4, rng)


@check("top_singular_triplet", weight=3)
@pytest.mark.parametrize(("n", "d"), [(400, 360), (360, 400)])
def test_tall_and_wide(student, rng, n, d):
    """Finds the top triplet without rebuilding the matrix."""
    criteria.check_top_triplet(student, n, d, 0.6, 6.0, rng)


@check("top_singular_triplet", weight=2)
def test_square(student, rng):
    """Works on a square matrix with a narrow gap."""
    criteria.check_triplet_after_control(student, 50, 50, 0.04, [2.0], criteria.CAPPED, rng)


@check("top_singular_triplet")
def test_triplet_tolerance(student, rng):
    """The tolerance is relative to the singular value."""
    criteria.check_triplet_after_control(
        student, 25, 60, 0.5, [1e-4, 1e12], criteria.NOT_RELATIVE, rng
    )


@check("top_singular_triplet")
def test_triplet_dominance(student, rng):
    """Is not misled when an obvious start is a lesser singular vector."""
    criteria.check_top_triplet(student, 60, 40, 0.5, 3.0, rng, has_decoys=True)
