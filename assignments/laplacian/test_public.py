"""The public checks. Each hidden check applies the criteria of one of these to other graphs."""

import laplacian_criteria as criteria
import networkx as nx
import numpy as np
from scipy.sparse import diags

from autograder.kit import check, expect, instance
from autograder.kit.graphs import as_given, graph, in_order, irregular, shuffled, side_by_side

N = 50_000


@instance
def build_example(rng):
    return graph(nx.Graph([(0, 1), (1, 2), (1, 3), (2, 3)]))


def list_graphs():
    return [
        build_example(),
        shuffled("wheel", 7),
        *criteria.list_degenerate_graphs(4),
        shuffled("star", 260),
    ]


@instance
def build_long_cycle(rng):
    """Its edges, A and L. The cycle has every second node, and the others are isolated."""
    nodes = np.arange(0, N, 2)
    A = diags(
        [np.resize([1.0, 0], N - abs(k)) for k in (2 - N, -2, 2, N - 2)], [2 - N, -2, 2, N - 2]
    ).tocsr()
    A.eliminate_zeros()
    return (
        np.column_stack([nodes, np.roll(nodes, -1)]),
        as_given(A),
        as_given(diags(np.resize([2.0, 0], N)) - A),
    )


@check("adjacency_matrix")
def test_adjacency(student):
    """The edges (0,1), (1,2), (1,3), (2,3), and graphs with isolated nodes or no edges."""
    expect.for_each(criteria.check_adjacency, student, [(g.edges, g.A) for g in list_graphs()])


@check("adjacency_matrix", scale=True)
def test_large_adjacency(student):
    """A graph of 50,000 nodes."""
    with expect.diagnose_as(criteria.DENSE, "memory"):
        criteria.check_adjacency(student, *build_long_cycle()[:2])


@check("degree_matrix")
def test_degrees(student):
    """The edges (0,1), (1,2), (1,3), (2,3), isolated nodes, and a node of high degree."""
    expect.for_each(criteria.check_degree_matrix, student, list_graphs())
    criteria.check_high_degree(student, build_example(), 2049)


@check("laplacian")
def test_laplacian(student):
    """The edges (0,1), (1,2), (1,3), (2,3), isolated nodes, and a node of high degree."""
    expect.for_each(criteria.check_laplacian, student, [(g.A, g.laplacian) for g in list_graphs()])


@check("laplacian", scale=True)
def test_large_laplacian(student):
    """A graph of 50,000 nodes."""
    with expect.diagnose_as(criteria.DENSE, "memory"):
        criteria.check_laplacian(student, *build_long_cycle()[1:])


@check("incidence_matrix")
def test_incidence(student):
    """The edges (0,1), (1,2), (1,3), (2,3), and graphs with isolated nodes or no edges."""
    expect.for_each(
        criteria.check_incidence, student, [(g.edges, g.laplacian) for g in list_graphs()]
    )


@check("incidence_matrix", scale=True)
def test_large_incidence(student):
    """A graph of 50,000 nodes."""
    edges, _, L = build_long_cycle()
    with expect.diagnose_as(criteria.DENSE, "memory"):
        criteria.check_incidence(student, edges, L)


@check("smoothness")
def test_smoothness(student, rng):
    """x = (0, 1, 3, 4) on the same four edges, and random vectors on other graphs."""
    cases = [
        (build_example(), np.array([0.0, 1, 3, 4])),
        *((g, rng.normal(0.5, 1, g.n)) for g in list_graphs()[1:]),
    ]
    expect.for_each(criteria.check_smoothness, student, cases)


@check("count_components")
def test_components(student):
    """One component, three, thirty, and large cliques."""
    several = (
        side_by_side(("path", 3), ("cycle", 4), ("empty", 1)),
        side_by_side(*[("path", 2), ("cycle", 3)] * 15),
    )
    cliques = side_by_side(("complete", 50), ("complete", 70), ("complete", 60))
    expect.for_each(
        criteria.check_component_count,
        student,
        [build_example(), *several, cliques, in_order("empty", 3)],
    )


@check("count_components")
def test_long_path(student):
    """A path of 320 nodes has a small eigenvalue that is not zero."""
    graphs = side_by_side(("path", 320), ("complete", 12)), build_example()
    expect.for_each(criteria.check_component_count, student, graphs)


@check("count_triangles")
def test_triangles(student):
    """One triangle, the karate club's 45, and graphs on which the rounding falls either way."""
    graphs = [
        build_example(),
        in_order("karate_club"),
        in_order("empty", 3),
        *map(irregular, range(8, 18)),
    ]
    expect.for_each(criteria.check_triangle_count, student, graphs)


@check("count_triangles", scale=True)
def test_large_count(student):
    """Is exact for half a million triangles."""
    criteria.check_large_triangle_count(student, 150)
