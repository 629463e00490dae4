"""A judge process: it collects one assignment's checks, and then runs one job after another.

Requests arrive pickled on standard input from the command, which it trusts. Nothing from a worker
is ever unpickled.
"""

import functools
import gc
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext, suppress
from pathlib import Path
from typing import Any

from autograder.common.errors import GraderFault, InputError
from autograder.common.files import write_files
from autograder.execution.jobs import Bundle, Job, Plan, get_engine_version
from autograder.judging.workers import Launcher
from autograder.loader.interrupts import limit_cpu_time
from autograder.model.attempts import Submission
from autograder.model.checks import Check, Judgement, Verdict
from autograder.model.course import PUBLIC_ROOT, REFERENCE_ROOT
from autograder.model.layout import list_shared_modules, select_given_files
from autograder.sandbox.client import ForkServer, open_fork_server
from autograder.sandbox.control import Ready

# Lazy, so that the fork server starts first, and warms up while these load.
lazy from autograder.execution.trivial import TrivialStudent
lazy from autograder.judging.imported_suite import HIDDEN_SIDE, PUBLIC_SIDE, ImportedSuite
lazy from autograder.judging.interface import read_interface
lazy from autograder.judging.kit_suite import KitSuite, use_kit_suite
lazy from autograder.judging.schedule import Scheduler
lazy from autograder.judging.staging import create_reference, create_student
lazy from autograder.judging.student import Student
lazy from autograder.judging.unconfined import UnconfinedLauncher, make_scratch_directory
lazy from autograder.worker.guard import find_forbidden
lazy from autograder.worker.process import redirect_to_devnull
lazy from autograder.worker.randomness import replace_system_entropy

_CHECK_CPU_SECONDS = 60
"""What one kit check may use in the judge."""
_MIN_FREE_BYTES = 1 << 20

type _RunChecks = Callable[[Student, list[Check], Job], dict[str, Verdict]]


class _Judge:
    def __init__(
        self, bundle: Bundle, root: Path, launcher: Launcher, given: dict[str, bytes]
    ) -> None:
        self._bundle, self._assignment = bundle, bundle.assignment
        self._root, self._launcher, self._given = root, launcher, given
        self._server = launcher if isinstance(launcher, ForkServer) else None
        self._interface = read_interface(bundle.solution.files if bundle.solution else {})

    def _create_student(self, submission: Submission) -> Student:
        return create_student(
            self._assignment, submission, self._launcher, self._given, self._interface
        )

    def serve(self, receive: Callable[[], Job], reply: Callable[[object], None]) -> None:
        """Send the plan, and then a judgement for each job, until `receive` is interrupted."""
        find_forbidden(self._assignment.forbidden)  # An invalid pattern gets its error here.
        public, reference = self._root / PUBLIC_ROOT, self._root / REFERENCE_ROOT
        if not self._assignment.suite:
            write_files(self._root, self._bundle.files)
            use_kit_suite(
                self._assignment,
                [side / self._assignment.name for side in (public, reference)],
                lambda suite: self._serve_jobs(
                    suite.checks, functools.partial(self._run_kit_checks, suite), receive, reply
                ),
            )
            return
        write_files(public, self._bundle.get_files(PUBLIC_ROOT))
        write_files(reference, self._given | self._bundle.get_files(REFERENCE_ROOT))
        replace_system_entropy()
        roots = {PUBLIC_SIDE: public, HIDDEN_SIDE: reference}
        imported = ImportedSuite(self._assignment, roots, self._launcher, self._server is not None)
        assert self._bundle.solution
        with closing(self._create_student(self._bundle.solution)) as solution:
            is_refused = self._bundle.confine and self._get_ready().unprotected
            checks = [] if is_refused else imported.collect_checks(solution)
        self._serve_jobs(
            checks,
            lambda s, chosen, job: imported.run_checks(s, chosen, job.seed, job.deadline),
            receive,
            reply,
        )

    def _get_ready(self) -> Ready:
        return self._server.wait_until_ready() if self._server else Ready("none", "it needs Linux")

    def _serve_jobs(
        self,
        checks: list[Check],
        run_checks: _RunChecks,
        receive: Callable[[], Job],
        reply: Callable[[object], None],
    ) -> None:
        ready = self._get_ready()
        reply(Plan(checks, ready.confinement, ready.unprotected))
        gc.freeze()
        while True:
            job = receive()
            # The command asks only some judges for their plan. A cluster's worker may join later.
            if self._bundle.confine and ready.unprotected:
                raise GraderFault(f"A judge cannot confine submissions: {ready.unprotected}.")
            with self._server.pin_to_current_core() if self._server else nullcontext():
                reply(self._run_job(job, checks, run_checks))

    def _run_job(self, job: Job, checks: list[Check], run_checks: _RunChecks) -> Judgement:
        selected = None if job.check_ids is None else set(job.check_ids)
        checks = [check for check in checks if selected is None or check.id in selected]
        # Something outside may have killed a worker, as the kernel does when memory runs out.
        for _ in range(2):
            student = self._create_student(job.submission)
            if job.trivial_kind:
                student = TrivialStudent(student, job.trivial_kind)
            with closing(student):
                verdicts = run_checks(student, checks, job)
            if not student.environment.was_killed:
                break
        self._launcher.clear_scratch()
        has_failures = not all(verdict.passed for verdict in verdicts.values())
        if has_failures and shutil.disk_usage(self._launcher.scratch).free < _MIN_FREE_BYTES:
            raise GraderFault("The temporary directory is full. Free some space, or set TMPDIR.")
        return Judgement({check.id: verdicts[check.id] for check in checks}, student.notes)

    def _run_kit_checks(
        self, suite: KitSuite, student: Student, checks: list[Check], job: Job
    ) -> dict[str, Verdict]:
        def run_check(check: Check) -> Verdict:
            with limit_cpu_time(
                _CHECK_CPU_SECONDS * self._assignment.time_factor, is_enforced=True
            ):
                return suite.run_check(check, student, job.seed)

        scheduler = Scheduler(student, run_check, deadline=job.deadline)
        if self._bundle.solution and not job.trivial_kind:
            scheduler.create_reference = functools.partial(
                create_reference,
                self._assignment,
                self._bundle.solution,
                self._launcher,
                self._given,
            )
        scheduler.run(checks, job.failed_questions)
        return scheduler.verdicts


def _run_judge(bundle: Bundle, receive: Callable[[], Job], reply: Callable[[object], None]) -> None:
    assignment = bundle.assignment
    if (engine := get_engine_version(assignment.packages)) != bundle.engine:
        raise InputError(
            f"A judge has {engine}, but the command has {bundle.engine}. They must match."
        )
    given = select_given_files(bundle.get_files(PUBLIC_ROOT), assignment)
    modules = list_shared_modules(given, assignment)
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="autograder-checks-")))
        launcher: Launcher
        if sys.platform == "linux":
            secrets = [*bundle.secrets, str(root)]
            launcher = stack.enter_context(
                open_fork_server(assignment, modules, secrets, bundle.confine)
            )
        else:
            scratch = Path(stack.enter_context(make_scratch_directory())).resolve()
            launcher = UnconfinedLauncher(assignment, modules, scratch)
        _Judge(bundle, root.resolve(), launcher, given).serve(receive, reply)


def main() -> None:
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    redirect_to_devnull(0, 1)  # A check may print.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    temporary_directory = os.environ["TMPDIR"]

    def read_requests() -> None:
        """When the command ends or dies, interrupt the main thread, even during a job."""
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(source))
        signal.raise_signal(signal.SIGINT)
        requests.put(None)

    def reply(message: object) -> None:
        pickle.dump(message, sink)
        sink.flush()

    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=read_requests, daemon=True).start()
        try:
            _run_judge(requests.get(), requests.get, reply)
        except (InputError, GraderFault) as error:
            reply(error)
        except OSError as error:
            reply(GraderFault(f"A judge failed: {error}. Check the space in TMPDIR."))
    with suppress(OSError):  # It is this judge's alone, and the command may have died.
        os.rmdir(temporary_directory)
    os._exit(0)
