"""Explaining which work was graded, or why none was."""

from autograder.grading.grade import describe_attempt
from autograder.grading.selection import Work
from autograder.grading.students import Student
from autograder.model.assignment import Assignment
from autograder.model.attempts import Status

UNREAD_STATUSES = (Status.UNREADABLE, Status.REFUSED, Status.AMBIGUOUS)


def find_empty_status(student: Student) -> Status:
    """Return why a student has no code to grade."""
    attempts = student.attempts
    unread = (each.status for each in reversed(attempts) if each.status in UNREAD_STATUSES)
    return next(unread, None) or (attempts[-1].status if attempts else None) or Status.MISSING


def list_notes(student: Student, work: Work | None, assignment: Assignment) -> list[str]:
    if work is None:
        if student.claimed_by:
            return [f"The submission of {' or '.join(student.claimed_by)} may be theirs."]
        attempts = [each for each in student.attempts if each.status is find_empty_status(student)]
        return list(attempts[-1].notes) if attempts else ["Nothing was submitted."]
    notes, path = [*work.attempt.unread, *work.attempt.notes], work.candidate.path
    if len(student.attempts) > 1:
        notes.append(
            f"Graded {describe_attempt(student, work.attempt)} of {len(student.attempts)}."
        )
    if others := [
        each.path
        for each in work.attempt.candidates
        if each is not work.candidate and each.is_code_file
    ]:
        notes.append(f"Graded {path}, and not {', '.join(others)}.")
    elif path.rstrip("/").rpartition("/")[2] not in (
        assignment.name,
        f"{assignment.name}.py",
        f"{assignment.name}.ipynb",
    ):
        notes.append(
            f"Graded {path}; the expected name is "
            f"{assignment.filename.removesuffix('__init__.py')}."
        )
    if student.group:
        notes.append(f"Submitted by the group {student.group}.")
    return notes
