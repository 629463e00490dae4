"""Wrong answers, named question__mistake. A docstring gives the check and the diagnosis."""

import laplacian as right
import networkx as nx
import numpy as np
from numpy.linalg import eigvalsh
from scipy.sparse import csgraph, csr_array, triu, vstack


def adjacency_matrix__one_way(n, edges):
    """test_adjacency: not symmetric [minor]"""
    return csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(n, n))


def adjacency_matrix__assumes_ordered_pairs(n, edges):
    """test_adjacency: edges that are given as (i, j) with i > j are lost [concept]"""
    return right.adjacency_matrix(n, edges[edges[:, 0] < edges[:, 1]])


def adjacency_matrix__symmetrised_twice(n, edges):
    """test_adjacency: counted twice [minor]"""
    return right.adjacency_matrix(n, np.vstack([edges, edges[:, ::-1]]))


def adjacency_matrix__infers_n(n, edges):
    """test_adjacency: size is taken from the largest node in `edges`, which loses [minor]"""
    return right.adjacency_matrix(edges.max() + 1, edges)


def adjacency_matrix__dense(n, edges):
    """test_adjacency_at_scale: out of memory [minor]"""
    return csr_array(right.adjacency_matrix(n, edges).astype(bool).toarray())


def adjacency_matrix__library(n, edges):
    """test_adjacency: forbidden [concept]"""
    return nx.to_scipy_sparse_array(nx.Graph(edges.tolist()), range(n))


def adjacency_matrix__overflowing_keys(n, edges):
    """test_adjacency_at_scale: not the adjacency matrix [minor]"""
    keys = edges.astype(np.int32) @ np.array([n, 1], dtype=np.int32)
    return right.adjacency_matrix(n, np.column_stack([keys // n % n, keys % n]))


def degree_matrix__vector(A):
    """test_degrees: a diagonal matrix [form]"""
    return A.sum(axis=0)


def degree_matrix__rows_and_columns(A):
    """test_degrees: counted twice [minor]"""
    return np.diag(A.sum(axis=0) + A.sum(axis=1))


def degree_matrix__at_least_one(A):
    """test_degrees: isolated node [minor]"""
    return np.diag(np.maximum(A.sum(axis=0), 1))


def degree_matrix__bytes(A):
    """test_degrees: dtype [minor]"""
    return np.diag(np.diff(A.indptr).astype(np.uint8))


def degree_matrix__square(A):
    """test_degrees: off its diagonal [concept]"""
    return A @ A


def laplacian__reversed(A):
    """test_laplacian: sign is reversed [minor]"""
    return A - right.degree_matrix(A)


def laplacian__signless(A):
    """test_laplacian: D + A [concept]"""
    return A + right.degree_matrix(A)


def laplacian__broadcast(A):
    """test_laplacian: A is subtracted from the vector of degrees, which is [concept]"""
    return A.sum(axis=0) - A.toarray()


def laplacian__dense(A):
    """test_laplacian_at_scale: out of memory [minor]"""
    return np.diag(A.sum(axis=0)) - A


def laplacian__library(A):
    """test_laplacian: forbidden [concept]"""
    return csgraph.laplacian(A)


def incidence_matrix__unsigned(n, edges):
    """test_incidence: same sign [concept]"""
    return abs(right.incidence_matrix(n, edges))


def incidence_matrix__transposed(n, edges):
    """test_incidence: transposed [form]"""
    return right.incidence_matrix(n, edges).T


def incidence_matrix__both_directions(n, edges):
    """test_incidence: has two rows for each edge [concept]"""
    return vstack([right.incidence_matrix(n, edges), -right.incidence_matrix(n, edges)])


def incidence_matrix__counts_from_one(n, edges):
    """test_incidence: not this graph's edges [concept]"""
    return right.incidence_matrix(n, (edges - 1) % n)


def incidence_matrix__unsigned_dtype(n, edges):
    """test_incidence: −1 has become a large number [concept]"""
    return right.incidence_matrix(n, edges).astype(int).astype(np.uint8)


def incidence_matrix__dense(n, edges):
    """test_incidence_at_scale: out of memory [minor]"""
    return right.incidence_matrix(n, edges).toarray()


def smoothness__doubled(edges, x):
    """test_smoothness: each edge once [minor]"""
    return right.smoothness(np.vstack([edges, edges[:, ::-1]]), x)


def smoothness__halved(edges, x):
    """test_smoothness: half of [minor]"""
    return right.smoothness(edges, x) / 2


def smoothness__norm(edges, x):
    """test_smoothness: square it [minor]"""
    return np.linalg.norm(x[edges[:, 0]] - x[edges[:, 1]])


def smoothness__absolute(edges, x):
    """test_smoothness: not squared [concept]"""
    return abs(x[edges[:, 0]] - x[edges[:, 1]]).sum()


def smoothness__rayleigh_quotient(edges, x):
    """test_smoothness: xᵀLx divided by xᵀx [concept]"""
    return right.smoothness(edges, x) / (x @ x)


def smoothness__needs_an_edge(edges, x):
    """test_smoothness: raised ValueError [minor]"""
    return right.smoothness(edges, x[: edges.max() + 1])


def count_components__exactly_zero(L):
    """test_few_components: Rounding [minor]"""
    return (eigvalsh(L.toarray()) == 0).sum()


def count_components__loose(L):
    """test_long_paths: 1e-4 is not zero [minor]"""
    return (eigvalsh(L.toarray()) < 1e-4).sum()


def count_components__tight(L):
    """test_few_components: Rounding [minor]"""
    return (abs(eigvalsh(L.toarray())) < 1e-14).sum()


def count_components__loose_and_relative(L):
    """test_long_paths: 1e-4 is not zero [minor]"""
    values = eigvalsh(L.toarray())
    return (values <= 1e-5 * values[-1]).sum()


def count_components__first_few(L):
    """test_many_components: never counts more than a fixed number, as when a solver [minor]"""
    return (eigvalsh(L.toarray())[:20] < 1e-8).sum()


def count_components__skips_isolated(L):
    """test_many_components: Isolated nodes are not counted [minor]"""
    return right.count_components(L) - (L.diagonal() == 0).sum()


def count_components__library(L):
    """test_few_components: forbidden [concept]"""
    return csgraph.connected_components(L)[0]


def count_triangles__cut_off(A):
    """test_rounding: round to the nearest [minor]"""
    return int((eigvalsh(A.toarray()) ** 3).sum() / 6)


def count_triangles__not_rounded(A):
    """test_rounding: whole number [form]"""
    return (eigvalsh(A.toarray()) ** 3).sum() / 6


def count_triangles__closed_walks(A):
    """test_triangles: 6 times [minor]"""
    return (A @ A @ A).trace()


def count_triangles__over_three(A):
    """test_triangles: Each triangle is counted twice, once for each direction [minor]"""
    return (A @ A @ A).trace() / 3


def count_triangles__of_laplacian(A):
    """test_triangles: These are the cubes of L's eigenvalues [concept]"""
    return right.count_triangles(right.laplacian(A))


def count_triangles__bytes(A):
    """test_large_count: 64 bits [minor]"""
    upper = triu(A).toarray().astype(np.int8)
    return (upper @ upper * upper).sum()


def count_triangles__short_walk_counts(A):
    """test_large_count: 64 bits [minor]"""
    short = A.toarray().astype(np.int16)
    return (short @ short @ short).trace() // 6


def degree_matrix__half_precision(A):
    """test_high_degree: dtype [minor]"""
    return np.diag(A.sum(axis=0).astype(np.float16))
