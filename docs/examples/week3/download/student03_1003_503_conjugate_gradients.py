def solve(A, b, tol):
    return b
