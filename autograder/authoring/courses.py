"""`init` and `new`: a course of one's own, and a new assignment in it."""

import re
import secrets
import sys
from pathlib import Path

from autograder.authoring.update import read_course_files, record_upstream
from autograder.common.errors import InputError
from autograder.common.files import list_files, write_atomic
from autograder.model.assignment import is_valid_name
from autograder.model.course import (
    COURSE_FILE,
    PUBLIC_ROOT,
    REFERENCE_ROOT,
    Course,
    find_course,
    find_enclosing_course,
    get_bundled_course,
)

_SCAFFOLD = Path(__file__).with_name("scaffold")
_RESERVED_NAMES = (
    "numpy", "scipy", "networkx", "pytest", "autograder", "tests", "figures", "wrong", "right",
    "conftest",
)  # fmt: skip


def _copy_scaffold(part: str, root: Path, name: str = "") -> list[Path]:
    """In a scaffold's paths, NAME is the assignment's name, dot- is a dot, and .in is removed."""
    written = []
    for inner, source in list_files(_SCAFFOLD / part):
        written.append(root / inner.replace("NAME", name).replace("dot-", ".").removesuffix(".in"))
        write_atomic(written[-1], source.read_text(encoding="utf-8").replace("@name@", name))
    return written


def create_course(directory: Path, is_empty: bool = False) -> None:
    """Copy the bundled course, with a seed that nobody else has. Raises InputError."""
    if directory.exists() and (
        not directory.is_dir() or any(p.name != ".git" for p in directory.iterdir())
    ):
        raise InputError(
            f"{directory} is not empty. Use a new directory, so that nothing is overwritten."
        )
    bundled = get_bundled_course()
    (directory / REFERENCE_ROOT).mkdir(mode=0o700, parents=True)
    (directory / PUBLIC_ROOT).mkdir()
    files = {} if is_empty else read_course_files(bundled)
    for name, data in files.items():
        write_atomic(directory / name, data)
    record_upstream(Course(directory), files)
    settings = (bundled.root / REFERENCE_ROOT / COURSE_FILE).read_text(encoding="utf-8")
    settings = re.sub(r"(?m)^seed *=.*", f'seed = "{secrets.token_hex(16)}"', settings)
    write_atomic(
        directory / REFERENCE_ROOT / COURSE_FILE,
        re.sub(r"(?m)^demo *=.*\n", "", settings) if is_empty else settings,
    )
    _copy_scaffold("course", directory)


def find_own_course(directory: Path | None) -> Course:
    """Return the course to edit, which is never the bundled one by default. Raises InputError."""
    if course := find_course(directory) if directory else find_enclosing_course():
        return course
    raise InputError(
        "You are not in a course. Run `autograder init DIR` and go there, or give --course."
    )


def require_new_name(course: Course, name: str) -> None:
    """Raise InputError unless `name` can be a new assignment, and a student's module."""
    if (
        not is_valid_name(name)
        or name in (*sys.stdlib_module_names, *_RESERVED_NAMES)
        or name.startswith("test_")
    ):
        raise InputError(
            f"NAME {name!r} cannot name a student's module. Use one like conjugate_gradients."
        )
    for directory in (course.get_public_directory(name), course.get_reference_directory(name)):
        if directory.exists():
            raise InputError(f"{directory} exists already. Remove it, or use another NAME.")


def create_assignment(course: Course, name: str) -> list[Path]:
    """Write a minimal assignment that passes `validate`, and return its files.

    Raises InputError.
    """
    require_new_name(course, name)
    return _copy_scaffold("assignment", course.root, name)
