"""Filling in one column of the instructor's own gradebook export."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.common.errors import InputError
from autograder.common.text import format_points
from autograder.lms.base import Column, Lms
from autograder.lms.registry import get_lms, read_roster
from autograder.model.assignment import Assignment
from autograder.model.attempts import Status, Submitter
from autograder.model.points import to_hundredths
from autograder.roster.directory import Directory
from autograder.roster.matching import Match, have_different_names, match_download
from autograder.roster.people import Person
from autograder.roster.sheets import Sheet, normalize_heading, parse_number

_KEPT_MARKS = ("ex", "excused", "exempt", "na")
ID_ONLY = "by id only"
"""A `source` whose scores are never matched by name."""


@dataclass
class Score:
    student: Submitter
    source: str
    """Scores from one source, such as an LMS or the roster, are matched like one download."""
    status: Status
    points: int | None


@dataclass
class FilledGradebook:
    lms: str
    column: str
    data: bytes = b""
    written: dict[str, str] = field(default_factory=dict)
    """The text of each cell that was filled, by the person's key."""
    remarks: list[str] = field(default_factory=list)
    """Every student or row that did not simply get its score."""


def _choose_column(
    sheet: Sheet, columns: list[Column], name: str | None, assignment: Assignment
) -> Column:
    """Return the column called `name`, else the LMS's own, else the assignment's by exact name."""
    names = [assignment.name, assignment.title] if name is None else [name]
    titles = [(column, {sheet.header[column.index], column.title}) for column in columns]
    headings = set(map(normalize_heading, names))
    matches = (
        [column for column in columns if column.is_default and name is None]
        or [column for column, own in titles if name in own]
        or [column for column, own in titles if headings & set(map(normalize_heading, own))]
    )
    if len(matches) != 1:
        problem = f"{'several columns are' if matches else 'no column is'} called"
        known = "; ".join(sheet.header[column.index] for column in columns) or "none"
        raise InputError(
            f"{sheet.path}: {problem} {' or '.join(map(repr, names))}. "
            f"Give --column with one of these: {known}"
        )
    if matches[0].refusal:
        raise InputError(
            f"{sheet.path}: {matches[0].title} cannot take points: {matches[0].refusal}."
        )
    return matches[0]


def _read_maximum(sheet: Sheet, column: Column, ours: int, scale: bool) -> int:
    if (number := parse_number(column.maximum)) is None:
        if scale:
            raise InputError(f"--scale: {sheet.path} gives no maximum for {column.title}.")
        return ours
    theirs = to_hundredths(number)
    if scale and theirs != ours and re.fullmatch(r"\d{1,3}[.,]\d{3}", column.maximum):
        raise InputError(
            f"{sheet.path}: the maximum {column.maximum} can be read in two ways. "
            "Write it without a separator."
        )
    if theirs != ours and not (scale and theirs > 0):
        fix = "Give --scale to convert them, or change" if theirs > 0 else "Change"
        raise InputError(
            f"{column.title} is out of {column.maximum} in {sheet.path}, but the scores are out of "
            f"{format_points(ours)}. {fix} the column's maximum."
        )
    return theirs


def _find_decimal_mark(sheet: Sheet, column: Column) -> str:
    samples = [column.maximum, *(row[column.index] for row in sheet.body)]
    marks = (match[1] for text in samples if (match := re.fullmatch(r"\d+([.,])\d+", text)))
    return next(marks, "," if sheet.delimiter == ";" else ".")


def _match_scores(scores: Sequence[Score], directory: Directory) -> dict[str, Match]:
    by_source, matches = defaultdict(list), dict[str, Match]()
    for score in scores:
        by_source[score.source].append(score.student)
    for source, students in by_source.items():
        family_first = get_lms(source).family_name_first
        matches |= match_download(students, directory, family_first, source != ID_ONLY)
    return matches


def _assign_scores(
    scores: Sequence[Score], people: list[Person], remarks: list[str]
) -> dict[str, list[Score]]:
    """Return the scores that could be each person's, by key."""
    matches = _match_scores(scores, Directory(people))
    claims: dict[str, list[Score]] = defaultdict(list)
    namesakes = defaultdict(list)
    for score in scores:
        match, student = matches[score.student.label], score.student
        for person in match.people:
            claims[person.key].append(score)
        if match.is_namesake:
            namesakes[tuple(person.key for person in match.suggestions)].append(score)
        if (
            match.people
            and "canvas" in student.ids
            and have_different_names(student, match.people[0])
        ):
            remarks.append(f"{student.name} may be a group whose other members are unknown.")
    settled: set[str] = set()
    for keys, group in namesakes.items():
        if len(keys) == len(group) and len({(each.status, each.points) for each in group}) == 1:
            claims.update(dict.fromkeys(keys, group))
            settled.update(each.student.label for each in group)
    for score in scores:
        match, label = matches[score.student.label], score.student.label
        if not match.people and label not in settled and score.status is not Status.MISSING:
            options = " or ".join(person.label for person in match.suggestions)
            remarks.append(
                f"Not matched: {f'{label} {score.student.name}'.strip()}: "
                f"{match.reason.replace('roster', 'gradebook')}{options and f' ({options})'}. "
                f"To settle it: autograder review DIR {label} --match ID"
            )
    return claims


def _explain_skip(lms: Lms, person: Person, cell: str, scores: list[Score]) -> str:
    """Return why this row keeps its cell. Returns '' if it takes a score."""
    if not scores:
        return "no submission is matched to this row"
    if normalize_heading(cell) in _KEPT_MARKS:
        return f"{cell} stays"
    if lms.is_locked(person):
        return f"the grade is locked in {lms.name}"
    if len({score.points for score in scores}) > 1:
        return f"{' and '.join(score.student.label for score in scores)} could each be theirs"
    if scores[0].points is None and not (scores[0].status is Status.EXCUSED and lms.excused_mark):
        return f"no score for {scores[0].student.label} ({scores[0].status})"
    return ""


def fill_gradebook(
    path: Path,
    assignment: Assignment,
    scores: Sequence[Score],
    maximum: int,
    exported: Mapping[str, Collection[str]],
    column_name: str | None = None,
    scale: bool = False,
) -> FilledGradebook:
    """Return the gradebook at `path` with the scores filled in. Raises InputError.

    `exported` has the cells that earlier exports wrote, by the person's key. Any other grade is
    replaced only if `column_name` is given.
    """
    sheet, lms, people = read_roster(path)
    if not (columns := lms.find_columns(sheet)):
        raise InputError(
            f"{path} is not a gradebook export of Canvas, Moodle, Blackboard or Brightspace with a "
            "column of points. Create the assignment in the LMS, and export the gradebook again."
        )
    column = _choose_column(sheet, columns, column_name, assignment)
    limit, mark = _read_maximum(sheet, column, maximum, scale), _find_decimal_mark(sheet, column)
    filled = FilledGradebook(lms.name, sheet.header[column.index])
    if not (claims := _assign_scores(scores, people, filled.remarks)):
        first = "".join(filled.remarks[:1])
        raise InputError(
            f"No student matches a row of {path}. Is it this class's gradebook? {first}"
        )

    rows = {row.line: row for row in sheet.body}
    for person in people:
        old, own = rows[person.line][column.index], claims.get(person.key, [])
        own = [score for score in own if score.status is not Status.MISSING] or own
        if reason := _explain_skip(lms, person, old, own):
            filled.remarks.append(f"Left as it was: {person.label}: {reason}.")
            continue
        text = lms.excused_mark
        if (points := own[0].points) is not None:
            # Rounded down, so that a near miss never becomes full marks.
            points = points * limit // maximum if maximum else points
            if lms.caps_scores and column.maximum and points > limit:
                earned = f"{person.label} earned {format_points(points)}"
                filled.remarks.append(f"Capped: {earned}; {lms.name} takes {format_points(limit)}.")
                points = limit
            text = format_points(points).replace(".", mark)
        before = parse_number(old)
        if (
            re.search(r"[^\W_]", old)
            and normalize_heading(old) != "needsgrading"
            and before != parse_number(text)
        ):
            if column_name is None and before not in map(
                parse_number, exported.get(person.key, ())
            ):
                raise InputError(
                    f"{path}: {column.title} already has {old} for {person.label}, which no export "
                    "of this directory wrote. To replace such grades, "
                    f"give --column {column.title!r}."
                )
            filled.remarks.append(f"Replaced: {person.label} had {old}, and has {text}.")
        sheet.set_cell(rows[person.line], column.index, text)
        filled.written[person.key] = text
    filled.data = sheet.to_bytes()
    return filled
