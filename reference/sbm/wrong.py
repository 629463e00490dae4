"""Wrong answers, named question__mistake. A docstring gives the check and the diagnosis."""

import networkx as nx
import numpy as np
import sbm as right
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh, lobpcg


def make_labels(n):
    return np.repeat([1, -1], n // 2)


def mirror_draws(draws):
    upper = np.triu(draws, 1)
    return upper + upper.T, make_labels(len(draws))


def to_labels(v):
    return np.where(v > 0, 1, -1)


def sample_sbm__directed(n, p, q, rng):
    """test_small_graphs: not symmetric [concept]"""
    return (rng.random((n, n)) < right.expected_adjacency(n, p, q)) * (1 - np.eye(n)), make_labels(
        n
    )


def sample_sbm__loops(n, p, q, rng):
    """test_small_graphs: has loops [concept]"""
    A, labels = right.sample_sbm(n, p, q, rng)
    return A + np.diag(rng.random(n) < p), labels


def sample_sbm__two_chances(n, p, q, rng):
    """test_densities: two chances [concept]"""
    draws = rng.random((n, n)) < right.expected_adjacency(n, p, q)
    return mirror_draws(draws | draws.T)


def sample_sbm__whole_percents(n, p, q, rng):
    """test_densities: does not fit [minor]"""
    return mirror_draws(rng.integers(100, size=(n, n)) < 100 * right.expected_adjacency(n, p, q))


def sample_sbm__swapped(n, p, q, rng):
    """test_densities: swapped [concept]"""
    return right.sample_sbm(n, q, p, rng)


def sample_sbm__shuffles_labels_only(n, p, q, rng):
    """test_densities: belong together [concept]"""
    return right.sample_sbm(n, p, q, rng)[0], rng.permutation(make_labels(n))


def sample_sbm__random_groups(n, p, q, rng):
    """test_independence: equal size [concept]"""
    return right.sample_sbm(n, p, q, rng)[0], rng.choice([1, -1], n)


def sample_sbm__fixed_seed(n, p, q, rng):
    """test_independence: same graph [minor]"""
    return right.sample_sbm(n, p, q, np.random.default_rng(0))


def sample_sbm__skips_neighbours(n, p, q, rng):
    """test_independence: joined too often or too"""
    return mirror_draws(np.triu(rng.random((n, n)) < right.expected_adjacency(n, p, q), 2))


def sample_sbm__copies_a_block(n, p, q, rng):
    """test_independence: not independent [minor]"""
    draws = rng.random((n, n)) < right.expected_adjacency(n, p, q)
    draws[n // 2 :, n // 2 :] = draws[: n // 2, : n // 2]
    return mirror_draws(draws)


def sample_sbm__exact_count(n, p, q, rng):
    """test_independence: should vary [minor]"""
    draws, h = rng.random((n, n)) < p, n // 2
    draws[:h, h:] = rng.permutation(h * h).reshape(h, h) < q * h * h
    return mirror_draws(draws)


def sample_sbm__library(n, p, q, rng):
    """test_small_graphs: forbidden [concept]"""
    return nx.to_numpy_array(nx.planted_partition_graph(2, n // 2, p, q)), make_labels(n)


def expected_adjacency__empty_diagonal(n, p, q):
    """test_blocks: diagonal should be p [minor]"""
    return right.expected_adjacency(n, p, q) * (1 - np.eye(n))


def expected_adjacency__swapped(n, p, q):
    """test_blocks: swapped [concept]"""
    return right.expected_adjacency(n, q, p)


def expected_adjacency__interleaved(n, p, q):
    """test_blocks: groups alternate [concept]"""
    return np.kron(np.ones((n // 2, n // 2)), [[p, q], [q, p]])


def expected_adjacency__groups_of_n(n, p, q):
    """test_blocks: shape [concept]"""
    return right.expected_adjacency(2 * n, p, q)


def expected_eigenpairs__ascending(n, p, q):
    """test_eigenpairs: comes first [form]"""
    values, vectors = np.linalg.eigh(right.expected_adjacency(n, p, q))
    return values[-2:], vectors[:, -2:]


def expected_eigenpairs__no_half(n, p, q):
    """test_eigenpairs: twice too large [minor]"""
    return right.expected_eigenpairs(n, 2 * p, 2 * q)


def expected_eigenpairs__empty_diagonal(n, p, q):
    """test_eigenpairs: empty diagonal [minor]"""
    lams, V = right.expected_eigenpairs(n, p, q)
    return lams - p, V


def expected_eigenpairs__not_unit(n, p, q):
    """test_eigenpairs: norm of a column of V is not 1 [form]"""
    return right.expected_eigenpairs(n, p, q)[0], np.c_[np.ones(n), make_labels(n)]


def expected_eigenpairs__columns_swapped(n, p, q):
    """test_eigenpairs: columns of V are not in the order of lams [form]"""
    lams, V = right.expected_eigenpairs(n, p, q)
    return lams, V[:, ::-1]


def recovery_rate__one_naming(labels, truth):
    """test_rate: tries only one naming of the groups [concept]"""
    return np.mean(labels == truth)


def recovery_rate__correlation(labels, truth):
    """test_rate: coin toss [concept]"""
    return abs(labels @ truth) / len(truth)


def recovery_rate__count(labels, truth):
    """test_rate: divide by n [minor]"""
    return max((labels == truth).sum(), (labels != truth).sum())


def recovery_rate__named_by_first_node(labels, truth):
    """test_rate: worse naming [concept]"""
    return np.mean(labels * labels[0] == truth * truth[0])


def recovery_rate__mean_of_groups(labels, truth):
    """test_rate: not the share [concept]"""
    rate = np.mean([np.mean(labels[truth == side] == side) for side in (1, -1)])
    return max(rate, 1 - rate)


def recover_communities__top_vector(A):
    """test_recovery: single sign [concept]"""
    return to_labels(eigsh(A, k=1)[1])


def recover_communities__assumes_order(A):
    """test_recovery: shuffled [concept]"""
    return make_labels(A.shape[0])


def recover_communities__second_smallest(A):
    """test_recovery: second largest [concept]"""
    return to_labels(np.linalg.eigh(A.toarray())[1][:, 1])


def recover_communities__neighbours_of_one_node(A):
    """test_recovery: Too few nodes [concept]"""
    return to_labels(A[[0], :].toarray().ravel())


def recover_communities__zero_and_one(A):
    """test_recovery: +1 or -1 [form]"""
    return right.recover_communities(A) > 0


def recover_communities__dense(A):
    """test_recovery_at_scale: out of memory [minor]"""
    return to_labels(np.linalg.eigh(A.toarray())[1][:, -2])


def recover_sparse_communities__adjacency(A):
    """test_sparse_recovery: one sign nearly everywhere [concept]"""
    return right.recover_communities(A)


def recover_sparse_communities__fiedler(A):
    """test_sparse_recovery: Too few nodes are placed right [concept]"""
    ones = np.ones((A.shape[0], 1))
    return to_labels(lobpcg(laplacian(A), np.random.randn(*ones.shape), Y=ones, largest=False)[1])


def recover_sparse_communities__wrong_sign_of_r(A):
    """test_sparse_recovery: Too few nodes [concept]"""
    return to_labels(eigsh(laplacian(A) + 2.66 * A, k=2, which="SA", tol=1e-2)[1][:, 1])


def recover_sparse_communities__leaves_isolated_nodes(A):
    """test_sparse_recovery: np.sign(0) [form]"""
    return np.sign(A @ right.recover_sparse_communities(A))
