"""The course's checks as plain functions, for graders that call a submission in process.

Each function calls a test of the real suites. Nothing is encoded, guarded or timed.
"""

import copy
import functools
import importlib.util
import inspect
import itertools
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from autograder.common.hashing import PUBLIC_SEED, derive_seed
from autograder.kit import Operator
from autograder.kit.context import CheckContext, current_context
from autograder.kit.failures import REMOTE_REPLY, Wrong
from autograder.model.course import get_bundled_course
lazy from autograder.worker.operator import Operator as SubmissionOperator

type Check = Callable[[Mapping[str, Any]], None]

_instances: dict[Any, Any] = {}


def _multiply(operator: Operator, transposed: bool, x: Any) -> Any:
    if x.ndim == 1:
        return operator.multiply(transposed, x)
    return operator.multiply(transposed, x.T.ravel()).reshape(x.shape[1], -1).T


def _copy_argument(value: Any) -> Any:
    if isinstance(value, Operator):
        sides = (functools.partial(_multiply, value, transposed) for transposed in (False, True))
        return SubmissionOperator(value.shape, *sides)
    if isinstance(value, np.random.Generator):
        return np.random.default_rng(derive_seed(value.integers(1 << 62, size=2).tolist()))
    return value.copy() if hasattr(value, "shape") else copy.copy(value)


class _Student:
    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names

    def __getattr__(self, function: str) -> Callable[..., Any]:
        def call_function(*args: Any) -> Any:
            try:
                return self._names[function](*map(_copy_argument, args))
            except Wrong:
                raise
            except Exception as error:
                setattr(error, REMOTE_REPLY, True)  # So that a check can expect it.
                raise

        return call_function


def _list_cases(test: Any) -> Iterator[dict[str, Any]]:
    marks = [mark.args for mark in test.pytestmark if mark.name == "parametrize"]
    for values in itertools.product(*(cases for _, cases in marks)):
        case = {}
        for (names, _), value in zip(marks, values, strict=True):
            case.update(
                [(names, value)] if isinstance(names, str) else zip(names, value, strict=True)
            )
        yield case


def _run_check(test: Any, case: dict[str, Any], seed: Any, names: Mapping[str, Any]) -> None:
    current_context.set(context := CheckContext(seed, _instances))
    if "rng" in inspect.signature(test).parameters:
        case = case | {"rng": np.random.default_rng(1)}
    test(student=_Student(names), **case)
    assert not context.form_mistakes


@functools.cache
def list_checks(name: str) -> list[tuple[str, Check]]:
    """Return each check of the assignment, with its question."""
    course, checks = get_bundled_course(), []
    public, reference = course.get_public_directory(name), course.get_reference_directory(name)
    sys.path += [str(public), str(reference)]
    for path, seed in (
        (public / "test_public.py", PUBLIC_SEED),
        (reference / "test_hidden.py", course.seed),
    ):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        for test in (value for key, value in vars(module).items() if key.startswith("test_")):
            question = next(m.kwargs["question"] for m in test.pytestmark if m.name == "check")
            checks += [
                (question, functools.partial(_run_check, test, case, seed))
                for case in _list_cases(test)
            ]
    return checks


def run_question(name: str, question: str, names: Mapping[str, Any]) -> None:
    """Run every check of `question`, and then raise AssertionError if any failed."""
    failures = []
    for check in (check for own, check in list_checks(name) if own == question):
        try:
            check(names)
        except MemoryError:
            raise
        except Exception as error:
            failures.append(error)
    assert not failures, failures[0]
