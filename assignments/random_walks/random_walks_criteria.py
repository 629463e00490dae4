"""What makes an answer right. Public and hidden checks apply these to different graphs."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from autograder.kit import (
    NearMiss,
    chance,
    expect,
    integer,
    matrix,
    note_form_mistake,
    number,
    vector,
)
from autograder.kit.graphs import in_order

TOL = 1e-6
DENSE = (
    "It ran out of memory on a large graph, where no dense n x n array fits, and no power of the "
    "matrix either. Multiply a vector by a sparse matrix at each step."
)


def check_transition_matrix(student, g):
    P, A, d = matrix(student.transition_matrix(g.A), (g.n, g.n)), g.A.toarray(), g.degrees
    expect.at_most(
        "the largest error in an entry",
        (np.abs(P * d - A) / d).max(),
        TOL,
        "This is not AD⁻¹: column j should have 1/degree(j) at each neighbour of j.",
        likely={
            "The rows sum to 1, but the columns should: this is D⁻¹A.": lambda: np.allclose(
                P.T * d, A
            ),
            "It is all zeros, as an entrywise product `*` with a diagonal "
            "matrix is. Use `@`.": not P.any(),
            "The entries are rounded down to whole numbers: the dtype is an integer.": lambda: (
                np.array_equal(P, A * (d == 1))
            ),
            "The diagonal is not zero: this walk never stays where it is.": np.diag(P).any(),
            "This is A itself: it is not divided by the degrees.": lambda: np.array_equal(P, A),
            "This multiplies by the degrees. Divide by them.": lambda: (
                np.allclose(P, A * d) or np.allclose(P.T, A * d)
            ),
            "This is the symmetric N, and not AD⁻¹.": lambda: np.allclose(P**2 * np.outer(d, d), A),
            "Every edge has the same value. Divide each column by its own degree.": np.ptp(P[A > 0])
            < 1e-12,
            NearMiss(
                "The entries are only nearly right, "
                "as with a constant added to the degrees or a short float."
            ): (lambda: np.allclose(P * d, A, atol=1e-2)),
        },
    )


def check_normalized_adjacency(student, g):
    N, A = matrix(student.normalized_adjacency(g.A), (g.n, g.n)), g.A.toarray()
    sizes = np.sqrt(np.outer(g.degrees, g.degrees))
    expect.at_most(
        "the largest error in an entry",
        (np.abs(N * sizes - A) / sizes).max(),
        TOL,
        "This is not N: the entry of an edge is 1/√(degree(i)·degree(j)).",
        likely={
            "It is all zeros, as an entrywise product `*` with a diagonal "
            "matrix is. Use `@`.": not N.any(),
            "N must be symmetric: scale the rows and the columns alike.": lambda: (
                not np.allclose(N, N.T)
            ),
            "The square root is missing: this is D⁻¹AD⁻¹.": lambda: np.allclose(N * sizes**2, A),
            "The exponent has the wrong sign: this is D^(1/2) A D^(1/2).": lambda: np.allclose(
                N, A * sizes
            ),
            "This is the normalised Laplacian I − N.": lambda: np.allclose(
                (np.eye(g.n) - N) * sizes, A
            ),
            "The diagonal is not zero: no loops are added to the graph here.": np.diag(N).any(),
        },
    )


def check_distribution(student, A, p0, steps, get_expected):
    """`get_expected` returns the distribution after a number of steps."""
    p, expected = vector(student.walk_distribution(A, p0, steps), len(p0)), get_expected(steps)
    degrees = np.diff(A.indptr)
    keeps_mean = abs(degrees @ p - degrees @ p0) <= 1e-6 * (degrees @ p0)
    expect.close(
        "p",
        p,
        expected,
        TOL * np.max(expected),
        "This is not the distribution after that many steps."
        if abs(p.sum() - 1) < 1e-4
        else "The entries do not sum to 1.",
        likely={
            NearMiss("It takes one step too many."): lambda: get_expected(steps + 1),
            NearMiss("It takes one step too few."): lambda: (
                get_expected(steps - 1) if steps else None
            ),
            "It returns p0: the steps are not kept.": p0,
            "It takes one step, whatever `steps` is.": lambda: get_expected(1),
            "This is the stationary distribution, which is only the limit.": degrees
            / degrees.sum(),
            "The entries do not sum to 1, since this applies D⁻¹A, the transpose of AD⁻¹.": (
                p if keeps_mean and abs(p.sum() - 1) > 1e-4 else None
            ),
        },
    )


def check_walk(student, g, start, steps, rng):
    """Returns the walk."""
    walk, is_edge = student.simulate_walk(g.A, start, steps, rng), g.A.toarray() > 0
    count = (
        len(walk) if isinstance(walk, list | tuple) or getattr(walk, "ndim", 0) == 1 else steps + 1
    )
    walk = vector(walk, count)
    expect.that(np.isin(walk, range(g.n)).all(), "Not every entry is a node's number.")
    walk = walk.astype(int)
    for step in np.flatnonzero(~is_edge[walk[:-1], walk[1:]])[:1]:
        expect.that(
            False,
            "A step follows no edge.",
            f"step {step + 1} goes from {walk[step]} to {walk[step + 1]}",
            likely={
                "Every step leaves from `start`: the current node is not updated.": steps > 4
                and is_edge[start, walk[1:]].all(),
                "The walk stays in place, which it never may.": (is_edge | np.eye(g.n, dtype=bool))[
                    walk[:-1], walk[1:]
                ].all(),
                "It takes a neighbour's index in the list of neighbours for the node itself.": (
                    steps > 20 and (walk[1:] < g.degrees[walk[:-1]]).all()
                ),
            },
        )
    is_long = count > 10
    expect.that(
        count == steps + 1,
        "A walk of t steps has t + 1 nodes, including the start.",
        f"{count} nodes for {steps} steps",
        likely={
            NearMiss("It omits the start: a walk of t steps has t + 1 nodes."): is_long
            and count == steps
            and is_edge[start, walk[0]],
            NearMiss("It takes one step too few: a walk of t steps has t + 1 nodes."): is_long
            and count == steps
            and walk[0] == start,
        },
    )
    expect.close("the first node", walk[0], start, 0, "The walk does not begin at `start`.")
    return walk.tolist()


def check_choices(g, choices, diagnosis, is_marginal=False):
    """Test each node at 1e-8 under each condition. `choices` has (condition, node, next node)."""
    exits = defaultdict(Counter)
    for condition, node, chosen in choices:
        exits[condition, node][chosen] += 1
    rows = [
        (node, np.array([counts[each] for each in sorted(g.G[node])]))
        for (_, node), counts in exits.items()
    ]
    branching = [(node, row) for node, row in rows if len(row) > 1 and row.sum() > 30]

    def is_weighted_by_degree():
        shares = ((row / row.sum(), g.degrees[sorted(g.G[node])]) for node, row in branching)
        return all(abs(share - degrees / degrees.sum()).max() < 0.08 for share, degrees in shares)

    likely = {
        "It always takes the same neighbour: the choice is not random, "
        "or is seeded again at each step.": (all(row.max() == row.sum() for _, row in branching)),
        "The last neighbour of a node is never chosen.": not any(row[-1] for _, row in branching),
        "The first neighbour of a node is never chosen.": not any(row[0] for _, row in branching),
        "Neighbours of high degree are chosen more often. "
        "All are equally likely.": is_weighted_by_degree,
        "Neighbours of low degree are chosen more often. All are equally likely.": lambda: all(
            abs(row / row.sum() - (w := 1 / g.degrees[sorted(g.G[node])]) / w.sum()).max() < 0.08
            for node, row in branching
        ),
    }
    for node, row in rows:
        chance.uniform(
            f"steps from {node} to each neighbour",
            row,
            1e-8,
            diagnosis,
            likely if is_marginal else None,
        )


def check_uniform(student, g, start, steps, rng):
    """Returns the walk."""
    walk = check_walk(student, g, start, steps, rng)
    choices = ((None, node, chosen) for node, chosen in pairwise(walk))
    check_choices(g, choices, "The neighbours of a node are not equally likely.", is_marginal=True)
    return walk


def check_memoryless(student, g, start, steps, rng):
    walk = check_uniform(student, g, start, steps, rng)
    triples = list(zip(walk, walk[1:], walk[2:], strict=False))
    turns_back = any(before == after and g.degrees[node] > 1 for before, node, after in triples)
    expect.that(
        turns_back,
        "It never returns along the edge that it came by. Draw afresh among all neighbours.",
    )
    remembers = "Given what came before, a step is not uniform. Draw afresh among all neighbours."
    check_choices(g, triples, remembers)
    last_exit, choices = {}, []
    for node, chosen in pairwise(walk):
        choices.append((last_exit.get(node), node, chosen))
        last_exit[node] = chosen
    check_choices(g, choices, remembers)


def check_stationary(student, g, expected):
    pi, root = vector(student.stationary_distribution(g.A), g.n), np.sqrt(expected)
    if abs(pi.sum() - 1) > 1e-4 and pi.sum() and abs(pi / pi.sum() - expected).max() <= TOL:
        note_form_mistake("The proportions are right, but the entries do not sum to 1.")
        pi = pi / pi.sum()
    is_near = abs(pi - expected).max() < 0.3 * expected.max()
    expect.close(
        "π",
        pi,
        expected,
        TOL,
        "This is not stationary: one step of the walk changes it.",
        likely={
            "The uniform distribution is stationary only if all degrees are equal.": np.full(
                g.n, pi[0]
            ),
            "This is N's top eigenvector, D^(1/2)·1, which is not π.": root * pi.sum() / root.sum(),
            "The signs alternate. This is the eigenvector for −1, and π is that for +1.": (
                expected * np.sign(pi) * np.abs(pi).sum()
            ),
            "On a bipartite graph the walk alternates between the sides, "
            "so iterating never settles. There is a formula.": (
                pi if len(np.unique((pi / expected).round(3))) == 2 and pi.min() >= 0 else None
            ),
            "It is near π, but not within 1e-6, as after too few iterations. "
            "There is a formula.": pi if is_near else None,
        },
    )


def check_spectral_gap(student, g, values):
    """`values` are the eigenvalues of N."""
    values, sizes = np.sort(values), np.sort(np.abs(values))

    def list_sizes(M):
        return np.sort(abs(np.linalg.eigvalsh(M.toarray())))

    expect.close(
        "the gap",
        number(student.spectral_gap(g.A)),
        1 - sizes[-2],
        TOL,
        "This is not 1 minus the second largest magnitude among N's eigenvalues.",
        likely={
            NearMiss("This is the second largest magnitude itself: subtract it from 1."): sizes[-2],
            "The magnitude 1 occurs twice here, as 1 or as −1, and counts twice.": 1
            - sizes[sizes < 1 - 1e-9][-1],
            "It takes the second largest eigenvalue, but a negative one is larger in magnitude.": 1
            - values[-2],
            "It takes the absolute value after sorting. Sort by magnitude.": 1 - abs(values[-2]),
            "It returns 0 where the gap is not zero.": 0,
            "It takes the second smallest magnitude. Take the second largest.": 1 - sizes[1],
            "It takes the second smallest eigenvalue. Take the second largest magnitude.": 1
            - abs(values[1]),
            "These are the eigenvalues of A. Take those of N.": lambda: 1 - list_sizes(g.A)[-2],
            "These are the eigenvalues of A, over the largest. Take those of N.": lambda: (
                1 - list_sizes(g.A)[-2] / list_sizes(g.A)[-1]
            ),
        },
    )


def check_mixing_time(student, g, start, errors, near):
    """`errors` has |p_t − π| in row t. eps lies between two distances near step `near`."""
    distances = np.r_[1, errors.sum(axis=1) / 2]  # The entry t + 1 belongs to step t.
    t = next(t for t in range(near, len(errors)) if distances[t] - distances[t + 1] > 4e-9)
    eps = float(distances[t] + distances[t + 1]) / 2
    squares = np.linalg.norm(errors, axis=1)

    def find_first(measured):
        return (measured <= eps).argmax() if measured[-1] <= eps else None

    def ignores_start():
        A = in_order("lollipop", 6, 4).A
        return len({number(student.mixing_time(A, node, 0.2)) for node in (0, 6, 9)}) == 1

    result = integer(student.mixing_time(g.A, start, eps))
    expect.close(
        "t",
        result,
        t,
        0,
        "This is not the first t at which ½‖p_t − π‖₁ ≤ eps, for the walk from `start`.",
        likely={
            "It returns 0, although the start is not within eps of π.": 0,
            "The result does not depend on `start`.": lambda: result if ignores_start() else None,
            NearMiss("It is one too many: t counts steps, and t = 0 is the start itself."): t + 1,
            NearMiss("It is one too few: t counts steps, and t = 0 is the start itself."): t - 1,
            NearMiss("The ½ is missing from the distance."): lambda: find_first(errors.sum(axis=1)),
            "The distance is half the 1-norm, not the 2-norm.": lambda: find_first(squares),
            "The distance is half the 1-norm, not half the 2-norm.": lambda: find_first(
                squares / 2
            ),
            "The distance is half the sum of the errors, not the largest one.": lambda: find_first(
                errors.max(axis=1)
            ),
            "The distance is half the sum of the errors, not half the largest.": lambda: find_first(
                errors.max(axis=1) / 2
            ),
        },
    )


def check_ties(student, sizes):
    """On a complete graph of 2ᵏ nodes, the distance at t = 0 is exactly 1 − 1/n.

    A right answer's rounding may fall either way. Only `<` puts each threshold at the next float.
    """

    def is_strict(n):
        limits = 1 - 1 / n, float(np.nextafter(1 - 1 / n, 1))
        return all(
            integer(student.mixing_time(in_order("complete", n).A, 1, eps)) == t
            for eps, t in zip(limits, (1, 0), strict=True)
        )

    expect.that(
        not all(map(is_strict, sizes)),
        "It waits until the distance is below eps. Equal to eps is enough.",
    )


def check_refusal(student, g, start, eps, kind):
    with expect.raises(ValueError, f"It must raise ValueError on a {kind} graph, whatever eps is."):
        student.mixing_time(g.A, start, eps)


def check_slow_mixing(student, g, start, errors, near):
    """A quick case comes first, so that a failure on the slow one is due to its length."""
    expect.for_each(check_mixing_time, student, [(g, start, errors, 5), (g, start, errors, 20)])
    capped = "It is right for a short walk, but gives up on a long one. Put no cap on the steps."
    try:
        with expect.diagnose_as(capped):
            check_mixing_time(student, g, start, errors, near)
    except (ValueError, RuntimeError) as error:
        expect.that(False, capped, f"it raised {type(error).__name__}")
