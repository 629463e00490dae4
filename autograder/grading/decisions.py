"""Decisions: what staff have settled. They are only ever appended, so each can be undone."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from autograder.common.text import format_points

TOTAL, BONUS = "total", "bonus"
"""What an override can set, besides a question or a manual part."""


class Action(Struct, frozen=True, tag=True):
    def describe(self) -> str:
        """Return what it does, for the history."""
        raise NotImplementedError


class MatchPerson(Action, frozen=True):
    """`person_id` is '' if the submitter is nobody on the roster."""

    person_id: str

    def describe(self) -> str:
        return f"Matched to {self.person_id}" if self.person_id else "Left unmatched"


class ShareWork(Action, frozen=True):
    """Gives a person the work of a submitter. The upgrade records release 0.1.0's groups so."""

    label: str
    group: str
    is_confirmed: bool

    def describe(self) -> str:
        return f"Shares the work of {self.group}" if self.label else "Shares no work"


class SelectWork(Action, frozen=True):
    """`path` is '' if only the attempt is chosen. `known` has the code hashes seen at the time."""

    attempt: str
    path: str
    known: tuple[str, ...]

    def describe(self) -> str:
        return f"Selected {self.path or 'an attempt'} for grading"


class SetTime(Action, frozen=True):
    """`time` is None if the attempt is accepted as on time."""

    attempt: str
    time: datetime | None

    def describe(self) -> str:
        return f"Submitted at {self.time:%Y-%m-%d %H:%M %Z}" if self.time else "Accepted as on time"


class AcceptItem(Action, frozen=True):
    """Settles a review item for as long as its evidence has this `fingerprint`."""

    kind: str
    fingerprint: str

    def describe(self) -> str:
        return f"Accepted: {self.kind}"


class PreviousScore(Action, frozen=True):
    """The score that release 0.1.0 gave, where this release would compute another."""

    points: int | None

    def describe(self) -> str:
        score = "withdrawn" if self.points is None else format_points(self.points)
        return f"Score from release 0.1.0: {score}"


class Override(Action, frozen=True):
    """`points` is None to remove the override or the mark."""

    part: str
    points: int | None

    def describe(self) -> str:
        if self.points is None:
            return f"Removed the override of {self.part}"
        return f"{self.part} set to {format_points(self.points)}"


class Mark(Action, frozen=True):
    """A manual part's rubric items, by id. `points`, if given, replaces their sum."""

    part: str
    items: tuple[int, ...]
    points: int | None = None
    comment: str = ""

    def describe(self) -> str:
        parts = [f"rubric item {number}" for number in self.items]
        if self.points is not None:
            parts.append(f"{format_points(self.points)} points")
        return f"Marked {self.part}: {', '.join(parts) or 'full marks'}"


class Comment(Action, frozen=True):
    path: str
    line: int
    code: str
    text: str

    def describe(self) -> str:
        return f"Comment on {self.path}, line {self.line}: {self.text}"


class Excuse(Action, frozen=True):
    def describe(self) -> str:
        return "Excused"


class Extend(Action, frozen=True):
    due: datetime

    def describe(self) -> str:
        return f"Deadline extended to {self.due:%Y-%m-%d %H:%M %Z}"


class DropQuestion(Action, frozen=True):
    """The question leaves the score and the maximum, or with `full_credit` counts as right."""

    question: str
    full_credit: bool = False

    def describe(self) -> str:
        return f"{'Full marks for everyone on' if self.full_credit else 'Dropped'} {self.question}"


class DiagnosisPoints(Action, frozen=True):
    question: str
    diagnosis: str
    points: int

    def describe(self) -> str:
        return f"{self.question} set to {format_points(self.points)} for: {self.diagnosis}"


class ZeroMissing(Action, frozen=True):
    def describe(self) -> str:
        return "Missing work scores 0"


class Close(Action, frozen=True):
    time: datetime

    def describe(self) -> str:
        return f"Closed at {self.time:%Y-%m-%d %H:%M %Z}"


class AddPart(Action, frozen=True):
    part: str
    points: int

    def describe(self) -> str:
        return f"Added the manual part {self.part}, of {format_points(self.points)} points"


class SetRubricItem(Action, frozen=True):
    part: str
    item: int
    description: str
    points: int

    def describe(self) -> str:
        return (
            f"Rubric of {self.part}, item {self.item}: {format_points(self.points)}, "
            f"{self.description}"
        )


class AssignMarkers(Action, frozen=True):
    part: str
    markers: tuple[str, ...]

    def describe(self) -> str:
        return f"Split {self.part} among {', '.join(self.markers) or 'nobody'}"


class Undo(Action, frozen=True):
    decision: int

    def describe(self) -> str:
        return f"Undid decision {self.decision}"


AnyAction = (
    MatchPerson | ShareWork | SelectWork | SetTime | AcceptItem | PreviousScore | Override | Mark
    | Comment | Excuse | Extend | DropQuestion | DiagnosisPoints | ZeroMissing | Close | AddPart
    | SetRubricItem | AssignMarkers | Undo
)  # fmt: skip


class Decision(Struct, frozen=True):
    action: AnyAction
    subject: str = ""
    """A key of the student, the submitter or the group. '' is the whole class."""
    student: str = ""
    """How staff named the subject."""
    basis: str = ""
    """The hash of the work that it was made on."""
    reason: str = ""
    source: str = ""
    """The path of the override sheet that it came from, if any."""
    author: str = ""
    made_at: str = ""
    id: int = 0


def list_active(decisions: Sequence[Decision], with_undos: bool = False) -> list[Decision]:
    """Return the decisions in force, oldest first. Undoing an undo restores its decision."""
    undone, active = set(), []
    for decision in reversed(decisions):
        if decision.id in undone:
            continue
        if isinstance(decision.action, Undo):
            undone.add(decision.action.decision)
        if with_undos or not isinstance(decision.action, Undo):
            active.append(decision)
    return active[::-1]


def list_actions[A: Action](
    decisions: Sequence[Decision], kind: type[A]
) -> list[tuple[Decision, A]]:
    return [(each, each.action) for each in decisions if isinstance(each.action, kind)]


def find_latest[A: Action](decisions: Sequence[Decision], kind: type[A]) -> A | None:
    return next(
        (each.action for each in reversed(decisions) if isinstance(each.action, kind)), None
    )
