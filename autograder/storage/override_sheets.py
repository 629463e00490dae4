"""Override sheets: reading their rows as decisions, and writing staff/overrides.csv."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.common.errors import InputError
from autograder.common.text import escape_controls, format_points
from autograder.grading.compute import Gradebook
from autograder.grading.decisions import TOTAL, Decision, Mark, Override, list_active
from autograder.grading.requests import set_points
from autograder.model.points import to_hundredths
from autograder.roster.identifiers import clean_id, normalize_id
from autograder.roster.sheets import (
    Sheet,
    escape_formula,
    normalize_heading,
    parse_number,
    read_sheet,
    to_csv,
)
from autograder.storage.staff_files import OVERRIDES_FILE

type _Target = tuple[str, str]
"""A decision's subject and part."""


@dataclass(frozen=True)
class OverrideRow:
    student: str
    part: str
    points: str
    reason: str
    location: str
    is_own_id: bool
    """Whether its column is titled as in grades.csv, whose ids then win over any other."""

    def is_same_as(self, decision: Decision) -> bool:
        number, action = parse_number(self.points), decision.action
        assert isinstance(action, Override)
        has_points = number is not None and to_hundredths(number) == number * 100 == action.points
        return has_points and escape_formula(self.reason) == escape_formula(decision.reason)


def _find_columns(sheet: Sheet) -> list[int | None]:
    return [
        sheet.find_column("student", "student id", "id", "username", "email"),
        sheet.find_column("question", "part", "problem", "function"),
        sheet.find_column("points", "score"),
        sheet.find_column("reason", "comment", "note"),
    ]


def _has_header(sheet: Sheet) -> bool:
    student, _, points, reason = _find_columns(sheet)
    return None not in (student, points, reason)


def read_override_rows(path: Path, parts: Collection[str]) -> list[OverrideRow]:
    """Return the rows that have points or a reason. Raises InputError."""
    sheet = read_sheet(path, _has_header, "the columns student, question, points and reason")
    columns, headings = _find_columns(sheet), set(map(normalize_heading, parts))
    for index, title in enumerate(sheet.header) if columns[1] is None else ():
        # An assignment may have the name of one of its questions.
        is_unused = index not in columns and not sheet.headings[index].startswith(
            ("assignment", "homework")
        )
        if is_unused and any(normalize_heading(row[index]) in headings for row in sheet.body):
            raise InputError(f"{path}: the column {title!r} names questions. Call it question.")
    rows, is_own_id = [], sheet.find_column("student") is not None
    for row in sheet.body:
        student, part, points, reason = (row[column] for column in columns)
        if points or reason:
            if not student or not reason:
                raise sheet.make_error(
                    row, "it needs a student, and a reason for the student to read."
                )
            location = f"{path}, line {row.line}"
            rows.append(OverrideRow(clean_id(student), part, points, reason, location, is_own_id))
    return rows


def _get_target(decision: Decision) -> _Target:
    assert isinstance(decision.action, Override | Mark)
    return decision.subject, decision.action.part


def _make_row_key(student: str, part: str) -> tuple[str, str]:
    return normalize_id(student), normalize_heading(part or TOTAL)


def list_sheet_decisions(decisions: Sequence[Decision]) -> dict[_Target, Decision]:
    """Return the overrides that are in force and came from a sheet."""
    latest = {
        _get_target(d): d for d in list_active(decisions) if isinstance(d.action, Override | Mark)
    }
    return {
        target: decision
        for target, decision in latest.items()
        if decision.source
        and isinstance(decision.action, Override)
        and decision.action.points is not None
    }


def format_override_sheet(decisions: Iterable[Decision]) -> bytes:
    rows = [("student", "question", "points", "reason")]
    for decision in decisions:
        action = decision.action
        assert isinstance(action, Override)
        student, part, reason = map(
            escape_formula, (decision.student, action.part, decision.reason)
        )
        rows.append((student, part, format_points(action.points or 0), reason))
    return to_csv(rows).encode()


def _resolve_row(
    row: OverrideRow, gradebook: Gradebook, reviewed: Gradebook | None, earlier: Decision | None
) -> Decision:
    arguments = row.student, row.part, row.points
    try:
        (decision,) = set_points(gradebook, *arguments, is_own_id=row.is_own_id)
    except InputError as error:
        raise InputError(f"{row.location}: {error}") from None
    with suppress(InputError):
        if reviewed and (
            basis := set_points(reviewed, *arguments, is_own_id=row.is_own_id)[0].basis
        ):
            decision = replace(decision, basis=basis)
    subject = earlier.subject if earlier else decision.subject
    return replace(
        decision, subject=subject, student=row.student, reason=escape_controls(row.reason)
    )


def merge_sheets(
    paths: Sequence[Path],
    gradebook: Gradebook,
    decisions: Sequence[Decision],
    kept_path: Path,
    reviewed: Gradebook | None,
) -> list[Decision]:
    """Return the decisions that bring the overrides in line with the sheets at `paths`.

    A sheet that was given before changes only what was edited in it since, and a row that it no
    longer has is removed. `kept_path` is staff/overrides.csv, which stands for every sheet.
    `reviewed` is the gradebook before this command's download, whose work staff may have seen.
    Raises InputError if a row is invalid, or if two rows conflict.
    """
    in_force, changes = list_sheet_decisions(decisions), dict[_Target, Decision]()
    given: dict[_Target, tuple[OverrideRow, Decision]] = {}
    owned: dict[_Target, Decision] = {}
    for path in paths:
        source = OVERRIDES_FILE if path == kept_path else escape_controls(str(path.resolve()))
        own = (
            in_force.values() if path == kept_path else [d for d in decisions if d.source == source]
        )
        earlier = {_make_row_key(each.student, _get_target(each)[1]): each for each in own}
        owned |= {t: d for t, d in in_force.items() if path == kept_path or d.source == source}
        is_deleted = path == kept_path and not path.exists()
        for row in [] if is_deleted else read_override_rows(path, gradebook.rules.part_limits):
            decision = earlier.get(_make_row_key(row.student, row.part))
            if decision is None or not row.is_same_as(decision):
                decision = replace(_resolve_row(row, gradebook, reviewed, decision), source=source)
                # A row that repeats an override is not a new decision on today's work.
                if (current := in_force.get(_get_target(decision))) and row.is_same_as(current):
                    decision = replace(decision, basis=current.basis)
                changes[_get_target(decision)] = decision
            first_row, first = given.setdefault(_get_target(decision), (row, decision))
            if not row.is_same_as(first):
                raise InputError(
                    f"{row.location} contradicts {first_row.location}. Keep one of them."
                )
    removals = [
        replace(decision, action=Override(target[1], None), reason="Its row was deleted")
        for target, decision in owned.items()
        if target not in given
    ]
    return [*removals, *changes.values()]
