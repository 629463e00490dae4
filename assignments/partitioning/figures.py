"""Plots for `python -m autograder check --report`."""

import networkx as nx
import numpy as np

from autograder.kit import signs
from autograder.kit.graphs import in_order


def draw_karate_club(student, rng, figure):
    """The karate club, coloured by your cut.

    The colours are your spectral_bisection, and the dark edges cross it. Circles followed the
    instructor, and squares the officer. Two members should have the other side's colour.
    """
    g, axes = in_order("karate_club"), figure.subplots()
    c, positions = signs(student.spectral_bisection(g.A), g.n), nx.kamada_kawai_layout(g.G)
    positions = {node: position[::-1] for node, position in positions.items()}
    follows = np.array([club == "Mr. Hi" for _, club in g.G.nodes(data="club")])
    shades = ["black" if c[u] != c[v] else "lightgray" for u, v in g.G.edges]
    nx.draw_networkx_edges(g.G, positions, edge_color=shades, ax=axes)
    for shape, members in (("o", np.flatnonzero(follows)), ("s", np.flatnonzero(~follows))):
        colours = np.where(c[members] == c[0], "#8fc1f0", "#f7b267").tolist()
        nx.draw_networkx_nodes(g.G, positions, members, 190, colours, shape, ax=axes)
    nx.draw_networkx_labels(g.G, positions, font_size=8, ax=axes)
    agree = ((c > 0) == follows).sum()
    axes.set_title(f"{max(agree, g.n - agree)} of 34 placed, with a cut of {shades.count('black')}")
    axes.set_axis_off()
