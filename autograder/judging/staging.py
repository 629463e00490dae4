"""The files that a worker gets: the handout's data and helpers, and the submission's own."""

import errno
import functools
from collections.abc import Mapping
from pathlib import Path

from autograder.common.errors import GraderFault
from autograder.common.files import write_files
from autograder.judging.connection import Environment
from autograder.judging.interface import SolutionInterface
from autograder.judging.remote import RemoteConnection
from autograder.judging.student import Student
from autograder.judging.workers import Launcher
from autograder.model.assignment import Assignment
from autograder.model.attempts import Submission
from autograder.model.layout import list_shared_modules, select_given_files
from autograder.submissions.sources import is_code_file
from autograder.submissions.working_copy import list_nearby_files

GIVEN_FILES_MANIFEST = "autograder/given_files.txt"


def read_given_files(directory: Path, assignment: Assignment) -> dict[str, bytes]:
    """Return the given files in a handout or in an assignment's public `directory`.

    A handout has a list of them, since its directory also holds the student's own files.
    """
    manifest = directory / GIVEN_FILES_MANIFEST
    if manifest.is_file():
        paths = [directory / name for name in manifest.read_text(encoding="utf-8").splitlines()]
    else:
        paths = list(list_nearby_files(directory))
    files = {p.relative_to(directory).as_posix(): p.read_bytes() for p in paths if p.is_file()}
    return select_given_files(files, assignment)


def select_code(submission: Submission, given: Mapping[str, bytes]) -> Submission:
    """Return what the loader needs. A student's copy of a helper replaces the handout's."""
    files = {**given, **submission.files}
    code = {path: files[path] for path in files if is_code_file(path) or path == submission.main}
    return Submission(submission.main, code)


def _connect_to_worker(
    environment: Environment,
    launcher: Launcher,
    files: Mapping[str, bytes],
    given: Mapping[str, bytes],
) -> RemoteConnection:
    """Reset the scratch directory to `files` and the read-only `given`, and start a worker.

    Raises GraderFault if the files cannot be written.
    """
    launcher.clear_scratch()
    main = environment.submission.main if environment.submission else ""
    read_only = {path: given[path] for path in given if not (is_code_file(path) and path in files)}
    staged = {path: data for path, data in {**files, **read_only}.items() if path != main}
    for path, data in staged.items():
        try:
            write_files(launcher.scratch, {path: data})
        except FileExistsError, NotADirectoryError, IsADirectoryError:
            continue  # An archive can use one path for both a file and a directory.
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                message = f"Cannot write to {launcher.scratch.parent}: {error.strerror}."
                raise GraderFault(message) from None
        else:
            if path in read_only:
                (launcher.scratch / path).chmod(0o444)
    if staged:
        launcher.grant_access(launcher.scratch)
    connection = RemoteConnection(environment, launcher)
    connection.start()
    return connection


def create_student(
    assignment: Assignment,
    submission: Submission,
    launcher: Launcher,
    given: Mapping[str, bytes],
    interface: SolutionInterface | None = None,
) -> Student:
    """Return a Student whose workers `launcher` starts, each in a fresh scratch directory."""
    shared_modules = list_shared_modules(given, assignment)
    environment = Environment(assignment, select_code(submission, given), shared_modules, interface)
    connect = functools.partial(_connect_to_worker, environment, launcher, submission.files, given)
    return Student(environment, connect)


def create_reference(
    assignment: Assignment, solution: Submission, launcher: Launcher, given: Mapping[str, bytes]
) -> Student:
    """Return a Student that runs beside a submission's worker. None of its files is written."""
    environment = Environment(assignment, select_code(solution, given))

    def connect() -> RemoteConnection:
        connection = RemoteConnection(environment, launcher)
        connection.start()
        return connection

    return Student(environment, connect)
