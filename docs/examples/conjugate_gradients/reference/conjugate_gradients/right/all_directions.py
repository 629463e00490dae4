def solve(A, b, tol):
    x, goal, earlier = 0 * b, tol**2 * (b @ b), []
    while b @ b > goal:
        p = b - sum((b @ Aq) / (q @ Aq) * q for q, Aq in earlier)
        earlier.append((p, Ap := A.matvec(p)))
        step = (p @ b) / (p @ Ap)
        x += step * p
        b -= step * Ap
    return x.astype(complex)
