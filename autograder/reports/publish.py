"""Writing grades.csv and the pages from a snapshot. What has not changed is not written again."""

import functools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import msgspec

from autograder.common.files import PACKAGE_DIRECTORY, write_atomic
from autograder.common.hashing import compute_digest
from autograder.common.pages import render_page
from autograder.grading.compute import Gradebook
from autograder.grading.grade import Grade
from autograder.model.checks import Judgement
from autograder.reports.feedback import Feedback, build_feedback
from autograder.reports.listings import join_listings, list_listings, render_code
from autograder.reports.rendering import render_feedback_page, render_results
from autograder.reports.summary import Summary
from autograder.reports.tables import (
    Change,
    format_changes,
    format_grades_header,
    format_grades_row,
    list_changes,
    list_standings,
)
from autograder.storage.opening import acquire_lock
from autograder.storage.staff_files import copy_to_history, hash_file
from autograder.storage.store import hash_content
from autograder.storage.workspace import Snapshot, Workspace

GRADES_FILE, INDEX_FILE = "grades.csv", "index.html"
_LISTED_ROWS = 500
"""Rows that index.html shows at a time."""
_QUICK_STUDENT_LIMIT = 10
_UNSTAMPED = "being written"


@dataclass
class Published:
    snapshot: Snapshot
    changes: list[Change]
    earlier_grades: Path | None
    """The copy of the grades.csv that was replaced."""


def assign_directory_names(gradebook: Gradebook) -> dict[str, str]:
    """Return each student's id, unless a file system could not store it or tell it from another."""
    counts, names = Counter(student.casefold() for student in gradebook.by_id), {}
    for student in gradebook.by_id:
        safe = re.sub(r"^\.|[/\\\x00-\x1f]", "_", student).encode()[:200].decode(errors="ignore")
        is_usable = student and safe == student and counts[student.casefold()] == 1
        names[student] = student if is_usable else f"{safe}-{compute_digest(student)[:8]}"
    return names


def read_judgement(snapshot: Snapshot, grade: Grade) -> Judgement | None:
    return snapshot.verdicts.read_judgement(grade.work.candidate.submission) if grade.work else None


def load_feedback(snapshot: Snapshot, grade: Grade, for_staff: bool = False) -> Feedback:
    judgement = read_judgement(snapshot, grade)
    return build_feedback(
        grade, snapshot.gradebook.rules, snapshot.run.checks, judgement, for_staff
    )


def list_remarks(snapshot: Snapshot) -> list[str]:
    """Return what staff should know that concerns no single grade."""
    return [*snapshot.gradebook.remarks, *[*each for each in snapshot.run.remarks.values()]]


@functools.cache
def _hash_renderer() -> str:
    paths = [*PACKAGE_DIRECTORY.glob("[cr]*/templates/*"), *PACKAGE_DIRECTORY.glob("reports/*.py")]
    return compute_digest([path.read_bytes() for path in sorted(paths)])


def _list_student_files(name: str, assignment_name: str) -> list[str]:
    """The last exists only for a student with code."""
    pages = [
        f"students/{name}/feedback.html",
        f"students/{name}/results.json",
        f"staff/pages/{name}.html",
    ]
    return [*pages, f"staff/source/{name}/{assignment_name}.py"]


def _remove_file(path: Path) -> None:
    path.unlink(missing_ok=True)
    with suppress(OSError):  # Any other file in the directory stays.
        path.parent.rmdir()


def _write_student(
    snapshot: Snapshot, grade: Grade, name: str, neighbours: tuple[str, str]
) -> None:
    store, rules, checks = snapshot.store, snapshot.gradebook.rules, snapshot.run.checks
    page, record, staff_page, source = (
        store.directory / each for each in _list_student_files(name, rules.assignment.name)
    )
    listings, judgement = [], read_judgement(snapshot, grade)
    if grade.work:
        listings = list_listings(store.read_submission(grade.work.candidate.submission))
        write_atomic(source, join_listings(listings))
    else:
        _remove_file(source)
    feedback = build_feedback(grade, rules, checks, judgement)
    write_atomic(record, msgspec.json.format(msgspec.json.encode(feedback)) + b"\n")
    write_atomic(page, render_feedback_page(feedback))
    staff_feedback = build_feedback(grade, rules, checks, judgement, for_staff=True)
    html = render_page(
        "staff_page.html",
        feedback=staff_feedback,
        results=render_results(staff_feedback, for_staff=True),
        sources=[(listing.name, render_code(listing.code)) for listing in listings],
        directory=name,
        neighbours=neighbours,
    )
    write_atomic(staff_page, html)


def _hash_grade(snapshot: Snapshot, grade: Grade) -> str:
    """Return a hash of all that the student's pages show, apart from what the class shares."""
    feedback = build_feedback(grade, snapshot.gradebook.rules, (), None, for_staff=True)
    causes = grade.result.causes if grade.result else ()
    return compute_digest(feedback, grade.work and grade.work.candidate.submission, causes)


class Publisher:
    """Keeps an output directory's files in step with its workspace.

    Safe to share between threads.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._rows: dict[Grade, str] = {}
        self._hashes: dict[Grade, str] = {}

    @contextmanager
    def _load_locked(
        self, lock_name: str, on_wait: Callable[[], None] = lambda: None
    ) -> Iterator[Snapshot]:
        """The snapshot is loaded under the lock, so that a newer one is never overwritten."""
        with acquire_lock(self._store.directory, lock_name, on_wait):
            yield self._workspace.load()

    def write_grades(self, keeps_history: bool = False) -> Published:
        """Write grades.csv.

        With `keeps_history`, the one that it replaces goes to staff/history/.
        """
        directory, earlier = self._store.directory, None
        with self._load_locked("grades") as snapshot:
            gradebook = snapshot.gradebook
            self._rows = {g: self._rows.get(g) or format_grades_row(g) for g in gradebook.grades}
            table = "".join([format_grades_header(gradebook), *self._rows.values()]).encode()
            before, after = self._store.read_mapping("standings"), list_standings(gradebook)
            changes = list_changes(before, after)
            if (digest := hash_file(directory / GRADES_FILE)) != hash_content(table):
                # Staff may have typed into it.
                if keeps_history or digest != self._store.find_value("staff_files", GRADES_FILE):
                    earlier = copy_to_history(directory, GRADES_FILE)
                if earlier and changes:
                    write_atomic(
                        earlier.with_name(earlier.name.replace("grades", "changes")),
                        format_changes(changes),
                    )
                write_atomic(directory / GRADES_FILE, table, durable=keeps_history)
                self._store.update_mapping("staff_files", {GRADES_FILE: hash_content(table)})
            self._store.update_mapping(
                "standings", {each.student: after.get(each.student) for each in changes}
            )
        return Published(snapshot, changes if before else [], earlier)

    def _compute_stamps(self, snapshot: Snapshot, names: dict[str, str]) -> dict[str, str]:
        """Return a stamp of all that each student's pages show, by directory. '' is index.html."""
        run, grades = snapshot.run, snapshot.gradebook.grades
        shared = compute_digest(_hash_renderer(), run.checks, run.question_keys)
        self._hashes = {
            grade: self._hashes.get(grade) or _hash_grade(snapshot, grade) for grade in grades
        }
        order = ["", *names.values(), ""]
        stamps = {
            order[index + 1]: f"{shared}/{self._hashes[grade]}/{order[index]}/{order[index + 2]}"
            for index, grade in enumerate(grades)
        }
        provisional = [(grade.provisional_score, len(grade.items)) for grade in grades]
        others = list_remarks(snapshot), run.layout, run.confinement, run.engine
        return stamps | {"": compute_digest(stamps, provisional, others)}

    def _has_files(self, name: str, grade: Grade, assignment_name: str) -> bool:
        files = _list_student_files(name, assignment_name)[: 4 if grade.work else 3]
        return all(os.path.exists(f"{self._store.directory}/{file}") for file in files)

    def _write_pages(self, snapshot: Snapshot, is_quick: bool) -> None:
        store, assignment_name = self._store, snapshot.run.assignment.name
        names, stored = assign_directory_names(snapshot.gradebook), store.read_mapping("pages")
        stamps, order = self._compute_stamps(snapshot, names), ["", *names.values(), ""]
        stale = {
            name: (grade, (order[index], order[index + 2]))
            for index, (name, grade) in enumerate(
                zip(names.values(), snapshot.gradebook.grades, strict=True)
            )
            if stored.get(name) != stamps[name]
            or not (is_quick or self._has_files(name, grade, assignment_name))
        }
        if is_quick and len(stale) > _QUICK_STUDENT_LIMIT:
            return
        has_index = is_quick or (
            stored.get("") == stamps[""] and (store.directory / INDEX_FILE).exists()
        )
        written = list(stale) if has_index else [*stale, ""]
        store.update_mapping("pages", dict.fromkeys(written, _UNSTAMPED))
        for name, (grade, neighbours) in stale.items():
            _write_student(snapshot, grade, name, neighbours)
        if not has_index:
            self._write_index(snapshot, names)
        removed = stored.keys() - stamps.keys()
        for file in (*_list_student_files(name, assignment_name) for name in removed):
            _remove_file(store.directory / file)
        store.update_mapping("pages", {name: stamps.get(name) for name in (*written, *removed)})

    def write_pages(self) -> None:
        """Write each student's pages, and index.html."""
        with self._load_locked("pages") as snapshot:
            self._write_pages(snapshot, is_quick=False)

    def write_few_pages(self) -> None:
        """Write the pages of a few changed students.

        What would take long is left to `write_pages`.
        """

        def give_up() -> None:
            raise BlockingIOError

        with suppress(BlockingIOError), self._load_locked("pages", give_up) as snapshot:
            self._write_pages(snapshot, is_quick=True)

    def _write_index(self, snapshot: Snapshot, names: dict[str, str]) -> None:
        html = render_page(
            "index.html",
            run=snapshot.run,
            summary=Summary(snapshot.gradebook),
            remarks=list_remarks(snapshot),
            get_student_url=lambda grade: f"staff/pages/{quote(names[grade.student.id])}.html",
            listed=_LISTED_ROWS,
        )
        write_atomic(self._store.directory / INDEX_FILE, html)

    def publish(self, keeps_history: bool = False) -> Published:
        published = self.write_grades(keeps_history)
        self.write_pages()
        return published
