"""A connection to a worker in another process."""

import itertools
import logging

from autograder.common.errors import GraderFault
from autograder.judging.connection import Connection, Environment
from autograder.judging.diagnoses import explain_exit
from autograder.judging.monitor import POLL_INTERVAL_SECONDS, Monitor, WorkerFailure
from autograder.judging.workers import Launcher
from autograder.kit.failures import Wrong
from autograder.model.checks import Outcome
from autograder.protocol.channel import MESSAGE, Channel, ConnectionClosedError
from autograder.protocol.messages import (
    Load,
    Loaded,
    ProtocolError,
    Request,
    Returned,
    Step,
    ValueTooLargeError,
    WorkerMessage,
)
from autograder.protocol.peer import Blobs
from autograder.protocol.proxies import UnsupportedError

_START_TIMEOUT_SECONDS = 120
_BLOCKED_LIMIT = 1000
_TRANSPORT_ERRORS = (WorkerFailure, ConnectionClosedError, ProtocolError)
_logger = logging.getLogger(__name__)


class LoadFailure(WorkerFailure):
    """The worker failed while it ran the top-level statement `step`, or '' if that is unknown."""

    def __init__(self, failure: WorkerFailure, step: str) -> None:
        super().__init__(failure.outcome, str(failure))
        self.step = step


class RemoteConnection(Connection):
    def __init__(self, environment: Environment, launcher: Launcher) -> None:
        super().__init__(environment)
        self._launcher = launcher
        self._monitors: list[Monitor] = []
        self.exit_code = 0

    def start(self) -> None:
        """Start the worker, and wait until it is ready. Raises GraderFault."""
        self._worker = self._launcher.start_worker()
        _logger.debug("Started worker %d", self._worker.pid)
        self._worker.link.settimeout(POLL_INTERVAL_SECONDS)
        self._channel = Channel(self._worker.link, WorkerMessage, self._poll_monitors)
        self._monitors = [self._create_monitor(_START_TIMEOUT_SECONDS)]
        try:
            self._channel.receive_frame()
        except ConnectionClosedError, WorkerFailure:
            self.close()
            raise GraderFault(f"A worker did not start (exit code {self.exit_code}).") from None

    def close(self) -> None:
        if not self.is_closed:
            super().close()
            try:
                self.exit_code = self._worker.kill()
            finally:
                self._worker.link.close()

    def _create_monitor(self, seconds: float) -> Monitor:
        return Monitor(self._worker.pid, self._launcher.scratch, seconds)

    def _poll_monitors(self, is_waiting: bool = True) -> None:
        for monitor in self._monitors:
            monitor.poll(is_waiting)

    def _handle_worker_failure(self, error: Exception) -> WorkerFailure:
        """Kill the worker, and return what happened to it."""
        self.close()
        if isinstance(error, WorkerFailure):
            return error
        if isinstance(error, ProtocolError):
            return WorkerFailure(Outcome.CRASH, "crashed: it wrote to the grader's connection")
        self.environment.was_killed |= self.exit_code in (-9, -15)
        return WorkerFailure(*explain_exit(self.exit_code))

    def _receive_message(self) -> tuple[Step | Loaded | Request | Returned, Blobs]:
        """Serve products until the worker sends a message."""
        receive_frame, write = self._channel.receive_frame, self._channel.write
        for frame_count in itertools.count(1):
            tag, cached_count, body = receive_frame()
            if tag == MESSAGE:
                break
            write(self.serve_product(tag, cached_count, body))
            if frame_count % 32 == 0:
                self._poll_monitors(False)
        return self._channel.decode_message(body)

    def load(self, request: Load) -> Loaded:
        """Raises LoadFailure. Until the worker has served a check, `request.blocked` is updated."""
        assignment, step = self.environment.assignment, ""
        overall = self._create_monitor(4 * assignment.get_time_limit(scale=True))
        self._monitors = [overall, self._create_monitor(assignment.get_time_limit(scale=True))]
        self._started_state = None
        try:
            self._channel.send_message(request)
            while isinstance(message := self._receive_message()[0], Step):
                overall.poll(True)
                step = message.key
                if len(request.blocked) < _BLOCKED_LIMIT and not self.has_served:
                    request.blocked.update(message.blocked)
                seconds = assignment.get_time_limit(scale=message.is_import)
                self._monitors = [overall, self._create_monitor(seconds)]
            if not isinstance(message, Loaded):
                raise ProtocolError("a worker sent a reply while it was loading")
        except _TRANSPORT_ERRORS as error:
            raise LoadFailure(self._handle_worker_failure(error), step) from None
        return message

    def start_check(self) -> None:
        self._monitors = [self._create_monitor(self.state.check.seconds)]

    def exchange(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]:
        try:
            self._channel.send_message(request, blobs)
            while True:
                message, blobs = self._receive_message()
                self._poll_monitors(False)
                if isinstance(message, Returned):
                    return message, blobs
                if not isinstance(message, Request):
                    raise ProtocolError("a worker did not reply to a request")
                self._channel.send_message(*self.serve(message, blobs))
        except _TRANSPORT_ERRORS as error:
            failure = self._handle_worker_failure(error)
            self.fail(Wrong(f"{self.state.subject} {failure}.", "", failure.outcome))
        except ValueTooLargeError as error:
            self.fail(UnsupportedError(f"it passes {error}"))
        except Wrong as failure:  # An operator's budget is spent.
            self.fail(failure)
        except BaseException:
            self.close()  # The worker is in the middle of a request.
            raise
