"""What makes an answer right. Public and hidden checks apply these to different matrices."""

from contextlib import nullcontext

import numpy as np
from numpy.linalg import norm

from autograder.kit import (
    NearMiss,
    Operator,
    expect,
    instance,
    matrix,
    note_form_mistake,
    number,
    parts,
    unit_vector,
    vector,
)
from autograder.kit.spectra import is_guessable, planted, with_decoys

HIGH_DEGREE = (
    "It is right at a low degree, but not at a high one. There, powers of x lose all accuracy, and "
    "so does any slack in the interval. Use the recurrence on [0, 1 − gap] exactly."
)


def list_chebyshev_points(count, end):
    """Return points from 0 to `end`, densest near the ends, where a polynomial changes fastest."""
    return end * (1 - np.cos(np.linspace(0, np.pi, count))) / 2


@instance
def build_spread(rng, d, size):
    return planted(rng, np.linspace(-size, size, d))


@instance
def build_with_outliers(rng, d):
    return planted(rng, np.r_[10, -8, 5, np.linspace(-1, 1, d - 3)])


@instance
def build_few_eigenvalues(rng, d, count):
    return planted(rng, np.resize(np.linspace(4, 1, count), d))


@instance
def build_semidefinite(rng, d, gap, top):
    return planted(rng, top * np.r_[1, list_chebyshev_points(d - 1, 1 - gap)])


@instance
def build_decoyed(rng, d):
    """Each start that can be guessed is an eigenvector for λ2. The gap is 0.5."""
    return with_decoys(rng, 3.0, 1.5, list_chebyshev_points(d - 6, 1.5))


def evaluate_basis(points, count):
    """Return the values on [0, 1] of `count` well-conditioned polynomials of rising degree."""
    return np.cos(np.outer(np.arccos(np.clip(2 * np.array(points) - 1, -1, 1)), range(count)))


@instance
def build_polynomial_basis(rng, points, degree):
    """Return orthonormal columns whose first k + 1 span the polynomials of degree k."""
    return np.linalg.qr(evaluate_basis(points, degree + 1))[0]


def draw_full_start(P, rng):
    """Return a vector with a fair part along every eigenvector."""
    return P.vectors @ (rng.uniform(0.5, 2, P.d) * rng.choice([-1, 1], P.d))


def draw_near_eigenvector(P, index, distance, rng):
    noise = draw_full_start(P, rng)
    return P.vectors[:, index] + distance * noise / norm(noise)


def read_basis(Q, P, z0, m, k):
    """Return Q, which must have k orthonormal columns."""
    given = matrix(Q, (P.d, None), "Q")
    count = given.shape[1]
    expect.that(
        count == k,
        "Q has the wrong number of columns: it should have m, unless the Krylov space ends early.",
        f"{count} columns, where {k} are right",
        likely={
            "The Krylov space ended early, and Q has columns beyond its end.": k < count <= m,
            NearMiss("Q has one column too many."): count == k + 1
            and np.allclose(given.T @ given, np.eye(count)),
            NearMiss("Q has one column too few."): count == k - 1 > 1
            and np.allclose(given.T @ given, np.eye(count)),
            "Q has too few columns: it stops although the Krylov space has not ended.": count < k,
        },
    )
    is_raw = abs(norm(z0) - 1) > 1e-6 and np.allclose(given[:, 0], z0)
    if not is_raw or (
        np.allclose(norm(given[:, 1:], axis=0), 1) and np.allclose(z0 @ given[:, 1:], 0)
    ):
        is_raw, given = False, matrix(Q, (P.d, None), "Q", unit_columns=1e-7)
    errors = abs(given.T @ given - np.eye(k))
    expect.at_most(
        "the largest entry of |QᵀQ − I|",
        errors.max(),
        1e-8,
        "The columns of Q are not orthonormal.",
        likely={
            "The first column of Q is z0 itself: normalise z0.": is_raw,
            "Q starts orthonormal and then drifts: reorthogonalise against all earlier columns.": (
                k > 8 and errors[:6, :6].max() <= 1e-8
            ),
            "The first two columns of Q are not orthogonal: α·q1 is not subtracted from A·q1.": (
                k > 1 and errors[0, 1] > 1e-6
            ),
            "A column of Q is not orthogonal to the one two before it: "
            "the term β·q(j−1) is missing or wrong.": (k > 2 and errors[0, 2] > 1e-6),
        },
    )
    error = expect.distance_up_to_sign(given[:, 0], z0 / norm(z0))
    late = expect.distance_up_to_sign(given[:, 0], P.A @ z0 / norm(P.A @ z0)) <= 1e-7
    likely = {"The first column of Q is along A·z0, and not along z0.": late}
    expect.at_most("‖q1 ∓ z0/‖z0‖‖", error, 1e-7, "The first column of Q is not along z0.", likely)
    return given


def check_lanczos(student, P, z0, m, dimension=None):
    """`dimension` is that of the Krylov space, if it ends before m."""
    A, k = Operator(P.A, 2 * m + 1, f"‖A‖ = {P.norm:g}"), dimension or m
    Q, T = parts(student.lanczos(A, z0, m), "Q", "T")
    Q, T = read_basis(Q, P, z0, m, k), matrix(T, (k, k), "T")
    AQ, allowed = P.A @ Q, 1e-8 * P.norm
    H = Q.T @ AQ
    expect.at_most(
        "the largest part of A·q(j) outside the first j + 1 columns",
        norm((AQ - Q @ np.triu(H, -1))[:, :-1], axis=0).max(initial=0),
        100 * allowed,
        "The first j columns of Q do not span the first j Krylov vectors.",
    )
    off_band = np.abs(np.triu(H, 2)).max()
    expect.at_most("the largest entry off the band", off_band, allowed, "QᵀAQ is not tridiagonal.")
    is_wrong = abs(T - H) > allowed
    on_diagonal = np.eye(k, dtype=bool)
    expect.at_most(
        "the largest entry of |T − QᵀAQ|",
        abs(T - H).max(),
        allowed,
        "Q is right, but T is not QᵀAQ.",
        likely={
            "Q is right, but T has nothing beside its diagonal, where the β belong.": k > 1
            and not T[~on_diagonal].any(),
            NearMiss("T has the β on only one side of its diagonal. It is symmetric."): (
                min(abs(T - np.triu(H)).max(), abs(T - np.tril(H)).max()) <= allowed
            ),
            NearMiss("The last diagonal entry of T is missing or wrong."): k > 1
            and is_wrong.sum() == is_wrong[-1, -1],
            NearMiss(
                "Q and the diagonal of T are right, "
                "but the β beside it have wrong values or positions."
            ): (k > 1 and not is_wrong[on_diagonal].any()),
            "Q and the β are right, but the α on the diagonal of T are not.": not is_wrong[
                ~on_diagonal
            ].any(),
        },
    )


def check_scaling(student, d, rng):
    check_lanczos(student, build_spread(d, 2.0), rng.standard_normal(d), 6)
    with expect.diagnose_as(
        "It is right when A and z0 have norms near 1, but not when they are far from it."
    ):
        for size, length in [(1e-3, 1e4), (1e5, 1e-4)]:
            check_lanczos(student, build_spread(d, size), length * rng.standard_normal(d), 6)


def check_early_end(student, d, sizes, rng):
    """`sizes` has pairs of the number of distinct eigenvalues and m."""
    check_lanczos(student, build_spread(d, 2.0), rng.standard_normal(d), 4)
    with expect.diagnose_as(
        "It is right unless the Krylov space ends early. Then stop, and cut Q and T to match."
    ):
        for count, m in sizes:
            P = build_few_eigenvalues(d, count)
            check_lanczos(student, P, draw_full_start(P, rng), m, dimension=count)


def check_near_end(student, d, rng):
    P = build_spread(d, 2.0)
    check_lanczos(student, P, draw_near_eigenvector(P, d // 2, 4e-7, rng), 4)
    check_lanczos(student, P, draw_near_eigenvector(P, d - 6, 3e-6, rng), 4)
    check_lanczos(student, P, draw_near_eigenvector(P, d - 1, 4e-14, rng), 4, dimension=1)


def compute_ritz_values(P, z, m):
    """Return the stationary values of yᵀAy in the Krylov space, from A's known eigenvectors."""
    basis = np.linalg.qr(evaluate_basis(P.values / P.norm, m) * (P.vectors.T @ z)[:, None])[0]
    return np.linalg.eigvalsh(basis.T @ (P.values[:, None] * basis))


def read_ritz_pair(student, P, m, rng):
    """Return y, lam, and the evidence for each reason why they could be too far from the best."""
    A = Operator(P.A, 2 * m + 2, f"λ1 = {P.norm:g}")
    lam, y = parts(student.lanczos_top_eigenpair(A, m, rng), "lam", "y")
    is_small = getattr(y, "size", None) == m != P.d
    y = vector(
        y, P.d, "y", "This is T's eigenvector z, of length m: return y = Qz." if is_small else ""
    )
    lam, y = number(lam, "lam"), unit_vector(y, P.d, "y")
    expect.that(A.products > 0, "It never multiplies by A.")

    def is_ritz_value(steps, index):
        return (
            0 < steps <= P.d
            and abs(compute_ritz_values(P, A.first, steps)[index] - lam).min() <= 2e-6 * P.norm
        )

    def is_power_iterate():
        powers = (
            P.apply((P.values / P.norm) ** t, A.first)
            for t in range(max(0, A.products - 2), A.products + 1)
        )
        return any(expect.distance_up_to_sign(y, w / norm(w)) < 1e-6 for w in powers)

    quotient = y @ P.A @ y
    expect.at_most(
        "|lam − yᵀAy|",
        abs(lam - quotient),
        1e-6 * P.norm,
        "lam is not yᵀAy, so the two do not belong together.",
        likely={
            NearMiss("lam is the square root of yᵀAy: take no root."): abs(lam**2 - quotient)
            <= 1e-6 * P.norm,
            "lam is right, but y is not its vector. eigh returns the eigenvectors as columns, in "
            "the order of the eigenvalues.": lambda: is_ritz_value(m, [-1]),
        },
    )
    return (
        y,
        lam,
        A.first,
        {
            "This is the power method's vector. "
            "Lanczos takes the best one of the whole Krylov space.": is_power_iterate,
            "This is T's bottom eigenpair: eigh sorts upward.": lambda: is_ritz_value(m, [0]),
            NearMiss("It takes one Lanczos step too few."): lambda: (
                m <= 20 and is_ritz_value(m - 1, [-1])
            ),
            "This is an eigenpair of T, but not the top one.": lambda: (
                m <= 20 and is_ritz_value(m, slice(-1))
            ),
            "It takes only about half of the m steps.": lambda: (
                A.products < 0.75 * m and is_ritz_value(m // 2, [-1])
            ),
        },
    )


def check_best_vector(student, P, m, rng):
    _, lam, z, likely = read_ritz_pair(student, P, m, rng)
    better = "The Krylov space of the first vector multiplied contains a better vector than y."
    expect.at_least("yᵀAy", lam, compute_ritz_values(P, z, m)[-1] - 2e-6 * P.norm, better, likely)


def check_convergence(student, P, gap, eps, rng):
    y, _, z, likely = read_ritz_pair(
        student, P, int(np.ceil(np.log(P.d / eps) / np.sqrt(gap))), rng
    )
    fixed = "The start vector is fixed, and here it is orthogonal to v1. Draw it at random."
    likely = {fixed: is_guessable(z) and abs(z @ P.top[1]) < 1e-8 * norm(z)} | likely
    far = "y is not within ε of ±v1 after ⌈ln(d/ε)/√γ⌉ steps."
    expect.at_most("‖y ∓ v1‖", expect.distance_up_to_sign(y, P.top[1]), eps, far, likely)


def check_small_space(student, d, rng):
    P = build_few_eigenvalues(d, 3)
    lam = read_ritz_pair(student, P, 10, rng)[1]
    likely = {"This is T's bottom eigenpair: eigh sorts upward.": P.values.min()}
    expect.close("lam", lam, P.norm, 1e-5, "It misses λ1 when the Krylov space ends early.", likely)


def check_polynomial_values(points, values, degree, gap, scale_diagnosis):
    """`values` are those of p at `points`, of which the first is 1."""
    basis = build_polynomial_basis(tuple(points.tolist()), degree + 1)
    low, bound = points <= 1 - gap, 2 * np.exp(-degree * np.sqrt(gap)) + 1e-11
    is_reversed = abs(values[-1] - 1) < 1e-8 < abs(values[0] - 1) and abs(values[0]) < bound
    expect.that(not is_reversed, "The values are not in the order of x.")
    expect.that(abs(values[0]) > 1e-90, "p(1) is 0, and it should be 1.")
    p = values / values[0]

    def measure_distance(k):
        """Return the distance from p to the nearest polynomial of degree k."""
        return abs(p - basis[:, : k + 1] @ (basis[:, : k + 1].T @ p)).max()

    def has_degree(k):
        return measure_distance(k) <= 1e-6 * abs(p).max()

    peak = abs(p[low]).max()
    root_count = np.count_nonzero(np.diff(np.sign(p[low][np.argsort(points[low])])))
    expect.at_most(
        "the largest |p| on [0, 1 − gap], over p(1)",
        peak,
        bound,
        "p is above 2·exp(−degree·√gap) on [0, 1 − gap].",
        likely={
            "This is x to the power of the degree, which is what the power method applies. "
            "It is too large on [0, 1 − gap].": (np.allclose(p, points**degree, rtol=0, atol=1e-8)),
            "This is a Chebyshev polynomial that is not stretched, so it is too large on [0, "
            "1 − gap]. Map that interval into [−1, 1].": (
                any(
                    np.allclose(p, np.cos(degree * np.arccos(np.clip(x, -1, 1))), rtol=0, atol=1e-6)
                    for x in (points, 2 * points - 1)
                )
            ),
            "p does not use the full degree, and so is too large on [0, 1 − gap].": (
                lambda: (
                    peak < 30 * bound
                    and root_count < degree
                    and measure_distance(degree - 1) < 1e-6 * peak
                )
            ),
            "p is small on most of [0, 1 − gap], but too large at its end: "
            "the interval that is mapped into [−1, 1] is too short.": (
                lambda: (
                    has_degree(degree)
                    and abs(p[low & (points <= 1 - 3 * gap)]).max(initial=0)
                    < 0.2 * min(peak, 5 * bound)
                    and gap < 0.2
                    and root_count >= degree // 2
                )
            ),
            "p does not oscillate on [0, 1 − gap], as a Chebyshev polynomial does, "
            "so its recurrence is not 2x·T(k) − T(k−1).": (
                lambda: degree >= 5 and has_degree(degree) and root_count <= 1
            ),
        },
    )
    expect.that(
        has_degree(degree),
        "These are not the values of a polynomial of at most that degree.",
        likely={NearMiss("The degree of p is one too high."): has_degree(degree + 1)},
    )
    if abs(values[0] - 1) > 1e-8:
        expect.that(abs(values[0] - 1) > 1e-3, "p(1) is near 1, but not within 1e-8.")
        note_form_mistake(scale_diagnosis, f"Measured: p(1) = {values[0]:.10g}")


def check_polynomial(student, degree, gap):
    """Returns the points that it tried, and p at each."""
    x = np.r_[
        list_chebyshev_points(degree + 20, 1)[::-1], list_chebyshev_points(2 * degree + 20, 1 - gap)
    ]
    p = student.chebyshev_polynomial(x, degree, gap)
    if isinstance(p, np.ndarray) and p.shape == x.shape and p.dtype == float:
        is_outside = np.isnan(p[0]) and not np.isnan(p[x < 0.99 - gap][:-1]).any()
        expect.that(
            not is_outside,
            "p is NaN above 1 − gap, where arccos is not defined. Use cosh there, "
            "or the recurrence.",
        )
    p = vector(p, len(x))
    check_polynomial_values(
        x, p, degree, gap, "p(1) is not 1: divide by the polynomial's value at 1."
    )
    return x, p


def check_same_polynomial(student, degree, gap, rng):
    x, p = check_polynomial(student, degree, gap)
    for chosen in (rng.permutation(len(x))[:30], np.flatnonzero(x < 0.7), [3], [len(x) - 2, 0]):
        expect.close(
            "p(x)",
            vector(student.chebyshev_polynomial(x[chosen], degree, gap), len(chosen)) / p[0],
            p[chosen] / p[0],
            1e-6,
            "p changes with the points asked for. Scale by its value at 1, not by an entry of x, "
            "and keep the order of x.",
        )


def check_filter(student, degree, gap, rng):
    P = build_semidefinite(degree + 40, gap, 1.0)
    z = 3 * draw_full_start(P, rng)
    over = "It used more products than degree + 1. One for each step of the recurrence is enough."
    y = vector(
        student.chebyshev_filter(
            Operator(P.A, degree + 1, f"λ1 = 1, gap {gap}", over), z, degree, gap
        ),
        P.d,
    )
    # p(A) scales the part of z along each eigenvector by p at its eigenvalue.
    values = (P.vectors.T @ y) / (P.vectors.T @ z)
    if abs(norm(y) - 1) < 1e-9:
        diagnosis = "The result is normalised: return p(A)z as it is."
    elif abs(values[0] * norm(z) - 1) < 1e-6:
        diagnosis = "z is normalised first: return p(A)z for z as it is."
    else:
        diagnosis = "p(1) is not 1: divide by the polynomial's value at 1."
    check_polynomial_values(P.values, values, degree, gap, diagnosis)


def check_degrees(criterion, student, cases):
    """Apply `criterion` to each (degree, gap, ...), of which the first has a low degree."""
    first, *others = cases
    criterion(student, *first)
    for case in others:
        with expect.diagnose_as(HIGH_DEGREE) if case[0] >= 20 else nullcontext():
            criterion(student, *case)
