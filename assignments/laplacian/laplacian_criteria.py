"""What makes an answer right. Public and hidden checks apply these to different graphs."""

import networkx as nx
import numpy as np
from scipy.sparse import diags_array, eye_array, triu

from autograder.kit import (
    NearMiss,
    expect,
    instance,
    integer,
    matrix,
    note_form_mistake,
    number,
    sparse_matrix,
    vector,
)
from autograder.kit.graphs import graph, in_order, irregular, side_by_side

DENSE = (
    "It ran out of memory on a large graph, where no dense n x n array fits. "
    "Keep every matrix sparse."
)


@instance
def build_isolated_ends(rng, n):
    """The first node and the last three are isolated."""
    return graph(nx.disjoint_union_all([nx.empty_graph(1), irregular(n).G, nx.empty_graph(3)]))


def list_degenerate_graphs(n):
    """Return graphs with isolated nodes, with one edge, and with none."""
    scattered = side_by_side(("empty", 4), ("wheel", n), ("path", 2))
    return [build_isolated_ends(n + 4), scattered, in_order("path", 2), in_order("empty", n)]


def check_adjacency(student, edges, expected):
    n = expected.shape[0]
    result = student.adjacency_matrix(n, edges)
    if len(edges) and edges.max() + 1 < n:
        inferred = (
            "The size is taken from the largest node in `edges`, which loses isolated nodes. Use n."
        )
        expect.that(getattr(result, "shape", None) != (edges.max() + 1,) * 2, inferred)
    A = sparse_matrix(result, expected.shape)
    expect.close(
        "A",
        A,
        expected,
        0,
        "This is not the adjacency matrix: it should be 1 for each edge, and 0 elsewhere.",
        likely={
            NearMiss("The entries are ½: the average of A and Aᵀ halves each edge."): lambda: (
                expected / 2
            ),
            NearMiss("It is not symmetric: an edge (i, j) is also the edge (j, i)."): lambda: (
                expected - A.T
            ),
            NearMiss("Each edge is counted twice: the entries should be 0 or 1."): lambda: (
                2 * expected
            ),
            "The diagonal is 1, and it should be 0.": lambda: expected + eye_array(n),
            "The edges that are given as (i, j) with i > j are lost.": (
                lambda: (
                    A if abs(expected - A).sum() == 2 * (edges[:, 0] > edges[:, 1]).sum() else None
                )
            ),
            "The last edge is lost.": lambda: (
                A if abs(expected - A).sum() == 2 and not A[*edges[-1]] else None
            ),
        },
    )


def check_degree_matrix(student, g):
    result = student.degree_matrix(g.A)
    if getattr(result, "shape", None) in [(g.n,), (g.n, 1), (1, g.n)]:
        note_form_mistake("This is a vector, and D is a diagonal matrix.")
        result = diags_array(vector(result, g.n))
    D = sparse_matrix(result, (g.n, g.n))
    expect.that(D.nnz == np.count_nonzero(D.diagonal()), "D should be zero off its diagonal.")
    is_small = g.degrees < 128
    expect.close(
        "the diagonal",
        D.diagonal(),
        g.degrees,
        0,
        "The diagonal does not have the degrees.",
        likely={
            NearMiss("Each edge is counted twice."): 2 * g.degrees,
            NearMiss("Each degree is halved. A row of A has each neighbour once."): g.degrees / 2,
            "Each degree is one too large.": g.degrees + 1,
            "An isolated node has degree 0, not 1.": np.maximum(g.degrees, 1),
            "This is the diagonal of A, which is 0. A degree is the sum of a row.": 0 * g.degrees,
            "Only the neighbours on one side of the diagonal are counted.": lambda: triu(g.A).sum(
                axis=1
            ),
            "Small degrees are right, but a large one is not: the dtype cannot hold it.": (
                np.where(is_small, g.degrees, D.diagonal())
            ),
        },
    )


def check_high_degree(student, g, degree):
    """Only a short dtype can lose `degree`, so a wider one is spared the large graph."""
    check_degree_matrix(student, g)
    if getattr(student.degree_matrix(g.A), "dtype", np.dtype(float)).itemsize <= 2:
        expect.for_each(check_degree_matrix, student, [g, in_order("star", degree)])


def check_laplacian(student, A, expected):
    L = sparse_matrix(student.laplacian(A), A.shape)
    is_connected = expected.diagonal() > 0

    def is_normalised():
        return np.allclose(L.diagonal()[is_connected], 1)

    expect.close(
        "L",
        L,
        expected,
        0,
        "This is not D − A: it has the degrees on the diagonal, and −1 for each edge.",
        likely={
            NearMiss("The sign is reversed: this is A − D."): lambda: -expected,
            "This is D + A: an edge's entry is −1.": lambda: abs(expected),
            "This is I − A. The diagonal has the degrees.": lambda: eye_array(A.shape[0]) - A,
            "A is subtracted from the vector of degrees, which is broadcast to whole rows. "
            "Use the diagonal matrix D.": (
                lambda: (
                    L
                    if A.shape[0] <= 400
                    and 0
                    in (
                        np.ptp((L + A).toarray(), axis=0).max(),
                        np.ptp((L + A).toarray(), axis=1).max(),
                    )
                    and (L + A).nnz
                    else None
                )
            ),
            "This is a normalised Laplacian, with 1 on its diagonal. L is D − A.": lambda: (
                L if is_normalised() else None
            ),
            "The entries for the edges are right, but the diagonal does not have the degrees.": (
                lambda: diags_array(L.diagonal()) - A
            ),
        },
    )


def check_incidence(student, edges, L):
    m, n = len(edges), L.shape[0]
    result = student.incidence_matrix(n, edges)
    doubled = "It has two rows for each edge. One direction is enough."
    expect.that(not m or 2 * m == n or getattr(result, "shape", None) != (2 * m, n), doubled)
    B = sparse_matrix(result, (m, n))
    row_sizes = np.diff(B.indptr)
    is_signed = (row_sizes == 2).all() and (abs(B.data) == 1).all()
    expect.that(
        is_signed and not (B @ np.ones(n)).any(),
        "Each row should have one +1, one −1 and nothing else.",
        likely={
            "Both ends of an edge have the same sign: one should be −1.": is_signed
            and abs(B.data.sum()) == B.nnz,
            "Each row has only one end of its edge.": (row_sizes == 1).all(),
            "−1 has become a large number: the dtype is unsigned.": B.data.min(initial=0) >= 0
            and B.data.max(initial=0) >= 255,
            "The entries are scaled: they should be +1 and −1.": (row_sizes == 2).all()
            and not (B @ np.ones(n)).any(),
        },
    )
    expect.close(
        "BᵀB", (B.T @ B).tocsr(), L, 0, "BᵀB is not L: the rows are not this graph's edges."
    )


def check_smoothness(student, g, x):
    expected = x @ g.laplacian @ x
    first, second = x[g.edges].T
    expect.close(
        "the smoothness",
        number(student.smoothness(g.edges, x)),
        expected,
        1e-6 * expected + 1e-12 * (x @ x),
        "This is not xᵀLx.",
        likely={
            NearMiss("It is twice too large: count each edge once."): 2 * expected,
            NearMiss("It is half of xᵀLx: `edges` has each edge only once."): expected / 2,
            NearMiss("This is ‖Bx‖: square it."): np.sqrt(abs(expected)),
            "This is the mean over the edges, and xᵀLx is the sum.": expected / max(1, len(first)),
            "This is xᵀLx divided by xᵀx.": expected / (x @ x),
            "The differences are not squared: this adds their absolute values.": abs(
                first - second
            ).sum(),
            "The differences are not squared.": (first - second).sum(),
            "This is the square of the sum. Square each difference, and then add.": (
                first - second
            ).sum()
            ** 2,
            "This subtracts the squares. Square the difference.": (first**2 - second**2).sum(),
            "This adds the two ends of an edge. Subtract them.": ((first + second) ** 2).sum(),
            "This is xᵀAx. The smoothness is xᵀLx.": 2 * first @ second,
            "The result is truncated to a whole number.": np.floor(expected),
        },
    )


def check_component_count(student, g):
    count, expected = integer(student.count_components(g.laplacian)), g.components

    def is_rounding():
        L = g.laplacian.toarray()
        spectra = (
            np.linalg.eigvalsh(L),
            np.linalg.eigh(L)[0],
            np.linalg.eigvals(L).real,
            np.linalg.eig(L)[0].real,
        )
        tests = (
            test
            for v in spectra
            for limit in (0, 1e-16, 1e-15, 1e-14)
            for test in (abs(v) <= limit, v <= limit)
        )
        return (
            count < expected
            and count in map(np.count_nonzero, tests)
            and number(student.count_components(in_order("empty", 17).laplacian)) == 17
        )

    expect.that(
        count == expected,
        "This is not the number of zero eigenvalues of L.",
        f"{count}, where the graph has {expected} components",
        likely={
            "This is the rank of L, which counts the eigenvalues that are not zero.": count
            == g.n - expected
            != expected - (g.degrees == 0).sum(),
            "Isolated nodes are not counted. Each is a component.": 0
            < expected - count
            == (g.degrees == 0).sum(),
            "It never counts more than a fixed number, "
            "as when a solver finds only the first few eigenvalues.": (
                lambda: (
                    1 < count < expected
                    and count == number(student.count_components(in_order("empty", 90).laplacian))
                )
            ),
            NearMiss(
                "Rounding leaves a zero eigenvalue near ±1e-14, and it is missed. "
                "Compare with a larger threshold."
            ): is_rounding,
            "It is one too few.": count == expected - 1,
            "It counts small eigenvalues as zero. One near 1e-4 is not zero.": (
                lambda: (
                    expected < count <= g.n
                    and np.linalg.eigvalsh(g.laplacian.toarray())[count - 1] < 0.11
                )
            ),
            "It is one too many.": count == expected + 1,
            "Too few: some zero eigenvalues are missed.": 0 < count < expected,
        },
    )


def check_triangle_count(student, g):
    expected = g.triangles

    def sum_cubes(M, transform=np.positive):
        return (transform(np.linalg.eigvalsh(M.toarray())) ** 3).sum() / 6

    expect.close(
        "the count",
        integer(student.count_triangles(g.A)),
        expected,
        0.99,
        "This is not the number of triangles.",
        likely={
            NearMiss("Each triangle is counted 6 times: 3 corners and 2 directions."): 6 * expected,
            NearMiss(
                "Each triangle is counted 3 times, once for each corner. Divide by 6 in all."
            ): 3 * expected,
            NearMiss("Each triangle is counted twice, once for each direction. Divide by 6."): 2
            * expected,
            "It is always 0, as the trace of an entrywise power is. "
            "`**` and `*` work entry by entry.": 0,
            NearMiss(
                "It is sometimes one too few: round to the nearest, since int() cuts 2.9999 to 2."
            ): expected - 1,
            "These are the cubes of L's eigenvalues. Take those of A.": lambda: sum_cubes(
                g.laplacian
            ),
            "The signs of the eigenvalues are lost. A negative one has a negative cube.": lambda: (
                sum_cubes(g.A, abs)
            ),
            "These are the squares of the eigenvalues, or the entries of A, "
            "which count edges.": len(g.edges) / 3,
        },
    )


def check_large_triangle_count(student, n):
    expect.for_each(check_triangle_count, student, [in_order("complete", 7), in_order("wheel", 9)])
    with expect.diagnose_as("Small counts are right, but a large one is not. Compute in 64 bits."):
        check_triangle_count(student, in_order("complete", n))
