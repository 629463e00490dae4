"""Plots for `python -m autograder check --report`."""

import numpy as np
from power_method_criteria import build_gapped

from autograder.kit import Operator, expect, unit_vector


def draw_error(student, rng, figure):
    """The power method's error, beside the theorem's bound.

    Each dot is your power_method from the same start, on a 100 x 100 matrix. A dashed line is the
    bound d·(1 − γ)ᵗ. The dots should fall below it, with the same slope or a steeper one.
    """
    axes, steps = figure.subplots(), np.arange(1, 101, 4)
    for gap in (0.05, 0.2):
        P, errors = build_gapped(100, gap, 2.0), []
        for t in steps.tolist():
            v = student.power_method(Operator(P.A, t + 1), t, np.random.default_rng(1))
            errors.append(expect.distance_up_to_sign(unit_vector(v, P.d), P.top[1]))
        (dots,) = axes.semilogy(steps, errors, "o", ms=4, label=f"yours, γ = {gap}")
        bound = P.d * (1 - gap) ** steps
        axes.semilogy(steps, bound, "--", color=dots.get_color(), label=f"bound, γ = {gap}")
    axes.set(xlabel="iterations t", ylabel="distance to ±v1")
    axes.legend()
