"""A course on disk: `assignments/` for students, and `reference/` for staff."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.common.errors import InputError
from autograder.common.files import PACKAGE_DIRECTORY
from autograder.common.settings import read_toml
from autograder.common.text import format_choices
from autograder.model.assignment import SETTINGS_FILE, Assignment, read_assignment

COURSE_FILE = "course.toml"
PUBLIC_ROOT, REFERENCE_ROOT = "assignments", "reference"


class _Settings(Struct, forbid_unknown_fields=True):
    seed: int | str
    format: Literal[1] = 1
    demo: str = ""


@dataclass(frozen=True)
class Course:
    root: Path

    @property
    def names(self) -> list[str]:
        paths = self.root.glob(f"{PUBLIC_ROOT}/*/{SETTINGS_FILE}")
        return sorted(path.parent.name for path in paths)

    @property
    def seed(self) -> str:
        return str(self._read_settings().seed)

    @property
    def demo_name(self) -> str:
        """The assignment that `autograder demo` grades."""
        return self._read_settings().demo or self.names[0]

    def _read_settings(self) -> _Settings:
        return read_toml(self.root / REFERENCE_ROOT / COURSE_FILE, _Settings)

    def get_public_directory(self, name: str) -> Path:
        return self.root / PUBLIC_ROOT / name

    def get_reference_directory(self, name: str) -> Path:
        return self.root / REFERENCE_ROOT / name

    def read_assignment(self, name: str) -> Assignment:
        """Read the settings of the assignment `name`. Raises InputError."""
        if name not in self.names:
            raise InputError(
                f"The course in {self.root} has no assignment {name!r} (no file "
                f"{PUBLIC_ROOT}/{name}/{SETTINGS_FILE}). {format_choices(name, self.names)}"
            )
        assignment = read_assignment(self.get_public_directory(name))
        if assignment.name != name:
            raise InputError(
                f"{self.get_public_directory(name) / SETTINGS_FILE}: name is {assignment.name!r}, "
                f"but the directory is {name!r}. Make them the same."
            )
        return assignment


def _is_course(directory: Path) -> bool:
    reference = directory / REFERENCE_ROOT
    return (reference / COURSE_FILE).is_file() or bool(
        reference.is_dir() and Course(directory).names
    )


def get_bundled_course() -> Course:
    """Return the course inside the wheel, or beside the package in a checkout."""
    bundled = PACKAGE_DIRECTORY / "bundled"
    return Course(bundled if bundled.is_dir() else PACKAGE_DIRECTORY.parent)


def find_enclosing_course() -> Course | None:
    """Return the course that contains the working directory, if any."""
    directories = Path.cwd(), *Path.cwd().parents
    return next((Course(each) for each in directories if _is_course(each)), None)


def find_course(directory: Path | None = None) -> Course:
    """Return the course in `directory`, else the enclosing one, else the bundled one."""
    if directory is None:
        return find_enclosing_course() or get_bundled_course()
    if not _is_course(directory):
        raise InputError(
            f"--course {directory} is not a course: it has no {REFERENCE_ROOT}/{COURSE_FILE}. "
            "`autograder init DIR` creates one."
        )
    return Course(directory.resolve())
