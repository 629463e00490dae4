"""The pytest plugin that every way of running kit checks shares: `student`, `rng` and the mark."""

import sys
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace
lazy import numpy as np

from autograder.common.hashing import PUBLIC_SEED, derive_seed
from autograder.judging.plan import find_public_directory
from autograder.judging.student import Student, StudentFunctions
from autograder.kit.context import CheckContext, current_context
from autograder.kit.failures import NearMiss, RecognizedMistake, WrongShape
from autograder.kit.marks import MARK
from autograder.model.checks import FORM_CREDIT, NEAR_MISS_CREDIT, Check, Outcome, Verdict

_current_student = ContextVar[Student]("current_student")


class CheckRunner:
    """Runs checks. It keeps the instances of the public seed and of the latest other seed."""

    def __init__(self) -> None:
        self._instances: dict[object, dict[Hashable, Any]] = {PUBLIC_SEED: {}}

    def begin(
        self, student: Student, check: Check, seed: object, reading: Hashable = None
    ) -> CheckContext:
        """Make the fixtures and the kit refer to a new run of `check`."""
        seed = seed if check.hidden else PUBLIC_SEED
        if seed not in self._instances:
            self._instances = {PUBLIC_SEED: self._instances[PUBLIC_SEED], seed: {}}
        is_separate = check.hidden and student.assignment.share_worker
        instance_seed = (seed, check.question) if is_separate else seed
        context = CheckContext(instance_seed, self._instances[seed], reading)
        current_context.set(context)
        _current_student.set(student)
        student.begin(check, seed)
        return context

    def run(
        self,
        student: Student,
        check: Check,
        seed: object,
        run_test: Callable[[], BaseException | None],
    ) -> Verdict:
        """Return the verdict of `check`. `run_test` runs its test, and returns what that raised.

        A wrong answer is run again under each reading that the kit's readers offered, such as
        transposed. If one of them passes, the answer has a mistake of form.
        """
        context = self.begin(student, check, seed)
        error = self._run_and_restore(student, run_test)
        verdict = student.make_verdict(error)
        is_answer_wrong = verdict.outcome is Outcome.WRONG and student.state.failure is None
        for reading in context.offered_readings.values() if is_answer_wrong else ():
            if reading.keeps_shapes or isinstance(error, WrongShape):
                retry = self.begin(student, check, seed, reading.key)
                if student.make_verdict(self._run_and_restore(student, run_test)).passed:
                    known = [verdict.diagnosis] if isinstance(error, RecognizedMistake) else []
                    diagnosis = " ".join([*retry.form_mistakes, *known])
                    return replace(
                        verdict,
                        outcome=Outcome.PARTIAL,
                        diagnosis=diagnosis,
                        partial_credit=FORM_CREDIT,
                    )
        if is_answer_wrong and isinstance(error, RecognizedMistake):
            is_near_miss = isinstance(error.diagnosis, NearMiss)
            verdict = (
                replace(verdict, outcome=Outcome.PARTIAL, partial_credit=NEAR_MISS_CREDIT)
                if is_near_miss
                else verdict
            )
            return replace(verdict, diagnosis=" ".join([verdict.diagnosis, *context.form_mistakes]))
        if not context.form_mistakes or verdict.outcome not in (Outcome.PASSED, Outcome.WRONG):
            return verdict
        diagnosis = " ".join(dict.fromkeys([verdict.diagnosis, *context.form_mistakes])).strip()
        if not verdict.passed:
            return replace(verdict, diagnosis=diagnosis)
        return replace(
            verdict,
            outcome=Outcome.PARTIAL,
            diagnosis=diagnosis,
            detail="\n".join(context.form_mistakes.values()),
            partial_credit=FORM_CREDIT,
        )

    @staticmethod
    def _run_and_restore(
        student: Student, run_test: Callable[[], BaseException | None]
    ) -> BaseException | None:
        """Undo the changes that were copied back, since instances and parameters are reused."""
        try:
            return run_test()
        finally:
            while student.state.undo_log:
                kind, value, state = student.state.undo_log.pop()
                assert kind.set_state
                kind.set_state(value, state)


def create_fixture_values() -> dict[str, Callable[[], Any]]:
    """Return the factories of this plugin's fixtures, for callers that bypass pytest's setup."""
    return {"student": _create_student, "rng": _create_rng}


def _create_student() -> StudentFunctions:
    return StudentFunctions(_current_student.get())


def _create_rng() -> np.random.Generator:
    state = _current_student.get().state
    return np.random.default_rng(derive_seed(state.seed, "rng", state.check.id))


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{MARK}: counts toward a question's points")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path) -> None:
    """Let checks import the modules beside them, and hidden checks the public ones too."""
    if public := find_public_directory(module_path.parent):
        sys.path += {str(public), str(module_path.parent)} - set(sys.path)


@pytest.fixture
def student() -> StudentFunctions:
    """The submission's functions."""
    return _create_student()


@pytest.fixture
def rng() -> np.random.Generator:
    """A generator that is the same for every submission, and different for every check."""
    return _create_rng()
