"""The judge's end of the connection to one worker."""

import builtins
import logging
import secrets
import sys
import warnings
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NoReturn

lazy from numpy import frombuffer

from autograder.common.errors import GraderFault
from autograder.common.hashing import derive_seed
from autograder.judging.diagnoses import explain_reply, quote_location
from autograder.judging.interface import SolutionInterface, is_allowed
from autograder.kit.failures import REMOTE_REPLY, Wrong
from autograder.kit.operators import Operator
from autograder.loader.interrupts import Interrupt
from autograder.model.assignment import Assignment
from autograder.model.attempts import Submission
from autograder.model.checks import Check, Outcome
from autograder.protocol.channel import FIRST_PRODUCT
from autograder.protocol.classes import find_by_name
from autograder.protocol.kinds import Kind
from autograder.protocol.messages import (
    Cause,
    CheckStart,
    Load,
    Loaded,
    Node,
    ProtocolError,
    Raised,
    Request,
    Returned,
    ValueTooLargeError,
)
from autograder.protocol.peer import Blobs, Peer
from autograder.protocol.proxies import UnsupportedError, is_proxy, make_forwarding_method
from autograder.worker.output import FEEDBACK_OUTPUT_LIMIT
lazy from autograder.judging.follow_through import create_forwarded_operator

CALLBACK_LIMIT = 2_000_000
"""Requests from a worker in one check."""
NESTING_LIMIT = 100
_CATCHABLE_CAUSES = (Cause.ERROR, Cause.NOT_STARTED, Cause.NEEDS_ENTRIES)
_RECOVERABLE_CAUSES = (Cause.FORBIDDEN, Cause.PROMPT)
"""The check fails, and the worker can serve the next one."""


@dataclass
class CheckState:
    """What one run of a check has done so far."""

    check: Check
    seed: object
    subject: str = "The submission"
    """What a diagnosis is about, such as "`lanczos`"."""
    request_count: int = 0
    callback_count: int = 0
    products: int = 0
    seconds: float = 0.0
    output: str = ""
    denied: list[str] = field(default_factory=list)
    """What the worker tried to do with the test's objects, and was not allowed to."""
    undo_log: list[tuple[Kind, Any, list[Any]]] = field(default_factory=list)
    failure: Exception | None = None
    """Decides the verdict even if the test catches it: a Wrong, or an UnsupportedError."""


@dataclass
class Environment:
    """What the connections for one submission share."""

    assignment: Assignment
    submission: Submission | None
    shared_modules: Sequence[str] = ()
    interface: SolutionInterface | None = None
    """None on a student's machine, where there is no solution and nothing to protect."""
    services: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """The operations that a worker may request by name, such as `input`."""
    before_request: Callable[[Connection, Request, Sequence[Any]], Sequence[Any]] | None = None
    after_request: Callable[[Request], None] | None = None
    was_killed: bool = False
    """A worker died as it would if something outside it had killed it."""


def _make_equality_method(name: str) -> Callable[..., Any]:
    """Forward `==` or `!=`, unless the object also claims to equal a random string."""
    forward, equal = make_forwarding_method(name), name == "__eq__"

    def compare(self: Any, other: Any) -> Any:
        result = forward(self, other)
        if result is equal or is_proxy(result):
            try:
                if forward(self, secrets.token_hex(8)) is result:
                    return not equal
            except Exception as error:
                if not hasattr(error, REMOTE_REPLY):
                    raise
        return result

    return compare


class Connection(Peer):
    """Subclasses provide the transport: a worker process, or a session in this process."""

    def __init__(self, environment: Environment) -> None:
        assignment = environment.assignment
        self._is_imported = assignment.suite is not None
        tracks_changes = self._is_imported or assignment.copy_back
        super().__init__(True, tracks_changes, self._is_imported, environment.shared_modules)
        self.environment = environment
        self.state: CheckState
        self.is_closed = self.has_served = self.has_seen_hidden = False
        self._started_state: CheckState | None = None
        self._operators: list[Operator] = []
        self._library_ids: set[int] = set()
        self._libraries = {*sys.stdlib_module_names, *assignment.packages}

    @abstractmethod
    def load(self, request: Load) -> Loaded:
        """Run the submission's top level. Raises WorkerFailure."""

    def close(self) -> None:
        self.is_closed = True

    def start_check(self) -> None:
        """Called before a check's first request."""

    def fail(self, failure: Exception, keeps_worker: bool = False) -> NoReturn:
        """End the check with `failure`, whether or not the test catches it."""
        self.state.failure = self.state.failure or failure
        if not keeps_worker:
            self.close()
        raise self.state.failure from None

    def explain(self, reply: Raised) -> Wrong:
        environment, state = self.environment, self.state
        location = quote_location(reply, environment.submission)
        return explain_reply(
            reply, state.subject, state.check.seconds, environment.assignment, location
        )

    def send_request(self, request: Request, values: Sequence[Any]) -> Any:
        state, environment = self.state, self.environment
        if state.failure:
            raise state.failure
        if self.is_closed:
            self.fail(Wrong("It uses an object of a worker that has ended.", "", Outcome.CRASH))
        state.request_count += 1
        if self.depth:
            return super().send_request(request, values)
        if self._started_state is not state:
            self._started_state, self.has_served = state, True
            self.has_seen_hidden = self.has_seen_hidden or state.check.hidden
            seed = derive_seed(state.seed, "call", state.check.id, 1).to_bytes(16, "big")
            request.start = CheckStart(state.check.seconds - state.seconds, seed)
            self.codec.undo_log = None if self._is_imported else state.undo_log
            self.start_check()
        if environment.before_request:
            values = environment.before_request(self, request, values)
        self._operators.clear()
        try:
            return super().send_request(request, values)
        finally:
            if environment.after_request and not self.is_closed:
                environment.after_request(request)

    def pack(self, message: Any, values: Sequence[Any]) -> Blobs:
        try:
            return super().pack(message, values)
        except ValueTooLargeError as error:
            self.fail(UnsupportedError(f"it passes {error}"))

    def unpack(self, message: Any, blobs: Blobs) -> list[Any]:
        try:
            if message.events:
                self._replay_events(message.events)
            return super().unpack(message, blobs)
        except ValueTooLargeError:
            self.fail(self.explain(Raised(cause=Cause.TOO_LARGE)))
        except ProtocolError as error:
            self._reject(error)

    def _reject(self, error: ProtocolError) -> NoReturn:
        diagnosis = f"{self.state.subject} returned a corrupt value."
        self.fail(Wrong(diagnosis, f"Cause: {error}", Outcome.CRASH))

    def read_reply(self, reply: Returned, blobs: Blobs) -> Any:
        state = self.state
        state.seconds += reply.seconds
        if type(reply) is Raised and reply.cause not in _CATCHABLE_CAUSES:
            keeps_worker = reply.cause in _RECOVERABLE_CAUSES and not self.depth
            self.unpack(reply, blobs)
            self.fail(self.explain(reply), keeps_worker)
        if state.seconds > state.check.seconds:
            self.fail(self.explain(Raised(cause=Cause.TIMEOUT)))
        values = self.unpack(reply, blobs)
        if len(values) != 1:
            self._reject(ProtocolError("a reply does not have one value"))
        if type(reply) is not Raised:
            return values[0]
        if not issubclass(type(values[0]), BaseException):
            self.fail(self.explain(reply))
        vars(values[0])[REMOTE_REPLY] = reply
        raise values.pop()

    def _replay_events(self, events: list[Node]) -> None:
        """Record the worker's output. For an imported suite, also repeat it in this process."""
        for event in events:
            match event.tag, event.items:
                case "stdout" | "stderr", [str(text)]:
                    self.state.output = (self.state.output + text)[: FEEDBACK_OUTPUT_LIMIT + 100]
                    if self._is_imported:
                        getattr(sys, event.tag).write(text)
                case "warning", [str(name), _, str(text)] if self._is_imported:
                    category = vars(builtins).get(name)
                    if isinstance(category, type) and issubclass(category, Warning):
                        warnings.warn(text, category, stacklevel=1)
                case "log", [str(name), int(level), str(text)] if self._is_imported:
                    logging.getLogger(name).log(level, "%s", text)

    def serve(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]:
        """Run a worker's request, such as a callback, and return the reply."""
        self.state.callback_count += 1
        if self.state.callback_count > CALLBACK_LIMIT or self.depth > NESTING_LIMIT:
            diagnosis = f"{self.state.subject} calls the test's functions too often or too deeply."
            self.fail(Wrong(diagnosis))
        self.depth += 1
        try:
            values, kwargs = self.read_request(request, blobs)
            try:
                reply, result = Returned(), self.perform(request.operation, values, kwargs)
            except GraderFault, Interrupt, KeyboardInterrupt:
                raise
            except BaseException as error:
                if self.state.failure:
                    raise self.state.failure from None
                reply, result = Raised(), error
            return reply, self.pack(reply, [result])
        finally:
            self.depth -= 1

    def perform(self, operation: str, values: list[Any], kwargs: dict[str, Any]) -> Any:
        if service := self.environment.services.get(operation):
            return service(*values, **kwargs)
        is_own = self.is_exported(values[0]) and id(values[0]) not in self._library_ids
        if is_own and is_allowed(operation, values, self.environment.interface):
            return self.apply_operation(operation, values, kwargs)
        if operation not in ("getattr", "setattr"):
            raise TypeError("a submission cannot do this with an object of the test")
        self.state.denied.append(
            f"the attribute {values[1]!r:.100} of a {type(values[0]).__name__}"
        )
        raise AttributeError(f"a submission cannot use {self.state.denied[-1]}")

    def serve_product(self, tag: int, cached_count: int, vectors: bytes | bytearray) -> bytes:
        """Count and compute the products of one frame. Raises ProtocolError, or Wrong."""
        index, transposed = divmod(tag - FIRST_PRODUCT, 2)
        if index >= len(self._operators):
            raise ProtocolError("a product names no operator")
        operator = self._operators[index]
        count, remainder = divmod(len(vectors), 8 * operator.shape[1 - transposed])
        if remainder or not (count or cached_count):
            raise ProtocolError("a product's vector has the wrong length")
        self.state.products += count + cached_count
        if cached_count:
            operator.count_products(cached_count)
        return operator.multiply(transposed == 1, frombuffer(vectors)).tobytes() if count else b""

    def choose_method(
        self, class_name: str, method_name: str, has_base_value: bool
    ) -> Callable[..., Any] | None:
        interface = self.environment.interface
        if interface is None and (has_base_value or not self._is_imported):
            return None
        if interface and not interface.defines_method(class_name, method_name, has_base_value):
            return None
        if method_name in ("__eq__", "__ne__"):
            return _make_equality_method(method_name)
        return make_forwarding_method(method_name)

    def _find_library_name(self, value: Any) -> tuple[str, str] | None:
        """Return the name under which the worker has its own copy of a library's object."""
        if is_proxy(value) or (isinstance(value, type) and issubclass(value, BaseException)):
            return None
        if type(value) is ModuleType:
            module, name = value.__name__, ""
        elif callable(value):
            module = getattr(getattr(value, "__objclass__", value), "__module__", None) or ""
            name = getattr(value, "__qualname__", "")
            if not isinstance(name, str) or find_by_name(str(module), name) is not value:
                return None
        else:
            return None
        return (module, name) if module.partition(".")[0] in self._libraries else None

    def encode_object(self, value: Any) -> tuple[str, Sequence[Any]]:
        if issubclass(type(value), Operator):
            self._operators.append(value)
            return "@operator", [
                len(self._operators) - 1,
                *map(int, value.shape),
                value.is_symmetric(),
            ]
        if library_name := self._find_library_name(value):
            self._library_ids.add(id(value))
            return "@library", [self.export(value), *library_name]
        return super().encode_object(value)

    def decode_object(self, tag: str, items: list[Any]) -> Any:
        if tag == "@operator" and "call_reference" in self.environment.services:
            return create_forwarded_operator(*items)
        return super().decode_object(tag, items)
