"""`check --watch`: checking again whenever a file is saved."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from autograder.common.errors import InputError
from autograder.common.terminal import print_text
from autograder.submissions.sources import is_code_file
from autograder.submissions.working_copy import list_nearby_files

POLL_INTERVAL_SECONDS = 0.25


def _read_modification_times(directory: Path) -> dict[Path, int]:
    times = {}
    with suppress(OSError):  # An editor may be replacing a file right now.
        for path in list_nearby_files(directory):
            if is_code_file(path.name):
                times[path] = path.stat().st_mtime_ns
    return times


def watch_directory(directory: Path, run: Callable[[], object]) -> NoReturn:
    """Call `run` now, and after each change to a source file. Ends by KeyboardInterrupt."""
    while True:
        times = _read_modification_times(directory)
        click.clear()
        try:
            run()
        except InputError as error:
            print_text(f"Error: {error}", fg="red")
        print_text("\nWatching for changes. Press Ctrl-C to stop.")
        while _read_modification_times(directory) == times:
            time.sleep(POLL_INTERVAL_SECONDS)
