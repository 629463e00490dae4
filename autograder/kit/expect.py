"""Expectations, which report the measurement, the allowance and a recognised mistake.

`likely` maps a diagnosis to the evidence for it. It is evaluated only on failure, so expensive
evidence belongs in a lambda. Each expectation raises Wrong if it does not hold.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from autograder.kit.failures import REMOTE_REPLY, RecognizedMistake, Wrong, WrongShape
from autograder.kit.formatting import format_value
from autograder.model.checks import Outcome

type Likely = Mapping[str, Any] | None


def _list_fitting_mistakes(likely: Likely, fits: Callable[[Any], Any]) -> Iterator[str]:
    for mistake, evidence in (likely or {}).items():
        try:
            with np.errstate(all="ignore"):
                is_fitting = fits(evidence() if callable(evidence) else evidence)
        except Exception as error:  # Evidence may call the submission again.
            if not hasattr(error, REMOTE_REPLY) and not isinstance(error, WrongShape):
                raise
            continue
        if is_fitting:
            yield mistake


def _make_failure(
    diagnosis: str, detail: str, likely: Likely, fits: Callable[[Any], Any] = bool
) -> Wrong:
    general, mistakes = Wrong(diagnosis, detail), _list_fitting_mistakes(likely, fits)
    first = next(mistakes, None)
    return RecognizedMistake(first, general, mistakes) if first else general


def that(condition: Any, diagnosis: str, measured: str = "", likely: Likely = None) -> None:
    """Expect `condition`. The evidence in `likely` is a condition."""
    if not condition:
        raise _make_failure(diagnosis, measured and f"Measured: {measured}", likely)


def at_most(what: str, value: float, limit: float, diagnosis: str, likely: Likely = None) -> None:
    """Expect `value` ≤ `limit`, which NaN fails. The evidence in `likely` is a condition."""
    if not value <= limit:
        detail = f"Measured: {what} = {value:.6g}\nAllowed: at most {limit:.6g}"
        raise _make_failure(diagnosis, detail, likely)


def at_least(what: str, value: float, limit: float, diagnosis: str, likely: Likely = None) -> None:
    """Expect `value` ≥ `limit`, which NaN fails. The evidence in `likely` is a condition."""
    if not value >= limit:
        detail = f"Measured: {what} = {value:.6g}\nAllowed: at least {limit:.6g}"
        raise _make_failure(diagnosis, detail, likely)


def _compute_difference(actual: Any, expected: Any) -> Any:
    if issparse(actual):
        return abs(actual - csr_array(expected))
    return np.abs(np.subtract(actual, expected.toarray() if issparse(expected) else expected))


def _has_same_pattern(actual: Any, expected: Any) -> bool:
    """Return whether two sparse matrices store the same positions, so that `data` is comparable."""
    return (
        isinstance(actual, csr_array)
        and isinstance(expected, csr_array)
        and actual.has_canonical_format
        and np.array_equal(actual.indptr, expected.indptr)
        and np.array_equal(actual.indices, expected.indices)
    )


def _is_close(actual: Any, expected: Any, tol: float) -> bool:
    if expected is None or np.shape(actual) != np.shape(expected):
        return False
    if type(actual) is int:
        return bool(abs(actual - np.asarray(expected).item()) <= tol)
    if _has_same_pattern(actual, expected):
        actual, expected = actual.data, expected.data
    return 0 in np.shape(actual) or bool(_compute_difference(actual, expected).max() <= tol)


def close(
    what: str, actual: Any, expected: Any, tol: float, diagnosis: str, likely: Likely = None
) -> None:
    """Expect every entry within `tol`.

    The evidence in `likely` is the value that a mistake gives.
    """
    if _is_close(actual, expected, tol):
        return
    within = f", within {tol:.3g}" if tol else ""
    detail = (
        f"Measured: {what} = {format_value(actual)}\nExpected: {format_value(expected)}{within}"
    )
    if np.shape(actual) == np.shape(expected) != ():
        worst = _compute_difference(actual, expected).argmax()
        index = tuple(map(int, np.unravel_index(worst, np.shape(actual))))
        returned, right = ((x if issparse(x) else np.asarray(x))[index] for x in (actual, expected))
        detail += f"\nLargest error: entry {list(index)} is {returned:.10g}, not {right:.10g}"
    raise _make_failure(diagnosis, detail, likely, lambda value: _is_close(actual, value, tol))


@contextmanager
def raises(kind: type[BaseException], diagnosis: str) -> Iterator[None]:
    """Expect the submission to raise `kind` inside the block."""
    try:
        yield
    except kind as error:
        if not hasattr(error, REMOTE_REPLY):
            raise
    else:
        raise Wrong(diagnosis, f"Measured: it returned\nExpected: {kind.__name__}")


def distance_up_to_sign(x: Any, y: Any) -> float:
    """Return the smaller of ‖x − y‖ and ‖x + y‖."""
    return float(min(np.linalg.norm(x - y), np.linalg.norm(x + y)))


def orthonormal(name: str, columns: Any, tol: float, diagnosis: str, likely: Likely = None) -> None:
    """Expect every entry of QᵀQ − I within `tol`, where Q is `columns`."""
    error = np.abs(columns.T @ columns - np.eye(columns.shape[1])).max()
    at_most(f"the largest entry of |{name}ᵀ{name} − I|", error, tol, diagnosis, likely)


def for_each(criterion: Callable[..., object], student: Any, cases: Iterable[Any]) -> None:
    """Call `criterion(student, *case)` for each tuple, and `criterion(student, case)` otherwise.

    A `likely` mistake is named only if it fits every case that fails, so that a coincidence on one
    input misleads nobody.
    """
    first, fitting = None, list[str]()
    for case in cases:
        try:
            criterion(student, *(case if type(case) is tuple else [case]))
        except RecognizedMistake as failure:
            own = [failure.diagnosis, *failure.others]
            fitting = [each for each in fitting if each in own] if first else own
            first = first or failure
        except Wrong as failure:
            if first is None or failure.outcome is not Outcome.WRONG:
                raise
            fitting = []
        if first and not fitting:
            raise first.general
    if first:
        raise RecognizedMistake(fitting[0], first.general, iter(fitting[1:]))


@contextmanager
def diagnose_as(diagnosis: str, outcome: str = Outcome.WRONG) -> Iterator[None]:
    """Give `diagnosis` to a failure in the block that has this `outcome` and no recognised cause.

    Use it after a control case has passed that differs in only one respect.
    """
    try:
        yield
    except Wrong as failure:
        if failure.outcome == outcome and not isinstance(failure, RecognizedMistake):
            failure.diagnosis = diagnosis
        raise
