"""`autograder check`."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from autograder.common.terminal import run_command
lazy from autograder.practice.check import check_target
lazy from autograder.practice.target import find_target
lazy from autograder.practice.watch import watch_directory


@click.command("check")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("-q", "--question", "questions", multiple=True, help="Check only this question.")
@click.option("-a", "--assignment", help="The assignment of FILE, if it cannot be inferred.")
@click.option("--report", is_flag=True, help="Also write report.html, with plots of your results.")
@click.option("--watch", is_flag=True, help="Check again whenever you save a file.")
@click.option("--course", type=click.Path(path_type=Path), help="The course's directory.")
def check_command(
    file: Path | None,
    questions: tuple[str, ...],
    assignment: str | None,
    report: bool,
    watch: bool,
    course: Path | None,
) -> None:
    """Run the public checks on your file or notebook."""

    def run_checks() -> bool:
        return check_target(find_target(file, assignment, course), questions, report)

    if not watch:
        sys.exit(0 if run_checks() else 1)
    with suppress(KeyboardInterrupt):
        watch_directory(find_target(file, assignment, course).path.absolute().parent, run_checks)


def main() -> None:
    run_command(click.Group(commands=[check_command], help="Check your answers."))
