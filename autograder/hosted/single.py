"""Grading one directory of files as `autograder grade` would, with nothing stored."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.execution.executors import open_judges
from autograder.execution.jobs import Job, make_bundle
from autograder.execution.preconditions import start_confined
from autograder.grading.compute import compute_grades
from autograder.grading.facts import Facts, summarize_verdicts
from autograder.grading.policy import Policy
from autograder.model.attempts import Attempt, Candidate, Status, Submission, Submitter
from autograder.model.checks import assign_points
from autograder.model.course import Course
from autograder.reports.feedback import STATUS_DESCRIPTIONS, Feedback, build_feedback
from autograder.submissions.archives import FileEntry
from autograder.submissions.definitions import DefinitionFinder
from autograder.submissions.sources import UngradableError
from autograder.submissions.uploads import read_upload

OTTER_PAYLOAD = "spectral-autograder.zip"
"""In the files/ of a zip for otter: the engine and the course."""


@dataclass
class HostedResults:
    for_student: Feedback
    for_staff: Feedback
    confinement: str


def _choose_submission(
    entries: Iterable[FileEntry], course: Course, attempt: Attempt
) -> Submission | None:
    """Nobody reviews here, so the likeliest file is graded, and the student is told which."""
    assignment = course.read_assignment(course.names[0])
    stub = course.get_public_directory(assignment.name) / assignment.filename
    finder = DefinitionFinder(
        assignment.definitions, [stub.read_text("utf-8-sig")] if stub.exists() else []
    )
    try:
        found = read_upload(entries).find_candidates(assignment, finder)
    except UngradableError as error:
        attempt.status, attempt.notes = error.status, [str(error)]
        return None
    first, *others = found.candidates
    attempt.candidates = [Candidate(first.path, "", "", first.has_answers)]
    attempt.notes = [*found.unread, *found.notes]
    if others:
        paths = ", ".join(each.path for each in others)
        attempt.notes.append(
            f"Graded {first.path}, and not {paths}. To have another graded, submit it alone."
        )
    return first.submission


def grade_files(
    course: Course,
    entries: Iterable[FileEntry],
    secrets: tuple[Path, ...],
    seconds: float | None = None,
) -> HostedResults:
    """No check starts after `seconds`. Raises InputError if the submission cannot be confined."""
    deadline = time.time() + seconds if seconds else None
    bundle = make_bundle(course, course.names[0], (course.root, *secrets))
    attempt, judgement = Attempt(lms="hosted", submitter=Submitter("submission")), None
    with open_judges(1) as judges:
        bundle, plan = start_confined(judges, bundle, is_trusted=False)
        checks = assign_points(bundle.assignment, plan.checks)
        if submission := _choose_submission(entries, course, attempt):
            judgement = judges.run_job(
                bundle, checks, Job(submission, course.seed, deadline=deadline)
            )
    results = {"": summarize_verdicts(checks, judgement.verdicts)} if judgement else {}
    # The host has its own pages for marking by hand.
    gradebook = compute_grades(
        Facts(replace(bundle.assignment, written=()), checks, [attempt], results), [], Policy()
    )
    arguments = gradebook.grades[0], gradebook.rules, checks, judgement
    return HostedResults(
        build_feedback(*arguments), build_feedback(*arguments, for_staff=True), plan.confinement
    )


def format_overview(feedback: Feedback) -> str:
    """Return a summary that reveals nothing of the hidden checks' verdicts."""
    checks = [*question.checks for question in feedback.questions]
    lines = [] if feedback.status is Status.GRADED else [f"{STATUS_DESCRIPTIONS[feedback.status]}."]
    lines += feedback.notes
    if public := [check for check in checks if not check.hidden]:
        earned = sum(check.score for check in public)
        maximum = sum(check.max_score for check in public)
        lines.append(f"Public subtotal: {round(earned, 2):g} of {round(maximum, 2):g} points.")
    if len(public) < len(checks):
        lines.append("Hidden checks remain, and are shown once grades are published.")
    return "\n".join(lines)
