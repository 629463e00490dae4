"""The rules for a whole class: the policy, with the class-wide decisions applied."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from autograder.common.errors import InputError
from autograder.grading.decisions import (
    BONUS,
    TOTAL,
    AddPart,
    AssignMarkers,
    Close,
    Decision,
    DiagnosisPoints,
    DropQuestion,
    Mark,
    SetRubricItem,
    ZeroMissing,
)
from autograder.grading.facts import Facts, WrittenKey
from autograder.grading.policy import Policy
from autograder.model.assignment import RESERVED_COLUMNS, Assignment
from autograder.model.points import to_hundredths


class RubricItem(NamedTuple):
    description: str
    points: int


@dataclass
class ManualPart:
    name: str
    max_points: int
    prompt: str = ""
    solution: str = ""
    rubric: dict[int, RubricItem] = field(default_factory=dict)
    markers: tuple[str, ...] = ()

    def compute_points(self, mark: Mark) -> int:
        """Return full marks plus the points of the mark's items, within 0 and full marks."""
        items = sum(self.rubric[item].points for item in mark.items if item in self.rubric)
        points = self.max_points + items if mark.points is None else mark.points
        return max(0, min(points, self.max_points))


@dataclass
class Rules:
    assignment: Assignment
    policy: Policy
    manual_parts: dict[str, ManualPart] = field(default_factory=dict)
    dropped: dict[str, Decision] = field(default_factory=dict)
    full_credit: dict[str, Decision] = field(default_factory=dict)
    by_diagnosis: dict[tuple[str, str], tuple[int, Decision]] = field(default_factory=dict)
    zero_missing: bool = False
    closing_time: datetime | None = None

    @cached_property
    def extra_credit(self) -> set[str]:
        return {question.name for question in self.assignment.questions if question.extra_credit}

    @cached_property
    def part_limits(self) -> dict[str, int]:
        """The most that each question and each manual part can earn."""
        limits = {question.name: question.max_points for question in self.assignment.questions}
        return limits | {name: part.max_points for name, part in self.manual_parts.items()}

    @cached_property
    def max_points(self) -> int:
        uncounted = self.extra_credit | self.dropped.keys()
        return sum(points for name, points in self.part_limits.items() if name not in uncounted)


def require_free_name(name: str, assignment: Assignment) -> None:
    """Raise InputError if `name` cannot name a manual part."""
    if not name.strip() or name in (*assignment.question_names, TOTAL, BONUS, *RESERVED_COLUMNS):
        raise InputError(f"The name {name!r} of a manual part is taken. Choose another.")


def _create_part(name: str, max_points: int, facts: Facts) -> ManualPart:
    require_free_name(name, facts.assignment)
    prompt = next((each.prompt for each in facts.assignment.written if each.name == name), "")
    key = facts.written_keys.get(name, WrittenKey())
    rubric = {
        number: RubricItem(entry.description, to_hundredths(entry.points))
        for number, entry in enumerate(key.rubric, 1)
    }
    return ManualPart(name, max_points, prompt, key.solution, rubric)


def build_rules(facts: Facts, decisions: Sequence[Decision], policy: Policy) -> Rules:
    """`decisions` are the active class-wide ones. Raises InputError if a part's name is taken."""
    points = {
        each.name: each.points for each in facts.assignment.written if each.enabled
    } | policy.manual
    parts = {name: _create_part(name, to_hundredths(points[name]), facts) for name in points}
    rules = Rules(facts.assignment, policy, parts)
    for decision in decisions:
        match decision.action:
            case AddPart(part, max_points):
                parts.setdefault(
                    part, _create_part(part, max_points, facts)
                ).max_points = max_points
            case SetRubricItem(part, item, description, item_points) if part in parts:
                parts[part].rubric[item] = RubricItem(description, item_points)
            case AssignMarkers(part, markers) if part in parts:
                parts[part].markers = markers
            case DropQuestion(question, full_credit) if question in (
                *facts.assignment.question_names,
                *parts,
            ):
                (rules.dropped if full_credit else rules.full_credit).pop(question, None)
                (rules.full_credit if full_credit else rules.dropped)[question] = decision
            case DiagnosisPoints(question, diagnosis, question_points):
                rules.by_diagnosis[question, diagnosis] = question_points, decision
            case ZeroMissing():
                rules.zero_missing = True
            case Close(time):
                rules.closing_time = time
    return rules
