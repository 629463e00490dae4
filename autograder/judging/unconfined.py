"""Workers with limits on time and memory but no confinement, for any operating system."""

import multiprocessing
import os
import shutil
import socket
import sys
import tempfile
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.judging.workers import WorkerProcess
from autograder.model.assignment import Assignment
from autograder.worker.guard import install_guard
from autograder.worker.process import (
    get_address_space,
    limit_memory,
    redirect_to_devnull,
    run_worker,
)
from autograder.worker.randomness import replace_system_entropy


def _exit_with_parent(parent: Any) -> None:
    parent.join()
    os._exit(1)


def _run_child(
    link: socket.socket, assignment: Assignment, shared_modules: Sequence[str], scratch: Path
) -> None:
    parent = multiprocessing.parent_process()
    threading.Thread(target=_exit_with_parent, args=[parent], daemon=True).start()
    os.chdir(scratch)
    redirect_to_devnull(0, 1, 2)
    sys.stdin = open(os.devnull)  # noqa: SIM115
    replace_system_entropy()
    install_guard(assignment.forbidden, assignment.packages)
    limit_memory(get_address_space())
    link.setblocking(True)
    run_worker(link, assignment, shared_modules)


class UnconfinedLauncher:
    """Forks where that is safe, and spawns elsewhere. A fork inherits the judge's memory."""

    def __init__(
        self, assignment: Assignment, shared_modules: Sequence[str], scratch: Path
    ) -> None:
        self.scratch = scratch
        self._arguments = assignment, shared_modules, scratch

    def start_worker(self) -> WorkerProcess:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        judge_end, worker_end = socket.socketpair()
        # pytest-timeout has a thread, which the child does not need.
        with worker_end, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            arguments = worker_end, *self._arguments
            process = context.Process(target=_run_child, args=arguments, daemon=True)
            process.start()

        def kill() -> int:
            process.kill()
            process.join()
            exit_code: int = process.exitcode
            process.close()
            return exit_code

        return WorkerProcess(judge_end, process.pid, kill)

    def clear_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(exist_ok=True)

    def grant_access(self, path: Path) -> None:
        """The workers have the judge's user id, so they have access already."""


def make_scratch_directory() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="autograder-scratch-", ignore_cleanup_errors=True)
