"""One score: the points of each part, and then each adjustment in turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.common.text import format_count, format_points
from autograder.grading.decisions import BONUS, TOTAL, Decision, Mark, Override
from autograder.grading.facts import Result
from autograder.grading.lateness import Lateness
from autograder.grading.rules import Rules


class Adjustment(NamedTuple):
    what: str
    points: int
    """The change to the score."""


@dataclass
class Score:
    parts: dict[str, int | None]
    """By question and manual part, after overrides. None is unknown, or dropped."""
    subtotal: int = 0
    """The score, with 0 for each unknown part."""
    is_complete: bool = False
    adjustments: list[Adjustment] = field(default_factory=list)
    late_penalty: int = 0

    @property
    def total(self) -> int | None:
        return self.subtotal if self.is_complete else None

    def adjust(self, what: str, points: int) -> None:
        self.adjustments.append(Adjustment(what, points))
        self.subtotal += points

    def set_part(self, part: str, points: int, what: str) -> None:
        self.adjustments.append(Adjustment(what, points - (self.parts[part] or 0)))
        self.parts[part] = points


def _append_reason(text: str, decision: Decision) -> str:
    return f"{text}: {decision.reason}" if decision.reason else text


def get_points(decision: Decision, rules: Rules) -> int | None:
    """Return the points that an override or a mark sets."""
    action = decision.action
    if isinstance(action, Mark):
        part = rules.manual_parts.get(action.part)
        return part.compute_points(action) if part else None
    return action.points if isinstance(action, Override) else None


def _compute_parts(result: Result | None, overrides: Mapping[str, Decision], rules: Rules) -> Score:
    limits = rules.part_limits
    score = Score(dict.fromkeys(limits) | (result.points if result else {}))
    by_diagnosis = (
        (rules.by_diagnosis.get((c.question, c.diagnosis)) for c in result.causes)
        if result and rules.by_diagnosis
        else ()
    )
    # Of several diagnoses in one question, the lowest points hold.
    for points, decision in sorted(filter(None, by_diagnosis), key=lambda pair: -pair[0]):
        part = getattr(decision.action, "question", "")
        if part not in overrides and score.parts[part] is not None:
            score.set_part(
                part,
                points,
                _append_reason(f"{part} set to {format_points(points)} for this mistake", decision),
            )
    for part, decision in rules.full_credit.items() if result else ():
        score.set_part(
            part, limits[part], _append_reason(f"Full marks for everyone on {part}", decision)
        )
    for part in limits:
        if (
            (override := overrides.get(part))
            and (new := get_points(override, rules)) is not None
            and part not in rules.full_credit
        ):
            if isinstance(override.action, Mark):
                score.parts[part] = new
            else:
                score.set_part(
                    part,
                    new,
                    _append_reason(f"{part} set to {format_points(new)} by staff", override),
                )
    for part, decision in rules.dropped.items():
        score.parts[part] = None
        score.adjustments.append(Adjustment(_append_reason(f"{part} does not count", decision), 0))
    counted = [points for part, points in score.parts.items() if part not in rules.dropped]
    score.subtotal, score.is_complete = sum(points or 0 for points in counted), None not in counted
    return score


def compute_score(
    result: Result | None, overrides: Mapping[str, Decision], lateness: Lateness, rules: Rules
) -> Score:
    """`overrides` has the override or the mark in force for each part, and for TOTAL and BONUS."""
    score, policy = _compute_parts(result, overrides, rules), rules.policy
    if policy.extra_credit == "ignore":
        if extra := sum(score.parts[name] or 0 for name in rules.extra_credit):
            score.adjust("Extra credit does not count in this course", -extra)
    elif policy.extra_credit == "cap" and score.subtotal > rules.max_points:
        score.adjust("Extra credit counts only up to full marks", rules.max_points - score.subtotal)
    if lateness.is_after_closing:
        score.adjust("Submitted after the closing date", -score.subtotal)
    elif lateness.days:
        percent = policy.compute_penalty(lateness.days)
        score.late_penalty = int(score.subtotal * percent / 100)  # Rounded in the student's favour.
        days = format_count(lateness.days, "day")
        score.adjust(
            f"{days} late: {percent.normalize():f}% of the points earned", -score.late_penalty
        )
    if (bonus := overrides.get(BONUS)) and (points := get_points(bonus, rules)) is not None:
        score.adjust(_append_reason("Adjusted by staff", bonus), max(points, -score.subtotal))
    if (total := overrides.get(TOTAL)) and (points := get_points(total, rules)) is not None:
        what = _append_reason(f"Total set to {format_points(points)} by staff", total)
        score.adjust(what, points - score.subtotal)
        score.is_complete = True
    return score
