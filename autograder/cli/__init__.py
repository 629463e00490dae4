"""The command line.

Commands import the API lazily, so that --help and each command start quickly.
"""

import click

from autograder import __version__
from autograder.cli import authoring, decisions, grading
from autograder.common.terminal import run_command
from autograder.practice.command import check_command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def autograder() -> None:
    """A course on spectral algorithms, and the harness that grades it. Start with `demo`."""


def main() -> None:
    for command in (check_command, *grading.COMMANDS, *decisions.COMMANDS, *authoring.COMMANDS):
        autograder.add_command(command)
    run_command(autograder)
