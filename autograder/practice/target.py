"""Which file to check, and against which assignment."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.common.errors import InputError
from autograder.common.files import PACKAGE_DIRECTORY
from autograder.model.assignment import SETTINGS_FILE, Assignment, read_assignment
from autograder.model.course import find_course
from autograder.submissions.definitions import DefinitionFinder
from autograder.submissions.sources import has_expected_name, is_code_file, read_code
from autograder.submissions.working_copy import find_working_files


@dataclass
class Target:
    assignment: Assignment
    checks_directory: Path
    path: Path
    """The file or package to check."""
    other_answers: list[Path] = field(default_factory=list)
    """Other files with answers in the directory, if the student named none."""


def find_checks_directory(*directories: Path) -> Path | None:
    """Return the first handout or public directory of these, the working one and the engine's."""
    candidates = (*directories, Path.cwd(), PACKAGE_DIRECTORY.parent)
    return next((each.resolve() for each in candidates if (each / SETTINGS_FILE).is_file()), None)


def _find_in_course(path: Path, name: str | None, course_directory: Path | None) -> Path:
    course = find_course(course_directory)
    if name:
        return course.get_public_directory(course.read_assignment(name).name)
    assignments = [course.read_assignment(each) for each in course.names]
    paths = [path, *path.iterdir()] if path.is_dir() else [path]
    matches = [a for a in assignments if any(has_expected_name(p.name, a.name) for p in paths)]
    if not matches:
        sources = []
        for each in paths:
            with suppress(ValueError, OSError):
                sources += (
                    [read_code(each.name, each.read_bytes())] if is_code_file(each.name) else []
                )
        matches = [
            a
            for a in assignments
            if any(map(DefinitionFinder(a.definitions).find_definitions, sources))
        ]
    if len(matches) != 1:
        raise InputError(
            f"It is not clear which assignment {path} is for. Give --assignment with one of: "
            f"{', '.join(course.names)}."
        )
    return course.get_public_directory(matches[0].name)


def find_target(path: Path | None, name: str | None, course: Path | None) -> Target:
    """Resolve the arguments of `check`. Raises InputError."""
    path = path or Path.cwd()
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if path.is_file() and not is_code_file(path.name):
        raise InputError(f"{path} is not a .py file or a .ipynb notebook.")
    checks = None if course else find_checks_directory(path if path.is_dir() else path.parent)
    if checks is None or name not in (None, read_assignment(checks).name):
        checks = _find_in_course(path, name, course)
    assignment = read_assignment(checks)
    first, *others = find_working_files(path, assignment) if path.is_dir() else [path]
    return Target(assignment, checks, first, others)
