"""Arguments and options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)

directory = click.argument("directory", metavar="DIR", type=PATH)
course = click.option(
    "--course", type=PATH, help="The course. [default: the one you are in, else the bundled one]"
)
jobs = click.option(
    "-j", "--jobs", type=click.IntRange(1, 256), help="Judges to run at once. [default: one a core]"
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
allow_unconfined = click.option(
    "--allow-unconfined",
    is_flag=True,
    help="Continue where submissions cannot be confined. Only for code that you trust.",
)
roster = click.option("--roster", type=PATH, help="A sheet of the class, or a gradebook export.")
policy = click.option("--policy", type=PATH, help="A TOML file with the deadline and penalties.")
overrides = click.option(
    "--overrides", type=PATH, multiple=True, help="A sheet of points given by hand. Repeatable."
)
term_policy = click.option(
    "--policy", type=PATH, help="A TOML file with the term's weights, drops and slip days."
)
author = click.option("--by", "author", default="", help="Who decides. [default: your user name]")
reason = click.option(
    "--reason", default="", help="Why. Students read the reason for their points."
)
dry_run = click.option("--dry-run", "is_dry_run", is_flag=True, help="Only show what would change.")
