"""A real Dask scheduler and two workers on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support.commands import (
    WITHOUT_LANDLOCK,
    linux_only,
    make_command,
    make_unprivileged_prefix,
    wait_until,
)
from support.course import HALF, RIGHT
from support.files import read_grades, write_files

pytestmark = linux_only
DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SLOW_APPLY = "import time\ndef apply(A, x):\n    time.sleep(0.15)\n    return A @ x\n"


@pytest.fixture
def start_process(tmp_path):
    directory = write_files(tmp_path / "cluster", {".keep": ""})
    with ExitStack() as stack:

        def start(arguments, **options):
            options = {"cwd": directory, "stderr": subprocess.DEVNULL, **options}
            process = stack.enter_context(subprocess.Popen(arguments, **options))
            stack.callback(process.kill)
            return process

        yield start


@pytest.mark.parametrize("event", ["a worker is killed", "an unconfined worker joins"])
def test_cluster_gives_the_true_grades_or_a_fault(course, tmp_path, start_process, event):
    files = {f"{i:02d}.py": f"{(RIGHT, HALF)[i % 2]}{SLOW_APPLY}# {i}" for i in range(24)}
    path = tmp_path / "scheduler.json"
    start_process([*DASK, "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", path])
    wait_until(lambda: path.exists() and path.read_text().endswith("}"))
    address = json.loads(path.read_text())["address"]
    worker_command = [*DASK, "worker", address, *LOOPBACK, "--nthreads", "1", "--no-nanny"]
    is_killed = event == "a worker is killed"
    workers = [start_process(worker_command) for _ in range(2 if is_killed else 1)]

    download, output_directory = write_files(tmp_path / "in", files), tmp_path / "out"
    command = make_command(
        "grade", "tiny", download, "--out", output_directory, "--scheduler", address
    )
    process = start_process(command, cwd=course, stdout=subprocess.PIPE, text=True)
    next(line for line in process.stdout if line.startswith("Running"))
    if is_killed:
        workers[0].kill()
    else:
        start_process([*WITHOUT_LANDLOCK, *make_unprivileged_prefix(), *worker_command])
    output = process.communicate()[0]
    scores = [row["score"] for row in read_grades(output_directory).values()]
    if is_killed:
        assert scores == ["10", "7"] * 12
    else:
        assert "cannot confine submissions" in output
        assert all(score in ("", ("10", "7")[index % 2]) for index, score in enumerate(scores))
