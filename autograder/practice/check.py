"""Running the public checks on one file, with the judge's own code and unconfined workers."""

import functools
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from autograder.common.hashing import PUBLIC_SEED
from autograder.common.terminal import print_text
from autograder.judging.staging import create_student, read_given_files
from autograder.judging.student import Student
from autograder.judging.unconfined import UnconfinedLauncher, make_scratch_directory
from autograder.kit.failures import Wrong
from autograder.model.checks import Check, assign_points
from autograder.model.layout import list_shared_modules
from autograder.practice import display
from autograder.practice.differences import find_differences
from autograder.practice.target import Target
from autograder.submissions.working_copy import read_working_copy
lazy from autograder.judging.imported_suite import PUBLIC_SIDE, ImportedSuite
lazy from autograder.judging.kit_suite import KitSuite, use_kit_suite
lazy from autograder.judging.schedule import Scheduler
lazy from autograder.practice.plots import write_report


def _print_question(target: Target, name: str, results: display.Results) -> None:
    if own := [pair for pair in results if pair[0].question == name]:
        line, colour = display.format_question(
            target.assignment, target.assignment.get_question(name), own
        )
        print_text(line, fg=colour)


def _run_kit_suite(
    target: Target, student: Student, names: Sequence[str], suite: KitSuite
) -> display.Results:
    checks, results = assign_points(target.assignment, suite.checks), []
    scheduler = Scheduler(student, lambda check: suite.run_check(check, student, PUBLIC_SEED))
    for name in names:
        scheduler.run(own := [check for check in checks if check.question == name])
        results += [(check, scheduler.verdicts[check.id]) for check in own]
        _print_question(target, name, results)
    return results


def _run_imported_suite(
    target: Target, student: Student, names: Sequence[str], launcher: UnconfinedLauncher
) -> tuple[display.Results, list[str]]:
    """Also returns the problems that no public test reports."""
    suite = ImportedSuite(
        target.assignment, {PUBLIC_SIDE: target.checks_directory}, launcher, False
    )
    checks = assign_points(target.assignment, suite.collect_checks(student, is_strict=False))
    checks = [check for check in checks if check.question in names]
    verdicts = suite.run_checks(student, checks, "")
    results = [(check, verdicts[check.id]) for check in checks]
    for name in names:
        _print_question(target, name, results)
    problems = [
        f"{verdict.diagnosis}\n{verdict.detail}".strip() for verdict in suite.collection_errors
    ]
    for name in () if target.assignment.is_package else target.assignment.definitions:
        student.begin(Check(name, name, name, 0, False, False, 1), PUBLIC_SEED)
        try:
            student.require_definition(name)
        except Wrong as failure:
            problems.append(failure.diagnosis)
    return results, problems


def check_target(
    target: Target, questions: Sequence[str] = (), writes_report: bool = False
) -> bool:
    """Print the results as they arrive. Returns whether every check passed. Raises InputError."""
    assignment = target.assignment
    names = [assignment.get_question(name).name for name in questions] or assignment.question_names
    submission = read_working_copy(target.path, assignment, target.checks_directory)
    given = read_given_files(target.checks_directory, assignment)
    with make_scratch_directory() as scratch:
        modules = list_shared_modules(given, assignment)
        launcher = UnconfinedLauncher(assignment, modules, Path(scratch).resolve())
        with closing(create_student(assignment, submission, launcher, given)) as student:
            print_text(f"{assignment.title}: {target.path.name}\n", bold=True)
            if assignment.suite:
                results, problems = _run_imported_suite(target, student, names, launcher)
            else:
                run = functools.partial(_run_kit_suite, target, student, names)
                results = use_kit_suite(assignment, [target.checks_directory], run, True)
                problems = []
            if failures := display.format_failures(results):
                print_text(f"\n{failures}")
            warnings = [*problems, *student.notes, *find_differences(target, submission, given)]
            for warning in dict.fromkeys(warnings):
                print_text(f"\nWarning: {warning}", fg="yellow")
            has_passed = display.is_all_passed(results) and not problems
            scope = f" of {', '.join(questions)}" if questions else ""
            summary = f"All public checks{scope} pass. " if has_passed else ""
            summary = summary if results else f"There are no public checks{scope}. "
            print_text(f"\n{summary}{display.format_hidden_notice(assignment)}")
            if writes_report:
                print_text(f"Your plots are in {write_report(target, student, results)}")
    return has_passed
