"""A connection to a session in this process, where a debugger can reach the submission."""

from collections.abc import Mapping
from types import TracebackType
from typing import Any

from autograder.judging.connection import Connection, Environment
from autograder.kit.failures import Wrong
from autograder.loader.interrupts import Interrupt
from autograder.protocol.messages import Load, Loaded, Request, Returned, Step
from autograder.protocol.peer import Blobs
from autograder.worker.session import Session


def _copy_blobs(reply: Returned, blobs: Blobs) -> tuple[Returned, Blobs]:
    return reply, list(map(bytearray, blobs))


class _DirectTransport:
    """The session's way to the judge. A failure stops the submission, and is raised after it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def exchange(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]:
        return _copy_blobs(*self._connection.serve(request, list(map(bytearray, blobs))))

    def request_product(self, tag: int, cached_count: int, vectors: bytes, size: int) -> bytes:
        try:
            return self._connection.serve_product(tag, cached_count, vectors)
        except Wrong as failure:
            self._connection.state.failure = self._connection.state.failure or failure
            raise Interrupt from None

    def announce(self, step: Step) -> None:
        """No other process watches the load."""


class LocalConnection(Connection):
    """Loads the submission from `directory`, or uses the `namespace` of a running notebook."""

    def __init__(
        self,
        environment: Environment,
        directory: str = "",
        namespace: Mapping[str, Any] | None = None,
        is_interactive: bool = False,
    ) -> None:
        super().__init__(environment)
        self._directory, self._namespace = directory, namespace
        self._session = Session(environment.assignment, _DirectTransport(self), in_process=True)
        self._session.is_interactive = is_interactive

    def load(self, request: Load) -> Loaded:
        if self._namespace is None:
            return self._session.load(request, self._directory)
        self._session.adopt(self._namespace)
        missing = {
            name: f"There is no function `{name}`. Has its cell been run?"
            for name in self.environment.assignment.definitions
            if not callable(self._namespace.get(name))
        }
        return Loaded([], {}, {}, missing, [])

    def exchange(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]:
        self._session.last_frames = []
        reply = _copy_blobs(*self._session.serve(request, list(map(bytearray, blobs))))
        if self.state.failure:
            self.fail(self.state.failure)
        return reply

    def get_traceback(self) -> TracebackType | None:
        """Return the submission's frames in what the last request raised, for a debugger."""
        traceback = None
        for frame, line_number in reversed(self._session.last_frames):
            traceback = TracebackType(traceback, frame, frame.f_lasti, line_number)
        return traceback
