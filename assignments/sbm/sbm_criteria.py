"""What makes an answer right. Public and hidden checks apply these to different inputs."""

import numpy as np
from scipy.sparse.linalg import eigsh
from scipy.special import chdtri

from autograder.kit import (
    NearMiss,
    chance,
    expect,
    matrix,
    note_form_mistake,
    number,
    parts,
    signs,
    vector,
)

TOL = 1e-6
DENSE = (
    "It ran out of memory on a large graph, where no dense n x n array fits, and no factorisation "
    "of L either. Use a sparse solver that only multiplies."
)


def read_sample(student, n, p, q, rng):
    """Return one graph, with its nodes sorted by group."""
    A, labels = parts(student.sample_sbm(n, p, q, rng), "A", "labels")
    A, labels = matrix(A, (n, n), "A"), signs(labels, n, "labels")
    expect.that(labels.sum() == 0, "The two groups are not of equal size.")
    expect.that((A == A.T).all(), "A is not symmetric: draw each pair once, and mirror it.")
    expect.that(not A.diagonal().any(), "A has loops: its diagonal should be 0.")
    if not (A * A == A).all():
        likely = {
            "Some entries of A are 2: each pair is drawn twice, and the draws are added. "
            "Draw it once.": A.max() == 2
        }
        expect.that(False, "A has an entry that is neither 0 nor 1.", likely=likely)
    order = np.argsort(labels, kind="stable")
    return A[order][:, order]


def check_densities(student, n, p, q, rng):
    """Three exact tests at 1e-8, which bounds the chance of failing a right answer by 3e-8."""
    A, half = read_sample(student, n, p, q, rng), n // 2
    names = "edges within one group", "edges within the other group", "edges across"
    counts = np.array([A[:half, :half].sum() / 2, A[half:, half:].sum() / 2, A[:half, half:].sum()])
    pairs, expected = np.array([half * (half - 1) // 2] * 2 + [half**2]), np.array([p, p, q])

    def fits(densities):
        """With few edges, many mistakes look alike."""
        errors = abs(counts / pairs - densities)
        return (
            pairs[0] * p > 200
            and (errors < 5 * np.sqrt(densities * (1 - densities) / pairs) + 1e-9).all()
        )

    likely = {
        "Each pair gets two chances: draw it once, and mirror it.": lambda: fits(
            1 - (1 - expected) ** 2
        ),
        "A pair is joined only if two draws agree: draw it once, and mirror it.": lambda: fits(
            expected**2
        ),
        "p and q are swapped: p is within a group.": lambda: fits(p + q - expected),
        "The comparison is reversed: a pair is joined with chance 1 − p or 1 − q.": lambda: fits(
            1 - expected
        ),
        "The labels do not say which nodes belong together in A.": lambda: fits(
            np.full(3, (p + q) / 2)
        ),
        "Every pair is joined with chance p. Across the groups it is q.": lambda: fits(
            np.full(3, p)
        ),
        "No pair across the groups is joined.": lambda: fits(expected * [1, 1, 0]),
        "The densities are half of p and q.": lambda: fits(expected / 2),
        "One group has density p, and the other has q.": lambda: (
            fits(np.array([p, q, q])) or fits(np.array([q, p, q]))
        ),
    }
    wrong = "The number of edges does not fit p within the groups and q across."
    for name, count, total, density in zip(names, counts, pairs.tolist(), expected, strict=True):
        chance.binomial(name, int(count), total, density, 1e-8, wrong, likely)


def check_independence(student, n, call_count, rng):
    """Test each pair at 1e-9, each two pairs at 1e-11, and two variances at 1e-8 on either side.

    The densities come first, so that a failure here is due to dependence.
    """
    p, q, upper = 0.6, 0.2, np.triu_indices(n, 1)
    check_densities(student, 100, p, q, rng)
    edges = np.array([read_sample(student, n, p, q, rng)[upper] for _ in range(call_count)])
    expect.that(
        (edges != edges[0]).any(),
        "Every call gives the same graph: a seed is fixed inside the function.",
    )
    density, together = np.where((upper[0] < n // 2) == (upper[1] < n // 2), p, q), edges.T @ edges
    uneven = (
        "The densities are right, but some pair of nodes is joined too often or too seldom. "
        "Draw every pair once."
    )
    linked = "The pairs are not independent: each needs a draw of its own."
    for share in (p, q):
        counts = together.diagonal()[density == share]
        for count in (counts.min(), counts.max()):
            chance.binomial(
                "graphs with one given edge", int(count), call_count, share, 1e-9, uneven
            )
    both = np.triu(np.outer(density, density), 1)
    for share in np.unique(both)[1:]:
        for count in (together[both == share].min(), together[both == share].max()):
            chance.binomial(
                "graphs with two given edges", int(count), call_count, share, 1e-11, linked
            )
    least, most = chdtri(call_count, [1 - 1e-8, 1e-8]) / call_count
    for share in (p, q):
        excess = (edges[:, density == share] - share).sum(axis=1)
        ratio = np.mean(excess**2) / ((density == share).sum() * share * (1 - share))
        what = "the variance of the number of edges, over that of independent pairs"
        expect.at_least(
            what, ratio, 0.95 * least, "The number of edges should vary from graph to graph."
        )
        expect.at_most(what, ratio, 1.1 * most, linked)


def check_expected_adjacency(student, n, p, q, expected):
    result = student.expected_adjacency(n, p, q)
    expect.that(
        np.shape(result) != (2 * n, 2 * n), "The shape is 2n x 2n. Each group has n/2 nodes."
    )
    M = matrix(result, (n, n))
    expect.close(
        "the matrix",
        M,
        expected,
        TOL * p,
        "This does not have p within the first and the last n/2 nodes, and q across.",
        likely={
            NearMiss("The diagonal should be p too, which keeps the rank at 2."): expected
            - p * np.eye(n),
            "p and q are swapped: p is within a group.": p + q - expected,
            "Every entry is 0: the dtype is an integer.": 0 * expected,
            "The groups alternate. The first n/2 nodes are one group.": lambda: np.tile(
                expected[:: n // 2, :: n // 2], (n // 2, n // 2)
            ),
            "The blocks across the groups are 0, and they should be q.": expected * (expected == p),
            "The second group's block is q, and it should be p.": lambda: np.where(
                np.arange(n)[:, None] < n // 2, expected, q
            ),
        },
    )


def check_expected_eigenpairs(student, n, p, q, block_matrix):
    lams, V = parts(student.expected_eigenpairs(n, p, q), "lams", "V")
    lams, V = vector(lams, 2, "lams"), matrix(V, (n, 2), "V", unit_columns=TOL)
    top = np.linalg.eigvalsh(block_matrix)[:-3:-1]

    def measure_residual(columns):
        return np.linalg.norm(block_matrix @ columns - columns * top, axis=0).max()

    if lams[0] < lams[1]:
        note_form_mistake("The larger eigenvalue comes first.")
        lams, V = lams[::-1], V[:, ::-1]
    if measure_residual(V[:, ::-1]) <= 2 * TOL * top[0]:
        note_form_mistake("The columns of V are not in the order of lams.")
        V = V[:, ::-1]
    is_v_right = measure_residual(V) <= 2 * TOL * top[0]
    near_misses = {
        "They are twice too large: a group has n/2 nodes.": 2 * top,
        "They lack the factor n.": top / n,
        "They lack the factor n/2.": 2 * top / n,
        "These belong to the matrix with an empty diagonal. Here it is p.": top - p,
    }
    expect.close(
        "lams",
        lams,
        top,
        TOL * top[0],
        "These are not the two nonzero eigenvalues.",
        likely={
            NearMiss(text) if is_v_right else text: value for text, value in near_misses.items()
        }
        | {
            "These are two of the zero eigenvalues: eigh sorts upward.": np.zeros(2),
            "These are np/2 and nq/2. Take their sum and their difference.": n
            * np.array([p, q])
            / 2,
        },
    )
    expect.orthonormal("V", V, 2 * TOL, "The columns of V are not orthogonal.")
    wrong = "A column of V is not an eigenvector for its eigenvalue. One group is the first n/2."
    expect.at_most("the largest ‖Mv − lam·v‖", measure_residual(V), 2 * TOL * top[0], wrong)


def check_recovery_rate(student, labels, truth, expected):
    agreement = (1 + labels @ truth / len(truth)) / 2
    expect.close(
        "the rate",
        number(student.recovery_rate(labels, truth)),
        expected,
        TOL,
        "This is not the share of nodes placed right.",
        likely={
            "It tries only one naming of the groups. Try the labels swapped too, "
            "and take the better.": agreement,
            "This is under the worse naming of the groups. Take the better.": 1 - expected,
            "This is the correlation. A coin toss should score ½, not 0.": 2 * expected - 1,
            NearMiss("This is a count: divide by n."): expected * len(truth),
            NearMiss("This is a percentage: return a share from 0 to 1."): expected * 100,
        },
    )


def list_vector_mistakes(A, labels):
    """Return the evidence that `labels` are the signs of another vector."""
    n = len(labels)

    def matches(*vectors):
        return any(abs(np.sign(v) @ labels) > 0.9 * n for v in vectors)

    def decompose(has_degrees=False):
        return np.linalg.eigh(np.diag(A.sum(axis=0)) - A if has_degrees else A.toarray())[1].T

    likely = {
        "All nodes are put in one group. A's top eigenvector has a single sign, and so has "
        "L's bottom one: take the next.": abs(labels.mean()) == 1 and np.diff(A.indptr).min() > 0,
        "Nearly all nodes are put in one group: the vector has one sign nearly everywhere.": (
            abs(labels.mean()) > 0.95
        ),
        "It splits the nodes by their numbers, but they arrive shuffled.": matches(
            np.arange(n) - (n - 1) / 2, (-1.0) ** np.arange(n)
        ),
        "It splits the nodes by degree, which says nothing about the groups.": lambda: matches(
            A.sum(axis=0) - np.median(A.sum(axis=0)) + 0.1, A.sum(axis=0) - A.sum() / n
        ),
    }
    if n > 400:
        return likely | {
            "The labels follow a vector that has one sign nearly everywhere, "
            "or that gathers on a few "
            "nodes, as A's eigenvectors do in so sparse a graph. Take the second eigenvector of a "
            "regularised matrix, or of the Bethe Hessian.": lambda: (
                A.nnz < 4 * n
                and any(
                    abs(np.sign(v) @ labels) > 0.7 * n
                    for v in eigsh(A, k=3, which="LA", tol=1e-6, v0=np.ones(n))[1].T[:2]
                )
            ),
        }
    return likely | {
        "It uses an eigenvector from the bottom of A's spectrum. "
        "Take that of the second largest eigenvalue.": lambda: matches(*decompose()[:2]),
        "It uses A's third eigenvector. Take that of the second largest eigenvalue.": lambda: (
            matches(decompose()[-3])
        ),
        "It uses an eigenvector of L other than the second from the bottom.": lambda: matches(
            *decompose(True)[[2, -2, -1]]
        ),
        "It takes a row of the matrix of eigenvectors. They are its columns.": lambda: any(
            matches(*decompose(each).T[[1, -2]]) for each in (False, True)
        ),
    }


def check_recovery(recover, graphs, least):
    """`graphs` has pairs of a matrix and the true labels."""
    with expect.diagnose_as(DENSE, "memory"):
        found = [signs(recover(A), len(truth), "the labels") for A, truth in graphs]
    rate = np.mean(
        [
            0.5 + abs(labels @ truth) / len(truth) / 2
            for labels, (_, truth) in zip(found, graphs, strict=True)
        ]
    )
    if rate < least:
        quality = (
            "little better than a coin toss"
            if rate < 0.6
            else "better than a coin toss, but below the required rate"
        )
        wrong = f"Too few nodes are placed right: the labels are {quality}."
        expect.at_least(
            "the mean recovery rate",
            rate,
            least,
            wrong,
            list_vector_mistakes(graphs[0][0], found[0]),
        )
