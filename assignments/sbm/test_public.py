"""The public checks. Each hidden check applies the criteria of one of these to other inputs.

The graphs here are fixed, so only the checks of sample_sbm depend on luck.
"""

import networkx as nx
import numpy as np
import sbm_criteria as criteria
from scipy.sparse import coo_array

from autograder.kit import check, expect, instance
from autograder.kit.graphs import as_given, graph

EXAMPLE = np.array([[6, 6, 2, 2], [6, 6, 2, 2], [2, 2, 6, 6], [2, 2, 6, 6]]) / 10
MODELS = [(4, 0.6, 0.2, EXAMPLE), (12, 6e-4, 2e-4, EXAMPLE.repeat(3, 0).repeat(3, 1) / 1000)]


@instance
def build_sample(rng, n, p, q):
    half, seeds = n // 2, rng.integers(1 << 31, size=3).tolist()
    G = nx.bipartite.random_graph(half, half, q, seed=seeds[2])
    for first, seed in ((0, seeds[0]), (half, seeds[1])):
        inside = nx.fast_gnp_random_graph(half, p, seed=seed).edges
        G.add_edges_from((first + u, first + v) for u, v in inside)
    g = graph(G, rng)
    return g.A, np.array([2 * side - 1.0 for _, side in g.G.nodes(data="bipartite")])


@instance
def build_acquaintances(rng, n):
    """Quicker to build than the model: a node picks 9 others in its group, and 1 anywhere."""
    names = rng.permutation(n)
    picks = np.c_[2 * rng.integers(n // 2, size=(n, 9)) + np.c_[range(n)] % 2, rng.permutation(n)]
    picked = coo_array((np.ones(10 * n), (names.repeat(10), names[picks].ravel())), shape=(n, n))
    picked.data[picked.row == picked.col] = 0
    return as_given((picked + picked.T) > 0), (-1.0) ** np.argsort(names)


@check("sample_sbm")
def test_sample(student, rng):
    """Graphs of 2 to 300 nodes have the right shape and the right densities."""
    criteria.check_densities(student, 100, 0.6, 0.1, rng)
    criteria.check_densities(student, 300, 0.003, 0.0002, rng)
    criteria.read_sample(student, 2, 0.9, 0.6, rng)


@check("sample_sbm")
def test_independence(student, rng):
    """Over 60 calls, pairs are independent of each other and of earlier calls."""
    criteria.check_independence(student, 12, 60, rng)


@check("expected_adjacency")
def test_blocks(student):
    """n = 4, p = 0.6, q = 0.2, and a sparser model."""
    expect.for_each(criteria.check_expected_adjacency, student, MODELS)


@check("expected_eigenpairs")
def test_eigenpairs(student):
    """n = 4, p = 0.6, q = 0.2, and a sparser model."""
    expect.for_each(criteria.check_expected_eigenpairs, student, MODELS)


@check("recovery_rate")
def test_rate(student):
    """Three of four nodes under either naming, and groups of unequal size."""
    cases = [
        ([1, 1, 1, -1], [1, 1, -1, -1], 0.75),
        ([-1, 1, 1, 1, 1], [1, 1, 1, 1, -1], 0.6),
        ([1, 1, 1, 1, 1], [1, -1, -1, -1, -1], 0.8),
    ]
    named = [
        (naming * np.array(labels, float), np.array(truth, float), rate)
        for labels, truth, rate in cases
        for naming in (1, -1)
    ]
    expect.for_each(criteria.check_recovery_rate, student, named)


@check("recover_communities")
def test_recovery(student):
    """Places 90% of the nodes of a graph from each of the three regimes."""
    for model in [(100, 0.5, 0.1), (200, 0.75, 0.45), (300, 0.12, 0.01)]:
        criteria.check_recovery(student.recover_communities, [build_sample(*model)], 0.9)


@check("recover_communities", scale=True)
def test_large_graph(student):
    """Places 90% of 20,000 nodes."""
    criteria.check_recovery(student.recover_communities, [build_acquaintances(20_000)], 0.9)


@check("recover_sparse_communities", scale=True)
def test_sparse_graph(student):
    """Places 78% of the nodes of one sparse graph."""
    graphs = [build_sample(20_000, 5 / 20_000, 0.5 / 20_000)]
    criteria.check_recovery(student.recover_sparse_communities, graphs, 0.78)
