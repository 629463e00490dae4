"""Formatting public verdicts for a terminal."""

import textwrap
from collections import defaultdict

from autograder.common.text import format_count, format_points
from autograder.model.assignment import Assignment, Question
from autograder.model.checks import Check, Outcome, Verdict, compute_question_points

type Results = list[tuple[Check, Verdict]]

_OUTCOME_LABELS = {
    Outcome.PARTIAL: "partly right",
    Outcome.WRONG: "wrong answer",
    Outcome.ERROR: "raised an error",
    Outcome.FORBIDDEN: "forbidden call",
    Outcome.TIMEOUT: "timed out",
    Outcome.MEMORY: "out of memory",
    Outcome.CRASH: "crashed",
    Outcome.MISSING: "not defined",
    Outcome.NOT_RUN: "not run",
    Outcome.FAULT: "the check itself failed",
}
_OTHER_CAUSES_LIMIT = 8


def is_all_passed(results: Results) -> bool:
    return all(verdict.passed for _, verdict in results)


def _list_failures(results: Results) -> Results:
    """An untouched stub is not a failure to read about."""
    return [pair for pair in results if pair[1].outcome in _OUTCOME_LABELS]


def format_question(
    assignment: Assignment, question: Question, results: Results
) -> tuple[str, str]:
    """Return a question's line of the summary, and its colour."""
    earned = compute_question_points((check, verdict.credit) for check, verdict in results)
    public = f"{format_points(earned)}/{format_points(sum(check.points for check, _ in results))}"
    state, colour = ("passed", "green") if is_all_passed(results) else ("not started", "yellow")
    if failures := _list_failures(results):
        passed = f"{sum(1 for _, verdict in results if verdict.passed)} of {len(results)}"
        state, colour = f"{_OUTCOME_LABELS[failures[0][1].outcome]} ({passed} checks pass)", "red"
    points = (
        f"{format_points(question.max_points)} {'extra' if question.extra_credit else 'points'}"
    )
    width = max(map(len, assignment.question_names))
    return f"  {question.name:<{width}}  {public:>9} public, of {points:<10}  {state}", colour


def _wrap_text(text: str) -> str:
    return textwrap.fill(text, 96, break_long_words=False, break_on_hyphens=False)


def format_verdict(check: Check, verdict: Verdict) -> str:
    """Return a verdict with its detail and output."""
    printed = verdict.output and f"It printed:\n{textwrap.indent(verdict.output.rstrip(), '  ')}"
    body = "\n\n".join(filter(None, (_wrap_text(verdict.diagnosis), verdict.detail, printed)))
    return f"{check.question}: {check.title}\n\n{textwrap.indent(body, '  ')}"


def format_failures(results: Results) -> str:
    """Return the first failure in full, and one line for each other cause. Returns '' if none."""
    causes = defaultdict(list)
    for check, verdict in _list_failures(results):
        causes[check.question, verdict.diagnosis].append((check, verdict))
    if not causes:
        return ""
    first, *others = causes.values()
    lines = [f"Fix this first. {format_verdict(*first[0])}"]
    if len(first) > 1:
        lines.append(f"\n  The same cause fails {format_count(len(first) - 1, 'more check')}.")
    if others:
        lines.append("\nThen:")
    for group in others[:_OTHER_CAUSES_LIMIT]:
        (check, verdict), count = group[0], format_count(len(group), "check")
        lines.append(
            textwrap.indent(_wrap_text(f"{check.question} ({count}): {verdict.diagnosis}"), "  ")
        )
    return "\n".join(lines)


def format_hidden_notice(assignment: Assignment) -> str:
    if assignment.suite:
        has_hidden = any(question.tests for question in assignment.questions)
        return "Hidden checks remain. They run at grading." if has_hidden else ""
    share = f"{1 - assignment.public_share:.0%}"
    return f"Hidden checks remain. They run at grading, and carry about {share} of the points."
