"""Hidden checks of partitioning. None can fail a right answer by luck.

Random graphs are drawn until they meet what the stub promises, and until the answer differs
from that of a given mistake.
"""

import functools
import itertools

import networkx as nx
import numpy as np
import partitioning_criteria as criteria

from autograder.kit import check, expect, instance
from autograder.kit.graphs import REAL_GRAPHS, graph, irregular, shuffled, side_by_side


def order_graph(g):
    return criteria.order_graph(g, np.linalg.eigh(np.diag(g.degrees) - g.A.toarray())[1][:, 1])


@instance
def build_named(rng, kind, *sizes, copy=0):
    return order_graph(shuffled(kind, *sizes, copy=copy))


def list_real_graphs():
    return [build_named(name) for name in REAL_GRAPHS]


def list_similar_vectors(g):
    """Return the vectors of the normalised Laplacian and of A that resemble the Fiedler vector."""
    return next(iter(criteria.list_other_vectors(g).values()))[:3]


def draw_clustered(rng, is_suitable):
    """Return three clusters of different sizes and densities, with a well separated λ2."""
    while True:
        blocks = np.repeat(range(3), rng.integers(6, 20, size=3))
        density = np.full((3, 3), rng.uniform(0.02, 0.1))
        np.fill_diagonal(density, rng.uniform(0.2, 0.9, size=3))
        G = nx.Graph(np.triu(rng.random((len(blocks),) * 2) < density[np.ix_(blocks, blocks)], 1))
        if nx.is_connected(G) and (o := order_graph(graph(G, rng))).delta < 2e-3 and is_suitable(o):
            return o


def compute_ratios(g, v, denominator=np.minimum):
    """Return the ratio of each threshold cut of v. `denominator` takes the sizes of the sides."""
    order = np.argsort(v)
    later = np.triu(g.A.toarray()[np.ix_(order, order)])
    sizes = np.arange(1, g.n)
    return np.cumsum(later.sum(axis=1) - later.sum(axis=0))[:-1] / denominator(sizes, g.n - sizes)


@check("cut_size", weight=2)
def test_cuts(student, rng):
    """Counts the edges across random cuts."""
    graphs = [shuffled("complete", 40), *map(shuffled, REAL_GRAPHS), irregular(41)]
    expect.for_each(
        criteria.check_cut_size, student, [(g, rng.choice([-1.0, 1.0], g.n)) for g in graphs]
    )


@check("cut_size")
def test_lopsided_cuts(student):
    """Counts cuts with one node, or none, on a side."""
    g = irregular(41)
    cuts = (
        2 * np.eye(g.n)[0] - 1,
        1 - 2 * np.eye(g.n)[-1],
        1 - 2 * np.eye(g.n)[0],
        np.ones(g.n),
        -np.ones(g.n),
    )
    expect.for_each(criteria.check_cut_size, student, [(g, c) for c in cuts])


@check("imbalance", weight=2)
def test_imbalance(student, rng):
    """Is right whichever side is larger."""
    sizes = [(9, 4), (3, 10), (6, 6), (700, 301)]
    expect.for_each(
        criteria.check_imbalance,
        student,
        [rng.permutation([1.0] * a + [-1.0] * b) for a, b in sizes],
    )


@check("imbalance")
def test_empty_side(student):
    """Is right when one side is empty."""
    cuts = np.repeat([1.0, -1.0], (2, 7)), np.repeat([1.0, -1.0], (5, 1)), np.ones(12), -np.ones(11)
    expect.for_each(criteria.check_imbalance, student, cuts)


@instance
def build_well_separated(rng, n):
    """λ3 is far enough from λ2 for the power method to finish."""
    for copy in itertools.count():
        values = criteria.compute_spectrum(irregular(n, copy))
        if values[2] - values[1] > 1.5e-3 * values[-1]:
            return irregular(n, copy)


@check("fiedler_vector", weight=5)
def test_fiedler(student):
    """Finds λ2 and its vector on real and generated graphs."""
    expect.for_each(
        criteria.check_fiedler_pair,
        student,
        [*map(shuffled, REAL_GRAPHS), irregular(10), build_well_separated(150)],
    )


@check("fiedler_vector")
def test_small_eigenvalue(student):
    """Finds a λ2 that is close to 0."""
    expect.for_each(
        criteria.check_fiedler_pair, student, [shuffled("path", 100), shuffled("barbell", 15, 10)]
    )


@check("fiedler_vector")
def test_repeated_eigenvalue(student):
    """Finds a λ2 that is repeated."""
    kinds = [("cycle", 24), ("grid_2d", 5, 5), ("wheel", 12), ("complete", 12)]
    expect.for_each(criteria.check_fiedler_pair, student, itertools.starmap(shuffled, kinds))


@check("fiedler_vector", weight=2)
def test_disconnected(student):
    """Finds the second 0 of a disconnected graph, orthogonal to the ones vector.

    eigsh with SM or SA misses it on each of the last three graphs with a chance above 0.95.
    """
    graphs = [
        side_by_side(("karate_club",), ("florentine_families",)),
        side_by_side(("les_miserables",), ("wheel", 30)),
        side_by_side(("cycle", 7), ("complete", 5), ("path", 4)),
    ]
    cases = [(g, criteria.compute_spectrum(g)[-1], 0) for g in graphs]
    cases += [criteria.build_hidden_zero(50, 8, 1, copy) for copy in range(3)]
    criteria.check_disconnected(student, shuffled("florentine_families"), cases)


@check("fiedler_vector", scale=True)
def test_large_disconnected(student):
    """Finds the second 0 of a large disconnected graph."""
    cases = [criteria.build_hidden_zero(700, 9, 20, copy) for copy in range(2)]
    criteria.check_disconnected(student, shuffled("florentine_families"), cases)


@check("fiedler_vector", weight=3, scale=True)
def test_fiedler_at_scale(student):
    """Works on a large sparse graph."""
    criteria.check_at_scale(student, criteria.build_two_cores())


@instance
def build_telling_signs(rng, copy):
    def is_suitable(o):
        cuts = [np.where(v > 0, 1, -1) for v in list_similar_vectors(o.g)]
        thresholds = 0, np.median(o.v)
        is_lopsided = o.count_misplaced(np.sign(o.v), thresholds[1]) > 1
        return is_lopsided and all(o.count_misplaced(c, each) for c in cuts for each in thresholds)

    return draw_clustered(rng, is_suitable)


@check("spectral_bisection")
def test_real_signs(student):
    """Splits real networks by sign."""
    expect.for_each(
        criteria.check_bisection, student, [build_telling_signs(2), *list_real_graphs()]
    )


@check("spectral_bisection", weight=4)
def test_irregular_signs(student):
    """Splits by the Fiedler vector where other spectral cuts differ."""
    expect.for_each(
        criteria.check_bisection, student, [build_telling_signs(0), build_telling_signs(1)]
    )


@check("spectral_bisection")
def test_signs_of_a_small_eigenvalue(student):
    """Splits by the Fiedler vector when λ2 is close to 0."""
    expect.for_each(
        criteria.check_bisection,
        student,
        [build_telling_signs(3), build_named("lollipop", 12, 6), build_named("path", 100)],
    )


@check("spectral_bisection")
def test_zero_entries(student):
    """Gives a side to a node whose entry is 0."""
    graphs = [
        build_named(*kind, copy=copy)
        for copy in range(3)
        for kind in [("path", 11), ("barbell", 5, 1)]
    ]
    for o in (*graphs, build_named("grid_2d", 5, 3)):
        criteria.check_bisection(student, o)


@instance
def build_telling_halves(rng, parity):
    def is_suitable(o):
        others = [v - np.median(v) for v in list_similar_vectors(o.g)]
        counts = (o.count_misplaced(np.where(v > 0, 1, -1), np.median(o.v)) for v in [*others, o.v])
        return o.g.n % 2 == parity and all(counts) and abs(np.sign(o.v).sum()) > 3

    return draw_clustered(rng, is_suitable)


@check("balanced_bisection")
def test_real_halves(student):
    """Halves real networks."""
    expect.for_each(
        criteria.check_balanced_bisection, student, [build_telling_halves(0), *list_real_graphs()]
    )


@check("balanced_bisection", weight=3)
def test_irregular_halves(student):
    """Halves by the Fiedler vector, for even and odd n."""
    expect.for_each(criteria.check_balanced_bisection, student, map(build_telling_halves, (0, 1)))


@check("balanced_bisection", weight=1.5)
def test_ties(student):
    """Stays balanced when many entries tie at the median."""
    sizes = [(12, 3), (17, 2), (20, 4), (30, 3), (41, 5), (50, 2), (60, 4), (70, 3)]
    expect.for_each(
        criteria.check_balanced_bisection,
        student,
        [build_telling_halves(0), *(build_named("lollipop", *each) for each in sizes)],
    )


@functools.lru_cache
def list_mistaken_ratios(g, v):
    """Return the true ratios of the thresholds that each mistaken rule may choose."""
    v = np.array(v)
    ratios, volumes = compute_ratios(g, v), np.cumsum(g.degrees[np.argsort(v)])[:-1]
    denominators = {
        "volume": [lambda s, t: np.minimum(volumes, g.degrees.sum() - volumes)],
        "product": [np.multiply],
        "no division": [lambda s, t: 1],
        "one side": [lambda s, t: s, lambda s, t: t, np.maximum],
        "worst": [lambda s, t: -np.minimum(s, t)],
    }
    scores = {
        rule: [compute_ratios(g, v, each) for each in own] for rule, own in denominators.items()
    }
    return {
        rule: np.hstack([ratios[s <= s.min() + 1e-12] for s in own]) for rule, own in scores.items()
    } | {"vector": [compute_ratios(g, other).min() for other in list_similar_vectors(g)]}


def describe_sweep(o):
    """Return the arguments of `check_sweep`, or None if the stub's promise does not hold."""
    ratios = compute_ratios(o.g, o.v)
    is_fair = np.diff(np.sort(o.v))[ratios.argmin()] > 2 * o.delta
    return (o, ratios.min(), list_mistaken_ratios(o.g, tuple(o.v))) if is_fair else None


@instance
def build_telling_sweep(rng, mistake):
    def is_suitable(o):
        if not (case := describe_sweep(o)):
            return False
        g, v, (_, best, mistaken) = o.g, o.v, case
        ratios = compute_ratios(g, v)
        # Near ties have a check of their own.
        if ((best + 1e-9 < ratios) & (ratios < best + 0.01)).any():
            return False
        if mistake == "no sweep":
            chosen = ratios[
                [(v < 0).sum() - 1, g.n // 2 - 1, (g.n - 1) // 2, np.diff(np.sort(v)).argmax()]
            ]
        else:
            chosen = mistaken[mistake]
        return min(*chosen, *ratios[[0, -1]]) > best + 1e-9

    return describe_sweep(draw_clustered(rng, is_suitable))


@instance
def build_sweep(rng, kind, *sizes):
    return describe_sweep(build_named(kind, *sizes))


def list_controls():
    """Return graphs that tell the usual mistakes apart, so that none is named by coincidence."""
    return [build_telling_sweep(mistake) for mistake in ("volume", "product", "no sweep")]


@check("sweep_cut")
def test_real_sweeps(student):
    """Finds the best threshold in real networks."""
    expect.for_each(
        criteria.check_sweep, student, [*list_controls(), *map(build_sweep, REAL_GRAPHS)]
    )


@check("sweep_cut", weight=4)
def test_best_threshold(student):
    """Finds the best threshold where other rules choose another."""
    mistakes = "volume", "product", "no division", "one side", "vector", "no sweep"
    expect.for_each(criteria.check_sweep, student, map(build_telling_sweep, mistakes))


@check("sweep_cut")
def test_close_ratios(student):
    """Tells the best threshold from those that are nearly as good."""
    expect.for_each(criteria.check_sweep, student, [*list_controls(), build_sweep("path", 40)])


@check("sweep_cut")
def test_end_thresholds(student):
    """Tries the first and the last threshold.

    The best cut takes off one node. A solver's sign decides at which end, so it is tried 20 times.
    """
    cases = [build_named("lollipop", 9 + copy % 5, 1, copy=copy) for copy in range(20)]
    criteria.check_end_thresholds(student, list_controls(), cases)
