"""What makes an answer right. Public and hidden checks apply these to different matrices."""

import numpy as np
from numpy.linalg import norm

from autograder.kit import (
    NearMiss,
    Operator,
    expect,
    instance,
    integer,
    matrix,
    note_form_mistake,
    number,
    parts,
    unit_vector,
    vector,
)
from autograder.kit.spectra import (
    guessable,
    is_guessable,
    orthonormal_columns,
    planted,
    with_decoys,
)

FIXED_START = (
    "The start vector is fixed, and here it is orthogonal to the answer. Draw it at random."
)
SIGN_LOST = NearMiss(
    "The size of the eigenvalue is right, but its sign is lost, as it is in a norm or an absolute "
    "value. The Rayleigh quotient vᵀAv keeps it."
)
NOT_RELATIVE = (
    "It is right when the matrix has a norm near 1, but not when that is tiny or huge. A tolerance "
    "or a constant in it is not relative to the size of the answer."
)
NOT_NEGATIVE = (
    "It is right for positive eigenvalues, but not for a negative one. There the vector flips its "
    "sign at every step, and the eigenvalue is not a norm."
)
CAPPED = (
    "It is right when the gap is wide, but stops too early when it is narrow. A cap on the number "
    "of steps, or a fixed number of them, does that. Continue until the residual is small."
)


@instance
def build_gapped(rng, d, gap, top):
    """λ1 = top, and the other eigenvalues fill the interval from −|λ2| to |λ2|."""
    return planted(rng, top * np.r_[1, np.linspace(1 - gap, gap - 1, d - 1)])


@instance
def build_leading(rng, d, values):
    """These eigenvalues first, and the others within half of the last."""
    return planted(rng, np.r_[values, values[-1] * np.linspace(0.5, -0.5, d - len(values))])


@instance
def build_decoyed(rng, d):
    """Each start that can be guessed is an eigenvector for λ2. The gap is 0.5."""
    return with_decoys(rng, 2.0, 1.0, np.linspace(-0.5, 0.5, d - 6))


@instance
def build_rectangular(rng, n, d, gap, sigma, has_decoys):
    """With `has_decoys`, the top singular vectors are orthogonal to every guessable start."""
    rank = min(n, d)
    squares = np.r_[[1 - gap] * 5, 1, np.linspace(1 - gap, 0, rank - 6)]
    U, V = (orthonormal_columns(rng, k, rank, guessable(k) if has_decoys else None) for k in (n, d))
    return sigma * (U * np.sqrt(squares)) @ V.T


def compute_budget(d, tol, gap):
    return 4 * np.log(d / tol) / gap + 20


def check_steps(student, P, t, rng):
    over = "It used more than t + 1 products. One for each iteration is enough."
    A = Operator(P.A, t + 1, f"λ1 = {P.top[0]:g}", over)
    v = unit_vector(student.power_method(A, t, rng), P.d)
    expect.that(A.products > 0, "It never multiplies by A.")

    def is_along(steps, transform=np.positive):
        w = transform(P.apply((P.values / P.norm) ** steps, A.first))
        return expect.distance_up_to_sign(v, w / norm(w)) <= 1e-5

    too_few = NearMiss("It takes one step too few.")
    expect.at_least(
        "the number of products",
        A.products,
        t,
        "It used fewer products than `iterations`. Take exactly that many steps.",
        likely={too_few: A.products == t - 1 and is_along(t - 1)},
    )
    expect.that(
        is_along(t),
        "The result is not along Aᵗz, where z is the first vector that it multiplied.",
        likely={
            NearMiss("It takes one step too many."): lambda: is_along(t + 1),
            too_few: lambda: is_along(t - 1),
            "The result is the start vector: the products are not kept.": lambda: is_along(0),
            "The result is Az: every step multiplies the start, not the last result.": lambda: (
                is_along(1)
            ),
            "It takes the absolute value of the entries.": lambda: v.min() >= 0,
        },
    )


def check_extreme_norms(student, d, t, rng):
    check_steps(student, build_gapped(d, 0.1, 2.0), t, rng)
    with expect.diagnose_as("It overflows when ‖A‖ is huge. Normalise the vector at every step."):
        check_steps(student, build_gapped(d, 0.1, 1e50), t, rng)
    with expect.diagnose_as(
        "It is right unless ‖A‖ is tiny. A constant such as 1e-12, added to a norm or compared "
        "with it, then outweighs the norm."
    ):
        check_steps(student, build_gapped(d, 0.1, 1e-50), t, rng)


def check_random_start(student, d, rng):
    P = build_decoyed(d)
    A = Operator(P.A, 41)
    error = expect.distance_up_to_sign(unit_vector(student.power_method(A, 40, rng), d), P.top[1])
    far = "After 40 steps at a gap of 0.5, the result is not near ±v1."
    expect.at_most("‖v ∓ v1‖", error, 1e-3, far, {FIXED_START: is_guessable(A.first)})
    axis = "The start lies along one axis, which misses v1 of a diagonal matrix. Draw every entry."
    expect.at_least("the start's nonzero entries", np.count_nonzero(A.first), 2, axis)


def check_iteration_count(student, d, gap, eps):
    t = integer(student.iterations_needed(d, gap, eps))
    least, most = np.log(np.sqrt(d) / eps) / -np.log1p(-gap), 5 * np.log(d / eps) / gap + 1

    def measure_growth(d=1000, gap=0.01, eps=1e-3):
        """Return the factor by which the count grows when one argument changes."""
        counts = student.iterations_needed(d, gap, eps), student.iterations_needed(1000, 0.01, 1e-3)
        return number(counts[0]) / (number(counts[1]) or np.nan)

    def is_common_logarithm():
        count = number(student.iterations_needed(10**6, 1e-3, 1e-6))
        return any(abs(count - digits * 1000) < 10 for digits in (9, 12))

    likely = {
        "The count is not positive: ln(eps) and ln(1 − gap) are both negative.": t <= 0,
        "The count grows with the gap. Divide by the gap.": lambda: measure_growth(gap=0.5) > 1,
        "The count does not depend on the gap.": lambda: measure_growth(gap=1e-4) == 1,
        "The count does not depend on eps.": lambda: measure_growth(eps=1e-9) == 1,
        "The count does not depend on d. A random start has only about 1/√d along v1.": (
            lambda: measure_growth(d=10**9) == 1
        ),
        "The count shrinks with eps. The logarithm is of 1/eps.": lambda: (
            measure_growth(eps=1e-9) < 1
        ),
        "The count grows like 1/√gap, which is Lanczos's rate. Here it is 1/gap.": (
            lambda: 9 < measure_growth(gap=1e-4) < 11
        ),
        "The count grows faster than 1/gap.": lambda: measure_growth(gap=1e-4) > 500,
        "The count grows like a power of d. It should grow like ln d.": lambda: (
            measure_growth(d=10**9) > 50
        ),
        "The count grows like a power of 1/eps. It should grow like its logarithm.": (
            lambda: measure_growth(eps=1e-9) > 50
        ),
        "The logarithm has base 10. Use the natural one.": is_common_logarithm,
    }
    too_few = "Too few iterations: the count is below ln(√d/eps) / −ln(1 − gap)."
    rounding = {NearMiss("Just too few iterations: round up, not down."): t + 1 >= least}
    expect.at_least("t", t, least * (1 - 1e-9), too_few, likely | rounding)
    too_many = "Too many iterations: the count is above 5·ln(d/eps)/gap + 1."
    expect.at_most("t", t, most * (1 + 1e-9), too_many, likely)


def explain_overrun(A, tol):
    """Return the diagnosis for an operator whose budget ran out."""
    v = A.last[: A.shape[1]] / norm(A.last[: A.shape[1]])
    Av = A.matrix @ v if A.shape[0] == A.shape[1] else A.matrix.T @ (A.matrix @ v)
    if norm(Av - (v @ Av) * v) <= tol * abs(v @ Av):
        return (
            "It used more products than the budget allows, although the residual was already below "
            "tol·|lam|. It has no test for stopping, or one that is not this residual."
        )
    return "It used more products than the budget allows, and the vector had not converged."


def check_top_eigenpair(student, P, gap, tol, rng):
    """Returns the number of products, and the residual relative to λ1."""
    top = P.top[0]
    about, budget = f"λ1 = {top:g}, gap {gap}", compute_budget(P.d, tol, gap)
    A = Operator(P.A, budget, about, lambda A: explain_overrun(A, tol))
    lam, v = parts(student.top_eigenpair(A, tol, rng), "lam", "v")
    lam, v = number(lam, "lam"), unit_vector(v, P.d, "v")
    Av = P.A @ v
    residual, allowed = Av - lam * v, 1.01 * tol * abs(lam)
    is_v_right = norm(Av - top * v) <= 2 * tol * abs(top)
    is_lam_right = abs(lam - top) <= 1e-2 * abs(top)
    expect.at_most(
        "‖Av − lam·v‖",
        norm(residual),
        allowed,
        "The residual ‖Av − lam·v‖ is above tol·|lam|"
        + (": it stops too early." if is_lam_right else "."),
        likely={
            SIGN_LOST: is_v_right and abs(lam + top) <= 1e-2 * abs(top),
            NearMiss("v is right, but lam is not its eigenvalue, the Rayleigh quotient vᵀAv."): (
                is_v_right and not is_lam_right
            ),
            NearMiss(
                "It stops too early, at a residual near √tol. "
                "There the eigenvalue has settled, but "
                "the vector has not. Test the residual itself."
            ): (
                gap >= 0.5 and is_lam_right and 30 * tol < norm(residual) / abs(top) < 30 * tol**0.5
            ),
            NearMiss(
                "It stops a little too early: the residual's largest entry is small enough, "
                "but its 2-norm is not."
            ): (gap >= 0.5 and abs(residual).max() <= allowed),
        },
    )
    other = "This is an eigenpair, but not the one of largest magnitude."
    expect.close(
        "lam",
        lam,
        top,
        2 * tol * abs(top),
        other,
        {FIXED_START: lam if is_guessable(A.first) else None},
    )
    return A.products, norm(residual) / abs(top)


def check_eigenpair_control(student, d, rng):
    """An easy case. A check that fails after it has a cause that this one lacks."""
    check_top_eigenpair(student, build_gapped(d, 0.5, 3.0), 0.5, 1e-6, rng)


def check_narrow_gap(student, control_size, d, gap, rng):
    check_eigenpair_control(student, control_size, rng)
    with expect.diagnose_as(CAPPED):
        check_top_eigenpair(student, build_gapped(d, gap, 2.0), gap, 1e-6, rng)


def check_negative_eigenvalue(student, d, rng):
    check_eigenpair_control(student, d, rng)
    with expect.diagnose_as(NOT_NEGATIVE):
        check_top_eigenpair(student, build_gapped(d, 0.5, -5.0), 0.5, 1e-6, rng)


def check_relative_tolerance(student, d, rng):
    check_eigenpair_control(student, d, rng)
    with expect.diagnose_as(NOT_RELATIVE):
        for top in (1e-7, 1e12):
            check_top_eigenpair(student, build_gapped(d, 0.45, top), 0.45, 1e-6, rng)


def check_loose_tolerance(student, d, rng):
    """A safety factor on tol is right. The same long run for two tolerances is not."""
    P, seed = build_gapped(d, 0.075, 7.0), rng.integers(1 << 62)
    count, residual = check_top_eigenpair(student, P, 0.075, 1e-3, np.random.default_rng(seed))
    if residual <= 1.01e-6 and count > 120:
        strict_count, _ = check_top_eigenpair(student, P, 0.075, 1e-6, np.random.default_rng(seed))
        ignored = "It ignores `tol`: it runs exactly as long for 1e-3 as for 1e-6."
        expect.that(strict_count != count, ignored, f"{count} products for both")


def check_top_eigenpairs(student, P, k, tol, rng):
    values = P.values[np.argsort(-np.abs(P.values))][: k + 1]
    gap, top, allowed = (1 - np.abs(values[1:] / values[:-1])).min(), values[:k], 100 * tol * P.norm
    A = Operator(P.A, k * compute_budget(P.d, tol, gap), f"eigenvalues {top.tolist()}, ...")
    lams, V = parts(student.top_eigenpairs(A, k, tol, rng), "lams", "V")
    lams, V = vector(lams, k, "lams"), matrix(V, (P.d, k), "V", unit_columns=500 * tol)
    order = np.argsort(-np.abs(lams), kind="stable")
    if abs(lams[order] - top).max() <= allowed < abs(lams - top).max():
        note_form_mistake("The pairs are in the wrong order: sort them by falling magnitude.")
        lams, V = lams[order], V[:, order]
    overlaps = abs(V.T @ V - np.eye(k))
    quotients = np.einsum("ij,ij->j", V, P.A @ V)
    has_right_vectors = abs(quotients - top).max() <= allowed and overlaps.max() <= 1000 * tol
    is_nearly_right = abs(lams - top).max() <= 1e-2 * P.norm
    expect.at_most(
        "the largest error in lams",
        abs(lams - top).max(),
        allowed,
        "These are not the k eigenvalues of largest magnitude, to the accuracy asked for.",
        likely={
            SIGN_LOST: has_right_vectors and abs(lams - abs(top)).max() <= allowed,
            "Every pair is the top one: the operator that it multiplies is not deflated.": (
                k > 1 and abs(lams - top[0]).max() <= 1e-2 * P.norm
            ),
            "The deflation subtracts vvᵀ without the factor lam.": (
                k > 1 and overlaps[0, 1] > 0.99 and abs(lams[1] - (top[0] - 1)) <= 1e-3 * P.norm
            ),
            "The deflation doubles the eigenvalue instead of removing it. Subtract lam·vvᵀ, with "
            "the sign of lam.": (
                np.tril(abs(lams[:, None] - 2 * lams) <= 1e-2 * P.norm, -1) & (overlaps > 0.99)
            ).any(),
            "The first two pairs are right, and then one comes back. "
            "Deflate every pair found so far.": (
                k > 2 and abs(lams - top)[:2].max() <= allowed and overlaps.max() > 0.99
            ),
            "It finds one eigenvector twice: the deflation does not remove it.": overlaps.max()
            > 0.99,
            FIXED_START: is_guessable(A.first) and not is_nearly_right and k == 1,
        },
    )
    residuals = norm(P.A @ V - V * lams, axis=0)
    expect.at_most(
        "the largest ‖Av − lam·v‖",
        residuals.max(),
        allowed,
        "lams is right, but a column of V is not its eigenvector.",
        likely={
            "lams and the columns of V are in different orders.": abs(
                np.sort(quotients) - np.sort(top)
            ).max()
            <= allowed
            < abs(quotients - top).max(),
            "It stops too early: lams is right, "
            "but the vectors are not run to tol.": residuals.max() < 0.05 * P.norm,
        },
    )
    expect.orthonormal("V", V, 1000 * tol, "The columns of V are not orthonormal.")


def check_eigenpairs_after_control(student, d, values, diagnosis, rng):
    """Positive eigenvalues with wide gaps, and then `values`."""
    check_top_eigenpairs(
        student, build_leading(d, (8.0, 4.0, 2.0)[: len(values)]), len(values), 1e-6, rng
    )
    with expect.diagnose_as(diagnosis):
        check_top_eigenpairs(student, build_leading(d, values), len(values), 1e-6, rng)


def check_top_triplet(student, n, d, gap, top, rng, has_decoys=False):
    X, tol = build_rectangular(n, d, gap, top, has_decoys), 1e-6
    operator = Operator(X, 2 * compute_budget(max(n, d), tol, gap), f"σ1 = {top:g}, gap {gap}")
    sigma, u, v = parts(student.top_singular_triplet(operator, tol, rng), "sigma", "u", "v")
    sigma, u, v = number(sigma, "sigma"), unit_vector(u, n, "u"), unit_vector(v, d, "v")
    is_v_right = abs(norm(X @ v) / top - 1) <= 1e-4
    expect.at_most(
        "|sigma − σ1|",
        abs(sigma - top),
        10 * tol * top,
        "sigma is not the largest singular value, to the accuracy asked for.",
        likely={
            NearMiss("This is σ², the eigenvalue of XᵀX: take its square root."): (
                is_v_right and abs(sigma / top**2 - 1) <= 1e-3
            ),
            NearMiss("This is √σ: ‖Xv‖ is σ already."): is_v_right
            and abs(sigma / top**0.5 - 1) <= 1e-3,
            NearMiss("A singular value is never negative."): is_v_right
            and abs(sigma / top + 1) <= 1e-3,
            FIXED_START: has_decoys and is_guessable(operator.first),
        },
    )
    errors = norm(X @ v - sigma * u), norm(X.T @ u - sigma * v)
    expect.at_most(
        "the larger of ‖Xv − σu‖ and ‖Xᵀu − σv‖",
        max(errors),
        10 * tol * sigma,
        "sigma is right, but "
        + (
            "it stops before u and v have converged."
            if max(errors) < 0.1 * top
            else "u and v are not its singular vectors."
        ),
        likely={
            NearMiss("The signs of u and v do not match: take u = Xv/σ."): u @ X @ v < -0.99 * sigma
        },
    )


def check_triplet_after_control(student, n, d, gap, tops, diagnosis, rng):
    """The control converges slowly enough that a loose stopping rule cannot pass it by chance."""
    check_top_triplet(student, n, d, 0.2, 3.0, rng)
    with expect.diagnose_as(diagnosis):
        for top in tops:
            check_top_triplet(student, n, d, gap, top, rng)
