"""One student's results, as results.json stores them.

This module decides what a student may see.
"""

from collections.abc import Sequence

from msgspec import Struct

from autograder.grading.decisions import Mark
from autograder.grading.grade import Grade
from autograder.grading.rules import Rules
from autograder.model.attempts import Status
from autograder.model.checks import Check, Judgement, Outcome, Verdict, compute_check_points

STATUS_DESCRIPTIONS = {
    Status.GRADED: "Graded",
    Status.NOT_STARTED: "Not started: this is the unchanged stub",
    Status.OVERRIDDEN: "Scored by staff",
    Status.NEEDS_REVIEW: "No score yet: staff have a question to settle",
    Status.AWAITING_MARKS: "No score yet: a part is still to be marked by hand",
    Status.GRADER_FAULT: "No score yet: the grader had a fault",
    Status.EXCUSED: "Excused",
    Status.MISSING: "Nothing was submitted",
    Status.EMPTY: "Nothing to grade: the submission is empty",
    Status.NO_CODE: "Nothing to grade: no code was found",
    Status.UNREADABLE: "Nothing to grade: the submission cannot be read",
    Status.REFUSED: "Nothing to grade: the submission was refused",
    Status.AMBIGUOUS: "No score yet: it is not clear what to grade",
}


class CheckResult(Struct, frozen=True):
    number: int
    title: str
    hidden: bool
    outcome: Outcome
    score: float
    max_score: float
    diagnosis: str
    detail: str
    output: str
    location: str
    follow_through: tuple[str, ...]
    """The student's functions that the reference replaced for this verdict."""


class AdjustmentResult(Struct, frozen=True):
    what: str
    points: float


class QuestionResult(Struct, frozen=True):
    name: str
    score: float | None
    max_score: float
    extra_credit: bool
    checks: tuple[CheckResult, ...]
    rubric: tuple[AdjustmentResult, ...] = ()
    comment: str = ""


class LineComment(Struct, frozen=True):
    file: str
    line: int
    code: str
    text: str


class Feedback(Struct, kw_only=True):
    format: int = 1
    assignment: str
    title: str
    student: str
    name: str
    status: Status
    score: float | None
    max_score: float
    notes: list[str]
    questions: list[QuestionResult]
    adjustments: list[AdjustmentResult]
    comments: list[LineComment]


def to_number(hundredths: int) -> float:
    """Return points that JSON prints exactly, and without ".0"."""
    return hundredths // 100 if hundredths % 100 == 0 else hundredths / 100


def _build_check_result(
    number: int, check: Check, verdict: Verdict, for_staff: bool
) -> CheckResult:
    is_shown = for_staff or not (check.hidden or verdict.outcome is Outcome.FAULT)
    return CheckResult(
        number,
        check.title,
        check.hidden,
        verdict.outcome,
        to_number(compute_check_points(check, verdict.credit)),
        to_number(check.points),
        verdict.diagnosis,
        verdict.detail if is_shown else "",
        verdict.output if is_shown else "",
        verdict.location,
        verdict.substituted,
    )


def _build_question_result(
    name: str, grade: Grade, rules: Rules, checks: list[CheckResult]
) -> QuestionResult:
    points, rubric, comment = grade.parts[name], [], ""
    if (decision := grade.overrides.get(name)) and isinstance(mark := decision.action, Mark):
        items = rules.manual_parts[name].rubric
        rubric = [
            AdjustmentResult(items[number].description, to_number(items[number].points))
            for number in mark.items
            if number in items
        ]
        comment = mark.comment
    return QuestionResult(
        name,
        None if points is None else to_number(points),
        to_number(rules.part_limits[name]),
        name in rules.extra_credit,
        tuple(checks),
        tuple(rubric),
        comment,
    )


def build_feedback(
    grade: Grade,
    rules: Rules,
    checks: Sequence[Check],
    judgement: Judgement | None,
    for_staff: bool = False,
) -> Feedback:
    """Only with `for_staff` does the result have the detail and the output of hidden checks."""
    by_question: dict[str, list[CheckResult]] = {name: [] for name in grade.parts}
    for number, check in enumerate(checks, 1):
        if judgement:
            result = _build_check_result(number, check, judgement.verdicts[check.id], for_staff)
            by_question[check.question].append(result)
    # The note of a person whom another's submission may belong to names that other student.
    notes = grade.notes if for_staff or not grade.student.claimed_by else []
    return Feedback(
        assignment=rules.assignment.name,
        title=rules.assignment.title,
        student=grade.student.id,
        name=grade.student.name,
        status=grade.status,
        score=None if grade.score is None else to_number(grade.score),
        max_score=to_number(grade.max_points),
        notes=[*notes, *(judgement.notes if judgement else ())],
        questions=[
            _build_question_result(name, grade, rules, own) for name, own in by_question.items()
        ],
        adjustments=[
            AdjustmentResult(each.what, to_number(each.points)) for each in grade.adjustments
        ],
        comments=[
            LineComment(each.path, each.line, each.code, each.text) for each in grade.comments
        ],
    )
