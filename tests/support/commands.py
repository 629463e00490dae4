"""Running commands, in a new process or in this one."""

import io
import os
import re
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

import psutil
import pytest

from autograder import cli

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    "import errno, os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW);"
    "f.add_rule(s.ERRNO(errno.ENOSYS), 444); f.load(); os.execvp(sys.argv[1], sys.argv[1:])",
]
"""Runs the rest of a command line as on a kernel that has no Landlock."""


def make_unprivileged_prefix():
    return ["unshare", "--user", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []


def make_command(*arguments):
    return [sys.executable, "-m", "autograder", *map(str, arguments)]


def run_process(arguments, code=0, env=None, **options):
    """Return the output of a command that must exit with `code`."""
    # As in a user's terminal: on CI, pytest prints each failure twice.
    excluded = re.compile("PYTEST_.*|CI|BUILD_NUMBER")
    inherited = {name: value for name, value in os.environ.items() if not excluded.fullmatch(name)}
    options = {"stdin": None if "input" in options else subprocess.DEVNULL, **options}
    result = subprocess.run(
        arguments, capture_output=True, timeout=240, env=inherited | (env or {}), **options
    )
    output = (result.stdout + result.stderr).decode(errors="replace")
    assert result.returncode == code, output
    return output


def spawn_cli(*arguments, **options):
    """Run `autograder` in a new process, and return its output."""
    output = run_process(make_command(*arguments), **options)
    assert "Traceback (most recent" not in output
    return output


def run_cli(*arguments, cwd=".", code=0):
    """Run `autograder` in this process, and return its output."""
    output = io.StringIO()
    with (
        chdir(cwd),
        patch.object(sys, "argv", ["autograder", *map(str, arguments)]),
        redirect_stdout(output),
        redirect_stderr(output),
        pytest.raises(SystemExit) as exit_info,
    ):
        cli.main()
    assert exit_info.value.code == code, output.getvalue()
    return output.getvalue()


def list_processes_using(directory):
    """Return the live processes whose TMPDIR is in `directory`."""
    return [
        process
        for process in psutil.process_iter(["environ", "status"])
        if (process.info["environ"] or {}).get("TMPDIR", "").startswith(str(directory))
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def wait_until(predicate, timeout=60):
    """Return the first true value of `predicate()`."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        assert time.monotonic() < deadline, f"the condition was still false after {timeout} s"
        time.sleep(0.02)
    return value
