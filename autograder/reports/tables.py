"""The CSV files: grades.csv, the changes between two of them, and the term's totals."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from autograder.common.text import format_points
from autograder.grading.compute import Gradebook
from autograder.grading.grade import Grade
from autograder.grading.term import TermRow
from autograder.roster.sheets import escape_formula, to_csv


class Change(NamedTuple):
    student: str
    before: str
    after: str


def format_cell(points: int | None) -> str:
    return "" if points is None else format_points(points)


def format_grades_header(gradebook: Gradebook) -> str:
    parts = map(escape_formula, gradebook.rules.part_limits)
    first = ("student", "name", "status", "score", "max_score")
    last = ("adjustment", "late", "notes")
    return to_csv([[*first, *parts, *last, "provisional_score"]])


def format_grades_row(grade: Grade) -> str:
    parts = sum(points or 0 for points in grade.parts.values())
    cells = [
        *map(escape_formula, (grade.student.id, grade.student.name, grade.status)),
        *map(format_cell, (grade.score, grade.max_points, *grade.parts.values())),
        format_cell(None if grade.score is None else grade.score - parts),
        grade.late,
        escape_formula(" ".join(grade.notes)),
        format_cell(grade.provisional_score),
    ]
    return to_csv([cells])


def list_standings(gradebook: Gradebook) -> dict[str, str]:
    """Return each student's score, or else the status."""
    return {
        grade.student.id: format_cell(grade.score) or grade.status for grade in gradebook.grades
    }


def list_changes(before: Mapping[str, str], after: Mapping[str, str]) -> list[Change]:
    students = sorted({student for student, _ in before.items() ^ after.items()})
    absent = "not in the class"
    return [Change(each, before.get(each, absent), after.get(each, absent)) for each in students]


def format_changes(changes: Sequence[Change]) -> str:
    rows = ((escape_formula(each.student), each.before, each.after) for each in changes)
    return to_csv([Change._fields, *rows])


def format_term(names: Sequence[str], rows: Sequence[TermRow]) -> str:
    header = ["student", "name", *map(escape_formula, names), "total", "max_total", "percent"]
    lines = [[*header, "slip_days_used", "notes"]]
    for row in rows:
        texts = map(escape_formula, (row.student, row.name))
        numbers = map(format_cell, (*row.scores, row.total, row.max_total, row.percent))
        lines.append(
            [*texts, *numbers, str(row.slip_days_used), escape_formula(" ".join(row.notes))]
        )
    return to_csv(lines)
