"""The zip that students get."""

from contextlib import closing
from pathlib import Path

from autograder.authoring.handout_page import render_handout, render_readme
from autograder.authoring.leaks import find_leaks
from autograder.authoring.packing import format_requirements, read_engine_files, read_template
from autograder.authoring.starter import build_starter_notebook
from autograder.authoring.suite_imports import list_suite_libraries
from autograder.common.errors import InputError
from autograder.common.files import read_files
from autograder.execution.jobs import select_answer
from autograder.judging.staging import GIVEN_FILES_MANIFEST, create_student
from autograder.judging.unconfined import UnconfinedLauncher, make_scratch_directory
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.layout import select_given_files
from autograder.practice.plots import Plot, draw_plots
from autograder.submissions.sources import read_code

HANDOUT_PACKAGES = (
    "common", "model", "submissions", "protocol", "loader", "worker", "kit", "judging", "practice",
)  # fmt: skip
_LIBRARIES = (
    "click", "jinja2", "matplotlib", "msgspec", "networkx", "numpy", "psutil", "pytest",
    "pytest-timeout", "scipy",
)  # fmt: skip


def _draw_reference_plots(
    course: Course, assignment: Assignment, given: dict[str, bytes]
) -> list[Plot]:
    public = course.get_public_directory(assignment.name)
    reference = course.get_reference_directory(assignment.name)
    solution = select_answer(read_files(reference), assignment, reference)
    with make_scratch_directory() as scratch:
        launcher = UnconfinedLauncher(assignment, (), Path(scratch).resolve())
        with closing(create_student(assignment, solution, launcher, given)) as student:
            return draw_plots(public, student)


def build_handout_files(course: Course, name: str) -> dict[str, bytes]:
    """Return the files under one top directory. Raises InputError if one would leak a secret."""
    assignment, directory = course.read_assignment(name), course.get_public_directory(name)
    # A symbolic link to a directory is not followed, and one to a file is found by its content.
    own = {path: data for path, data in read_files(directory).items() if path != "report.html"}
    stub, given = select_answer(own, assignment, directory), select_given_files(own, assignment)
    readme = render_readme(own.get("README.md"), assignment)
    libraries = {*_LIBRARIES, *assignment.packages, *list_suite_libraries(own, assignment)}
    files = read_engine_files(HANDOUT_PACKAGES) | {
        GIVEN_FILES_MANIFEST: "".join(f"{path}\n" for path in given).encode(),
        "pytest.ini": read_template("pytest.ini", excluded="" if assignment.suite else "tests"),
        "requirements.txt": format_requirements(libraries, ">="),
    }
    if not assignment.suite:
        files |= {
            f"tests/{q}.py": read_template("otter_test.py.in", question=q)
            for q in assignment.question_names
        }
        files[f"{name}.ipynb"] = build_starter_notebook(
            read_code(stub.main, stub.files[stub.main]), assignment
        )
    files |= own | {"README.md": readme.encode()}
    if leaks := find_leaks(course, assignment, files):
        raise InputError(
            f"No handout was written, since it would leak a secret: {'; '.join(leaks)}."
        )
    plots = _draw_reference_plots(course, assignment, given)
    files.setdefault("handout.html", render_handout(assignment, readme, stub, plots).encode())
    return {f"{name}/{path}": data for path, data in files.items()}
