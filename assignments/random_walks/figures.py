"""Plots for `python -m autograder check --report`."""

import numpy as np

from autograder.kit import number, vector
from autograder.kit.graphs import in_order


def draw_distance(student, rng, figure):
    """A walk's distance to π.

    The dots come from your walk_distribution and stationary_distribution. A dashed line falls by
    1 − γ a step, for your spectral_gap γ. In the long run the two should be parallel.
    """
    axes, steps = figure.subplots(), np.arange(0, 61, 2)
    graphs = {"karate club": in_order("karate_club"), "barbell": in_order("barbell", 5, 2)}
    for name, g in graphs.items():
        pi, p0 = vector(student.stationary_distribution(g.A), g.n), np.eye(g.n)[0]
        walked = [vector(student.walk_distribution(g.A, p0, t), g.n) for t in steps.tolist()]
        (dots,) = axes.semilogy(steps, abs(walked - pi).sum(axis=1) / 2, "o", ms=4, label=name)
        gap = number(student.spectral_gap(g.A))
        line = {"color": dots.get_color(), "label": f"(1 − γ)ᵗ, γ = {gap:.3f}"}
        axes.semilogy(steps, (1 - gap) ** steps, "--", **line)
    axes.set(xlabel="steps t", ylabel="total variation distance")
    axes.legend()
