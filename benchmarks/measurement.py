"""The CPU time, wall time and peak memory of a command."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.common.processes import SINGLE_THREAD_VARIABLES

AUTOGRADER = [sys.executable, "-m", "autograder"]

# The same for every grader: one BLAS thread, cached bytecode, and this environment's programs.
os.environ.update(SINGLE_THREAD_VARIABLES)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: int
    """The peak of all its processes together, by proportional set size."""
    output: str
    exit_code: int


def list_process_tree(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def measure_command(
    command: list[str | Path], cwd: Path | None = None, timeout: float = 3600
) -> Cost:
    """Run `command`, and kill it after `timeout`. CPU time includes every awaited descendant."""
    sizes, is_done, before, start = [0], threading.Event(), os.times(), time.monotonic()
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, cwd=cwd, **pipes)

    def sample_memory() -> None:
        while not is_done.wait(0.5):
            size = 0
            for member in list_process_tree(process.pid):
                with suppress(psutil.Error):
                    size += member.memory_full_info().pss
                    if time.monotonic() - start > timeout:
                        member.kill()
            sizes.append(size)

    threading.Thread(target=sample_memory, daemon=True).start()
    output = process.communicate()[0].decode(errors="replace")
    is_done.set()
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(cpu, time.monotonic() - start, max(sizes) >> 20, output, process.returncode)


def measure_autograder(*arguments: str | Path, cwd: Path | None = None) -> Cost:
    """Run an `autograder` command, which must succeed."""
    cost = measure_command([*AUTOGRADER, *arguments], cwd)
    assert cost.exit_code == 0, cost.output
    return cost


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
