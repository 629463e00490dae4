"""`init`, `new`, `import`, `update` and `release`."""

from pathlib import Path

from autograder.api.progress import SILENT, Progress
from autograder.authoring.courses import create_assignment, find_own_course, require_new_name
from autograder.authoring.packing import build_zip
from autograder.authoring.update import AssignmentUpdate, update_course
from autograder.common.errors import InputError
from autograder.common.files import write_atomic
from autograder.model.course import PUBLIC_ROOT, Course, find_course
lazy from autograder.authoring.graders import build_gradescope_files, build_otter_files
lazy from autograder.authoring.handout import build_handout_files
lazy from autograder.authoring.importing import ImportResult, import_suite
lazy from autograder.authoring.suite_files import select_suite_files
lazy from autograder.execution.executors import open_judges
lazy from autograder.execution.jobs import Job, make_bundle, read_stub
lazy from autograder.execution.preconditions import require_full_marks, start_confined


def add_assignment(name: str, course: Path | None = None) -> list[Path]:
    """Return the files of a new, minimal assignment. Raises InputError."""
    return create_assignment(find_own_course(course), name)


def import_assignment(
    name: str,
    solution: Path,
    tests: Path,
    public_tests: Path | None = None,
    stub: Path | None = None,
    course: Path | None = None,
    progress: Progress = SILENT,
) -> ImportResult:
    """Make an assignment of an existing suite. Raises InputError."""
    require_new_name(found := find_own_course(course), name)
    return import_suite(
        found, name, select_suite_files(name, solution, tests, public_tests, stub), progress.report
    )


def update_assignments(
    course: Path | None = None, is_dry_run: bool = False, writes_conflicts: bool = False
) -> list[AssignmentUpdate]:
    """Merge this release's assignments into the course. Raises InputError."""
    return update_course(find_own_course(course), is_dry_run, writes_conflicts)


def _require_releasable(course: Course, name: str, is_for_students: bool) -> None:
    """Run the reference, and the stub, in which only running can find a rewritten solution."""
    bundle = make_bundle(course, name)
    assignment, solution = bundle.assignment, bundle.solution
    assert solution
    with open_judges(1) as judges:
        bundle, plan = start_confined(judges, bundle, is_trusted=True)
        reference = judges.run_job(bundle, plan.checks, Job(solution, course.seed))
        require_full_marks(assignment, plan.checks, reference.verdicts, "No zip was written")
        if not is_for_students:
            return
        verdicts = judges.run_job(
            bundle, plan.checks, Job(read_stub(course, assignment), course.seed)
        ).verdicts
    passed = [check for check in plan.checks if verdicts[check.id].passed]
    # An imported suite may have tests that the given code passes.
    if passed and (not assignment.suite or len(passed) == len(plan.checks)):
        raise InputError(
            f"No handout was written, since the stub passes a check of {passed[0].question}. "
            "Is a solution left in it?"
        )


def release_assignment(
    name: str, target: str, directory: Path, course: Path | None = None, progress: Progress = SILENT
) -> Path:
    """Write the zip for `target`: handout, gradescope or otter. Raises InputError."""
    found, path = find_course(course), directory / f"{name}-{target}.zip"
    progress.report(f"Course: {found.root}")
    if path.resolve().is_relative_to(found.root / PUBLIC_ROOT):
        raise InputError(
            f"--out {directory} is in {PUBLIC_ROOT}/, all of which goes to students. Use another."
        )
    builders = {
        "handout": build_handout_files,
        "gradescope": build_gradescope_files,
        "otter": build_otter_files,
    }
    _require_releasable(found, name, target == "handout")
    write_atomic(path, build_zip(builders[target](found, name)))
    return path
