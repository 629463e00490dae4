"""The commands that list review items, and that record and undo decisions."""

import inspect
from collections import Counter
from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.cli.display import format_changes, format_command, print_list, print_table
from autograder.common.errors import InputError
from autograder.common.terminal import print_text
from autograder.common.text import format_choices, format_count, format_points, to_single_line
lazy from autograder.api.decide import Recorded, Signature, decide, list_history, undo_decisions
lazy from autograder.api.directory import open_directory
lazy from autograder.api.review import ANSWERS, Settlement, list_items, settle_items
lazy from autograder.grading.compute import Gradebook
lazy from autograder.grading.requests import REQUESTS, list_parameters
lazy from autograder.grading.review import ITEM_TITLES, ItemKind, ReviewItem


def _print_recorded(recorded: Recorded, directory: Path, is_dry_run: bool) -> None:
    for decision in recorded.decisions[:5]:
        print_text(
            to_single_line(": ".join(filter(None, (decision.student, decision.action.describe()))))
        )
    if len(recorded.decisions) > 5:
        print_text(f"and {len(recorded.decisions) - 5} more")
    print_list("Would change" if is_dry_run else "Changed", format_changes(recorded.changes))
    summary = "" if recorded.changes else "No score changes. "
    undo = f"To undo: {format_command('undo', directory, recorded.id_range)}"
    print_text(f"\n{summary}{'Nothing was recorded.' if is_dry_run else undo}")


def _print_item(item: ReviewItem, gradebook: Gradebook, directory: Path) -> None:
    grade = gradebook.by_id[item.student]
    score = "none" if grade.provisional_score is None else format_points(grade.provisional_score)
    who = f"{item.student} {grade.student.name}".strip()
    print_text(
        to_single_line(f"{who}: {ITEM_TITLES[item.kind]} (provisional score: {score})"), bold=True
    )
    for line in item.evidence:
        print_text(f"  {to_single_line(line)}")
    for option in item.options:
        kind = ("--kind", item.kind) if len(grade.items) > 1 and len(option.arguments) == 1 else ()
        arguments = (*kind, *option.arguments)
        ordered = (
            (*arguments, "--", item.student)
            if item.student.startswith("-")
            else (item.student, *arguments)
        )
        print_text(to_single_line(f"  {option.label}:"))
        print_text(
            to_single_line(f"    {format_command('review', directory, *ordered)}"), fg="cyan"
        )
    print_text()


def _print_items(items: list[ReviewItem], gradebook: Gradebook, directory: Path) -> None:
    for item in items:
        _print_item(item, gradebook, directory)
    print_text(f"{format_count(len(items), 'review item')}." if items else "Nothing needs review.")
    for kind, count in Counter(item.kind for item in items).items():
        if count > 1:
            command = format_command("review", directory, "--kind", kind)
            print_text(
                f"To take the first choice for all {count} of kind {kind}: {command} --accept"
            )
            if kind is ItemKind.UNMATCHED:
                print_text(f"To match each that has one suggestion: {command} --suggested")


@click.command("review")
@options.directory
@click.argument("student", required=False)
@click.option("--kind", help="Only the items of this kind, such as missing_time.")
@click.option(
    "--accept", is_flag=True, help="Take the first choice, which gives the provisional score."
)
@click.option("--keep", is_flag=True, help="Keep an override although the work has changed.")
@click.option(
    "--reject", is_flag=True, help="Remove such an override, or refuse a draft or a guess."
)
@click.option(
    "--suggested", is_flag=True, help="Match each submitter that has exactly one suggestion."
)
@click.option("--file", metavar="PATH", help="Grade this file.")
@click.option("--attempt", type=int, metavar="N", help="Grade this attempt.")
@click.option("--match", metavar="ID", help="STUDENT's submission is that of this person.")
@click.option(
    "--submitted", metavar="TIME", help="When the work was submitted, as 2027-03-05T09:30."
)
@options.author
@options.reason
@options.dry_run
def review_command(
    directory: Path,
    student: str | None,
    kind: str | None,
    author: str,
    reason: str,
    is_dry_run: bool,
    **given: Any,
) -> None:
    """List what keeps a grade open, with the commands that settle it; or record a decision."""
    if kind is not None and kind not in ItemKind:
        raise InputError(f"--kind {kind!r} is unknown. {format_choices(kind, ItemKind)}")
    answers = [answer for answer in ANSWERS if given.pop(answer)]
    if len(answers) > 1:
        raise InputError(f"Give only one of --{' and --'.join(answers)}.")
    settlement = Settlement(next(iter(answers), None), **given)
    with open_directory(directory) as output:
        if settlement == Settlement():
            gradebook = output.workspace.load().gradebook
            output.publish_change()
            _print_items(list_items(gradebook, student, kind), gradebook, directory)
            return
        recorded = settle_items(
            output, student, kind, settlement, Signature(author, reason, is_dry_run)
        )
    _print_recorded(recorded, directory, is_dry_run)
    if remaining := len(recorded.gradebook.items):
        print_text(f"{format_count(remaining, 'review item')} left.")


class _DecideGroup(click.Group):
    """Builds one subcommand for each request, from its signature and its docstring."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(REQUESTS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in REQUESTS:
            return None

        @options.author
        @options.reason
        @options.dry_run
        def run_request(author: str, reason: str, is_dry_run: bool, **arguments: Any) -> None:
            directory = ctx.params["directory"]
            with open_directory(directory) as output:
                recorded = decide(
                    output, cmd_name, arguments, Signature(author, reason, is_dry_run)
                )
            _print_recorded(recorded, directory, is_dry_run)

        parameters: list[click.Parameter] = [
            click.Argument([name])
            if default is inspect.Parameter.empty
            else click.Option(
                [f"--{name.replace('_', '-')}"],
                default=default,
                is_flag=default is False,
                multiple=default == (),
            )
            for name, default in list_parameters(cmd_name).items()
        ]
        settings = {"ignore_unknown_options": True}  # So that -2 is a number of points.
        build = click.command(
            cmd_name, help=REQUESTS[cmd_name].__doc__, params=parameters, context_settings=settings
        )
        return build(run_request)


@click.command("decide", cls=_DecideGroup, context_settings={"max_content_width": 120})
@options.directory
def decide_command(directory: Path) -> None:
    """Record a decision on one student, or on the whole class."""


@click.command("history")
@options.directory
@click.argument("student", required=False)
def history_command(directory: Path, student: str | None) -> None:
    """List the decisions, or those about one student."""
    with open_directory(directory) as output:
        snapshot = output.workspace.load()
    rows = [["number", "time (UTC)", "by", "student", "decision", "reason"]]
    for decision, is_active in list_history(
        snapshot, snapshot.gradebook.find_grade(student) if student else None
    ):
        time, action = decision.made_at[:16].replace("T", " "), decision.action.describe()
        description = action if is_active else f"(undone) {action}"
        rows.append(
            [
                str(decision.id),
                time,
                decision.author,
                decision.student or "everyone",
                description,
                decision.reason,
            ]
        )
    if len(rows) > 1:
        print_table(rows, text_column_count=len(rows[0]))
    else:
        print_text("There are no decisions.")


@click.command("undo")
@options.directory
@click.argument("numbers", metavar="NUMBER...", nargs=-1, required=True)
@options.author
@options.reason
@options.dry_run
def undo_command(
    directory: Path, numbers: tuple[str, ...], author: str, reason: str, is_dry_run: bool
) -> None:
    """Undo decisions by their numbers in `history`, such as 7 or 12-40."""
    with open_directory(directory) as output:
        recorded = undo_decisions(output, numbers, Signature(author, reason, is_dry_run))
    _print_recorded(recorded, directory, is_dry_run)


COMMANDS = (review_command, decide_command, history_command, undo_command)
