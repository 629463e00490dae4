"""Reading reference/NAME/written.toml, which a run stores so that marking needs no course."""

from typing import Literal

from msgspec import Struct

from autograder.common.settings import read_toml
from autograder.grading.facts import WrittenKey
from autograder.model.course import Course
from autograder.model.layout import WRITTEN_FILE


class _WrittenFile(Struct, forbid_unknown_fields=True):
    format: Literal[1] = 1
    questions: dict[str, WrittenKey] = {}


def read_written_keys(course: Course, name: str) -> dict[str, WrittenKey]:
    """Return the solution and the rubric of each written question. Raises InputError."""
    path = course.get_reference_directory(name) / WRITTEN_FILE
    return read_toml(path, _WrittenFile).questions if path.exists() else {}
