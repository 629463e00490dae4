"""The judges of one process. `fetch_plan` and `run_job` are the tasks that an executor runs."""

import logging
import os
import pickle
import subprocess
import tempfile
import threading
from contextlib import suppress
from typing import Any

from autograder.common.errors import GraderFault
from autograder.common.processes import (
    MALLOC_VARIABLES,
    SINGLE_THREAD_VARIABLES,
    build_python_command,
)
from autograder.execution.jobs import Bundle, Job, Plan
from autograder.model.checks import Judgement

_ATTEMPTS = 3
_logger = logging.getLogger(__name__)


class _JudgeProcess:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.plan: Plan | None = None

    def start(self) -> None:
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        # It is removed here too, since a judge that is killed leaves the hidden checks in it.
        self._directory = tempfile.TemporaryDirectory(
            prefix="autograder-", ignore_cleanup_errors=True
        )
        os.chmod(self._directory.name, 0o711)
        variables = {"TMPDIR": self._directory.name, "PYTHONHASHSEED": "0", "MPLBACKEND": "Agg"}
        self._process = subprocess.Popen(
            build_python_command("autograder.execution.judge"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env=os.environ | MALLOC_VARIABLES | SINGLE_THREAD_VARIABLES | variables,
            start_new_session=True,
        )
        _logger.debug("Started judge %d for %s", self._process.pid, self.bundle.assignment.name)

    def request(self, message: Bundle | Job) -> Any:
        """Return the judge's reply. Raises GraderFault if it dies, or the error that it sends."""
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()
            reply = pickle.load(self._process.stdout)
        except OSError, ValueError, EOFError, pickle.UnpicklingError:
            self.interrupt()
            exit_code = self._process.wait()
            self._stderr.seek(0)
            stderr = self._stderr.read().decode(errors="replace")[-2000:]
            raise GraderFault(
                f"A judge died with exit code {exit_code}. {stderr}".strip()
            ) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def interrupt(self) -> None:
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def close(self) -> None:
        self.interrupt()
        self._process.wait()
        assert self._process.stdout
        self._process.stdout.close()
        self._stderr.close()
        self._directory.cleanup()


class JudgePool:
    """Starts one judge for each thread that needs one, and reuses the idle ones."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_JudgeProcess] = []
        self._running: set[_JudgeProcess] = set()
        self._generation = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """On a Dask worker, a pool stands for that worker's own."""
        return _get_cluster_pool, ()

    def _acquire_judge(self, bundle: Bundle) -> _JudgeProcess:
        with self._lock:
            matching = [judge for judge in self._idle if judge.bundle == bundle]
            if idle := next(reversed(matching or self._idle), None):
                self._idle.remove(idle)
        if idle and matching:
            return idle
        if idle:
            self._close_judge(idle)
        with self._lock:
            (judge := _JudgeProcess(bundle)).start()
            self._running.add(judge)
        return judge

    def _close_judge(self, judge: _JudgeProcess) -> None:
        judge.close()
        with self._lock:
            self._running.discard(judge)

    def _request(self, bundle: Bundle, job: Job | None) -> Any:
        """A judge that dies is replaced, and the job is run again from its start."""
        generation, remaining_attempts = self._generation, _ATTEMPTS
        while True:
            judge = self._acquire_judge(bundle)
            try:
                judge.plan = judge.plan or judge.request(bundle)
                reply = judge.request(job) if job else judge.plan
            except BaseException as error:
                self._close_judge(judge)
                remaining_attempts -= 1
                _logger.debug("A judge failed: %s", error)
                is_open = generation == self._generation
                if isinstance(error, GraderFault) and remaining_attempts and is_open:
                    continue
                raise
            with self._lock:
                self._idle.append(judge)
            return reply

    def fetch_plan(self, bundle: Bundle) -> Plan:
        plan: Plan = self._request(bundle, None)
        return plan

    def run_job(self, bundle: Bundle, job: Job) -> Judgement:
        judgement: Judgement = self._request(bundle, job)
        return judgement

    def close_judges(self) -> None:
        """Stop every judge. The tasks of busy ones end with a GraderFault."""
        with self._lock:
            self._generation += 1
            idle, running = self._idle.copy(), list(self._running)
            self._idle.clear()
        for judge in running:
            judge.interrupt()
        for judge in idle:
            self._close_judge(judge)


_CLUSTER_POOL = JudgePool()


def _get_cluster_pool() -> JudgePool:
    return _CLUSTER_POOL
