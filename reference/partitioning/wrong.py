"""Wrong answers, named question__mistake. A docstring gives the check and the diagnosis."""

import networkx as nx
import numpy as np
import partitioning as right
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh, lobpcg


def find_pair(A, index=1, normed=False):
    values, vectors = np.linalg.eigh(laplacian(A, normed=normed).toarray())
    return values[index], vectors[:, index]


def split_at_rank(v, count):
    return np.where(np.argsort(np.argsort(v)) < count, 1, -1)


def find_best_cut(
    A, denominator=lambda c: len(c) - abs(c.sum()), sizes=slice(1, None), normed=False
):
    v = find_pair(A, normed=normed)[1]
    cuts = [split_at_rank(v, size) for size in range(len(v))[sizes]]
    return min(cuts, key=lambda c: right.cut_size(A, c) / denominator(c))


def cut_size__both_directions(A, c):
    """test_cuts: counted twice [minor]"""
    return A.multiply(c[:, None] != c).sum()


def cut_size__quadratic_form(A, c):
    """test_cuts: divide by 4 [minor]"""
    return c @ laplacian(A) @ c


def cut_size__within(A, c):
    """test_cuts: within the sides [concept]"""
    return A.multiply(c[:, None] == c).sum() / 2


def cut_size__one_orientation(A, c):
    """test_cuts: counts an edge only if its lower-numbered end is on one particular [concept]"""
    return np.triu(A.toarray() * (c[:, None] > c)).sum()


def cut_size__needs_two_sides(A, c):
    """test_lopsided_cuts: raised ValueError [minor]"""
    first, second = np.unique(c)
    return A[c == first][:, c == second].sum()


def imbalance__signed(c):
    """test_imbalance: absolute value is missing [minor]"""
    return c.sum()


def imbalance__of_each_entry(c):
    """test_imbalance: not of each entry [concept]"""
    return abs(c).sum()


def imbalance__from_half(c):
    """test_imbalance: one side's distance from n/2, which is half of the difference [concept]"""
    return abs((c > 0).sum() - len(c) // 2)


def imbalance__share(c):
    """test_imbalance: the imbalance divided by n [concept]"""
    return abs(c.mean())


def fiedler_vector__bottom(A):
    """test_fiedler: constant eigenvector [concept]"""
    return find_pair(A, 0)


def fiedler_vector__third(A):
    """test_fiedler: the third eigenpair [concept]"""
    return find_pair(A, 2)


def fiedler_vector__normalised(A):
    """test_fiedler: an eigenvector of the normalised Laplacian [concept]"""
    return find_pair(A, normed=True)


def fiedler_vector__row(A):
    """test_fiedler: lam is right, but v is not its eigenvector [concept]"""
    values, vectors = np.linalg.eigh(laplacian(A).toarray())
    return values[1], vectors[1]


def fiedler_vector__any_null_vector(A):
    """test_disconnected: not orthogonal [minor]"""
    return find_pair(A)


def fiedler_vector__first_positive(A):
    """test_disconnected: graph is disconnected, so λ2 is a second 0, and this is a [minor]"""
    return find_pair(A, (np.linalg.eigvalsh(laplacian(A).toarray()) < 1e-9).sum())


def fiedler_vector__few_iterations(A):
    """test_small_eigenvalue: converged [concept]"""
    n = A.shape[0]
    return lobpcg(laplacian(A), np.random.randn(n, 1), Y=np.ones((n, 1)), largest=False)


def fiedler_vector__dense(A):
    """test_fiedler_at_scale: out of memory [minor]"""
    return right.fiedler_vector(A.toarray())


def fiedler_vector__library(A):
    """test_fiedler: forbidden [concept]"""
    return nx.algebraic_connectivity(nx.Graph(A)), nx.fiedler_vector(nx.Graph(A))


def spectral_bisection__median(A):
    """test_real_signs: at the median [concept]"""
    return right.balanced_bisection(A)


def spectral_bisection__booleans(A):
    """test_real_signs: so is False [form]"""
    return find_pair(A)[1] > 0


def spectral_bisection__rounded_sign(A):
    """test_zero_entries: np.sign(0) [minor]"""
    return np.sign(find_pair(A)[1].round(12))


def spectral_bisection__skips_small_eigenvalues(A):
    """test_signs_of_a_small_eigenvalue: Fiedler [minor]"""
    values, vectors = np.linalg.eigh(np.diag(A.sum(axis=0)) - A.toarray())
    return np.where(vectors[:, (values > 1e-3).argmax()] > 0, 1, -1)


def spectral_bisection__normalised(A):
    """test_irregular_signs: L = D − A [concept]"""
    return np.where(find_pair(A, normed=True)[1] > 0, 1, -1)


def spectral_bisection__adjacency(A):
    """test_irregular_signs: L = D − A [concept]"""
    return np.where(np.linalg.eigh(A.toarray())[1][:, -2] > 0, 1, -1)


def balanced_bisection__signs(A):
    """test_irregular_halves: not at the median [concept]"""
    return right.spectral_bisection(A)


def balanced_bisection__by_value(A):
    """test_ties: compares entries with the median, so those that tie with it all go [minor]"""
    v = find_pair(A)[1]
    return np.where(v > np.median(v), 1, -1)


def balanced_bisection__one_too_many(A):
    """test_irregular_halves: more than one node [minor]"""
    return split_at_rank(find_pair(A)[1], A.shape[0] // 2 + 1)


def balanced_bisection__order_for_rank(A):
    """test_real_halves: takes argsort's result for the ranks [concept]"""
    return np.where(np.argsort(find_pair(A)[1]) < A.shape[0] // 2, 1, -1)


def balanced_bisection__normalised(A):
    """test_irregular_halves: uses an eigenvector of A or of the normalised [concept]"""
    return split_at_rank(find_pair(A, normed=True)[1], A.shape[0] // 2)


def sweep_cut__conductance(A):
    """test_best_threshold: number of nodes on the smaller side [concept]"""
    return find_best_cut(A, lambda c: A.sum() - abs(A.sum(axis=0) @ c))


def sweep_cut__product(A):
    """test_best_threshold: divides the cut by |S|·|Sᶜ| [concept]"""
    return find_best_cut(A, lambda c: (c > 0).sum() * (c < 0).sum())


def sweep_cut__one_side(A):
    """test_best_threshold: smaller side [concept]"""
    return find_best_cut(A, lambda c: (c > 0).sum())


def sweep_cut__least_cut(A):
    """test_best_threshold: smaller side [concept]"""
    return find_best_cut(A, lambda c: 1)


def sweep_cut__normalised(A):
    """test_best_threshold: L = D − A [concept]"""
    return find_best_cut(A, normed=True)


def sweep_cut__signs(A):
    """test_best_threshold: all n − 1 [concept]"""
    return right.spectral_bisection(A)


def sweep_cut__skips_the_last(A):
    """test_end_thresholds: all n − 1 [minor]"""
    return find_best_cut(A, sizes=slice(1, -1))


def sweep_cut__skips_the_first(A):
    """test_end_thresholds: all n − 1 [minor]"""
    return find_best_cut(A, sizes=slice(2, None))


def sweep_cut__rounds_the_ratio(A):
    """test_close_ratios: cut/min [minor]"""
    v = find_pair(A)[1]
    cuts = [split_at_rank(v, size) for size in range(1, len(v))]
    return min(cuts, key=lambda c: round(2 * right.cut_size(A, c) / (len(c) - abs(c.sum())), 2))


def fiedler_vector__smallest_magnitude(A):
    """test_disconnected: second 0 [minor]"""
    values, vectors = eigsh(laplacian(A), k=2, which="SM")
    v = vectors[:, 1] - vectors[:, 1].mean()
    return values[1], v / np.linalg.norm(v)


def fiedler_vector__smallest_algebraic(A):
    """test_large_disconnected: second 0 [minor]"""
    values, vectors = eigsh(laplacian(A), k=2, which="SA")
    v = vectors[:, 1] - vectors[:, 1].mean()
    return values[1], v / np.linalg.norm(v)
