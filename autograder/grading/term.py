"""Totals over several assignments, with weights, dropped scores and slip days."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from autograder.common.errors import InputError
from autograder.common.text import format_choices, format_count
from autograder.grading.compute import Gradebook
from autograder.grading.grade import Grade
from autograder.grading.lateness import Lateness
from autograder.grading.scoring import compute_score
from autograder.grading.term_roster import join_students
from autograder.model.attempts import Status
from autograder.model.points import to_hundredths


class TermPolicy(Struct, forbid_unknown_fields=True):
    format: Literal[1] = 1
    drop_lowest: Annotated[int, Meta(ge=0, le=100)] = 0
    slip_days: Annotated[int, Meta(ge=0, le=100)] = 0
    missing: Literal["open", "zero"] = "open"
    """What an assignment without a submission counts as."""
    weights: dict[str, Annotated[float, Meta(ge=0, le=10_000)]] = {}
    """What each assignment counts for. Without any, each counts for its own points."""


@dataclass
class TermRow:
    student: str
    name: str
    grades: list[Grade | None]
    scores: list[int | None]
    """With slip days applied."""
    total: int | None = None
    max_total: int | None = None
    percent: int | None = None
    slip_days_used: int = 0
    notes: list[str] = field(default_factory=list)


class _Entry(NamedTuple):
    column: int
    weight: int
    max_points: int
    scores: list[int]
    """By the number of slip days that are spent on it."""

    def compute_value(self, days: int) -> Fraction:
        return Fraction(self.scores[days] * self.weight, self.max_points)


type _Choice = tuple[int | None, ...]
"""For each entry, the slip days that are spent on it. None drops it."""


def _maximize_surplus(entries: Sequence[_Entry], drops: int, days: int, ratio: float) -> _Choice:
    """Return the choice with the largest sum of value - ratio * weight, using the fewest days."""
    states: dict[tuple[int, int], tuple[float, _Choice]] = {(0, 0): (0.0, ())}
    for entry in entries:
        surpluses = [entry.weight * (score / entry.max_points - ratio) for score in entry.scores]
        following: dict[tuple[int, int], tuple[float, _Choice]] = {}
        for (dropped, used), (total, choice) in states.items():
            options: list[tuple[tuple[int, int], float, int | None]]
            options = [((dropped, used + n), total + gain, n) for n, gain in enumerate(surpluses)]
            for state, value, option in [*options, ((dropped + 1, used), total, None)]:
                is_better = state not in following or value > following[state][0] + 1e-9
                if state[0] <= drops and state[1] <= days and is_better:
                    following[state] = value, (*choice, option)
        states = following
    complete = (state for state in states if state[0] == drops)
    return states[max(complete, key=lambda state: (round(states[state][0], 6), -state[1]))][1]


def _add_up(entries: Sequence[_Entry], choice: _Choice) -> tuple[Fraction, int]:
    kept = [(entry, days) for entry, days in zip(entries, choice, strict=True) if days is not None]
    return Fraction(sum(entry.compute_value(days) for entry, days in kept)), sum(
        entry.weight for entry, _ in kept
    )


def _choose_best(entries: Sequence[_Entry], policy: TermPolicy) -> _Choice:
    """Return the drops and slip days with the highest percentage, by Dinkelbach's iteration."""
    drops = min(policy.drop_lowest, len(entries) - 1)
    if not drops and all(len(entry.scores) == 1 for entry in entries):
        return (0,) * len(entries)
    ratio = Fraction(-1)
    while True:
        choice = _maximize_surplus(entries, drops, policy.slip_days, float(ratio))
        total, weight = _add_up(entries, choice)
        if total / weight <= ratio or not drops:
            return choice
        ratio = total / weight


def _list_scores(grade: Grade, gradebook: Gradebook, slip_days: int) -> Iterator[int]:
    yield grade.score or 0
    days, is_after_closing = grade.lateness
    for spent in range(1, min(days, slip_days) + 1):
        lateness = Lateness(days - spent, is_after_closing)
        yield compute_score(grade.result, grade.overrides, lateness, gradebook.rules).subtotal


def _compute_row(
    row: TermRow, gradebooks: Mapping[str, Gradebook], weights: Sequence[int], policy: TermPolicy
) -> None:
    entries, names, is_open = [], list(gradebooks), bool(row.notes)
    for index, (grade, (name, gradebook)) in enumerate(
        zip(row.grades, gradebooks.items(), strict=True)
    ):
        status = grade.status if grade else Status.MISSING
        if status is Status.MISSING and policy.missing == "zero":
            row.scores[index] = 0
        if row.scores[index] is None:
            row.notes.append(f"{name}: {status}.")
            is_open |= status is not Status.EXCUSED and weights[index] > 0
        elif weights[index] and (max_points := gradebook.rules.max_points):
            scores = list(_list_scores(grade, gradebook, policy.slip_days)) if grade else [0]
            entries.append(_Entry(index, weights[index], max_points, scores))
    if is_open or not entries:
        return
    choice = _choose_best(entries, policy)
    for entry, days in zip(entries, choice, strict=True):
        if days is None:
            row.notes.append(f"{names[entry.column]}: dropped.")
        elif days:
            row.scores[entry.column] = entry.scores[days]
            row.slip_days_used = row.slip_days_used + days
            row.notes.append(f"{names[entry.column]}: {format_count(days, 'slip day')}.")
    total, row.max_total = _add_up(entries, choice)
    # Rounded down, so that a near miss never becomes full marks.
    row.total, row.percent = int(total), int(total * 10_000 / row.max_total)


def _list_weights(gradebooks: Mapping[str, Gradebook], policy: TermPolicy) -> list[int]:
    """A weight is keyed by the column's name, or by the assignment's. Raises InputError."""
    if not policy.weights:
        return [gradebook.rules.max_points for gradebook in gradebooks.values()]
    weights = []
    for name, gradebook in gradebooks.items():
        weight = policy.weights.get(name, policy.weights.get(gradebook.facts.assignment.name))
        if weight is None:
            raise InputError(
                f"The term's weights have none for {name}. {format_choices(name, policy.weights)}"
            )
        weights.append(to_hundredths(weight))
    return weights


def compute_term(gradebooks: Mapping[str, Gradebook], policy: TermPolicy) -> list[TermRow]:
    """Return one row for each student of any of `gradebooks`, which are keyed by column name.

    Drops and slip days go where they raise the student's percentage most. Raises InputError.
    """
    weights, rows = _list_weights(gradebooks, policy), []
    for student in join_students(list(gradebooks.values())):
        scores = [grade.score if grade else None for grade in student.grades]
        row = TermRow(student.id, student.name, student.grades, scores, notes=student.doubts)
        _compute_row(row, gradebooks, weights, policy)
        rows.append(row)
    return rows
