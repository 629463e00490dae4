def solve(A, b, tol):
    x, r, p = 0 * b, b, b
    while r @ r > tol**2:
        Ap, size = A @ p, r @ r
        x, r = x + size / (p @ Ap) * p, r - size / (p @ Ap) * Ap
        p = r + (r @ r) / size * p
    return x
