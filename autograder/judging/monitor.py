"""Limits that are enforced from outside a worker, where its code cannot disable them."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import psutil

from autograder.model.assignment import MEMORY_LIMIT_MB
from autograder.model.checks import Outcome

POLL_INTERVAL_SECONDS = 0.02
"""How long the judge blocks on a worker before it polls the monitor."""
SCRATCH_LIMIT_MB = 256
SCRATCH_FILE_LIMIT = 15_000
"""Above the number of data files that one attempt may bring."""

_SAMPLE_INTERVAL_SECONDS = 0.05
_GRACE_SECONDS = 0.3
"""The worker's own timer fires first, since it can report the line that was running."""
_INITIAL_SIZE_MB = 350


class WorkerFailure(Exception):
    """A worker exceeded a limit, or died. The text completes a sentence about the submission."""

    def __init__(self, outcome: Outcome, predicate: str) -> None:
        super().__init__(predicate)
        self.outcome = outcome


class Monitor:
    """Measures a worker's CPU time and, separately, the time that it sleeps.

    A worker that waits for a core does neither, so load on the machine triggers no limit. Most
    checks end before the first sample.
    """

    def __init__(self, pid: int, scratch: Path, seconds: float) -> None:
        self._pid, self._scratch, self._seconds = pid, scratch, seconds
        self._started_at = self._sampled_at = time.monotonic()
        self._process: Any = None
        self._first_cpu = self._last_cpu = self._sleep_seconds = 0.0

    def poll(self, is_waiting: bool) -> None:
        """Raise WorkerFailure past a limit. `is_waiting` says that the judge is blocked."""
        now = time.monotonic()
        if now - self._sampled_at < _SAMPLE_INTERVAL_SECONDS:
            return
        elapsed = min(now - self._sampled_at, 2 * _SAMPLE_INTERVAL_SECONDS)
        try:
            process = self._process or psutil.Process(self._pid)
            cpu, status = sum(process.cpu_times()[:2]), process.status()
            resident_bytes = process.memory_info().rss
        except psutil.Error:
            return  # It has died, which the channel is about to report.
        if self._process is None:
            self._process, self._first_cpu = process, cpu
        # Windows reports every process as running.
        is_idle = psutil.WINDOWS or status not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        if is_waiting and is_idle and cpu == self._last_cpu:
            self._sleep_seconds += elapsed
        self._last_cpu = cpu

        limit, allowed = f"{self._seconds:g} s", self._seconds + _GRACE_SECONDS
        if cpu - self._first_cpu > allowed:
            raise WorkerFailure(Outcome.TIMEOUT, f"timed out: it used over {limit} of CPU time")
        if self._sleep_seconds > allowed or now - self._started_at > 100 * (self._seconds + 1):
            raise WorkerFailure(Outcome.TIMEOUT, f"timed out: it slept or waited for over {limit}")
        if resident_bytes > (MEMORY_LIMIT_MB + _INITIAL_SIZE_MB) << 20:
            raise WorkerFailure(
                Outcome.MEMORY, f"ran out of memory: the limit is {MEMORY_LIMIT_MB} MB"
            )
        if _exceeds_scratch_limits(self._scratch):
            raise WorkerFailure(
                Outcome.CRASH, f"wrote over {SCRATCH_LIMIT_MB} MB or {SCRATCH_FILE_LIMIT:,} files"
            )
        self._sampled_at = time.monotonic()


def _exceeds_scratch_limits(scratch: Path) -> bool:
    pending, file_count, size = [str(scratch)], 0, 0
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                file_count += 1
                size += entry.stat(follow_symlinks=False).st_size
                if file_count > SCRATCH_FILE_LIMIT or size > SCRATCH_LIMIT_MB << 20:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return False
