"""Wrong answers, named question__mistake. A docstring gives the check and the diagnosis."""

import networkx as nx
import numpy as np
import random_walks as right
from scipy.sparse import eye


def simulate_with(A, start, steps, choose):
    walk = [start]
    for _ in range(steps):
        walk.append(choose(A.indices[A.indptr[walk[-1]] : A.indptr[walk[-1] + 1]], walk))
    return walk


def compute_spectrum(A):
    return np.linalg.eigvalsh(right.normalized_adjacency(A).toarray())


def find_first_close(A, start, is_close, step_limit=3000):
    P, pi = right.transition_matrix(A), right.stationary_distribution(A)
    p = np.eye(A.shape[0])[start]
    for t in range(step_limit):
        if is_close(p - pi):
            return t
        p = P @ p
    raise ValueError("it does not mix")


def transition_matrix__rows(A):
    """test_transitions: rows sum to 1 [form]"""
    return A / A.sum(axis=1)[:, None]


def transition_matrix__lazy(A):
    """test_transitions: never stays [concept]"""
    return (right.transition_matrix(A) + eye(A.shape[0])) / 2


def transition_matrix__entrywise(A):
    """test_transitions: all zeros, as an entrywise product `*` with a diagonal [concept]"""
    return A.toarray() * np.diag(1 / A.sum(axis=0))


def transition_matrix__padded_degrees(A):
    """test_transitions: entries are only nearly right, as with a constant added to [minor]"""
    return A.toarray() / (A.sum(axis=0) + 1e-4)


def transition_matrix__symmetric(A):
    """test_transitions: not AD⁻¹ [concept]"""
    return right.normalized_adjacency(A)


def walk_distribution__extra_step(A, p0, steps):
    """test_few_steps: one step too many [minor]"""
    return right.walk_distribution(A, p0, steps + 1)


def walk_distribution__at_least_one_step(A, p0, steps):
    """test_no_steps: one step too many [minor]"""
    return right.walk_distribution(A, p0, max(steps, 1))


def walk_distribution__transposed(A, p0, steps):
    """test_few_steps: do not sum to 1 [concept]"""
    return p0 @ np.linalg.matrix_power(right.transition_matrix(A).toarray(), steps)


def walk_distribution__likeliest_start(A, p0, steps):
    """test_few_steps: not the distribution [concept]"""
    return right.walk_distribution(A, 1.0 * (p0 == p0.max()), steps)


def walk_distribution__assumes_the_limit(A, p0, steps):
    """test_many_steps: only the limit [minor]"""
    return (
        right.stationary_distribution(A) if steps > 100 else right.walk_distribution(A, p0, steps)
    )


def walk_distribution__dense(A, p0, steps):
    """test_walk_at_scale: out of memory [minor]"""
    return right.walk_distribution(A.toarray(), p0, steps)


def simulate_walk__without_start(A, start, steps, rng):
    """test_follows_edges: t + 1 nodes [minor]"""
    return right.simulate_walk(A, start, steps, rng)[1:]


def simulate_walk__starts_late(A, start, steps, rng):
    """test_follows_edges: does not begin [concept]"""
    return right.simulate_walk(A, start, steps + 1, rng)[1:]


def simulate_walk__in_bytes(A, start, steps, rng):
    """test_follows_edges: does not begin [minor]"""
    return right.simulate_walk(A, start, steps, rng).astype(np.uint8)


def simulate_walk__lazy(A, start, steps, rng):
    """test_follows_edges: stays in place [concept]"""
    return simulate_with(
        A, start, steps, lambda neighbours, walk: rng.choice([*neighbours, walk[-1]])
    )


def simulate_walk__never_the_last(A, start, steps, rng):
    """test_uniform: last neighbour of a node is never chosen [minor]"""
    return simulate_with(
        A, start, steps, lambda neighbours, _: neighbours[int(rng.random() * (len(neighbours) - 1))]
    )


def simulate_walk__rounds(A, start, steps, rng):
    """test_uniform: not equally likely [minor]"""
    return simulate_with(
        A,
        start,
        steps,
        lambda neighbours, _: neighbours[round(rng.random() * (len(neighbours) - 1))],
    )


def simulate_walk__never_turns_back(A, start, steps, rng):
    """test_memoryless: Draw afresh [minor]"""
    return simulate_with(
        A,
        start,
        steps,
        lambda neighbours, walk: rng.choice([*{*neighbours} - {*walk[-2:-1]}] or neighbours),
    )


def simulate_walk__takes_turns(A, start, steps, rng):
    """test_memoryless: Draw afresh [minor]"""
    turns = [iter(range(steps)) for _ in range(A.shape[0])]
    return simulate_with(
        A,
        start,
        steps,
        lambda neighbours, walk: neighbours[next(turns[walk[-1]]) % len(neighbours)],
    )


def normalized_adjacency__no_root(A):
    """test_normalized: square root is missing [concept]"""
    return A.toarray() / np.outer(A.sum(axis=0), A.sum(axis=0))


def normalized_adjacency__one_side(A):
    """test_normalized: must be symmetric [concept]"""
    return A.toarray() / np.sqrt(A.sum(axis=0))


def normalized_adjacency__laplacian(A):
    """test_normalized: normalised Laplacian [concept]"""
    return eye(A.shape[0]) - right.normalized_adjacency(A)


def normalized_adjacency__with_loops(A):
    """test_normalized: diagonal is not zero [concept]"""
    return right.normalized_adjacency(A + eye(A.shape[0]))


def stationary_distribution__uniform(A):
    """test_stationary: all degrees are equal [concept]"""
    return np.ones(A.shape[0]) / A.shape[0]


def stationary_distribution__over_m(A):
    """test_stationary: do not sum to 1 [form]"""
    return A.sum(axis=0) / (A.nnz / 2)


def stationary_distribution__of_n(A):
    """test_stationary: top eigenvector [concept]"""
    v = np.linalg.eigh(right.normalized_adjacency(A).toarray())[1][:, -1]
    return v / v.sum()


def stationary_distribution__iterates(A):
    """test_stationary: never settles [concept]"""
    return right.walk_distribution(A, np.ones(A.shape[0]) / A.shape[0], 2000)


def stationary_distribution__lazy_but_short(A):
    """test_stationary: near π, but not within 1e-6, as after too few iterations [minor]"""
    return right.walk_distribution(
        A + np.diag(A.sum(axis=0)), np.ones(A.shape[0]) / A.shape[0], 1000
    )


def spectral_gap__signed(A):
    """test_negative_eigenvalue: takes the second largest eigenvalue, but a negative [concept]"""
    return 1 - compute_spectrum(A)[-2]


def spectral_gap__not_subtracted(A):
    """test_gap: subtract it from 1 [minor]"""
    return 1 - right.spectral_gap(A)


def spectral_gap__distinct(A):
    """test_no_gap: counts twice [minor]"""
    return 1 - np.unique(abs(compute_spectrum(A)).round(9))[-2]


def spectral_gap__of_adjacency(A):
    """test_gap: These are the eigenvalues of A, over the largest [concept]"""
    sizes = np.sort(abs(np.linalg.eigvalsh(A.toarray())))
    return 1 - sizes[-2] / sizes[-1]


def spectral_gap__small_is_zero(A):
    """test_tiny_gap: not zero [minor]"""
    return gap if (gap := right.spectral_gap(A)) > 1e-4 else 0


def mixing_time__counts_from_one(A, start, eps):
    """test_mixing: one too many [minor]"""
    return right.mixing_time(A, start, eps) + 1


def mixing_time__never_zero(A, start, eps):
    """test_mixed_at_once: one too many [minor]"""
    return max(1, right.mixing_time(A, start, eps))


def mixing_time__no_half(A, start, eps):
    """test_mixing: ½ is missing [concept]"""
    return right.mixing_time(A, start, eps / 2)


def mixing_time__ignores_start(A, start, eps):
    """test_mixing: result does not depend on `start` [minor]"""
    return right.mixing_time(A, 0, eps)


def mixing_time__gives_up_instead(A, start, eps):
    """test_never_mixes: whatever eps is [minor]"""
    return find_first_close(A, start, lambda error: abs(error).sum() / 2 <= eps)


def mixing_time__forgets_disconnected(A, start, eps):
    """test_never_mixes: on a disconnected graph [minor]"""
    if nx.is_bipartite(nx.from_scipy_sparse_array(A)):
        raise ValueError
    return find_first_close(A, start, lambda error: abs(error).sum() / 2 <= eps)


def mixing_time__small_gap_is_none(A, start, eps):
    """test_never_mixes: raised ValueError [minor]"""
    if right.spectral_gap(A) < 1e-4:
        raise ValueError
    return right.mixing_time(A, start, eps)


def mixing_time__capped(A, start, eps):
    """test_never_mixes: must raise ValueError on a bipartite graph, whatever eps is [minor]"""
    return find_first_close(A, start, lambda error: abs(error).sum() / 2 <= eps, 1000)


def mixing_time__capped_high(A, start, eps):
    """test_slow_mixing: no cap [minor]"""
    if right.spectral_gap(A) < 1e-10:
        raise ValueError
    return find_first_close(A, start, lambda error: abs(error).sum() / 2 <= eps, 10_000)


def mixing_time__strict(A, start, eps):
    """test_mixed_at_once: Equal to eps [minor]"""
    return right.mixing_time(A, start, np.nextafter(eps, 0))


def mixing_time__always_zero(A, start, eps):
    """test_mixing: It returns 0 [concept]"""
    return 0


def walk_distribution__np_dot(A, p0, steps):
    """test_few_steps: np.dot [concept]"""
    return np.dot(right.transition_matrix(A), p0)
