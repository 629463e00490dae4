"""The public checks. Each hidden check applies the criteria of one of these to other graphs."""

import networkx as nx
import numpy as np
import partitioning_criteria as criteria

from autograder.kit import check, expect, instance, signs
from autograder.kit.graphs import graph, in_order, shuffled, side_by_side

# In graph6 format. On these two, the usual mistakes give other cuts than the right method.
IRREGULAR = b"P?_OCCA?wC?BIKAAAD__?oOS"
TELLING = b"Z?gG??@?OAC??@??GA???KBC@?SC@C???c??a?W?HEOI??E???C??@I?H?_?"
MISTAKEN_RATIOS = {"volume": [7 / 12], "product": [3 / 4], "no division": [1]}


@instance
def build_named(rng, kind, *sizes):
    return criteria.order_graph(in_order(kind, *sizes))


@instance
def build_encoded(rng, code):
    return criteria.order_graph(graph(nx.from_graph6_bytes(code)))


@instance
def build_pendant(rng, copy):
    """A clique with one more node attached, which the best cut takes off."""
    return criteria.order_graph(shuffled("lollipop", 9 + copy % 3, 1, copy=copy))


def get_clubs():
    """Return the two clubs into which Zachary's karate club split."""
    members = in_order("karate_club").G.nodes(data="club")
    return np.array([1.0 if club == "Mr. Hi" else -1.0 for _, club in members])


@check("cut_size")
def test_cut(student, rng):
    """Eleven friendships cross the karate club's real split. Then other cuts, and an empty side."""
    cuts = get_clubs(), rng.choice([-1.0, 1.0], 34), np.ones(34)
    expect.for_each(criteria.check_cut_size, student, [(in_order("karate_club"), c) for c in cuts])


@check("imbalance")
def test_imbalance(student):
    """Three nodes against seven, and other sizes."""
    sizes = (3, 7), (9, 2), (0, 11), (400, 90)
    expect.for_each(
        criteria.check_imbalance, student, [np.repeat([1.0, -1.0], each) for each in sizes]
    )


@check("fiedler_vector")
def test_fiedler(student):
    """The karate club, a long path, and a cycle, whose λ2 is repeated."""
    graphs = in_order("karate_club"), shuffled("path", 90), in_order("cycle", 12)
    expect.for_each(criteria.check_fiedler_pair, student, graphs)


@check("fiedler_vector")
def test_disconnected(student):
    """Disconnected graphs, where λ2 is a second 0."""
    small = side_by_side(("cycle", 5), ("wheel", 7))
    cases = [
        (small, criteria.compute_spectrum(small)[-1], 0),
        *(criteria.build_hidden_zero(50, 8, 1, c) for c in range(2)),
    ]
    criteria.check_disconnected(student, in_order("karate_club"), cases)


@check("fiedler_vector", scale=True)
def test_large_graph(student):
    """A graph of 20,000 nodes, and a disconnected one of 2,100."""
    for case in criteria.build_two_cores(), criteria.build_hidden_zero(700, 9, 20, 0):
        criteria.check_at_scale(student, case)


@check("spectral_bisection")
def test_karate_club(student):
    """Places 32 of the karate club's 34 members, with a cut of 10."""
    expect.for_each(
        criteria.check_bisection, student, [build_encoded(IRREGULAR), build_named("karate_club")]
    )
    c = signs(student.spectral_bisection(in_order("karate_club").A), 34)
    found = np.array(
        [(34 + abs(c @ get_clubs())) / 2, criteria.count_crossing_edges(in_order("karate_club"), c)]
    )
    expect.close("members placed, and the cut", found, [32, 10], 0, "This is not the club's cut.")


@check("spectral_bisection")
def test_signs(student):
    """An irregular graph, a long path, and graphs with an entry of 0."""
    graphs = (
        build_encoded(IRREGULAR),
        build_named("path", 101),
        build_named("path", 13),
        build_named("barbell", 6, 1),
    )
    expect.for_each(criteria.check_bisection, student, graphs)


@check("balanced_bisection")
def test_halves(student):
    """Splits an irregular graph into 8 and 9, and the karate club into 17 and 17."""
    expect.for_each(
        criteria.check_balanced_bisection,
        student,
        [build_encoded(IRREGULAR), build_named("karate_club")],
    )


@check("balanced_bisection")
def test_ties(student):
    """Stays balanced when a clique's entries tie at the median."""
    graphs = [
        build_encoded(IRREGULAR),
        *(build_named("lollipop", clique, 3) for clique in (11, 16, 25, 36, 45)),
    ]
    expect.for_each(criteria.check_balanced_bisection, student, graphs)


@check("sweep_cut")
def test_sweep(student):
    """Finds the best threshold where other rules choose another, and on a path."""
    criteria.check_sweep(student, build_encoded(TELLING), 1 / 2, MISTAKEN_RATIOS)
    criteria.check_sweep(student, build_named("path", 36), 1 / 18)


@check("sweep_cut")
def test_end_thresholds(student):
    """Tries the first and the last threshold."""
    criteria.check_end_thresholds(
        student, [(build_encoded(TELLING), 1 / 2, MISTAKEN_RATIOS)], map(build_pendant, range(8))
    )
