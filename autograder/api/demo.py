"""`demo`: grading a sample class."""

from pathlib import Path

from autograder.api.decide import Signature, decide
from autograder.api.directory import OutputDirectory, open_directory
from autograder.api.grade import GradeOptions, grade_submissions
from autograder.api.progress import SILENT, Progress
from autograder.api.verdicts import JudgeOptions
from autograder.authoring.demo_class import UNMARKED_STUDENTS, build_demo_class
from autograder.authoring.samples import Samples
from autograder.common.errors import InputError
from autograder.common.files import write_atomic
from autograder.model.assignment import Assignment
from autograder.model.course import find_course, get_bundled_course
from autograder.reports.publish import Published
from autograder.storage.written import read_written_keys

_SAMPLE_DIRECTORY = "staff/sample-class"


def _mark_written_work(output: OutputDirectory, assignment: Assignment) -> None:
    """Switch the written questions on, and mark all but a few answers."""
    signature = Signature("demo")
    for part in assignment.written:
        if not part.enabled:
            decide(output, "add-part", {"part": part.name, "points": str(part.points)}, signature)
        for grade in output.workspace.load().gradebook.grades:
            if grade.student.id not in UNMARKED_STUDENTS and grade.work:
                decide(output, "mark", {"student": grade.student.id, "part": part.name}, signature)


def grade_demo_class(
    directory: Path, course: Path | None = None, progress: Progress = SILENT
) -> Published:
    """Write a sample class into `directory`, and grade it. Raises InputError."""
    found = find_course(course) if course else get_bundled_course()
    name, submissions = found.demo_name, directory / _SAMPLE_DIRECTORY
    with open_directory(directory, create=True) as output:
        if output.workspace.store.find_last_run() and not submissions.is_dir():
            raise InputError(
                f"--out {directory} has a real class's results. Use another directory."
            )
    for path, text in build_demo_class(
        Samples(found, name), read_written_keys(found, name)
    ).items():
        write_atomic(submissions / path, text)
    options = GradeOptions(found.root, replaces=True, judges=JudgeOptions(allow_unconfined=True))
    published = grade_submissions(name, submissions, directory, options, progress)
    if published.snapshot.decisions:
        return published
    with open_directory(directory) as output:
        _mark_written_work(output, published.snapshot.gradebook.facts.assignment)
        return output.publisher.publish()
