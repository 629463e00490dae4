"""Plain loops over dictionaries and lists, in lil and dok form, with no eigenvalues."""

from scipy.sparse import dok_array, lil_matrix


def list_neighbours(M):
    ends, nodes = M.indptr.tolist(), M.indices.tolist()
    return [set(nodes[ends[i] : ends[i + 1]]) - {i} for i in range(M.shape[0])]


def adjacency_matrix(n, edges):
    A = lil_matrix((n, n), dtype=bool)
    for i, j in edges:
        A[i, j] = A[j, i] = True
    return A


def degree_matrix(A):
    near = list_neighbours(A)
    return [[len(others) * (i == j) for j in range(len(near))] for i, others in enumerate(near)]


def laplacian(A):
    L = lil_matrix(A.shape, dtype=int)
    for i, others in enumerate(list_neighbours(A)):
        L[i, i] = len(others)
        for j in others:
            L[i, j] = -1
    return L


def incidence_matrix(n, edges):
    B = dok_array((len(edges), n), dtype="int8")
    for row, (i, j) in enumerate(sorted(map(sorted, edges.tolist()))):
        B[row, i], B[row, j] = -1, 1
    return B


def smoothness(edges, x):
    return sum((x[i] - x[j]) ** 2 for i, j in edges)


def count_components(L):
    near, unseen, count = list_neighbours(L), set(range(L.shape[0])), 0
    while unseen:
        count, stack = count + 1, [unseen.pop()]
        while stack:
            found = near[stack.pop()] & unseen
            unseen -= found
            stack += found
    return count


def count_triangles(A):
    near = list_neighbours(A)
    return sum(len(near[i] & near[j]) for i in range(len(near)) for j in near[i]) / 6
