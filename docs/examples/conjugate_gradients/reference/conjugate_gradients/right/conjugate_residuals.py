def solve(A, b, tol):
    x, r, goal = 0 * b, b, tol**2 * (b @ b)
    p, Ap = r, r @ A
    while r @ r > goal:
        step = (r @ Ap) / (Ap @ Ap)
        x, r = x + step * p, r - step * Ap
        Ar = r @ A
        mix = (Ar @ Ap) / (Ap @ Ap)
        p, Ap = r - mix * p, Ar - mix * Ap
    return x[:, None]
