"""The plugin for plain `pytest`, which runs the checks on the file beside them, in process."""

import functools
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from autograder.common.errors import InputError
from autograder.judging import fixtures
from autograder.judging.connection import Environment
from autograder.judging.fixtures import CheckRunner, create_fixture_values
from autograder.judging.local import LocalConnection
from autograder.judging.plan import find_public_directory, plan_checks
from autograder.judging.staging import create_student, read_given_files, select_code
from autograder.judging.student import Student
from autograder.judging.unconfined import UnconfinedLauncher, make_scratch_directory
from autograder.kit.failures import Wrong
from autograder.kit.marks import MARK
from autograder.model.assignment import Assignment, read_assignment
from autograder.model.checks import Check, Outcome, Verdict
from autograder.model.course import Course
from autograder.submissions.working_copy import find_working_files, read_working_copy

pytest_plugins = ["autograder.judging.imported_plugin"]

_PLAN = pytest.StashKey[tuple[Check, Assignment, Path]]()
_RUN = pytest.StashKey[tuple[Student, Check, object]]()
_VERDICT = pytest.StashKey[Verdict]()
_STUDENTS = pytest.StashKey[dict[tuple[Path, bool], Student]]()
_RUNNER = pytest.StashKey[CheckRunner]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("autograder")
    group.addoption("--submission", type=Path, help="the file to check, if not the one beside them")
    group.addoption(
        "--in-process", action="store_true", help="also for scale checks, as with --pdb"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_STUDENTS], config.stash[_RUNNER] = {}, CheckRunner()
    config.pluginmanager.register(fixtures)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    by_directory = defaultdict(list)
    for item in items:
        is_check = item.get_closest_marker(MARK) is not None
        by_directory[find_public_directory(item.path.parent) if is_check else None].append(item)
    items[:] = by_directory.pop(None, [])
    try:
        for directory, group in by_directory.items():
            assert directory
            assignment = read_assignment(directory)
            for check, item in plan_checks(group, assignment):
                item.stash[_PLAN] = check, assignment, directory
                item.extra_keyword_matches.add(check.question)
                if config.pluginmanager.hasplugin("timeout"):
                    # For code that sleeps. CPU time has its own, tighter limit.
                    item.add_marker(pytest.mark.timeout(10 + 6 * check.seconds))
                items.append(item)
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


def _get_student(item: pytest.Item, check: Check, assignment: Assignment, public: Path) -> Student:
    config, get_option = item.config, item.config.getoption
    is_debugging = bool(get_option("usepdb", False) or get_option("trace", False))
    # A dense answer to a scale check could exhaust the machine's memory. A worker's is limited.
    uses_worker = check.scale and not is_debugging and not get_option("in_process")
    key = item.path.parent, uses_worker
    students = config.stash[_STUDENTS]
    if key not in students:
        path = get_option("submission") or find_working_files(item.path.parent, assignment)[0]
        submission = read_working_copy(path.absolute(), assignment, public)
        given = read_given_files(public, assignment)
        if uses_worker:
            scratch = make_scratch_directory()
            config.add_cleanup(scratch.cleanup)
            launcher = UnconfinedLauncher(assignment, (), Path(scratch.name))
            students[key] = create_student(assignment, submission, launcher, given)
        else:
            environment = Environment(assignment, select_code(submission, given))
            is_interactive = is_debugging or get_option("capture", "no") == "no"
            directory = str(path.absolute().parent)
            connect = functools.partial(
                LocalConnection, environment, directory, None, is_interactive
            )
            students[key] = Student(environment, connect)
        config.add_cleanup(students[key].close)
    return students[key]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if _PLAN in item.stash:
        check, assignment, public = item.stash[_PLAN]
        try:
            student = _get_student(item, check, assignment, public)
            seed = Course(public.parent.parent).seed if check.hidden else None
        except InputError as error:
            pytest.exit(str(error), returncode=2)
        if not student.is_fresh and student.state.check.question != check.question:
            student.close()
        item.config.stash[_RUNNER].begin(student, check, seed)
        item.stash[_RUN] = student, check, seed


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    """Run a check as grading does: with other readings of its answer, and of rebound names."""
    if _RUN not in pyfuncitem.stash:
        return None
    student, check, seed = pyfuncitem.stash[_RUN]
    errors: list[BaseException] = []

    def run_test() -> BaseException | None:
        names = pyfuncitem._fixtureinfo.argnames
        arguments: dict[str, Any] = {name: pyfuncitem.funcargs[name] for name in names}
        if errors and "rng" in arguments:
            arguments["rng"] = create_fixture_values()["rng"]()
        try:
            pyfuncitem.obj(**arguments)
        except (Exception, SystemExit) as error:
            errors.append(error)
            return error
        return None

    run_check = functools.partial(
        pyfuncitem.config.stash[_RUNNER].run, student, check, seed, run_test
    )
    verdict, connection = run_check(), student.connection
    if not verdict.passed and check.question in student.shadowed:
        student.reload(as_of=check.question)
        verdict = max(verdict, run_check(), key=lambda each: each.credit)
        student.reload()
    if verdict.outcome is Outcome.FAULT and errors:
        raise errors[0]
    if not verdict.passed:
        pyfuncitem.stash[_VERDICT] = verdict
        # With the submission's frames, `pytest --pdb` stops on the student's line.
        traceback = connection.get_traceback() if isinstance(connection, LocalConnection) else None
        raise Wrong(verdict.diagnosis, verdict.detail).with_traceback(traceback)
    return True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.when == "call" and (verdict := item.stash.get(_VERDICT, None)):
        printed = verdict.output and f"It printed:\n{verdict.output}"
        lines = verdict.diagnosis, f"Check: {item.stash[_RUN][1].title}", verdict.detail, printed
        report.longrepr = "\n".join(filter(None, lines))
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    students = terminalreporter.config.stash[_STUDENTS].values()
    for note in dict.fromkeys(note for student in students for note in student.notes):
        terminalreporter.line(note, yellow=True)
    if students and not any(student.state.check.hidden for student in students):
        terminalreporter.line("These are the public checks. Hidden checks remain, for grading.")
