"""Random walks. Replace each `raise NotImplementedError` with your code.

`A` is a graph's adjacency matrix: a symmetric 0/1 float64 csr_array with an empty diagonal. No node
is isolated, but a graph may be bipartite or disconnected unless a question says otherwise. D is
the diagonal matrix of degrees. A matrix that you return may be dense or sparse. Numbers must be
right within 1e-6.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[np.float64]


def transition_matrix(A: csr_array) -> csr_array:
    """Return AD⁻¹, whose columns sum to 1."""
    raise NotImplementedError


def walk_distribution(A: csr_array, p0: Array, steps: int) -> Array:
    """Return (AD⁻¹)ᵗp0, the distribution after t = `steps` ≥ 0 steps from the distribution p0.

    Each entry is within 1e-6 times the largest, after up to 500 steps. Scale: 10 steps on 100,000
    nodes, where no dense n x n array fits, and no power of the matrix either.
    """
    raise NotImplementedError


def simulate_walk(A: csr_array, start: int, steps: int, rng: Generator) -> NDArray[np.int64]:
    """Return the `steps` + 1 nodes of one random walk, beginning with `start`. steps ≥ 0.

    Each step goes to a neighbour, chosen uniformly and independently of all earlier steps. The
    longest walk asked for has 5,000 steps.
    """
    raise NotImplementedError


def normalized_adjacency(A: csr_array) -> csr_array:
    """Return N = D^(−1/2) A D^(−1/2)."""
    raise NotImplementedError


def stationary_distribution(A: csr_array) -> Array:
    """Return the distribution π with AD⁻¹π = π. The graph is connected, and may be bipartite."""
    raise NotImplementedError


def spectral_gap(A: csr_array) -> float:
    """Return 1 minus the second largest magnitude among the eigenvalues of N.

    Eigenvalues count with multiplicity, so the gap is 0 if the graph is bipartite or disconnected.
    Graphs have 5 to 300 nodes.
    """
    raise NotImplementedError


def mixing_time(A: csr_array, start: int, eps: float) -> int:
    """Return the least t ≥ 0 with ½‖p_t − π‖₁ ≤ eps, for the walk that begins at node `start`.

    Raise ValueError, whatever eps is, if the graph is bipartite or disconnected. Graphs have 5
    to 300 nodes. The gap can be as small as 1e-5, and the answer as large as 12,000, so advance
    one distribution step by step, and do not start again for each t.
    """
    raise NotImplementedError
