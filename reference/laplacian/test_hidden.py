"""Hidden checks of laplacian. None depends on luck."""

import laplacian_criteria as criteria
import numpy as np
import pytest
from scipy.sparse import coo_array, diags

from autograder.kit import check, expect, instance
from autograder.kit.graphs import REAL_GRAPHS, as_given, irregular, shuffled, side_by_side

GRAPHS = {
    "real": lambda: [shuffled(name) for name in REAL_GRAPHS],
    "generated": lambda: [
        irregular(30),
        shuffled("cycle", 9),
        shuffled("complete", 6),
        shuffled("star", 299),
    ],
    "degenerate": lambda: criteria.list_degenerate_graphs(5),
}
for_each_kind = pytest.mark.parametrize("kind", GRAPHS)


@instance
def build_large_graph(rng, n, m=48_000):
    """Its edges, A and L. One node has a degree over 2,048, which float16 cannot hold."""
    hub = np.column_stack([np.zeros(2051, int), np.arange(1, 2052)])
    pairs = np.sort(rng.integers(1, n, size=(m + 100, 2)), axis=1)
    codes = np.unique(pairs[pairs[:, 0] != pairs[:, 1]] @ [n, 1])
    edges = np.vstack([hub, np.column_stack(divmod(rng.permutation(codes)[: m - len(hub)], n))])
    edges = rng.permuted(rng.permutation(n)[rng.permutation(edges)], axis=1)
    half = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(n, n))
    A = as_given(half + half.T)
    return edges, A, as_given(diags(A @ np.ones(n)) - A)


@check("adjacency_matrix")
@for_each_kind
def test_adjacency(student, kind):
    """Is right on {kind} graphs."""
    expect.for_each(criteria.check_adjacency, student, [(g.edges, g.A) for g in GRAPHS[kind]()])


@check("adjacency_matrix", scale=True)
def test_adjacency_at_scale(student):
    """Works on a large sparse graph."""
    with expect.diagnose_as(criteria.DENSE, "memory"):
        criteria.check_adjacency(student, *build_large_graph(60_000)[:2])


@check("degree_matrix", weight=3)
@for_each_kind
def test_degrees(student, kind):
    """Is right on {kind} graphs."""
    expect.for_each(criteria.check_degree_matrix, student, GRAPHS[kind]())


@check("degree_matrix", scale=True)
def test_high_degree(student):
    """Is exact for a degree in the thousands."""
    criteria.check_high_degree(student, shuffled("star", 299), 2051)


@check("laplacian")
@for_each_kind
def test_laplacian(student, kind):
    """Is D − A on {kind} graphs."""
    expect.for_each(criteria.check_laplacian, student, [(g.A, g.laplacian) for g in GRAPHS[kind]()])


@check("laplacian", scale=True)
def test_laplacian_at_scale(student):
    """Works on a large sparse graph."""
    with expect.diagnose_as(criteria.DENSE, "memory"):
        criteria.check_laplacian(student, *build_large_graph(24_000)[1:])


@check("incidence_matrix")
@for_each_kind
def test_incidence(student, kind):
    """Has a signed row for each edge, and BᵀB = L, on {kind} graphs."""
    expect.for_each(
        criteria.check_incidence, student, [(g.edges, g.laplacian) for g in GRAPHS[kind]()]
    )


@check("incidence_matrix", scale=True)
def test_incidence_at_scale(student):
    """Works on a large sparse graph."""
    edges, _, L = build_large_graph(60_000)
    with expect.diagnose_as(criteria.DENSE, "memory"):
        criteria.check_incidence(student, edges, L)


@check("smoothness")
@for_each_kind
def test_smoothness(student, rng, kind):
    """Is xᵀLx on {kind} graphs."""
    cases = [
        (g, size * rng.normal(0.5, 1, g.n))
        for g, size in zip(GRAPHS[kind](), [1, 30, 1e-3, 2], strict=False)
    ]
    expect.for_each(criteria.check_smoothness, student, cases)


@check("count_components", weight=2)
def test_few_components(student):
    """Counts one component, or a few."""
    cliques = side_by_side(*[("complete", n) for n in range(40, 80, 10)])
    graphs = [
        *GRAPHS["real"](),
        cliques,
        side_by_side(("cycle", 6), ("wheel", 7)),
    ]
    expect.for_each(criteria.check_component_count, student, graphs)


@check("count_components")
def test_many_components(student):
    """Counts isolated nodes, and any number of components."""
    many = side_by_side(*[("cycle", 3), ("path", 2), ("empty", 1)] * 20)
    expect.for_each(criteria.check_component_count, student, [*GRAPHS["degenerate"](), many])


@check("count_components")
def test_long_paths(student):
    """Tells a small eigenvalue from zero."""
    graphs = (
        side_by_side(("path", 370), ("complete", 30)),
        shuffled("path", 120),
        side_by_side(("cycle", 5), ("path", 4), ("complete", 3)),
    )
    expect.for_each(criteria.check_component_count, student, graphs)


@check("count_triangles")
@for_each_kind
def test_triangles(student, kind):
    """Is exact on {kind} graphs."""
    expect.for_each(criteria.check_triangle_count, student, [*GRAPHS[kind](), shuffled("wheel", 6)])


@check("count_triangles")
def test_rounding(student):
    """Is exact whichever way the rounding falls.

    A sum that is truncated, and not rounded, is too low about every other time.
    """
    graphs = [*(irregular(8 + copy, copy) for copy in range(24)), shuffled("davis_southern_women")]
    expect.for_each(criteria.check_triangle_count, student, graphs)


@check("count_triangles", scale=True)
def test_large_count(student):
    """Is exact for over a million triangles."""
    criteria.check_large_triangle_count(student, 200)
