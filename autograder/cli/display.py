"""Progress bars, tables and summaries for the terminal."""

import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

lazy import rich.console
lazy import rich.progress

from autograder.api.progress import Progress
from autograder.common.terminal import print_text
from autograder.common.text import format_count, format_points, to_single_line
lazy from autograder.api.directory import open_directory
lazy from autograder.model.attempts import Status
lazy from autograder.model.checks import Outcome
lazy from autograder.reports.publish import (
    GRADES_FILE,
    INDEX_FILE,
    Published,
    list_remarks,
    read_judgement,
)
lazy from autograder.reports.summary import Summary
lazy from autograder.reports.tables import Change

LINE_LIMIT = 40
"""Rows of a list that are printed. The files have all of them."""


class ProgressBar(Progress):
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

    def report(self, text: str) -> None:
        self.__exit__()
        print_text(text)

    def start_task(self, title: str, total: int) -> None:
        self.__exit__()
        if sys.stderr.isatty():
            columns = (
                *rich.progress.Progress.get_default_columns(),
                rich.progress.MofNCompleteColumn(),
            )
            console = rich.console.Console(stderr=True)
            self._bar = rich.progress.Progress(*columns, console=console, refresh_per_second=4)
            self._task = self._bar.add_task(title, total=total)
            self._bar.start()

    def advance_task(self) -> None:
        if self._bar:
            self._bar.advance(self._task)


def format_command(*arguments: object) -> str:
    return shlex.join(["autograder", *map(str, arguments)])


def print_table(rows: Sequence[Sequence[str]], text_column_count: int) -> None:
    """The first row is the header. The columns after the text columns are aligned to the right."""
    cells = [[to_single_line(cell, 100) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        padded = (
            cell.ljust(width) if index < text_column_count else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print_text("  ".join(padded).rstrip(), bold=number == 0)


def print_list(heading: str, lines: Sequence[str], rest_location: str = "") -> None:
    """Print all of `lines`, or only the first if `rest_location` says where the others are."""
    if lines:
        shown = lines[:LINE_LIMIT] if rest_location else lines
        print_text(f"\n{heading}", bold=True)
        print_text("\n".join(f"  {to_single_line(line)}".rstrip() for line in shown))
        if len(lines) > len(shown):
            print_text(f"  and {len(lines) - len(shown)} more, in {rest_location}")


def format_changes(changes: Sequence[Change]) -> list[str]:
    return [f"{each.student}: {each.before} -> {each.after}" for each in changes]


def _print_first_fault(published: Published, directory: Path) -> None:
    grades = published.snapshot.gradebook.grades
    if not (faulty := [grade for grade in grades if grade.status is Status.GRADER_FAULT]):
        return
    with open_directory(directory) as output:
        judgement = read_judgement(output.workspace.load(), faulty[0])
    if judgement:
        check_id, verdict = next(
            pair for pair in judgement.verdicts.items() if pair[1].outcome is Outcome.FAULT
        )
        print_text(f"\nThe first grader fault, in {check_id}:\n{verdict.detail}", fg="red")


def print_published(published: Published, directory: Path) -> None:
    gradebook = published.snapshot.gradebook
    summary = Summary(gradebook)
    if len(summary.grades) <= LINE_LIMIT:
        parts = summary.parts if len(summary.parts) <= 8 else []
        rows = [["student", "status", "score", *parts]]
        for grade in summary.grades:
            points = (grade.score, *(grade.parts[part] for part in parts))
            rows.append(
                [
                    grade.student.id,
                    grade.status,
                    *("-" if p is None else format_points(p) for p in points),
                ]
            )
        print_text()
        print_table(rows, text_column_count=2)
    for heading, cases in summary.attention.items():
        lines = [f"{g.student.id} {g.student.name}".strip() + f"  {reason}" for g, reason in cases]
        print_list(heading, lines, INDEX_FILE)
    print_list("Files and rows that count for nobody", list_remarks(published.snapshot), INDEX_FILE)
    print_list("Changed since the last run", format_changes(published.changes), "staff/history/")
    if published.earlier_grades:
        print_text(f"\nThe earlier grades are kept in {published.earlier_grades}")
    _print_first_fault(published, directory)

    statuses = Counter(grade.status for grade in summary.grades).most_common()
    counts = ", ".join(f"{count} {status}" for status, count in statuses)
    median = (
        f" Median {format_points(summary.median)} of {format_points(summary.max_points)}."
        if summary.scores
        else ""
    )
    print_text(f"\n{format_count(len(summary.grades), 'student')}: {counts}.{median}")
    print_text(f"Grades: {directory / GRADES_FILE}\nReport: {directory / INDEX_FILE}")
    if gradebook.items:
        count = format_count(len(gradebook.items), "review item")
        print_text(f"{count} to settle: {format_command('review', directory)}", fg="yellow")
