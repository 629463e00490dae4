"""What makes an answer right. Public and hidden checks apply these to different graphs."""

import functools
from dataclasses import dataclass

import networkx as nx
import numpy as np
from numpy.linalg import norm
from scipy.sparse.linalg import eigsh

from autograder.kit import NearMiss, expect, instance, integer, number, parts, signs, unit_vector
from autograder.kit.graphs import Graph, graph

DENSE = (
    "It ran out of memory on a large graph, where no dense n x n array fits. Use a sparse solver."
)
SWEEP_MISTAKES = {
    "volume": "It divides the cut by a side's sum of degrees. "
    "Divide by the number of nodes on the smaller side.",
    "product": "It divides the cut by |S|·|Sᶜ|. Divide by the number of nodes on the smaller side.",
    "no division": "This cut has few edges, but not the least cut/min(|S|, |Sᶜ|). "
    "Divide by the smaller side.",
    "one side": "It divides the cut by the size of one fixed side, or of the larger. "
    "Take the smaller side.",
    "worst": "It keeps the threshold with the largest ratio. Keep the least.",
    "vector": "It uses an eigenvector of A or of the normalised Laplacian. Use that of L = D − A.",
}


@dataclass(frozen=True)
class OrderedGraph:
    """A graph with its Fiedler vector, and the δ within which an entry may go either way."""

    g: Graph
    v: np.ndarray
    delta: float

    def count_misplaced(self, c, threshold):
        offsets = self.v - threshold
        agreement = (c * np.sign(offsets))[abs(offsets) > self.delta]
        return int(min((agreement > 0).sum(), (agreement < 0).sum()))


@functools.lru_cache
def compute_spectrum(g):
    return np.linalg.eigvalsh(g.laplacian.toarray())


def order_graph(g, v=None):
    values = compute_spectrum(g)
    v = nx.fiedler_vector(g.G, tol=1e-11, method="tracemin_lu", seed=0) if v is None else v
    return OrderedGraph(g, v, 2e-5 * values[-1] / (values[2] - values[1]))


@functools.lru_cache
def list_other_vectors(g):
    """Return what is often taken for the Fiedler vector, with the diagnosis of each."""
    A, root = g.A.toarray(), np.sqrt(g.degrees)
    normalised = np.linalg.eigh(A / np.outer(root, root))[1][:, -2]
    of_a, of_l = np.linalg.eigh(A)[1], np.linalg.eigh(g.laplacian.toarray())[1]
    return {
        SWEEP_MISTAKES["vector"]: [
            normalised,
            normalised / root,
            of_a[:, -2],
            of_a[:, 1],
        ],
        "It uses L's third eigenvector. The Fiedler vector is the second.": [of_l[:, 2]],
        "It uses one of L's top eigenvectors. The Fiedler vector is the second from the bottom.": [
            of_l[:, -1],
            of_l[:, -2],
        ],
        "It uses the order of the nodes' numbers, and not that of the Fiedler vector.": [
            np.arange(g.n) - g.n / 2
        ],
    }


def is_threshold_cut(c, v, slack=1e-9):
    plus, minus = v[c > 0], v[c < 0]
    return (
        len(plus)
        and len(minus)
        and min(plus.max() - minus.min(), minus.max() - plus.min()) <= slack
    )


def list_vector_mistakes(g, c, get_threshold=None):
    """Return the evidence that the cut `c` splits another vector, at `get_threshold` if given."""

    def is_split_of(v):
        if get_threshold:
            return OrderedGraph(g, v, 1e-9).count_misplaced(c, get_threshold(v)) == 0
        return is_threshold_cut(c, v)

    return {
        diagnosis: any(is_split_of(v) and len(np.unique(v.round(9))) > g.n / 3 for v in vectors)
        for diagnosis, vectors in list_other_vectors(g).items()
    }


def join_cores(rng, size, count, cycle_count, across):
    """Return `count` well-connected cores, with `across` edges between the first two."""
    G = nx.empty_graph(count * size)
    for first in [*range(0, count * size, size)] * cycle_count:
        nx.add_cycle(G, (first + rng.permutation(size)).tolist())
    G.add_edges_from((i, size + i) for i in range(across))
    return G


@instance
def build_two_cores(rng, core=1000, leaves=9, across=100):
    """Two halves with few edges between: the graph, ‖L‖, and a bound on λ2.

    The bound is the Rayleigh quotient of the cut between the halves, 0.02. λ3 is over 0.15.
    """
    G = join_cores(rng, core, 2, 4, across)
    G.add_edges_from((leaf % (2 * core), leaf) for leaf in range(2 * core, 2 * core * (1 + leaves)))
    g = graph(G, rng)
    return g, 1.001 * eigsh(g.laplacian, k=1, tol=1e-3, v0=g.degrees)[0][0], 4 * across / g.n


@instance
def build_hidden_zero(rng, size, cycle_count, across, copy):
    """A disconnected graph with a small λ3, which a Lanczos solver finds before the second 0."""
    g = graph(join_cores(rng, size, 3, cycle_count, across), rng)
    return g, 1.001 * eigsh(g.laplacian, k=1, tol=1e-3, v0=g.degrees)[0][0], 0


def count_crossing_edges(g, c):
    return nx.cut_size(g.G, np.flatnonzero(c > 0).tolist())


def check_cut_size(student, g, c):
    expected, m = count_crossing_edges(g, c), len(g.edges)
    expect.close(
        "the cut size",
        integer(student.cut_size(g.A, c)),
        expected,
        0.5,
        "This is not the number of edges between the two sides.",
        likely={
            NearMiss("Each edge is counted twice: A has it as (i, j) and as (j, i)."): 2 * expected,
            NearMiss("This is cᵀLc. An edge across adds (±2)² to it, so divide by 4."): 4
            * expected,
            NearMiss("It is half the cut size: it divides by 2 once too often."): expected / 2,
            NearMiss("The sign is reversed."): -expected,
            "These are the edges within the sides.": m - expected,
            "This is cᵀAc/4. The cut size is cᵀLc/4, with L = D − A.": (m - 2 * expected) / 2,
            "This is cᵀ(D + A)c/4, or every edge. The cut size is cᵀLc/4, with L = D − A.": m,
            "It counts an edge only if its lower-numbered end is on one particular side.": (
                lambda: np.triu(g.A.toarray() * (c[:, None] > c)).sum()
            ),
        },
    )


def check_imbalance(student, c):
    plus, minus = int((c > 0).sum()), int((c < 0).sum())
    expected, result = max(plus, minus) - min(plus, minus), student.imbalance(c)
    is_share = 0 < expected < len(c) and abs(number(result) - expected / len(c)) < 1e-9
    expect.that(not is_share, "This is the imbalance divided by n. Return the count itself.")
    expect.close(
        "the imbalance",
        integer(result),
        expected,
        0.5,
        "This is not the difference between the sizes of the two sides.",
        likely={
            NearMiss("The absolute value is missing."): -expected,
            "This is n: take the absolute value of the sum, not of each entry.": len(c),
            "This is one side's distance from n/2, which is half of the difference.": expected / 2,
            "This is the size of one side.": plus,
            "This is the size of the smaller side.": min(plus, minus),
            "This is the square of the difference.": expected**2,
        },
    )


def check_fiedler_bounds(student, g, size, most):
    """An eigenvector orthogonal to 1 is a Fiedler vector if its eigenvalue is at most `most`.

    `size` is ‖L‖.
    """
    lam, v = parts(student.fiedler_vector(g.A), "lam", "v")
    lam, v, allowed = number(lam, "lam"), unit_vector(v, g.n, "v"), 1e-5 * size
    Lv, overlap, root = (
        g.laplacian @ v,
        abs(v.sum()) / np.sqrt(g.n),
        np.sqrt(np.maximum(g.degrees, 1)),
    )
    quotient, residual = v @ Lv, norm(Lv - lam * v)
    is_eigenvector = norm(Lv - quotient * v) <= allowed

    def is_eigenvector_of(product):
        return norm(product - (v @ product) * v) <= 1e-4 * norm(product) + 1e-12

    expect.at_most(
        "‖Lv − lam·v‖",
        residual,
        allowed,
        "This is not an eigenpair of L = D − A.",
        likely={
            NearMiss("v is right, but lam is not its eigenvalue."): is_eigenvector
            and overlap <= 1e-4
            and quotient <= most + allowed,
            "v is an eigenvector of L, but for another eigenvalue than lam.": is_eigenvector,
            "This is an eigenvector of the normalised Laplacian. Use L = D − A itself.": lambda: (
                is_eigenvector_of(g.A @ (v / root) / root) or is_eigenvector_of(g.A @ v / root**2)
            ),
            "This is an eigenvector of A. Use L = D − A.": lambda: is_eigenvector_of(g.A @ v),
            "This is an eigenvector of D + A. Use L = D − A.": lambda: is_eigenvector_of(
                Lv + 2 * (g.A @ v)
            ),
            "The solver has not converged: the residual is small, but above 1e-5·‖L‖.": residual
            < 0.03 * size
            and abs(quotient - lam) < 1e-3 * size,
            "lam is right, but v is not its eigenvector. "
            "A solver returns the vectors as columns, not as rows.": (
                g.n <= 400 and abs(lam - most) <= allowed
            ),
        },
    )
    expect.at_most(
        "|vᵀ1|/√n",
        overlap,
        1e-4,
        "v is not orthogonal to the ones vector.",
        likely={
            "v is not orthogonal to the ones vector. On a disconnected graph 0 is repeated, and a "
            "solver may return any mix of its eigenvectors.": g.components > 1,
            "This is the constant eigenvector, for λ1 = 0. Take the next.": overlap > 1 - 1e-9,
        },
    )
    expect.at_most(
        "lam",
        lam,
        most + allowed,
        "This is an eigenpair of L, but its eigenvalue is above λ2.",
        likely={
            "This is from the top of the spectrum. λ2 is the second smallest eigenvalue.": lambda: (
                g.n <= 400 and lam > compute_spectrum(g)[g.n // 2] + allowed
            ),
            "The graph is disconnected, so λ2 is a second 0, "
            "and this is a later eigenvalue. Skipping "
            'zeros does that, and so does eigsh with which="SM" or "SA".': g.components > 1,
            "This is the third eigenpair. λ2 has the index 1.": lambda: (
                g.n <= 400 and abs(lam - compute_spectrum(g)[2]) <= allowed
            ),
        },
    )


def check_fiedler_pair(student, g):
    values = compute_spectrum(g)
    check_fiedler_bounds(student, g, values[-1], values[1])


def check_at_scale(student, case):
    with expect.diagnose_as(DENSE, "memory"):
        check_fiedler_bounds(student, *case)


def check_disconnected(student, control, cases):
    """A connected graph comes first, so that a failure on the others is due to their second 0."""
    check_fiedler_pair(student, control)
    for case in cases:
        check_fiedler_bounds(student, *case)


def check_bisection(student, o):
    """Returns the cut."""
    c = signs(student.spectral_bisection(o.g.A), o.g.n)
    if misplaced := o.count_misplaced(c, 0):
        likely = {
            "Every node is on one side, as with L's constant eigenvector or A's top one. "
            "Take L's second.": abs(c.sum()) == o.g.n,
            "This splits at the median, not at 0.": o.count_misplaced(c, np.median(o.v)) == 0,
        }
        wrong = "These are not the signs of the Fiedler vector of L = D − A."
        expect.that(
            False,
            wrong,
            f"{misplaced} nodes on the wrong side",
            likely | list_vector_mistakes(o.g, c, np.zeros_like),
        )
    return c


def check_balanced_bisection(student, o):
    c, median = signs(student.balanced_bisection(o.g.A), o.g.n), np.median(o.v)
    misplaced, is_tied = o.count_misplaced(c, median), abs(o.v - median) <= 1e-9
    expect.at_most(
        "|cᵀ1|",
        abs(c.sum()),
        1,
        "The sides differ by more than one node.",
        likely={
            "It compares entries with the median, so those that tie with it all go to one side. "
            "Split by rank.": misplaced == 0 and is_tied.sum() > 2,
            "This splits at 0, or at the mean, and not at the median.": o.count_misplaced(c, 0)
            == 0,
            NearMiss(
                "It splits one position away from the middle, "
                "so the sides differ by more than one node."
            ): abs(c.sum()) <= 3 and misplaced <= 1,
        },
    )
    if misplaced:
        is_inverse = any(
            abs(c @ np.where(np.argsort(sign * o.v) < o.g.n // 2, 1, -1)) >= 0.7 * o.g.n
            for sign in (1, -1)
        )
        likely = list_vector_mistakes(o.g, c, np.median) | {
            "It takes argsort's result for the ranks. "
            "argsort lists the nodes in order; it does not give each node its rank.": is_inverse
        }
        wrong = (
            "The sides are even, but are not the lower and upper half in the "
            "Fiedler vector's order."
        )
        expect.that(False, wrong, f"{misplaced} nodes on the wrong side", likely)


def check_sweep(student, o, best, mistaken=None):
    """`mistaken` has the ratios that each rule of SWEEP_MISTAKES could reach."""
    c = signs(student.sweep_cut(o.g.A), o.g.n)
    smaller = (o.g.n - abs(c.sum())) / 2
    expect.that(smaller, "One side is empty: there are only n − 1 thresholds.")
    if not is_threshold_cut(c, o.v, 2 * o.delta):
        wrong = "This is not a threshold cut of the Fiedler vector of L = D − A."
        expect.that(False, wrong, likely=list_vector_mistakes(o.g, c))
    ratio = count_crossing_edges(o.g, c) / smaller

    def match_rules(*rules):
        return {
            SWEEP_MISTAKES[rule]: np.isclose(ratio, (mistaken or {}).get(rule, []), 1e-4).any()
            for rule in rules
        }

    likely = {
        **match_rules("volume", "product"),
        "It returns the first or the last threshold. Divide each cut by its smaller side, and keep "
        "a copy of the best one.": smaller == 1,
        **match_rules("no division", "one side", "worst"),
        "This is the split at 0. Try all n − 1 thresholds.": o.count_misplaced(c, 0) == 0,
        "This is the split at the median. Try all n − 1 thresholds.": abs(c.sum()) <= 1,
        **match_rules("vector"),
    }
    better = "This is a threshold cut, but another has a lower cut/min(|S|, |Sᶜ|)."
    expect.at_most("cut/min(|S|, |Sᶜ|)", ratio, best + 1e-12, better, likely)


def check_end_thresholds(student, controls, cases):
    """In each of `cases` the best cut takes off one node, and has the ratio 1."""
    expect.for_each(check_sweep, student, controls)
    skipped = (
        "It is right when the best threshold is an inner one, but misses the first or the last. "
        "Try all n − 1."
    )
    for o in cases:
        c = signs(student.sweep_cut(o.g.A), o.g.n)
        expect.that(abs(c.sum()) == o.g.n - 2 and count_crossing_edges(o.g, c) == 1, skipped)
