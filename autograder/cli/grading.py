"""The commands that grade a class, and that deliver its grades."""

import sys
from pathlib import Path

import click

from autograder.cli import options
from autograder.cli.display import ProgressBar, format_command, print_list, print_published
from autograder.cli.options import PATH
from autograder.common.files import write_atomic
from autograder.common.terminal import print_text
from autograder.common.text import format_count, to_single_line
lazy from autograder.api.demo import grade_demo_class
lazy from autograder.api.directory import open_directory
lazy from autograder.api.export import (
    apply_inputs,
    export_gradebook,
    require_replaceable,
    write_term,
)
lazy from autograder.api.feedback import pack_feedback, require_feedback_path
lazy from autograder.api.grade import GradeOptions, grade_submissions
lazy from autograder.api.identical import compute_missing_fingerprints, list_identical_work
lazy from autograder.api.replay import replay_checks
lazy from autograder.api.verdicts import JudgeOptions
lazy from autograder.model.attempts import Status
lazy from autograder.practice.display import format_verdict
lazy from autograder.storage.staff_files import StaffInputs
lazy from autograder.web.server import serve_directories


@click.command("demo")
@click.option("--out", type=PATH, default="demo-results", show_default=True, help="Where to write.")
@options.course
def demo_command(out: Path, course: Path | None) -> None:
    """Grade a sample class, with review items and written work to mark."""
    with ProgressBar() as progress:
        published = grade_demo_class(out, course, progress)
    print_published(published, out)
    print_text(f"\nTo review and mark this class in a browser:\n{format_command('serve', out)}")


@click.command("grade")
@click.argument("assignment")
@click.argument("submissions", type=PATH)
@click.option(
    "--out", type=PATH, required=True, help="The directory for grades, pages and results."
)
@click.option(
    "--student", metavar="ID", help="SUBMISSIONS is this student's work. Add and select it."
)
@click.option("--submitted", metavar="TIME", help="With --student: when it was submitted.")
@click.option(
    "--replace", "replaces", is_flag=True, help="Drop everyone who is not in SUBMISSIONS."
)
@options.roster
@options.policy
@options.overrides
@options.course
@click.option("--seed", help="The seed of the hidden instances. [default: the course's]")
@click.option(
    "--time-factor",
    type=click.FloatRange(0.01, 1000),
    help="Multiply every time limit, as for a slow machine.",
)
@options.jobs
@options.scheduler
@options.allow_unconfined
def grade_command(
    assignment: str,
    submissions: Path,
    out: Path,
    student: str | None,
    submitted: str | None,
    replaces: bool,
    roster: Path | None,
    policy: Path | None,
    overrides: tuple[Path, ...],
    course: Path | None,
    seed: str | None,
    time_factor: float | None,
    jobs: int | None,
    scheduler: str | None,
    allow_unconfined: bool,
) -> None:
    """Add an LMS's download, or a directory of submissions, to the output directory.

    Only what has changed is run. The directory keeps the roster, policy, overrides, seed and time
    factor that it was given. Exits with 1 if a grader fault left a score empty.
    """
    inputs = StaffInputs(roster, policy, overrides)
    judges = JudgeOptions(jobs, scheduler, allow_unconfined)
    chosen = GradeOptions(
        course, seed, time_factor, student, submitted, replaces, inputs=inputs, judges=judges
    )
    with ProgressBar() as progress:
        published = grade_submissions(assignment, submissions, out, chosen, progress)
    print_published(published, out)
    has_fault = any(
        grade.status is Status.GRADER_FAULT for grade in published.snapshot.gradebook.grades
    )
    sys.exit(1 if has_fault else 0)


@click.command("report")
@options.directory
@options.roster
@options.policy
@options.overrides
def report_command(
    directory: Path, roster: Path | None, policy: Path | None, overrides: tuple[Path, ...]
) -> None:
    """Apply a changed roster, policy or overrides, without running any code."""
    with open_directory(directory) as output:
        print_published(apply_inputs(output, StaffInputs(roster, policy, overrides)), directory)


@click.command("export")
@options.directory
@click.option("--gradebook", type=PATH, required=True, help="The gradebook, as the LMS exports it.")
@click.option("--column", help="The column to fill. Also allows replacing the grades in it.")
@click.option("--scale", is_flag=True, help="Convert the scores to the column's maximum.")
@click.option("--out", type=PATH, required=True, help="The file to upload.")
def export_command(
    directory: Path, gradebook: Path, column: str | None, scale: bool, out: Path
) -> None:
    """Fill in a gradebook of Canvas, Moodle, Blackboard or Brightspace."""
    require_replaceable(out, [directory], [gradebook])
    with open_directory(directory) as output:
        filled = export_gradebook(output, gradebook, column, scale)
    write_atomic(out, filled.data, durable=True)
    for remark in filled.remarks:
        print_text(to_single_line(remark), fg="yellow")
    print_text(
        f"Wrote {format_count(len(filled.written), 'score')} into {filled.column!r}, "
        f"for {filled.lms}: {out}"
    )


@click.command("feedback")
@options.directory
@click.option("--out", type=PATH, required=True, help="The zip to write.")
@click.option(
    "--plain", "is_plain", is_flag=True, help="Write <student>/feedback.html, for any LMS."
)
def feedback_command(directory: Path, out: Path, is_plain: bool) -> None:
    """Zip the feedback, in the layout that Canvas, Moodle or Brightspace takes back."""
    require_feedback_path(out)
    with open_directory(directory) as output:
        archive = pack_feedback(output, is_plain)
    write_atomic(out, archive.data)
    for remark in archive.remarks:
        print_text(to_single_line(remark), fg="yellow")
    count = format_count(archive.student_count, "student")
    print_text(f"Wrote the feedback of {count}, in the {archive.layout} layout: {out}")


@click.command("replay")
@options.directory
@click.argument("student")
@click.option("-q", "--question", help="Only this question's failed checks.")
@click.option("--check", "number", type=int, help="One check, by its number in the feedback.")
@options.allow_unconfined
def replay_command(
    directory: Path, student: str, question: str | None, number: int | None, allow_unconfined: bool
) -> None:
    """Run one student's failed checks again, with the detail that only staff see."""
    with open_directory(directory) as output:
        results = replay_checks(output, student, question, number, allow_unconfined)
    for index, check, verdict in results:
        print_text(f"Check {index}, {check.id}: {verdict.outcome}", bold=True)
        print_text(f"{format_verdict(check, verdict).rstrip()}\n")
    if not results:
        print_text("No check failed.")


@click.command("identical")
@options.directory
def identical_command(directory: Path) -> None:
    """List the students whose code is identical after renaming. No score changes."""
    with open_directory(directory) as output, ProgressBar() as progress:
        compute_missing_fingerprints(snapshot := output.workspace.load(), progress)
        groups = list_identical_work(snapshot)
    for group in groups:
        students = ", ".join(grade.student.id for grade in group.grades)
        print_text(f"{format_count(group.definition_count, 'definition')}: {students}")
    print_text(f"{format_count(len(groups), 'group')} with identical code.")


@click.command("term")
@click.argument("directories", metavar="DIR...", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, required=True, help="The CSV file to write.")
@options.term_policy
def term_command(directories: tuple[Path, ...], out: Path, policy: Path | None) -> None:
    """Write each student's total over several assignments."""
    rows = write_term(directories, out, policy)
    open_rows = [f"{row.student}  {' '.join(row.notes)}" for row in rows if row.total is None]
    print_list("No total, since a grade is open", open_rows, str(out))
    print_text(
        f"Wrote {format_count(len(rows), 'student')}, "
        f"{len(rows) - len(open_rows)} with a total: {out}"
    )


@click.command("serve")
@click.argument("directories", metavar="DIR...", nargs=-1, required=True, type=PATH)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8370,
    show_default=True,
    help="0 picks a free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on, as in a container.",
)
@options.term_policy
@options.course
@options.allow_unconfined
def serve_command(
    directories: tuple[Path, ...],
    port: int,
    host: str,
    policy: Path | None,
    course: Path | None,
    allow_unconfined: bool,
) -> None:
    """Review, mark by hand and close the term in a browser."""
    grade_options = GradeOptions(course, judges=JudgeOptions(allow_unconfined=allow_unconfined))
    serve_directories(directories, host, port, policy, grade_options, print_text)


COMMANDS = (
    demo_command, grade_command, report_command, export_command, feedback_command,
    replay_command, identical_command, term_command, serve_command,
)  # fmt: skip
