import conjugate_gradients_criteria as criteria
import pytest

from autograder.kit import check


@check("solve")
@pytest.mark.parametrize(("kappa", "size"), [(400, 1), (30, 1e-5)])
def test_systems(student, rng, kappa, size):
    """Solves at the rate √κ, whatever the size of b."""
    b = size * rng.standard_normal(500)
    criteria.check_solution(student, criteria.build_conditioned(500, kappa), b, 1e-6)
