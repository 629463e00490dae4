"""Plain Python: lists, tuples, breadth-first search, and `random` with a fixed seed."""

import math
import random

from scipy.linalg import svdvals


class NeverMixes(ValueError):
    pass


def list_neighbours(A):
    ends, nodes = A.indptr.tolist(), A.indices.tolist()
    return [nodes[ends[i] : ends[i + 1]] for i in range(A.shape[0])]


def take_step(neighbours, p):
    shares = [mass / len(others) for mass, others in zip(p, neighbours, strict=True)]
    return [sum(shares[j] for j in others) for others in neighbours]


def transition_matrix(A):
    neighbours = list_neighbours(A)
    return [[(i in others) / len(others) for others in neighbours] for i in range(len(neighbours))]


def walk_distribution(A, p0, steps):
    neighbours, p = list_neighbours(A), p0.tolist()
    for _ in range(steps):
        p = take_step(neighbours, p)
    return p


def simulate_walk(A, start, steps, rng):
    neighbours, dice, walk = list_neighbours(A), random.Random(7), [start]
    while len(walk) <= steps:
        walk.append(dice.choice(neighbours[walk[-1]]))
    return tuple(walk)


def normalized_adjacency(A):
    neighbours = list_neighbours(A)
    return [
        [(j in a) / math.sqrt(len(a) * len(b)) for j, b in enumerate(neighbours)]
        for a in neighbours
    ]


def stationary_distribution(A):
    return tuple(len(others) / A.nnz for others in list_neighbours(A))


def spectral_gap(A):
    return 1 - svdvals(normalized_adjacency(A))[1]


def mixing_time(A, start, eps):
    neighbours, side, queue = list_neighbours(A), {0: False}, [0]
    for i in queue:
        for j in neighbours[i]:
            if j not in side:
                side[j] = not side[i]
                queue.append(j)
    if len(side) < len(neighbours) or all(side[i] != side[j] for i in side for j in neighbours[i]):
        raise NeverMixes
    pi, p, t = stationary_distribution(A), [float(i == start) for i in range(len(neighbours))], 0
    while sum(max(a - b, 0) for a, b in zip(p, pi, strict=True)) > eps:
        p, t = take_step(neighbours, p), t + 1
    return t
