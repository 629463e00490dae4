"""`import`: making an assignment of an existing suite, and comparing it with plain pytest."""

import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from autograder.authoring.courses import require_new_name
from autograder.authoring.plain_pytest import PlainResult, PlainRun, run_plain_pytest
from autograder.authoring.suite_files import SuiteFiles, TestTree
from autograder.authoring.suite_imports import list_libraries
from autograder.authoring.suite_settings import build_questions, format_settings
from autograder.authoring.trials import HEADROOM
from autograder.common.distributions import CORE_LIBRARIES
from autograder.common.errors import CollectionError, InputError
from autograder.common.files import write_atomic, write_files
from autograder.common.text import to_single_line
from autograder.execution.executors import Judges, open_judges
from autograder.execution.jobs import Job, make_bundle, read_stub
from autograder.execution.preconditions import start_confined
from autograder.judging.imported_suite import HIDDEN_SIDE, PUBLIC_SIDE
from autograder.model.assignment import SETTINGS_FILE, Assignment, ImportedSuite, Question
from autograder.model.checks import Verdict
from autograder.model.course import PUBLIC_ROOT, REFERENCE_ROOT, Course

_SANDBOX_ROUNDS = 12
"""Excluding a test can change the state that later tests see."""
_VALUE_LIBRARIES = frozenset({*CORE_LIBRARIES, "pandas"})
"""Tests can pass their values to a submission that does not import them."""


@dataclass
class ImportResult:
    assignment: Assignment
    given_files: list[str]
    test_count: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """The tests that plain pytest skips too, with the reason."""
    refused: dict[str, str] = field(default_factory=dict)
    """The tests that the solution fails, or whose verdict differs from plain pytest's."""
    passed_by_stub: list[str] = field(default_factory=list)


class _Staging:
    """A temporary course with only the new assignment."""

    def __init__(self, root: Path, name: str, files: SuiteFiles) -> None:
        self.course, self._name, self._files = Course(root / "course"), name, files
        self._output_path = root / "results.json"

    def write(self, assignment: Assignment) -> None:
        """Write every file again, which also removes whatever the tests wrote."""
        shutil.rmtree(self.course.root, ignore_errors=True)
        write_files(self.course.get_public_directory(self._name), self._files.public)
        write_files(self.course.get_reference_directory(self._name), self._files.reference)
        write_atomic(
            self.course.get_public_directory(self._name) / SETTINGS_FILE,
            format_settings(assignment),
        )

    def run_plain(self, assignment: Assignment) -> PlainRun:
        """Return the results of both sides, by check id."""
        self.write(assignment)
        run = PlainRun()
        solution = self.course.get_reference_directory(self._name) / assignment.filename
        sides = (
            (PUBLIC_SIDE, PUBLIC_ROOT, self._files.public_tests),
            (HIDDEN_SIDE, REFERENCE_ROOT, self._files.hidden_tests),
        )
        for side, root, tree in sides:
            if tree.test_files:
                own = run_plain_pytest(
                    self.course.root / root / self._name,
                    tree.test_files,
                    solution,
                    self._output_path,
                )
                run.results |= {
                    f"{side}/{node_id}": result for node_id, result in own.results.items()
                }
                run.errors += own.errors
                run.plugins |= own.plugins
        return run


def _create_assignment(name: str, files: SuiteFiles) -> Assignment:
    own = [name, *(each.partition(".")[0] for each in files.import_names)]
    libraries = list_libraries(files.solution | files.given, own)
    passed = (
        list_libraries(files.hidden_tests.files | files.public_tests.files, own) & _VALUE_LIBRARIES
    )
    preload = tuple(sorted(libraries | passed))
    suite = ImportedSuite(
        tuple(files.definitions), files.is_package, tuple(files.import_names), preload=preload
    )
    assignment = Assignment(name, name, (Question("everything", 1),), suite=suite)
    return replace(assignment, packages=tuple(dict.fromkeys([*assignment.packages, *preload])))


def _replace_suite(assignment: Assignment, **changes: object) -> Assignment:
    assert assignment.suite
    return replace(assignment, suite=replace(assignment.suite, **changes))


def _list_working_directories(trees: list[TestTree]) -> Iterator[str]:
    yield "."
    if len(directories := {tree.directory for tree in trees if tree.test_files}) == 1:
        yield from directories


def _run_plain_suite(
    staging: _Staging, assignment: Assignment, files: SuiteFiles
) -> tuple[Assignment, PlainRun]:
    """Find the working directory in which the solution passes most tests. Raises InputError."""
    attempts = []
    for directory in _list_working_directories([files.hidden_tests, files.public_tests]):
        candidate = _replace_suite(assignment, working_directory=directory)
        attempts.append((candidate, run := staging.run_plain(candidate)))
        if not run.errors and all(result.outcome != "failed" for result in run.results.values()):
            break
    assignment, run = max(attempts, key=lambda each: (not each[1].errors, each[1].passed_count))
    if run.errors:
        raise InputError(
            "Nothing was imported, since plain pytest cannot collect the tests with this "
            f"solution:\n{run.errors[0]}"
        )
    if not run.passed_count:
        check_id, result = next(iter(run.results.items()))
        raise InputError(
            "Nothing was imported, since the solution passes no test under plain pytest. "
            f"{check_id}: {result.reason}"
        )
    return _replace_suite(assignment, plugins=tuple(sorted(run.plugins))), run


def _explain_difference(verdict: Verdict | None) -> str:
    if verdict is None:
        return "its id differs between two collections"
    lines = [line for line in verdict.detail.splitlines() if line.strip()]
    if verdict.detail.startswith("This test cannot run"):
        return lines[0]
    return (
        "It passes under plain pytest, but not in the sandbox. "
        f"{verdict.diagnosis} {lines[-1] if lines else ''}"
    ).strip()


def _apply_exclusions(
    assignment: Assignment, results: dict[str, PlainResult], excluded: dict[str, str]
) -> Assignment:
    if not (questions := build_questions(results, excluded)):
        listing = "".join(
            f"\n  {check_id}: {reason}" for check_id, reason in list(excluded.items())[:20]
        )
        raise InputError(f"Nothing was imported, since no test can be graded:{listing}")
    reasons = {check_id: to_single_line(reason, 300) for check_id, reason in excluded.items()}
    return replace(_replace_suite(assignment, excluded=reasons), questions=questions)


def _run_in_sandbox(
    judges: Judges, staging: _Staging, assignment: Assignment, uses_stub: bool = False
) -> dict[str, Verdict]:
    staging.write(assignment)
    bundle, plan = start_confined(
        judges, make_bundle(staging.course, assignment.name), is_trusted=True
    )
    submission = read_stub(staging.course, assignment) if uses_stub else bundle.solution
    assert submission
    return judges.run_job(bundle, plan.checks, Job(submission, "import")).verdicts


def _compare_with_sandbox(staging: _Staging, run: PlainRun, result: ImportResult) -> None:
    """Exclude each test that differs, until the solution passes the rest. Raises InputError."""
    slowest = max(each.seconds for each in run.results.values() if each.outcome == "passed")
    default_limit = result.assignment.time_limit
    assignment = replace(
        result.assignment, time_limit=min(10_000, max(30, math.ceil(50 * slowest)))
    )
    with open_judges(1) as judges:
        for _ in range(_SANDBOX_ROUNDS):
            excluded = result.skipped | result.refused
            assignment = _apply_exclusions(assignment, run.results, excluded)
            try:
                verdicts = _run_in_sandbox(judges, staging, assignment)
            except CollectionError as error:
                side, node_id, _ = error.args
                failed = [each for each in run.results if each.startswith(f"{side}/{node_id}")]
                result.refused |= dict.fromkeys(failed, str(error))
                continue
            functions = {check_id.partition("[")[0] for check_id in verdicts}
            absent = [
                each
                for each in run.results
                if each not in excluded and each.partition("[")[0] not in functions
            ]
            failed = [check_id for check_id, verdict in verdicts.items() if not verdict.passed]
            if not failed and not absent:
                break
            result.refused |= {
                each: _explain_difference(verdicts.get(each)) for each in (*failed, *absent)
            }
        else:
            raise InputError(
                "Nothing was imported, since the verdicts change from run to run, "
                f"as for {next(reversed(result.refused))}."
            )
        needed = math.ceil(2 * HEADROOM * max(verdict.seconds for verdict in verdicts.values()))
        result.assignment = replace(assignment, time_limit=max(default_limit, needed))
        stub_verdicts = _run_in_sandbox(judges, staging, result.assignment, uses_stub=True)
    result.passed_by_stub = [
        check_id for check_id, verdict in stub_verdicts.items() if verdict.passed
    ]


def import_suite(
    course: Course, name: str, files: SuiteFiles, report: Callable[[str], None]
) -> ImportResult:
    """Add the assignment `name` to `course`. Raises InputError, and then writes nothing."""
    require_new_name(course, name)
    with tempfile.TemporaryDirectory(prefix="autograder-import-") as root:
        staging = _Staging(Path(root).resolve(), name, files)
        report("Running the solution under plain pytest")
        assignment, run = _run_plain_suite(staging, _create_assignment(name, files), files)
        result = ImportResult(assignment, sorted(files.given), len(run.results))
        for check_id, plain in run.results.items():
            if plain.outcome == "skipped":
                result.skipped[check_id] = f"Plain pytest skips it: {plain.reason}"
            elif plain.outcome == "failed":
                result.refused[check_id] = (
                    f"The solution fails it under plain pytest: {plain.reason}"
                )
        report("Running it in the sandbox")
        _compare_with_sandbox(staging, run, result)
    write_files(course.get_reference_directory(name), files.reference)
    write_files(course.get_public_directory(name), files.public)
    write_atomic(
        course.get_public_directory(name) / SETTINGS_FILE, format_settings(result.assignment)
    )
    return result
