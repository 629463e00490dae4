"""Feedback as HTML and as text. Checks that fail for one cause are shown together."""

import functools
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

lazy import markupsafe

from autograder.common.pages import render_page
from autograder.common.text import escape_controls, format_count
from autograder.model.attempts import Status
from autograder.model.checks import Outcome
from autograder.reports.feedback import STATUS_DESCRIPTIONS, CheckResult, Feedback, QuestionResult


class Failure(NamedTuple):
    """The checks of one question that have the same diagnosis and location."""

    question: str
    checks: list[CheckResult]

    @property
    def lost_points(self) -> float:
        return round(sum(check.max_score - check.score for check in self.checks), 2)

    @property
    def example(self) -> CheckResult:
        return next((check for check in self.checks if check.detail), self.checks[0])


def group_failures(question: QuestionResult) -> list[Failure]:
    groups = defaultdict(list)
    for check in question.checks:
        if check.outcome is not Outcome.PASSED:
            groups[check.diagnosis, check.location].append(check)
    return [Failure(question.name, checks) for checks in groups.values()]


def list_fixes(feedback: Feedback) -> list[Failure]:
    """Return the failures that cost the student points, the most expensive first."""
    failures = [
        failure
        for question in feedback.questions
        if question.score not in (None, question.max_score)
        and feedback.status is not Status.NOT_STARTED
        for failure in group_failures(question)
        if failure.checks[0].outcome is not Outcome.NOT_RUN
    ]
    return sorted(failures, key=lambda failure: -failure.lost_points)


def describe_follow_through(checks: tuple[CheckResult, ...]) -> str:
    """Return '' unless the reference replaced a function in one of `checks`."""
    names = dict.fromkeys(f"`{name}`" for check in checks for name in check.follow_through)
    if not names:
        return ""
    count = format_count(sum(1 for check in checks if check.follow_through), "check")
    return (
        f"Follow-through marks: {count} ran with a correct {' and '.join(names)} in place of "
        "yours, so that its mistake is charged only once."
    )


@functools.lru_cache(maxsize=512)
def _render_question(question: QuestionResult, for_staff: bool) -> str:
    """Most students share most of their questions' results."""
    return render_page(
        "question.html",
        question=question,
        failures=group_failures(question),
        follow_through=describe_follow_through(question.checks),
        for_staff=for_staff,
    )


def render_results(feedback: Feedback, for_staff: bool = False) -> markupsafe.Markup:
    """Return the body of a feedback page, which the staff's pages show too."""
    questions = "".join(_render_question(question, for_staff) for question in feedback.questions)
    page = render_page(
        "results.html",
        feedback=feedback,
        status=STATUS_DESCRIPTIONS[feedback.status],
        fixes=list_fixes(feedback),
        questions=markupsafe.Markup(questions),
    )
    return markupsafe.Markup(page)


def render_feedback_page(feedback: Feedback) -> str:
    return render_page("feedback.html", feedback=feedback, results=render_results(feedback))


def format_check_result(check: CheckResult) -> str:
    """Return what there is to say about one check, as text."""
    printed = check.output and f"It printed:\n{check.output}"
    location = check.location if not check.detail else ""
    parts = check.diagnosis, location, check.detail, printed, describe_follow_through((check,))
    return "\n\n".join(filter(None, parts))


def _list_text_lines(feedback: Feedback) -> Iterator[str]:
    score = f"{feedback.score} of {feedback.max_score}"
    yield (
        f"{feedback.title}: "
        f"{STATUS_DESCRIPTIONS[feedback.status] if feedback.score is None else score}"
    )
    yield from feedback.notes
    yield from (f"{each.what} ({each.points:+g})" for each in feedback.adjustments)
    for question in feedback.questions:
        yield (
            f"\n{question.name}: {'-' if question.score is None else question.score} of "
            f"{question.max_score}"
        )
        lines = [f"{each.what} ({each.points:+g})" for each in question.rubric]
        lines += [question.comment, describe_follow_through(question.checks)]
        for failure in group_failures(question):
            count, example = format_count(len(failure.checks), "check"), failure.example
            lines.append(
                f'-{failure.lost_points:g}, on {count} such as "{example.title}": '
                f"{example.diagnosis}"
            )
            lines.append(textwrap.indent(example.detail or example.location, "  "))
        yield from (textwrap.indent(line, "  ") for line in lines if line)
    for comment in feedback.comments:
        yield f"\n{comment.file}, line {comment.line}: {comment.code}\n  {comment.text}"


def format_feedback_text(feedback: Feedback) -> str:
    return escape_controls("\n".join(_list_text_lines(feedback)), 1 << 20)
