"""The commands that create, validate and release a course."""

import sys
import textwrap
from pathlib import Path

import click

from autograder.cli import options
from autograder.cli.display import ProgressBar, print_list, print_table
from autograder.cli.options import PATH
from autograder.common.files import write_atomic
from autograder.common.terminal import print_text
from autograder.common.text import format_count, format_points
lazy from autograder.api.authoring import (
    add_assignment,
    import_assignment,
    release_assignment,
    update_assignments,
)
lazy from autograder.api.validate import validate_course
lazy from autograder.authoring.courses import create_course
lazy from autograder.authoring.findings import Rule, format_junit
lazy from autograder.authoring.update import BACKUP_FILE


@click.command("validate")
@click.argument("assignments", nargs=-1)
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="Seeds to try.")
@click.option("--junit", "--junit-xml", type=PATH, help="Also write JUnit XML to this file.")
@options.course
@options.jobs
@options.scheduler
def validate_command(
    assignments: tuple[str, ...],
    seeds: int,
    junit: Path | None,
    course: Path | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Prove that right answers get full marks, and that wrong ones are caught."""
    with ProgressBar() as progress:
        validations = validate_course(assignments, seeds, course, jobs, scheduler, progress)
    print_text()
    print_table(
        [
            ["assignment", *Rule],
            *([each.assignment, *map(each.format_tally, Rule)] for each in validations),
        ],
        1,
    )
    for validation in validations:
        for (_, subject), finding in validation.findings.items():
            print_text(f"\n{validation.assignment}: {subject}", fg="red", bold=True)
            print_text(textwrap.indent(str(finding), "  "))
        print_list(f"{validation.assignment}: optional samples", validation.notes)
    if junit:
        write_atomic(junit, format_junit(validations))
    count = sum(len(validation.findings) for validation in validations)
    print_text(
        f"\n{format_count(count, 'finding') if count else 'No findings'} over "
        f"{format_count(seeds, 'seed')}."
    )
    sys.exit(1 if count else 0)


@click.command("release")
@click.argument("assignment")
@click.option(
    "--for", "target", type=click.Choice(["handout", "gradescope", "otter"]), required=True
)
@click.option("--out", type=PATH, required=True, help="The directory for the zip.")
@options.course
def release_command(assignment: str, target: str, out: Path, course: Path | None) -> None:
    """Write an assignment's zip for students, Gradescope or otter."""
    print_text(f"Wrote {release_assignment(assignment, target, out, course, ProgressBar())}")
    if target != "handout":
        print_text("It contains the hidden checks and the solution. Keep it from students.")


@click.command("init")
@options.directory
@click.option("--empty", "is_empty", is_flag=True, help="Leave out the six assignments.")
def init_command(directory: Path, is_empty: bool) -> None:
    """Create an editable copy of the course, with a fresh seed."""
    create_course(directory, is_empty)
    print_text(f"Created a course in {directory}. It contains solutions, so keep it private.")
    print_text(
        "Commands that you run inside it use it. Try: "
        f"autograder {'import --help' if is_empty else 'validate'}"
    )


@click.command("new")
@click.argument("name")
@options.course
def new_command(name: str, course: Path | None) -> None:
    """Add a minimal working assignment, to edit into your own."""
    print_text("\n".join(f"Wrote {path}" for path in add_assignment(name, course)))
    print_text(f"Edit these, and then run: autograder validate {name}")


@click.command("import")
@click.argument("name")
@click.option("--solution", type=PATH, required=True, help="A module, or a package's directory.")
@click.option("--tests", type=PATH, required=True, help="The hidden tests: a file or a directory.")
@click.option("--public-tests", type=PATH, help="The tests that students get.")
@click.option(
    "--stub", type=PATH, help="What students start from. [default: derived from the solution]"
)
@options.course
def import_command(
    name: str,
    solution: Path,
    tests: Path,
    public_tests: Path | None,
    stub: Path | None,
    course: Path | None,
) -> None:
    """Make an assignment of an existing pytest or unittest suite.

    Exits with 1 if a test had to be refused. The assignment then has the other tests.
    """
    result = import_assignment(name, solution, tests, public_tests, stub, course, ProgressBar())
    for heading, cases in (("Refused", result.refused), ("Skipped", result.skipped)):
        print_list(
            f"{heading}, and listed under [suite.excluded]",
            [f"{test}: {reason}" for test, reason in cases.items()],
        )
    print_list("The stub already passes", result.passed_by_stub)
    print_list("Students get these files too", result.given_files)
    assignment = result.assignment
    count = result.test_count - len(result.refused) - len(result.skipped)
    print_list(
        "Worth no points, since they have no @weight",
        [q.name for q in assignment.questions if not q.points],
    )
    print_text(
        f"\n{count} of {format_count(result.test_count, 'test')} pass in the sandbox, "
        "as under plain pytest."
    )
    print_text(
        f"{format_count(len(assignment.questions), 'question')} and "
        f"{format_points(assignment.max_points)} points, "
        f"which you can edit in assignments/{name}/assignment.toml."
    )
    print_text(f"Next: autograder grade {name} SUBMISSIONS --out DIR")
    sys.exit(1 if result.refused else 0)


@click.command("update")
@options.course
@options.dry_run
@click.option(
    "--markers",
    "writes_conflicts",
    is_flag=True,
    help="Write conflicts between markers, to resolve by hand.",
)
def update_command(course: Path | None, is_dry_run: bool, writes_conflicts: bool) -> None:
    """Merge this release's assignments into your course. Your seed and your edits stay."""
    updates = update_assignments(course, is_dry_run, writes_conflicts)
    for line in (*update.format_diff() for update in updates):
        print_text(line, fg={"+": "green", "-": "red"}.get(line[:1]))
    for update in updates:
        is_applied = not is_dry_run and (writes_conflicts or not update.conflicts)
        print_text(
            f"{update.name}: {format_count(len(update.new), 'file')} "
            f"{'updated' if is_applied else 'to update'}."
        )
        if update.conflicts:
            action = (
                "Resolve the markers there"
                if is_applied
                else "Nothing in it was changed. To resolve them by hand, give --markers"
            )
            print_text(
                f"  Your edits conflict in {', '.join(update.conflicts)}. {action}.", fg="red"
            )
    if not updates:
        print_text("The course is up to date.")
    elif not is_dry_run:
        print_text(f"Replaced files are kept in {BACKUP_FILE}. Next: autograder validate")
    sys.exit(1 if any(update.conflicts for update in updates) else 0)


COMMANDS = (
    validate_command,
    release_command,
    init_command,
    new_command,
    import_command,
    update_command,
)
