"""Plots for `python -m autograder check --report`."""

import networkx as nx
import numpy as np

from autograder.kit import matrix
from autograder.kit.graphs import shuffled, side_by_side


def draw_spectrum(student, rng, figure):
    """A Laplacian's spectrum.

    The eigenvalues of your laplacian, for a path, a cycle and a wheel side by side. Three should
    be zero, one for each component, and none should be negative.
    """
    g = side_by_side(("path", 8), ("cycle", 9), ("wheel", 7))
    values, axes = np.linalg.eigvalsh(matrix(student.laplacian(g.A), (g.n, g.n))), figure.subplots()
    is_zero, indices = abs(values) < 1e-9, np.arange(1, g.n + 1)
    axes.plot(indices[~is_zero], values[~is_zero], "o", label="not zero")
    axes.plot(indices[is_zero], values[is_zero], "s", label=f"zero: {is_zero.sum()} of them")
    axes.set(xlabel="index", ylabel="eigenvalue")
    axes.legend()


def draw_graph(student, rng, figure):
    """A graph, drawn by its eigenvectors.

    The same grid twice. On the right, the coordinates are the second and third eigenvectors of
    your laplacian, which should untangle it.
    """
    g = shuffled("grid_2d", 9, 7)
    smooth = np.linalg.eigh(matrix(student.laplacian(g.A), (g.n, g.n)))[1][:, 1:3]
    layouts = {"at random": rng.random((g.n, 2)), "by eigenvectors": smooth}
    for axes, (title, positions) in zip(figure.subplots(1, 2), layouts.items(), strict=True):
        nx.draw(g.G, dict(enumerate(positions)), axes, node_size=20, edge_color="gray")
        axes.set_title(title)
