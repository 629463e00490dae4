"""What is sent to a judge. It is self-contained, so a judge needs no shared disk."""

import functools
import importlib.util
import sys
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from autograder.common.distributions import find_distributions
from autograder.common.errors import InputError
from autograder.common.files import PACKAGE_DIRECTORY, read_files
from autograder.common.hashing import compute_digest
from autograder.model.assignment import Assignment
from autograder.model.attempts import Submission
from autograder.model.checks import Check
from autograder.model.course import PUBLIC_ROOT, REFERENCE_ROOT, Course, get_bundled_course
from autograder.model.layout import is_answer_file, is_authoring_file

JUDGING_PACKAGES = (
    "common", "model", "submissions", "protocol", "loader", "worker", "kit", "judging", "sandbox",
    "execution",
)  # fmt: skip
"""Their source is part of the engine's version."""


class TrivialAnswerKind(StrEnum):
    ZEROS = "zeros"
    CONSTANT = "a constant"
    INPUT = "the input"
    MEMORISED = "memorised examples"


class Bundle(Struct, frozen=True):
    """An assignment's checks, as they were when the command started."""

    assignment: Assignment
    files: dict[str, bytes]
    """By path in the course, without the stub, the solution and the samples."""
    engine: str
    secrets: tuple[str, ...]
    confine: bool
    solution: Submission | None = None
    """Release 0.1.0 stored none."""

    def get_files(self, root: str) -> dict[str, bytes]:
        """Return the files under PUBLIC_ROOT or REFERENCE_ROOT, relative to the assignment."""
        prefix = f"{root}/{self.assignment.name}/"
        return {
            p.removeprefix(prefix): data for p, data in self.files.items() if p.startswith(prefix)
        }


class Job(Struct, frozen=True):
    submission: Submission
    seed: str
    check_ids: tuple[str, ...] | None = None
    """None runs every check."""
    trivial_kind: TrivialAnswerKind | None = None
    """Replace the submission's answers with trivial ones."""
    deadline: float | None = None
    """A time.time() after which no check is started."""
    failed_questions: tuple[str, ...] = ()
    """Those that are not run, and that failed when they last were."""


class Plan(Struct, frozen=True):
    checks: list[Check]
    """Without points."""
    confinement: str
    unprotected: str


def _get_library_version(package: str) -> str:
    if (spec := importlib.util.find_spec(package)) is None:
        raise InputError(
            f"assignment.toml lists the package {package}, which is not installed. Install it, or "
            "give the name that `import` uses."
        )
    # The name of the metadata directory is much quicker to read than its content.
    records = Path(spec.origin or ".").parent.parent.glob(f"{package}-*.*-info")
    versions = sorted(record.stem for record in records)
    versions = versions or [f"{each.name}-{each.version}" for each in find_distributions([package])]
    return ", ".join(versions) or package


@functools.cache
def get_engine_version(packages: tuple[str, ...]) -> str:
    """Return the versions of Python and `packages`, and a hash of our code. Raises InputError."""
    paths = (*sorted((PACKAGE_DIRECTORY / name).glob("*.py")) for name in JUDGING_PACKAGES)
    own = compute_digest([path.read_bytes() for path in paths])[:12]
    python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    return ", ".join([python, *map(_get_library_version, packages), f"autograder {own}"])


def select_answer(
    files: Mapping[str, bytes], assignment: Assignment, directory: Path
) -> Submission:
    """Return the stub or the solution among the `files` of `directory`. Raises InputError."""
    if assignment.filename not in files:
        raise InputError(f"{directory / assignment.filename} does not exist.")
    own = {path: data for path, data in files.items() if is_answer_file(path, assignment)}
    own.pop(f"{assignment.name}.ipynb", None)
    return Submission(assignment.filename, own)


def read_stub(course: Course, assignment: Assignment) -> Submission:
    directory = course.get_public_directory(assignment.name)
    return select_answer(read_files(directory), assignment, directory)


def make_bundle(
    course: Course, name: str, secrets: tuple[Path, ...] = (), time_factor: float | None = None
) -> Bundle:
    """Read an assignment. Workers will be unable to read `secrets`. Raises InputError."""
    assignment = course.read_assignment(name)
    if time_factor is not None:
        assignment = replace(assignment, time_factor=time_factor)
    sides = {root: read_files(course.root / root / name) for root in (PUBLIC_ROOT, REFERENCE_ROOT)}
    files = {
        f"{root}/{name}/{path}": data
        for root, side in sides.items()
        for path, data in side.items()
        if not is_answer_file(path, assignment) and not is_authoring_file(path)
    }
    solution = select_answer(
        sides[REFERENCE_ROOT], assignment, course.get_reference_directory(name)
    )
    roots = {course.root, get_bundled_course().root}
    closed = [*secrets, *(root / part for root in roots for part in (REFERENCE_ROOT, ".git"))]
    paths = tuple(sorted(str(path.resolve()) for path in closed if path.exists()))
    return Bundle(assignment, files, get_engine_version(assignment.packages), paths, True, solution)
