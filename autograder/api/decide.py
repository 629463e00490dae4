"""`decide`, `undo` and `history`: recording decisions, and previewing their effect."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace

from autograder.api.directory import OutputDirectory
from autograder.common.errors import InputError
from autograder.common.text import format_choices, format_points
from autograder.grading.compute import Gradebook
from autograder.grading.decisions import (
    Comment,
    Decision,
    Mark,
    Override,
    SetRubricItem,
    Undo,
    list_active,
)
from autograder.grading.grade import Grade
from autograder.grading.requests import REQUESTS, require_text
from autograder.reports.listings import list_listings
from autograder.reports.tables import Change
from autograder.storage.workspace import Snapshot


class ConflictError(InputError):
    """Someone else decided on the same thing after the caller last saw it."""


@dataclass(frozen=True)
class Signature:
    """Who decides, why, and on what view of the directory."""

    author: str = ""
    reason: str = ""
    is_dry_run: bool = False
    seen_decision: int | None = None
    """The id of the last decision that the author could see."""
    seen_basis: str | None = None
    """The hash of the work that the author looked at."""


@dataclass
class Recorded:
    decisions: list[Decision]
    changes: list[Change]
    gradebook: Gradebook

    @property
    def id_range(self) -> str:
        """As `undo_decisions` takes it."""
        first, last = self.decisions[0].id, self.decisions[-1].id
        return str(first) if first == last else f"{first}-{last}"


class HistoryEntry(NamedTuple):
    decision: Decision
    is_active: bool


def _format_standing(grade: Grade | None) -> str:
    if grade is None:
        return "not in the class"
    score = grade.score
    return (
        grade.status
        if score is None
        else f"{format_points(score)}/{format_points(grade.max_points)}"
    )


def _list_changes(before: Gradebook, after: Gradebook) -> Iterator[Change]:
    for student in sorted(before.by_id.keys() | after.by_id.keys()):
        old, new = before.by_id.get(student), after.by_id.get(student)
        if old is not new and _format_standing(old) != _format_standing(new):
            yield Change(student, _format_standing(old), _format_standing(new))


def _get_target(decision: Decision) -> object:
    """Return what a decision overwrites, or None if it overwrites nothing."""
    match decision.action:
        case Mark(part) | Override(part):
            return decision.subject, part
        case SetRubricItem(part, item):
            return part, item
    return None


def _require_no_conflict(snapshot: Snapshot, decisions: Sequence[Decision], seen_id: int) -> None:
    targets = set(map(_get_target, decisions)) - {None}
    for other in reversed(snapshot.decisions):
        if other.id <= seen_id:
            return
        if _get_target(other) in targets:
            raise ConflictError(
                f"{other.author} changed this after you opened it ({other.action.describe()}). "
                "Nothing was saved. Save again to replace that."
            )


def record_decisions(
    output: OutputDirectory,
    make_decisions: Callable[[Snapshot], list[Decision]],
    signature: Signature,
) -> Recorded:
    """Store what `make_decisions` returns for the current state, atomically. Raises InputError."""
    author = require_text(signature.author, "name", is_optional=True)
    reason = require_text(signature.reason, "reason", is_optional=True)
    with output.workspace.edit(author=author, is_dry_run=signature.is_dry_run) as editor:
        decisions = make_decisions(before := editor.load())
        if signature.seen_decision is not None:
            _require_no_conflict(before, decisions, signature.seen_decision)
        if signature.seen_basis is not None:
            decisions = [replace(each, basis=signature.seen_basis) for each in decisions]
        editor.recorded.clear()
        editor.record(replace(each, reason=each.reason or reason) for each in decisions)
        after = editor.load().gradebook
    if not signature.is_dry_run:
        output.publish_change()
    return Recorded(editor.recorded, list(_list_changes(before.gradebook, after)), after)


def _quote_line(snapshot: Snapshot, student: str, comment: Comment) -> Comment:
    """Return `comment` with the code of its line. Raises InputError if there is no such line."""
    work = snapshot.gradebook.find_grade(student).work
    listings = (
        dict(list_listings(snapshot.store.read_submission(work.candidate.submission)))
        if work
        else {}
    )
    if comment.path not in listings:
        raise InputError(
            f"{student} has no file {comment.path!r}. {format_choices(comment.path, listings)}"
        )
    lines = listings[comment.path].rstrip("\n").split("\n")
    if comment.line > len(lines):
        raise InputError(
            f"{comment.path} has {len(lines)} lines, so it has no line {comment.line}."
        )
    return replace(comment, code=lines[comment.line - 1].strip()[:200])


def decide(
    output: OutputDirectory, request: str, arguments: Mapping[str, Any], signature: Signature
) -> Recorded:
    """Record one of `REQUESTS`, called with `arguments`. Raises InputError."""
    if request == "override":
        require_text(signature.reason, "reason, which the student reads,")

    def make_decisions(snapshot: Snapshot) -> list[Decision]:
        return [
            replace(each, action=_quote_line(snapshot, arguments["student"], each.action))
            if isinstance(each.action, Comment)
            else each
            for each in REQUESTS[request](snapshot.gradebook, **arguments)
        ]

    return record_decisions(output, make_decisions, signature)


def _parse_id_range(text: str, last_id: int) -> range:
    first, _, last = text.partition("-")
    ends = [int(each) for each in (first, last or first) if each.isdecimal() and len(each) < 12]
    if len(ends) < 2 or not 1 <= ends[0] <= ends[1] <= last_id:
        raise InputError(
            f"{text!r} is not a decision's number, or a range of them. There are {last_id}."
        )
    return range(ends[0], ends[1] + 1)


def list_history(snapshot: Snapshot, grade: Grade | None = None) -> list[HistoryEntry]:
    """Return the decisions about one student, or all of them, oldest first."""
    active = {decision.id for decision in list_active(snapshot.decisions, with_undos=True)}
    subjects = {*grade.student.personal_keys, *grade.student.shared_keys} if grade else None
    return [
        HistoryEntry(decision, decision.id in active)
        for decision in snapshot.decisions
        if subjects is None or decision.subject in subjects
    ]


def undo_decisions(
    output: OutputDirectory, id_ranges: Sequence[str], signature: Signature
) -> Recorded:
    """Undo the decisions with these numbers, such as "7" or "12-40". Raises InputError."""

    def make_decisions(snapshot: Snapshot) -> list[Decision]:
        ids = {*_parse_id_range(text, snapshot.last_decision_id) for text in id_ranges}
        undone = [
            each for each in list_active(snapshot.decisions, with_undos=True) if each.id in ids
        ]
        if not undone:
            raise InputError(f"Decision {', '.join(id_ranges)} is already undone.")
        return [Decision(Undo(each.id), each.subject, each.student) for each in undone]

    return record_decisions(output, make_decisions, signature)
