"""How late an attempt is. There may be several answers, or none."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from autograder.grading.decisions import Decision, Extend, SetTime, list_actions
from autograder.grading.rules import Rules
from autograder.grading.students import Student
from autograder.grading.times import list_time_readings
from autograder.model.attempts import EMAILED, Attempt


class Lateness(NamedTuple):
    days: int = 0
    is_after_closing: bool = False


@dataclass
class Timing:
    options: list[Lateness]
    """The possibilities, the least late first."""
    problem: str = ""
    """Why there may be more than one."""
    is_unknown: bool = False


class Schedule:
    """One student's deadline and closing time. `extension` is from the policy, if it has one."""

    def __init__(
        self, student: Student, decisions: list[Decision], rules: Rules, extension: datetime | None
    ) -> None:
        self._student, self._policy = student, rules.policy
        self._times = {action.attempt: action for _, action in list_actions(decisions, SetTime)}
        granted = [extension, *(action.due for _, action in list_actions(decisions, Extend)[-1:])]
        text = student.person.extension if student.person else ""
        readings = (
            list_time_readings(text)
            if text and (rules.policy.deadline or rules.closing_time)
            else ()
        )
        self._unread_extension = text if len(readings) != 1 else ""
        granted += readings if len(readings) == 1 else ()
        what = f"The extension of {student.id}"
        latest = max((self._policy.to_utc(time, what) for time in granted if time), default=None)
        deadline = self._policy.deadline and self._policy.to_utc(self._policy.deadline)
        # The class's deadline may have been moved past the extension since.
        self.extended_to = latest if latest and (deadline is None or latest > deadline) else None
        self._due = deadline and (self.extended_to or deadline)
        self._closing = rules.closing_time and max(rules.closing_time, latest or rules.closing_time)

    def _compute_lateness(self, time: datetime) -> Lateness:
        time = self._policy.to_utc(time, f"The time of {self._student.id}'s submission")
        days = self._policy.count_days_late(time, self._due) if self._due else 0
        return Lateness(days, self._closing is not None and time > self._closing)

    def _find_roster_time(self, attempt: Attempt) -> tuple[str, str]:
        """Return the time that the roster gives for `attempt`, and why it may be another's."""
        student = self._student
        people = [p for p in (student.person, *student.partners) if p and p.submitted]
        if not people or attempt.lms == EMAILED:
            return "", ""
        # A member without a time has the group's latest.
        person = (
            people[0]
            if people[0] is student.person
            else max(
                people,
                key=lambda p: max(
                    map(self._compute_lateness, list_time_readings(p.submitted)), default=Lateness()
                ),
            )
        )
        known = [
            a
            for a in student.attempts
            if a.first_download <= person.submitted_since and a.lms != EMAILED
        ]
        if known and attempt not in known and not self._has_same_work(attempt, known[-1]):
            return "", f"The roster's time, {person.submitted}, is that of an earlier submission."
        if attempt in known[:-1] and not self._has_same_work(attempt, known[-1]):
            return (
                person.submitted,
                f"The roster's time, {person.submitted}, is that of a later attempt.",
            )
        return person.submitted, ""

    @staticmethod
    def _has_same_work(first: Attempt, second: Attempt) -> bool:
        return {c.code_hash for c in first.candidates} == {c.code_hash for c in second.candidates}

    def find_timing(self, attempt: Attempt) -> Timing:
        """Raises InputError if a time has no zone, and the policy names none."""
        if self._due is None and self._closing is None:
            return Timing([Lateness()], is_unknown=True)
        if decided := self._times.get(attempt.key):
            return Timing([self._compute_lateness(decided.time) if decided.time else Lateness()])
        text, problem = self._find_roster_time(attempt)
        if attempt.submitted_at and (problem or not list_time_readings(text)):
            text, problem = attempt.submitted_at, ""
        options = set(map(self._compute_lateness, list_time_readings(text))) if text else set()
        if options:
            if self._unread_extension:
                problem = (
                    "The LMS grants an extension, but its date cannot be read: "
                    f"{self._unread_extension}."
                )
            options |= {Lateness()} if problem else set()
            return Timing(sorted(options), problem or f"The time {text} can be read in two ways.")
        if attempt.is_late is False and not text:
            return Timing([Lateness()])
        if text:
            problem = f"The time {text!r} cannot be read."
        elif attempt.is_late:
            problem = f"{attempt.lms} marks it late, but gives no time."
        worst = Lateness(10_000 if self._due else 0, self._closing is not None)
        return Timing([Lateness(), worst], problem or "There is no time of submission.", True)
