"""An assignment's kit checks, collected once by pytest and run for one submission after another."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from autograder.common.errors import InputError
from autograder.judging import fixtures
from autograder.judging.fixtures import CheckRunner, create_fixture_values
from autograder.judging.plan import plan_checks
from autograder.judging.pytest_runner import ErrorRecorder, run_pytest
from autograder.judging.student import Student
from autograder.kit.marks import MARK
from autograder.model.assignment import Assignment
from autograder.model.checks import Check, Verdict

_DIRECT_FIXTURE_MODULES = (fixtures.__name__, "_pytest.python")
"""Where `student` and `rng`, and the values of `parametrize`, come from."""


def _can_call_directly(item: pytest.Item) -> bool:
    """Return whether pytest's setup would do nothing but pass `student`, `rng` and parameters."""
    if not isinstance(item, pytest.Function) or item.cls or inspect.iscoroutinefunction(item.obj):
        return False
    definitions = item._fixtureinfo.name2fixturedefs
    return (
        all(mark.name in (MARK, "parametrize") for mark in item.iter_markers())
        and not any(item.config.rootpath.rglob("conftest.py"))
        and all(
            name in definitions and definitions[name][-1].func.__module__ in _DIRECT_FIXTURE_MODULES
            for name in item.fixturenames
        )
    )


def _call_directly(item: Any) -> BaseException | None:
    """Call the test function. That costs a tenth of pytest's protocol."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    factories = create_fixture_values()
    names = item._fixtureinfo.argnames
    try:
        item.obj(**{n: parameters[n] if n in parameters else factories[n]() for n in names})
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return error
    return None


class KitSuite:
    def __init__(self, planned: list[tuple[Check, pytest.Item]], recorder: ErrorRecorder) -> None:
        self.checks = [check for check, _ in planned]
        self.runner = CheckRunner()
        self._recorder = recorder
        self._tests = {
            check.id: functools.partial(
                _call_directly if _can_call_directly(item) else self._call_through_pytest, item
            )
            for check, item in planned
        }

    def _call_through_pytest(self, item: pytest.Item) -> BaseException | None:
        self._recorder.errors.clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        # A fixture that fails in teardown overrides the verdict before it.
        return next(reversed(self._recorder.errors), None)

    def run_check(self, check: Check, student: Student, seed: object) -> Verdict:
        """Return the verdict of one check. Raises GraderFault."""
        return self.runner.run(student, check, seed, self._tests[check.id])


class _SuiteProvider[T]:
    """A plugin that replaces pytest's run loop with a call of `use`."""

    def __init__(self, assignment: Assignment, use: Callable[[KitSuite], T]) -> None:
        self._assignment, self._use, self._stdout = assignment, use, sys.stdout
        self.recorder = ErrorRecorder()
        self.results: list[T] = []
        self.error: BaseException | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        # The terminal reporter would keep every report of every submission.
        session.config.pluginmanager.unregister(name="terminalreporter")
        try:
            if not self.recorder.collection_errors:
                suite = KitSuite(plan_checks(session.items, self._assignment), self.recorder)
                with np.errstate(all="ignore"), redirect_stdout(self._stdout):
                    self.results.append(self._use(suite))
        except BaseException as error:
            self.error = error
        return True


def use_kit_suite[T](
    assignment: Assignment,
    directories: Sequence[Path],
    use: Callable[[KitSuite], T],
    has_student_files: bool = False,
) -> T:
    """Collect the test_*.py files in `directories`, and return `use(suite)`. Raises InputError.

    With `has_student_files`, tests that do not import the kit are the student's, and are left out.
    """
    paths = [path for directory in directories for path in sorted(directory.glob("test_*.py"))]
    files = [str(p) for p in paths if not has_student_files or b"autograder.kit" in p.read_bytes()]
    if not files:
        raise InputError(f"{assignment.name} has no checks: no test_*.py file was found.")
    provider = _SuiteProvider(assignment, use)
    options = ["-c", os.devnull, "--import-mode=importlib", "--capture=no", "-pno:warnings"]
    root = Path(os.path.commonpath(directories))
    exit_code = run_pytest(root, [*options, *files], [fixtures, provider, provider.recorder])
    if provider.error:
        raise provider.error
    if not provider.results:
        cause = provider.recorder.format_collection_errors() or f"pytest exited with {exit_code}."
        raise InputError(f"The checks of {assignment.name} cannot be loaded. {cause}")
    return provider.results[0]
