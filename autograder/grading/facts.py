"""What is known without any decision: the checks, the attempts, their results, and the roster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from autograder.model.assignment import Assignment
from autograder.model.attempts import Attempt
from autograder.model.checks import Check, Outcome, Verdict, compute_question_points
from autograder.roster.people import Person


class RubricEntry(Struct, frozen=True, forbid_unknown_fields=True):
    description: str
    points: float
    """The change from full marks, so usually negative."""


class WrittenKey(Struct, frozen=True, forbid_unknown_fields=True):
    """A written question's table in reference/NAME/written.toml."""

    solution: str = ""
    rubric: tuple[RubricEntry, ...] = ()


class Cause(NamedTuple):
    """Why one or more checks of a question failed."""

    question: str
    outcome: Outcome
    diagnosis: str


@dataclass(frozen=True, eq=False)
class Result:
    """A submission's verdicts without their detail.

    Submissions with the same verdicts share one.
    """

    points: dict[str, int | None]
    """By question. None after a grader fault."""
    causes: tuple[Cause, ...]
    failed_checks: frozenset[str]
    is_not_started: bool


def summarize_verdicts(checks: Sequence[Check], verdicts: Mapping[str, Verdict]) -> Result:
    by_question: dict[str, list[tuple[Check, Verdict]]] = {}
    for check in checks:
        by_question.setdefault(check.question, []).append((check, verdicts[check.id]))
    failed = [(check, verdicts[check.id]) for check in checks if not verdicts[check.id].passed]
    return Result(
        {
            question: None
            if any(verdict.outcome is Outcome.FAULT for _, verdict in own)
            else compute_question_points((check, verdict.credit) for check, verdict in own)
            for question, own in by_question.items()
        },
        tuple(dict.fromkeys(Cause(check.question, v.outcome, v.diagnosis) for check, v in failed)),
        frozenset(check.id for check, _ in failed),
        all(verdicts[check.id].outcome is Outcome.NOT_STARTED for check in checks),
    )


@dataclass(eq=False)
class Facts:
    assignment: Assignment
    checks: list[Check]
    attempts: list[Attempt]
    results: Mapping[str, Result]
    """By the hash of a candidate's submission."""
    people: list[Person] = field(default_factory=list)
    written_keys: Mapping[str, WrittenKey] = field(default_factory=dict)
    dropped_labels: frozenset[str] = frozenset()
    """The normalised ids of the submitters that `--replace` removed."""
