"""One student's grade."""

from dataclasses import dataclass, field

from autograder.common.hashing import compute_digest
from autograder.grading.decisions import (
    TOTAL,
    Comment,
    Decision,
)
from autograder.grading.facts import Result
from autograder.grading.lateness import Lateness
from autograder.grading.review import ReviewItem
from autograder.grading.rules import Rules
from autograder.grading.scoring import Adjustment
from autograder.grading.selection import Work
from autograder.grading.students import Student
from autograder.lms.registry import PLAIN
from autograder.model.attempts import Attempt, Status


@dataclass(eq=False)
class Grade:
    student: Student
    status: Status
    score: int | None
    provisional_score: int | None
    max_points: int
    parts: dict[str, int | None]
    adjustments: list[Adjustment]
    work: Work | None = None
    result: Result | None = None
    lateness: Lateness = field(default_factory=Lateness)
    late_penalty: int = 0
    late: str = ""
    notes: list[str] = field(default_factory=list)
    items: list[ReviewItem] = field(default_factory=list)
    overrides: dict[str, Decision] = field(default_factory=dict)
    """The override or the mark in force for each part."""
    comments: list[Comment] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    """The active decisions about this student or the shared work."""

    def get_basis(self, part: str, rules: Rules) -> str:
        """Return the hash of the work that a decision on `part` is made on."""
        code_hash = self.work.candidate.code_hash if self.work else ""
        documents = sorted({a.documents_hash for a in self.student.attempts if a.documents_hash})
        uses_documents = part in rules.manual_parts or (not code_hash and part == TOTAL)
        return compute_digest(documents) if documents and uses_documents else code_hash


def describe_attempt(student: Student, attempt: Attempt) -> str:
    """Return "attempt 2 (2027-03-04 10:00)", with whatever tells it from the others."""
    name = attempt.submitted_at.replace("T", " ") or (
        attempt.return_path if attempt.lms == PLAIN.name else attempt.lms
    )
    by = f", by {attempt.submitter.label}" if student.partners else ""
    return f"attempt {student.attempts.index(attempt) + 1} ({name}{by})"
