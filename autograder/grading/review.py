"""Review items: the questions that facts, decisions and policy leave open."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from autograder.grading.decisions import Decision
from autograder.grading.selection import Work

ACCEPT = ("--accept",)


class ItemKind(StrEnum):
    UNMATCHED = auto()
    SEVERAL_ANSWERS = auto()
    UNREAD_FILES = auto()
    UNCONFIRMED = auto()
    DRAFT = auto()
    MISSING_TIME = auto()
    STALE_OVERRIDE = auto()
    UPGRADE = auto()


ITEM_TITLES = {
    ItemKind.UNMATCHED: "Whose submission is this?",
    ItemKind.SEVERAL_ANSWERS: "Which answer counts?",
    ItemKind.UNREAD_FILES: "Some files could not be read",
    ItemKind.UNCONFIRMED: "Is this reading of the download right?",
    ItemKind.DRAFT: "The LMS has this as a draft",
    ItemKind.MISSING_TIME: "When was this submitted?",
    ItemKind.STALE_OVERRIDE: "The work changed after staff set its points",
    ItemKind.UPGRADE: "Release 0.1.0 guessed this grade",
}


@dataclass
class Option:
    label: str
    arguments: tuple[str, ...]
    """What `autograder review DIR STUDENT` takes to choose it."""
    decisions: list[Decision] = field(default_factory=list)
    """What choosing it records. None if it needs a value from staff, such as a time."""
    work: Work | None = None


@dataclass
class ReviewItem:
    kind: ItemKind
    student: str
    evidence: list[str]
    options: list[Option]
    """`--accept` chooses the first, which gives the provisional score."""
