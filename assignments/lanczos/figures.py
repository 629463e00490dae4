"""Plots for `python -m autograder check --report`."""

import lanczos_criteria as criteria
import numpy as np
from matplotlib.colors import LogNorm

from autograder.kit import Operator, expect, matrix, parts


def draw_convergence(student, rng, figure):
    """Lanczos's convergence.

    Your lanczos_top_eigenpair on a matrix with gap 0.01. The dashed line falls at the power
    method's rate, (1 − γ)ᵐ. Yours should fall about twenty times as steeply.
    """
    P, sizes = criteria.build_semidefinite(300, 0.01, 1.0), np.arange(2, 101, 7)
    pairs = (
        criteria.read_ritz_pair(student, P, m, np.random.default_rng(1)) for m in sizes.tolist()
    )
    errors = [expect.distance_up_to_sign(y, P.top[1]) for y, *_ in pairs]
    axes = figure.subplots()
    axes.semilogy(sizes, errors, "o-", ms=4, label="yours")
    axes.semilogy(sizes, errors[0] * 0.99**sizes, "--", label="the power method's rate")
    axes.set(xlabel="steps m", ylabel="distance to ±v1")
    axes.legend()


def draw_heat_maps(student, rng, figure):
    """QᵀAQ and QᵀQ.

    The sizes of the entries, for your Q after 30 steps. The first should be bright on three
    diagonals and the second on one. Brightness anywhere else is lost orthogonality.
    """
    P = criteria.build_spread(60, 2.0)
    Q, _ = parts(student.lanczos(Operator(P.A, 61), rng.standard_normal(60), 30), "Q", "T")
    Q, panels = matrix(Q, (60, None), "Q"), figure.subplots(1, 2)
    for axes, title, M in zip(panels, ("QᵀAQ", "QᵀQ"), (Q.T @ P.A @ Q, Q.T @ Q), strict=True):
        image = axes.imshow(np.maximum(abs(M), 1e-16), norm=LogNorm(1e-16, 1))
        axes.set_title(title)
    figure.colorbar(image, ax=panels)
