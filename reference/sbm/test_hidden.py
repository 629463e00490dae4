"""Hidden checks of sbm. A check that depends on luck states its chance of a false failure."""

import numpy as np
import pytest
import sbm_criteria as criteria
from scipy.linalg import eigh
from scipy.sparse import coo_array

from autograder.kit import check, expect, instance
from autograder.kit.graphs import as_given

MODELS = [(2, 0.7, 0.4), (6, 0.9, 0.05), (10, 0.51, 0.5), (50, 1.3e-4, 2.5e-5), (120, 0.3, 0.2)]


def build_blocks(n, p, q):
    return np.kron([[p, q], [q, p]], np.ones((n // 2, n // 2)))


def draw_sample(rng, n, p, q):
    """Draw how many pairs of a block are joined, and then which, in time linear in the edges."""
    half, ends = n // 2, []
    for corner, density in (((0, 0), p), ((half, half), p), ((0, half), q)):
        chosen = rng.choice(half**2, rng.binomial(half**2, density), replace=False)
        ends.append(np.array(divmod(chosen, half)) + np.c_[list(corner)])
    ends, names = np.hstack(ends), rng.permutation(n)
    ends = names[ends[:, ends[0] < ends[1]]]
    upper = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(n, n))
    return as_given(upper + upper.T), np.where(np.argsort(names) < half, 1.0, -1.0)


@instance
def build_samples(rng, count, n, p, q):
    return [draw_sample(rng, n, p, q) for _ in range(count)]


@instance
def build_large_sample(rng):
    while True:
        A, truth = draw_sample(rng, 20_000, 0.003, 0.0002)
        if np.diff(A.indptr).min() >= 8:
            return A, truth


@instance
def build_fair_samples(rng, n, p, q):
    """Six graphs, on each of which both methods that the stub names place 95%."""
    graphs = []
    while len(graphs) < 6:
        A, truth = draw_sample(rng, n, p, q)
        dense = A.toarray()
        matrices = -dense, np.diag(dense.sum(axis=0)) - dense
        seconds = [eigh(M, subset_by_index=[1, 1])[1][:, 0] for M in matrices]
        if all(abs(np.sign(v) @ truth) >= 0.9 * n for v in seconds):
            graphs.append((A, truth))
    return graphs


@check("sample_sbm")
def test_small_graphs(student, rng):
    """Gives a simple graph on two equal groups, at any size.

    The chance of failing a right answer is at most 3e-8.
    """
    criteria.check_densities(student, 150, 0.4, 0.1, rng)
    for n in (2, 4, 6, 10):
        criteria.read_sample(student, n, 0.9, 0.6, rng)


@check("sample_sbm", weight=2)
def test_densities(student, rng):
    """Joins pairs with chance p within the groups and q across.

    The chance of failing a right answer is at most 1.2e-7.
    """
    for model in [(400, 0.5, 0.2), (300, 0.04, 0.008), (400, 0.003, 0.0002), (200, 0.95, 0.7)]:
        criteria.check_densities(student, *model, rng)


@check("sample_sbm", weight=2)
def test_independence(student, rng):
    """Pairs are independent of each other, and of earlier calls.

    There are 190 pairs and 17,955 couples of them, so the chance of failing a right answer is below
    1e-6.
    """
    criteria.check_independence(student, 20, 200, rng)


@check("expected_adjacency")
@pytest.mark.parametrize("models", [MODELS[:2], MODELS[2:]])
def test_blocks(student, models):
    """Has p within the groups and q across."""
    cases = [(*model, build_blocks(*model)) for model in reversed(models)]
    expect.for_each(criteria.check_expected_adjacency, student, cases)


@check("expected_eigenpairs")
@pytest.mark.parametrize("models", [MODELS[1:3], MODELS[3:]])
def test_eigenpairs(student, models):
    """Gives both nonzero eigenvalues, with their unit eigenvectors."""
    cases = [(*model, build_blocks(*model)) for model in models]
    expect.for_each(criteria.check_expected_eigenpairs, student, cases)


@check("recovery_rate")
@pytest.mark.parametrize("share", [0.5, 0.2])
def test_rate(student, rng, share):
    """Is the share placed right, under the better naming."""
    cases = []
    for n, mistakes in [(30, 7), (30, 26), (10, 0), (10, 10), (20, 10), (1000, 501), (14, 1)]:
        truth = rng.permutation(np.where(np.arange(n) < share * n, 1.0, -1.0))
        labels = truth * np.where(np.arange(n) < mistakes, -1, 1)
        cases.append((labels, truth, max(mistakes, n - mistakes) / n))
    expect.for_each(
        criteria.check_recovery_rate, student, [*cases, (np.ones(n), truth, (truth < 0).mean())]
    )


@check("recover_communities")
@pytest.mark.parametrize("model", [(100, 0.5, 0.1), (200, 0.75, 0.45), (300, 0.12, 0.01)])
def test_recovery(student, model):
    """Places 90% of the nodes, on average.

    The graphs are chosen so that the two named methods pass: their chance of failing is 0.
    """
    criteria.check_recovery(student.recover_communities, build_fair_samples(*model), 0.9)


@check("recover_communities", scale=True)
def test_recovery_at_scale(student):
    """Places 90% of the nodes of a large graph.

    A node has 30 neighbours within to 2 across. The Fiedler vector could gather on a node of very
    low degree, so the graph is drawn to have none under 8. Then neither named method fails.
    """
    graphs = [build_large_sample()]
    criteria.check_recovery(student.recover_communities, graphs, 0.9)


@check("recover_sparse_communities", scale=True)
def test_sparse_recovery(student):
    """Places 82% of the nodes of sparse graphs, on average.

    The Bethe Hessian places 0.858 ± 0.004 of one graph, so 0.82 is over 10 standard deviations
    below its mean of three: the chance of failing it is far below 1e-5.
    """
    graphs = build_samples(3, 20_000, 5 / 20_000, 0.5 / 20_000)
    criteria.check_recovery(student.recover_sparse_communities, graphs, 0.82)
