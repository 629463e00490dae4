"""The class at a glance: who needs attention, the distribution, pass rates and common mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from autograder.grading.compute import Gradebook
from autograder.grading.facts import Cause, Result
from autograder.grading.grade import Grade
from autograder.grading.review import ITEM_TITLES
from autograder.model.attempts import Status
from autograder.model.checks import Check, Outcome

_NO_MISTAKE = (Outcome.NOT_STARTED, Outcome.NOT_RUN, Outcome.FAULT)
_STATUS_HEADINGS = {
    Status.NEEDS_REVIEW: "Needs review",
    Status.MISSING: "Did not submit",
    Status.AWAITING_MARKS: "To be marked by hand",
    **dict.fromkeys(
        (
            Status.NOT_STARTED,
            Status.EMPTY,
            Status.NO_CODE,
            Status.UNREADABLE,
            Status.REFUSED,
            Status.AMBIGUOUS,
        ),
        "Nothing to grade",
    ),
}
_OUTCOME_HEADINGS = {
    Outcome.FAULT: "Grader faults",
    Outcome.FORBIDDEN: "Forbidden calls",
    **dict.fromkeys((Outcome.TIMEOUT, Outcome.MEMORY, Outcome.CRASH), "Timeouts and crashes"),
}
ATTENTION_HEADINGS = (
    "Grader faults", "Needs review", "Nothing to grade", "Syntax errors", "Forbidden calls",
    "Timeouts and crashes", "Did not submit", "To be marked by hand", "Marked late",
)  # fmt: skip


class Mistake(NamedTuple):
    cause: Cause
    grades: list[Grade]


def _describe_result(result: Result) -> dict[str, str]:
    """Return the affected questions, by attention heading."""
    questions: dict[str, dict[str, None]] = defaultdict(dict)
    for cause in result.causes:
        heading = (
            "Syntax errors"
            if "syntax error" in cause.diagnosis
            else _OUTCOME_HEADINGS.get(cause.outcome)
        )
        if heading:
            is_mixed = heading == "Timeouts and crashes"
            questions[heading][
                f"{cause.question}: {cause.outcome}" if is_mixed else cause.question
            ] = None
    return {heading: ", ".join(names) for heading, names in questions.items()}


def _describe_status(grade: Grade) -> Iterator[tuple[str, str]]:
    if heading := _STATUS_HEADINGS.get(grade.status):
        if grade.items:
            yield heading, " ".join(ITEM_TITLES[item.kind] for item in grade.items)
        elif grade.status is Status.NOT_STARTED:
            yield heading, "It is the unchanged stub."
        else:
            yield (
                heading,
                "" if grade.work or grade.status is Status.MISSING else " ".join(grade.notes),
            )
    if grade.late == "marked late":
        yield "Marked late", ""


class Summary:
    def __init__(self, gradebook: Gradebook) -> None:
        self.grades, self.max_points = gradebook.grades, gradebook.rules.max_points
        self.parts = list(gradebook.rules.part_limits)
        self.scores = sorted(grade.score for grade in self.grades if grade.score is not None)
        self._by_result: dict[Result, list[Grade]] = defaultdict(list)
        for grade in self.grades:
            if grade.work and grade.result:
                self._by_result[grade.result].append(grade)

    @cached_property
    def attention(self) -> dict[str, list[tuple[Grade, str]]]:
        """The students under each heading that has any, each with the reason."""
        cases: dict[str, list[tuple[Grade, str]]] = {heading: [] for heading in ATTENTION_HEADINGS}
        described = {result: _describe_result(result) for result in self._by_result}
        for grade in self.grades:
            own = (
                described.get(grade.result, {})
                if grade.result and grade.status is not Status.EXCUSED
                else {}
            )
            for heading, reason in (*_describe_status(grade), *own.items()):
                cases[heading].append((grade, reason))
        return {heading: own for heading, own in cases.items() if own}

    @property
    def median(self) -> int:
        return (self.scores[len(self.scores) // 2] + self.scores[(len(self.scores) - 1) // 2]) // 2

    @property
    def mean(self) -> int:
        return sum(self.scores) // len(self.scores)

    @property
    def distribution(self) -> list[tuple[str, int]]:
        """The number of scores in each tenth of the maximum, and at full marks."""
        tenths = Counter(min(10, 10 * score // max(1, self.max_points)) for score in self.scores)
        return [(f"{10 * tenth}%" if tenth < 10 else "full", tenths[tenth]) for tenth in range(11)]

    @cached_property
    def _failure_counts(self) -> Counter[str]:
        counts = Counter[str]()
        for result, grades in self._by_result.items():
            counts.update(dict.fromkeys(result.failed_checks, len(grades)))
        return counts

    @cached_property
    def _judged_count(self) -> int:
        return sum(map(len, self._by_result.values()))

    def compute_pass_rate(self, checks: Sequence[Check]) -> int:
        """Return a percentage, over the students who have verdicts."""
        total = self._judged_count * len(checks)
        return (
            100 * (total - sum(self._failure_counts[check.id] for check in checks)) // max(1, total)
        )

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """The most frequent first."""
        grades: dict[Cause, list[Grade]] = defaultdict(list)
        for result, own in self._by_result.items():
            for cause in result.causes:
                if cause.outcome not in _NO_MISTAKE:
                    grades[cause] += own
        return sorted(
            map(Mistake._make, grades.items()), key=lambda each: (-len(each.grades), each.cause)
        )
