"""Graphs as students receive them. networkx builds them, and is the checks' oracle."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array

from autograder.kit.instances import instance

REAL_GRAPHS = ("karate_club", "les_miserables", "florentine_families")
"""Connected social networks that networkx ships, none of them bipartite."""


@dataclass(frozen=True, eq=False)
class Graph:
    G: Any
    """The networkx graph, on the nodes 0..n-1. It has the nodes' attributes and no weights."""
    A: Any
    edges: NDArray[np.int64]

    @property
    def n(self) -> int:
        return len(self.G)

    @cached_property
    def laplacian(self) -> Any:
        return as_given(nx.laplacian_matrix(self.G))

    @cached_property
    def degrees(self) -> NDArray[np.float64]:
        return np.array([degree for _, degree in self.G.degree], dtype=np.float64)

    @cached_property
    def components(self) -> int:
        return int(nx.number_connected_components(self.G))

    @cached_property
    def triangles(self) -> int:
        return int(sum(nx.triangles(self.G).values())) // 3


def as_given(matrix: Any) -> Any:
    """Return a float64 csr_array with sorted 32-bit indices, which every scipy routine takes."""
    rows = csr_array(matrix, dtype=np.float64)
    rows.sum_duplicates()
    parts = rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return csr_array(parts, shape=rows.shape)


def graph(source: Any, rng: Generator | None = None) -> Graph:
    """Convert a networkx graph. `rng` randomises node numbers, edge order and edge direction."""
    n = len(source)
    numbers = dict(zip(source, rng.permutation(n).tolist() if rng else range(n), strict=True))
    edges = np.array([(numbers[u], numbers[v]) for u, v in source.edges()], dtype=np.int64)
    edges = edges.reshape(-1, 2)
    if rng:
        edges = rng.permuted(rng.permutation(edges), axis=1)
    G = nx.empty_graph(n)
    G.add_nodes_from((numbers[node], data) for node, data in source.nodes(data=True))
    G.add_edges_from(edges.tolist())
    return Graph(G, as_given(nx.to_scipy_sparse_array(G)), edges)


def _build_graph(kind: str, *sizes: Any) -> Any:
    return getattr(nx, f"{kind}_graph")(*sizes)


@instance
def in_order(rng: Generator, kind: str, *sizes: Any) -> Graph:
    """Return a networkx generator's graph: in_order("path", 5) is nx.path_graph(5)."""
    return graph(_build_graph(kind, *sizes))


@instance
def shuffled(rng: Generator, kind: str, *sizes: Any, copy: int = 0) -> Graph:
    """Return the graph of `in_order`, renumbered. Each `copy` has another numbering."""
    return graph(_build_graph(kind, *sizes), rng)


@instance
def side_by_side(rng: Generator, *parts: tuple[Any, ...]) -> Graph:
    """Return a disjoint union, renumbered: side_by_side(("path", 5), ("cycle", 3))."""
    return graph(nx.disjoint_union_all([_build_graph(*part) for part in parts]), rng)


@instance
def irregular(rng: Generator, n: int, copy: int = 0) -> Graph:
    """Return a connected graph with triangles, and with degrees that differ widely."""
    return graph(nx.powerlaw_cluster_graph(n, 2, 0.9, seed=int(rng.integers(1 << 31))), rng)
