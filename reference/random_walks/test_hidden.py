"""Hidden checks of random_walks. Only the two tests of simulate_walk's choices depend on luck."""

import functools

import networkx as nx
import numpy as np
import pytest
import random_walks_criteria as criteria
from scipy.sparse import coo_array

from autograder.kit import check, expect, instance
from autograder.kit.graphs import (
    REAL_GRAPHS,
    as_given,
    graph,
    in_order,
    irregular,
    shuffled,
    side_by_side,
)

GRAPHS = {
    "real": lambda: [shuffled(name) for name in REAL_GRAPHS],
    "generated": lambda: [
        irregular(12),
        irregular(60),
        shuffled("wheel", 9),
        shuffled("lollipop", 6, 4),
    ],
    "bipartite": lambda: [
        shuffled("davis_southern_women"),
        shuffled("star", 6),
        shuffled("path", 9),
    ],
    "disconnected": lambda: [
        side_by_side(("complete", 4), ("wheel", 7)),
        side_by_side(("karate_club",), ("karate_club",)),
        side_by_side(("les_miserables",), ("karate_club",)),
        side_by_side(("wheel", 30), ("complete", 20), ("petersen",)),
    ],
    "unusual": lambda: [*GRAPHS["bipartite"](), GRAPHS["disconnected"]()[0], shuffled("star", 299)],
    "bottlenecked": lambda: [shuffled("lollipop", 10, 20), shuffled("barbell", 6, 8)],
}


def advance_distribution(A, p, steps):
    degrees = A @ np.ones(len(p))
    for _ in range(steps):
        p = A @ (p / degrees)
    return p


@instance
def build_expander(rng, n):
    """A cycle and a random matching: ten steps reach a thousand nodes, so powers fill in."""
    order, pairs = rng.permutation(n), rng.integers(n, size=(2, n // 2))
    ends = np.c_[[order, np.roll(order, 1)], pairs[:, pairs[0] != pairs[1]]]
    half = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(n, n))
    A, p0 = as_given((half + half.T) > 0), rng.dirichlet(np.full(n, 0.05))
    return A, p0, functools.cache(functools.partial(advance_distribution, A, p0))


@instance
def build_eight_nodes(rng):
    edges = [(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (1, 2), (1, 3), (1, 6), (2, 4), (3, 6), (6, 7)]
    return graph(nx.Graph(edges), rng)


@instance
def build_distribution_cases(rng, kind, step_counts, is_concentrated=False):
    cases = []
    for g, steps in zip(GRAPHS[kind](), step_counts, strict=False):
        p0 = np.eye(g.n)[g.degrees.argmax()] if is_concentrated else rng.dirichlet(np.ones(g.n))
        cases.append(
            (g.A, p0, steps, functools.cache(functools.partial(advance_distribution, g.A, p0)))
        )
    return cases


@functools.lru_cache
def compute_errors(g, start, step_count):
    """Return |p_t − π|, with a row for each t."""
    P, rows = g.A.toarray() / g.degrees, [np.eye(g.n)[start]]
    for _ in range(step_count):
        rows.append(P @ rows[-1])
    return np.abs(np.array(rows) - g.degrees / g.degrees.sum())


@functools.lru_cache
def compute_spectrum(g):
    return np.linalg.eigvalsh(g.A.toarray() / np.sqrt(np.outer(g.degrees, g.degrees)))


@check("transition_matrix")
@pytest.mark.parametrize("kind", ["real", "generated", "unusual"])
def test_transitions(student, kind):
    """Is AD⁻¹ on {kind} graphs."""
    expect.for_each(criteria.check_transition_matrix, student, GRAPHS[kind]())


@check("walk_distribution", weight=3)
def test_few_steps(student):
    """Follows any starting distribution for a few steps."""
    cases = build_distribution_cases("real", (2, 3, 1)) + build_distribution_cases(
        "generated", (5, 8, 4, 13)
    )
    expect.for_each(criteria.check_distribution, student, cases)


@check("walk_distribution")
def test_no_steps(student):
    """Zero steps change nothing, and two steps do."""
    expect.for_each(
        criteria.check_distribution, student, build_distribution_cases("generated", (2, 0))
    )


@check("walk_distribution")
def test_many_steps(student):
    """Stays right in long walks that have not mixed."""
    cases = [
        build_distribution_cases(kind, (301,), True)[0]
        for kind in ("bipartite", "bottlenecked", "disconnected")
    ]
    expect.for_each(criteria.check_distribution, student, cases)


@check("walk_distribution", weight=2, scale=True)
def test_walk_at_scale(student):
    """Works on a large sparse graph."""
    A, p0, get_expected = build_expander(100_000)
    with expect.diagnose_as(criteria.DENSE, "memory"):
        criteria.check_distribution(student, A, p0, 10, get_expected)


@check("simulate_walk", weight=2)
def test_follows_edges(student, rng):
    """Begins at the start and follows edges, for any number of steps."""
    for g, steps in zip(
        [*GRAPHS["real"](), *GRAPHS["unusual"]()[:4]], [40, 200, 0, 1, 2, 30, 30], strict=True
    ):
        criteria.check_walk(student, g, int(rng.integers(1, g.n)), steps, rng)
    criteria.check_walk(student, irregular(12), 0, 5, rng)
    criteria.check_walk(student, shuffled("star", 299), 290, 5, rng)


@check("simulate_walk", weight=2)
def test_uniform(student, rng):
    """Every neighbour is equally likely.

    Eight tests at 1e-8: the chance of failing a right answer is below 1e-7.
    """
    criteria.check_uniform(student, build_eight_nodes(), 1, 5000, rng)


@check("simulate_walk")
def test_memoryless(student, rng):
    """A step does not depend on earlier steps.

    At most 60 tests at 1e-8: the chance of failing a right answer is below 1e-6.
    """
    criteria.check_memoryless(student, build_eight_nodes(), 2, 5000, rng)


@check("normalized_adjacency")
@pytest.mark.parametrize("kind", ["real", "generated", "unusual"])
def test_normalized(student, kind):
    """Is D^(−1/2) A D^(−1/2) on {kind} graphs."""
    expect.for_each(criteria.check_normalized_adjacency, student, GRAPHS[kind]())


@check("stationary_distribution")
@pytest.mark.parametrize("kind", ["real", "generated", "bipartite", "bottlenecked"])
def test_stationary(student, kind):
    """Is stationary on {kind} graphs."""
    expect.for_each(
        criteria.check_stationary,
        student,
        [(g, g.degrees / g.degrees.sum()) for g in GRAPHS[kind]()],
    )


def check_gaps(student, graphs):
    expect.for_each(
        criteria.check_spectral_gap, student, [(g, compute_spectrum(g)) for g in graphs]
    )


@check("spectral_gap", weight=3)
def test_gap(student):
    """Is right on real graphs."""
    check_gaps(
        student, [shuffled("karate_club"), shuffled("les_miserables"), shuffled("lollipop", 6, 4)]
    )


@check("spectral_gap", weight=4)
def test_negative_eigenvalue(student):
    """Takes a negative eigenvalue by its magnitude."""
    cycles = (
        shuffled("cycle", 9),
        shuffled("cycle", 101),
        shuffled("petersen"),
        shuffled("wheel", 7),
    )
    check_gaps(student, [*cycles, shuffled("florentine_families"), *GRAPHS["generated"]()[:3]])


@check("spectral_gap")
def test_tiny_gap(student):
    """Tells a tiny gap from none."""
    check_gaps(student, [shuffled("barbell", 20, 60)])


@check("spectral_gap")
@pytest.mark.parametrize("kind", ["bipartite", "disconnected"])
def test_no_gap(student, kind):
    """Is 0 on {kind} graphs, and not on others."""
    check_gaps(student, [*GRAPHS[kind](), shuffled("karate_club"), shuffled("cycle", 9)])


def check_mixing_times(student, cases):
    """`cases` has the graph, the start, and the step near which it mixes."""
    complete = [
        (g, start, compute_errors(g, start, 3 * near + 100), near) for g, start, near in cases
    ]
    expect.for_each(criteria.check_mixing_time, student, complete)


@check("mixing_time", weight=7)
def test_mixing(student, rng):
    """Is the least t, from any start."""
    graphs = [
        *GRAPHS["real"]() * 2,
        irregular(60),
        shuffled("lollipop", 6, 4),
        shuffled("cycle", 9),
    ]
    cases = [
        (g, int(rng.integers(g.n)), near)
        for g, near in zip(graphs, [3, 12, 7, 70, 40, 20, 5, 100, 30], strict=True)
    ]
    check_mixing_times(student, [(in_order("lollipop", 6, 4), 9, 60), *cases])


@check("mixing_time")
def test_mixed_at_once(student):
    """Is 0 when the start is close enough already, or exactly at eps."""
    g = shuffled("karate_club")
    check_mixing_times(student, [(g, int(g.degrees.argmax()), near) for near in (4, 2, 1, 0)])
    criteria.check_ties(student, (8, 16, 32, 64, 128, 256))


@check("mixing_time", weight=1.5)
@pytest.mark.parametrize("kind", ["bipartite", "disconnected"])
def test_never_mixes(student, kind):
    """Raises ValueError on {kind} graphs, and not on others."""
    for g in GRAPHS[kind]():
        criteria.check_refusal(student, g, int(g.degrees.argmax()), 0.999, kind)
    criteria.check_refusal(student, GRAPHS[kind]()[0], 0, 0.01, kind)
    check_mixing_times(
        student, [(shuffled("cycle", 9), 0, 10), (in_order("barbell", 20, 60), 0, 2)]
    )


@check("mixing_time", scale=True)
def test_slow_mixing(student):
    """Waits for a walk that mixes very slowly."""
    g = in_order("barbell", 12, 16)
    criteria.check_slow_mixing(student, g, 0, compute_errors(g, 0, 11_000), 10_010)
