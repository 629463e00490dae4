"""`replay`: running a student's checks again, on the stored checks and seed."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from autograder.api.directory import OutputDirectory
from autograder.common.errors import InputError
from autograder.execution.executors import open_judges
from autograder.execution.jobs import Bundle, Job, get_engine_version
from autograder.execution.preconditions import start_confined
from autograder.model.checks import Check, Verdict


class ReplayedCheck(NamedTuple):
    number: int
    check: Check
    verdict: Verdict


def replay_checks(
    output: OutputDirectory,
    student: str,
    question: str | None = None,
    number: int | None = None,
    allow_unconfined: bool = False,
) -> list[ReplayedCheck]:
    """Run the failed checks, or the one with `number`. Raises InputError."""
    snapshot = output.workspace.load()
    run, store, grade = snapshot.run, snapshot.store, snapshot.gradebook.find_grade(student)
    if not grade.work or not grade.result:
        raise InputError(f"{student} has no code to replay. {' '.join(grade.notes)}")
    if number is not None and not 1 <= number <= len(run.checks):
        raise InputError(f"--check {number}: the checks are numbered from 1 to {len(run.checks)}.")
    assignment = run.assignment
    questions = [assignment.get_question(question).name] if question else assignment.question_names
    shown = {
        index: check
        for index, check in enumerate(run.checks, 1)
        if index == number
        or (
            number is None
            and check.question in questions
            and check.id in grade.result.failed_checks
        )
    }
    if not shown:
        return []
    # Earlier checks may leave state in the worker, and dependencies decide follow-through marks.
    needed = {
        *(check.question, *assignment.get_dependencies(check.question)) for check in shown.values()
    }
    check_ids = tuple(
        check.id for check in run.checks if assignment.suite or check.question in needed
    )
    job = Job(store.read_submission(grade.work.candidate.submission), run.seed, check_ids)
    bundle = msgspec.msgpack.decode(store.read_file(run.bundle), type=Bundle)
    secrets = (*bundle.secrets, str(output.path.resolve()))
    bundle = replace(
        bundle, engine=get_engine_version(assignment.packages), confine=True, secrets=secrets
    )
    with open_judges(1) as judges:
        bundle, _ = start_confined(judges, bundle, allow_unconfined)
        verdicts = judges.run_job(bundle, run.checks, job).verdicts
    return [ReplayedCheck(index, check, verdicts[check.id]) for index, check in shown.items()]
