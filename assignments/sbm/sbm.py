"""The stochastic block model. Replace each `raise NotImplementedError` with your code.

n is even, and 0 < q < p < 1. Labels are a vector of +1 and −1, never 0, and either group may be
the +1. An `A` that you receive is a symmetric 0/1 float64 csr_array with an empty diagonal. A
matrix that you return may be dense or sparse. Numbers must be right within 1e-6, relative to the
largest.

Forbidden: networkx. Library eigensolvers are allowed.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[np.float64]


def sample_sbm(n: int, p: float, q: float, rng: Generator) -> tuple[csr_array, Array]:
    """Return (A, labels): a random graph on two groups of n/2 nodes, in any order of the nodes.

    A is symmetric and 0/1, with no loops. Each pair of nodes is joined independently, with chance
    p within a group and q across. Successive calls must be independent, so do not fix a seed in
    here. n is at most 400.
    """
    raise NotImplementedError


def expected_adjacency(n: int, p: float, q: float) -> Array:
    """Return the n x n matrix with p within the groups and q across, and so of rank 2.

    The first n/2 nodes are one group. The diagonal is p too.
    """
    raise NotImplementedError


def expected_eigenpairs(n: int, p: float, q: float) -> tuple[Array, Array]:
    """Return (lams, V): the two nonzero eigenvalues of `expected_adjacency`, the larger first.

    V is n x 2, with their unit eigenvectors as its columns. Either sign of a column is right.
    """
    raise NotImplementedError


def recovery_rate(labels: Array, truth: Array) -> float:
    """Return the share of nodes placed right, under the better naming of the two groups.

    Neither vector need have equal groups.
    """
    raise NotImplementedError


def recover_communities(A: csr_array) -> Array:
    """Return labels for a graph from the model, whose nodes arrive shuffled.

    The mean recovery rate over 6 graphs must be at least 0.90 for each (n, p, q) of
    (100, 0.5, 0.1), (200, 0.75, 0.45) and (300, 0.12, 0.01). The signs of A's second eigenvector
    reach that, and so do those of the Fiedler vector.

    Scale: 0.90 on one graph with (20000, 0.003, 0.0002), where factorising L is too slow.
    """
    raise NotImplementedError


def recover_sparse_communities(A: csr_array) -> Array:
    """Extra credit. Return labels for a graph with n = 20,000, p = 5/n and q = 0.5/n.

    Some nodes are isolated, and both methods above fail. The mean recovery rate over 3 graphs must
    be at least 0.82, within one scale check's time, and so 0.78 on a single graph. A regularised or
    Bethe Hessian method works.
    """
    raise NotImplementedError
