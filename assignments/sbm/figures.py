"""Plots for `python -m autograder check --report`."""

import numpy as np

from autograder.kit import number, parts, signs, sparse_matrix
from autograder.kit.graphs import as_given


def draw_recovery(student, rng, figure):
    """Recovery rate against p − q.

    Each dot is a graph from your sample_sbm with n = 200 and p + q = 0.6, shuffled, recovered and
    scored by your functions. The rate should leave ½ near the dashed line, where the signal
    n(p − q)/2 overtakes the noise.
    """
    n, differences = 200, np.linspace(0.01, 0.25, 13)
    rates = np.empty((len(differences), 4))
    for i, j in np.ndindex(rates.shape):
        half, order = float(differences[i]) / 2, rng.permutation(n)
        A, truth = parts(student.sample_sbm(n, 0.3 + half, 0.3 - half, rng), "A", "labels")
        A, truth = sparse_matrix(A, (n, n))[order][:, order], signs(truth, n)[order]
        labels = signs(student.recover_communities(as_given(A)), n)
        rates[i, j] = number(student.recovery_rate(labels, truth))
    axes = figure.subplots()
    axes.plot(differences, rates, "o", color="C0", ms=4, alpha=0.4)
    axes.plot(differences, rates.mean(axis=1), color="C0", label="mean of 4 graphs")
    axes.axvline(2 * np.sqrt(0.3 * 0.7 / n), ls="--", color="gray", label="threshold")
    axes.set(xlabel="p − q", ylabel="recovery rate", ylim=(0.45, 1.02))
    axes.legend()
