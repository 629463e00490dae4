"""Which attempt and file is graded, and which others could be meant."""

from dataclasses import dataclass
from typing import NamedTuple

from autograder.grading.decisions import Decision, SelectWork, list_actions
from autograder.grading.lateness import Schedule
from autograder.grading.students import Student
from autograder.model.attempts import EMAILED, Attempt, Candidate

_CLOCK_TOLERANCE_SECONDS = 120


class Work(NamedTuple):
    attempt: Attempt
    candidate: Candidate


@dataclass
class Selection:
    options: list[Work]
    """The likeliest first. It is empty if no attempt has code."""
    is_outdated: bool = False
    """Staff selected one of the options, and other work has arrived since."""


def list_code_hashes(student: Student) -> tuple[str, ...]:
    return tuple(sorted({c.code_hash for attempt in student.attempts for c in attempt.candidates}))


def _find_latest_attempts(attempts: list[Attempt]) -> list[Attempt]:
    """Return one submitter's last attempt, and then each one that is not certainly earlier."""
    *earlier, last = [each for each in attempts if each.lms != EMAILED] or attempts

    def is_earlier(attempt: Attempt) -> bool:
        if (
            attempt.lms == last.lms
            and attempt.sort_key
            and last.sort_key
            and attempt.sort_key != last.sort_key
        ):
            return attempt.sort_key < last.sort_key
        # The downloads may have been graded out of order.
        looks_newer = (
            last.modified_at and attempt.modified_at > last.modified_at + _CLOCK_TOLERANCE_SECONDS
        )
        return attempt.last_download < last.last_download and not looks_newer

    return [last, *(attempt for attempt in reversed(earlier) if not is_earlier(attempt))]


def _list_default_work(attempts: list[Attempt], schedule: Schedule) -> list[Work]:
    """Return the candidates of each submitter's latest attempt with answers."""
    eligible = [each for each in attempts if each.has_answers] or [
        each for each in attempts if each.candidates
    ][-1:]
    if len(eligible) > 1:
        eligible = [
            a for a in eligible if not schedule.find_timing(a).options[0].is_after_closing
        ] or eligible
    labels = dict.fromkeys(each.submitter.label for each in reversed(eligible))
    latest = (
        *_find_latest_attempts([a for a in eligible if a.submitter.label == label])
        for label in labels
    )
    return [Work(attempt, candidate) for attempt in latest for candidate in attempt.candidates]


def select_work(student: Student, decisions: list[Decision], schedule: Schedule) -> Selection:
    """Return what staff selected, else the latest attempt that has answers."""
    for _, action in reversed(list_actions(decisions, SelectWork)):
        selected = [
            Work(attempt, candidate)
            for attempt in student.attempts
            if attempt.key == action.attempt
            for candidate in attempt.candidates
            if action.path in ("", candidate.path)
        ]
        if not selected:
            continue
        unseen = [
            attempt
            for attempt in student.attempts
            if any(c.has_answers and c.code_hash not in action.known for c in attempt.candidates)
        ]
        return Selection(_list_default_work(unseen, schedule) + selected, bool(unseen))
    return Selection(_list_default_work(student.attempts, schedule))
