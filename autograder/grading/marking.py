"""The queue of work for one manual part: its order, who marks what, and what is left."""

import functools
from dataclasses import dataclass

from autograder.common.hashing import compute_digest
from autograder.grading.compute import Gradebook
from autograder.grading.grade import Grade
from autograder.grading.rules import ManualPart
from autograder.model.attempts import Status


@dataclass
class MarkingTask:
    """One student's work, or one group's."""

    key: str
    """Identifies it without naming the student."""
    grade: Grade
    marker: str
    is_marked: bool


@functools.lru_cache(maxsize=1 << 15)
def _hash_work_key(work_key: str) -> str:
    return compute_digest(work_key)[:16]


def list_marking_tasks(
    gradebook: Gradebook, part: ManualPart, is_shuffled: bool = False
) -> list[MarkingTask]:
    """Work that arrives later is dealt to the markers last, so that nobody's share changes."""
    tasks: dict[str, MarkingTask] = {}
    submitted = (grade for grade in gradebook.grades if grade.student.attempts)
    for grade in sorted(submitted, key=lambda each: each.student.attempts[0].first_download):
        key = _hash_work_key(grade.student.work_key)
        marker = part.markers[len(tasks) % len(part.markers)] if part.markers else ""
        is_marked = (
            grade.parts[part.name] is not None
            or grade.status is Status.EXCUSED
            or part.name in grade.overrides
        )
        tasks.setdefault(key, MarkingTask(key, grade, marker, True)).is_marked &= is_marked
    return [tasks[key] for key in (sorted(tasks) if is_shuffled else tasks)]


def find_next_unmarked(
    tasks: list[MarkingTask], marker: str, after_key: str = ""
) -> MarkingTask | None:
    """Search from `after_key`, and wrap around. A marker with a share gets only that share."""
    start = next((index + 1 for index, task in enumerate(tasks) if task.key == after_key), 0)
    has_share = any(task.marker == marker for task in tasks)
    candidates = (
        task
        for task in (*tasks[start:], *tasks[:start])
        if not task.is_marked and task.key != after_key
    )
    return next((task for task in candidates if not has_share or task.marker == marker), None)
