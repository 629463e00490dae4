"""Reading a submission from the directory in which its author works on it."""

import itertools
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.common.errors import InputError
from autograder.common.files import is_ignored_file, read_files
from autograder.model.assignment import Assignment
from autograder.model.attempts import Submission
from autograder.submissions.candidates import find_candidates
from autograder.submissions.definitions import DefinitionFinder
from autograder.submissions.packing import EXTRAS_LIMIT, pack_module, pack_package
from autograder.submissions.sources import UngradableError, is_code_file, read_code

_FILE_LIMIT = 500
_DEPTH_LIMIT = 3


def list_nearby_files(directory: Path) -> Iterator[Path]:
    """Yield the readable files under `directory` that are small enough to go to a worker."""
    for parent, subdirectories, names in directory.walk():
        is_deepest = len(parent.relative_to(directory).parts) >= _DEPTH_LIMIT
        subdirectories[:] = sorted(
            name
            for name in subdirectories
            if not (is_deepest or is_ignored_file(name) or name == "autograder")
            and not (parent / name / "pyvenv.cfg").exists()
        )
        for path in (parent / name for name in sorted(names) if not is_ignored_file(name)):
            if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= EXTRAS_LIMIT:
                yield path


def read_working_copy(path: Path, assignment: Assignment, root: Path | None = None) -> Submission:
    """Pack the file or package at `path` with the files near it. Raises InputError.

    If `path` is under `root`, the modules under `root` are available to it, as at grading.
    """
    if path.is_dir():
        return pack_package("", read_files(path), assignment.name)[0]
    path = path.resolve()
    root = root if root and root in path.parents else path.parent
    main = path.relative_to(root).as_posix()
    try:
        files = {main: path.read_bytes()}
        read_code(main, files[main])
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} cannot be read: {error}.") from None
    total_size = 0
    for other in itertools.islice(list_nearby_files(root), _FILE_LIMIT):
        total_size += 0 if is_code_file(other.name) else other.stat().st_size
        if is_code_file(other.name) or total_size <= EXTRAS_LIMIT:
            files[other.relative_to(root).as_posix()] = other.read_bytes()
    return pack_module(main, files)[0]


def find_working_files(directory: Path, assignment: Assignment) -> list[Path]:
    """Return the candidates at the top of `directory`, the likeliest first. Raises InputError."""
    if assignment.is_package:
        return [
            directory / assignment.name if (directory / assignment.name).is_dir() else directory
        ]
    paths = (path for path in directory.iterdir() if is_code_file(path.name) and path.is_file())
    files: Mapping[str, bytes] = {path.name: path.read_bytes() for path in paths}
    try:
        result = find_candidates(files, assignment, DefinitionFinder(assignment.definitions))
    except UngradableError as error:
        raise InputError(f"In {directory}: {error} Give the file to check.") from None
    if result.unread and not result.candidates[0].has_answers:
        raise InputError(f"In {directory}: {result.unread[0]}")
    return [directory / candidate.path for candidate in result.candidates]
