"""What makes an answer right."""

import numpy as np
from numpy.linalg import norm

from autograder.kit import Operator, expect, instance, vector
from autograder.kit.spectra import planted

TOO_SLOW = "It used too many products. Is each direction conjugate to the one before?"


@instance
def build_conditioned(rng, d, kappa):
    return planted(rng, np.linspace(1, kappa, d))


def check_solution(student, P, b, tol):
    root = np.sqrt(P.norm)
    A = Operator(P.A, budget=root * np.log(2 * root / tol) + 5, over=TOO_SLOW)
    x = vector(student.solve(A, b, tol), P.d)
    expect.at_most(
        "‖Ax − b‖",
        norm(P.A @ x - b),
        1.01 * tol * norm(b),
        "The residual is too large. Is the tolerance relative to ‖b‖?",
        likely={"The sign is reversed.": norm(P.A @ x + b) <= 1.01 * tol * norm(b)},
    )
