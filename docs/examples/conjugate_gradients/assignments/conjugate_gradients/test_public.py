import conjugate_gradients_criteria as criteria

from autograder.kit import check


@check("solve")
def test_small(student, rng):
    """Solves a 20 x 20 system."""
    criteria.check_solution(
        student, criteria.build_conditioned(20, 10), rng.standard_normal(20), 1e-6
    )
