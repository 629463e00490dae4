"""Spectral partitioning. Replace each `raise NotImplementedError` with your code.

`A` is a symmetric 0/1 float64 csr_array with an empty diagonal, and L = D − A is its Laplacian,
with eigenvalues λ1 ≤ λ2 ≤ .... A graph has at least 10 nodes, and is connected unless a question
says otherwise. A cut is a vector c of +1 and −1, never 0; c and −c are the same cut.

In the last three questions, graphs have at most 300 nodes and λ2 is simple. With
δ = 2e-5·‖L‖ / (λ3 − λ2), a node whose entry is within δ of the threshold may go either way.

Forbidden: networkx. Library eigensolvers are allowed.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[np.float64]


def cut_size(A: csr_array, c: Array) -> int:
    """Return the number of edges between the two sides, cᵀLc / 4. A side may be empty."""
    raise NotImplementedError


def imbalance(c: Array) -> int:
    """Return |cᵀ1|, the difference between the sizes of the two sides."""
    raise NotImplementedError


def fiedler_vector(A: csr_array) -> tuple[float, Array]:
    """Return (lam, v): λ2, and an eigenvector for it that is orthogonal to the ones vector.

    |lam − λ2| and ‖Lv − lam·v‖ are at most 1e-5·‖L‖. ‖v‖ is 1 within 1e-6, and |vᵀ1| / √n ≤ 1e-4.
    If λ2 is repeated, any such vector is right. That includes a disconnected graph, where λ2 = 0.

    Scale: up to 20,000 nodes, connected or not, where no dense n x n array fits.
    """
    raise NotImplementedError


def spectral_bisection(A: csr_array) -> Array:
    """Return the cut given by the signs of the Fiedler vector."""
    raise NotImplementedError


def balanced_bisection(A: csr_array) -> Array:
    """Return the cut that splits the nodes, in the Fiedler vector's order, at its median.

    |cᵀ1| ≤ 1 must hold, also when n is odd and when many entries tie at the median.
    """
    raise NotImplementedError


def sweep_cut(A: csr_array) -> Array:
    """Return the best of the n − 1 cuts that split the nodes in the Fiedler vector's order.

    The best has the least cut_size / min(|S|, |Sᶜ|), where S is one side. If several tie, any is
    right. The best threshold always falls between entries that are over 2δ apart.
    """
    raise NotImplementedError
