"""The graph Laplacian. Replace each `raise NotImplementedError` with your code.

`edges` is an int array of shape (m, 2) over the nodes 0..n−1. It has each edge once, in either
direction. `A` is a symmetric 0/1 float64 csr_array with an empty diagonal. A graph may have
isolated nodes, or no edges at all.

A matrix that you return may be dense or sparse. "Scale" means 24,000 to 60,000 nodes and up to
48,000 edges, where no dense n x n array fits. Other graphs have at most 400 nodes.

Forbidden: networkx and scipy.sparse.csgraph.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Edges = NDArray[np.int64]


def adjacency_matrix(n: int, edges: Edges) -> csr_array:
    """Return the symmetric n x n matrix with 1 for each edge, and 0 elsewhere. Scale."""
    raise NotImplementedError


def degree_matrix(A: csr_array) -> csr_array:
    """Return the diagonal n x n matrix D of the nodes' degrees. Here n is up to 2,100."""
    raise NotImplementedError


def laplacian(A: csr_array) -> csr_array:
    """Return L = D − A. Scale."""
    raise NotImplementedError


def incidence_matrix(n: int, edges: Edges) -> csr_array:
    """Return an m x n matrix B with a row for each edge: +1 at one end and −1 at the other.

    Any order of the rows and any direction of an edge is right. Then BᵀB = L. Scale.
    """
    raise NotImplementedError


def smoothness(edges: Edges, x: NDArray[np.float64]) -> float:
    """Return xᵀLx, the sum of (x[i] − x[j])² over the edges, to a relative error of 1e-6."""
    raise NotImplementedError


def count_components(L: csr_array) -> int:
    """Return the number of zero eigenvalues of the Laplacian L, which is that of its components.

    The first eigenvalue that is not zero may be near 1e-4 on a long path, but is over 6e-5.
    """
    raise NotImplementedError


def count_triangles(A: csr_array) -> int:
    """Return the number of triangles, exactly. It is the sum of A's eigenvalues cubed, over 6."""
    raise NotImplementedError
