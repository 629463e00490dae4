"""One submission as the checks see it, wherever its code runs."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any

import pytest
from msgspec.structs import replace
lazy import numpy as np

from autograder.common.errors import GraderFault
from autograder.common.hashing import derive_seed
from autograder.common.text import escape_controls, to_single_line
from autograder.judging.connection import CheckState, Connection, Environment
from autograder.judging.remote import LoadFailure
from autograder.kit.context import get_context
from autograder.kit.failures import REMOTE_REPLY, Wrong
from autograder.loader.interrupts import CpuTimeExceeded
from autograder.loader.module import NOTE_LIMIT
from autograder.model.checks import Check, Outcome, Verdict, make_fault_verdict
from autograder.protocol.messages import Load, Loaded, Request
from autograder.protocol.proxies import UnsupportedError
lazy from autograder.kit.formatting import format_value

_LOAD_ATTEMPTS = 12


def _format_call(function: str, args: Sequence[Any], kwargs: dict[str, Any]) -> str:
    shown = [*map(format_value, args), *(f"{key}={format_value(kwargs[key])}" for key in kwargs)]
    return f"Tried: {function}({', '.join(shown)})"


def _replace_generator(value: Any) -> Any:
    """Return a generator that is a one-way hash away from what the check draws from `value`."""
    if type(value) is not np.random.Generator:
        return value
    return np.random.default_rng(derive_seed(value.integers(1 << 62, size=2).tolist()))


def _format_traceback(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    frameworks = ("_pytest", "pluggy", "unittest", "autograder/judging", "autograder/protocol")
    own = [frame for frame in frames if not any(name in frame.filename for name in frameworks)]
    return "".join(traceback.format_list(own)) + f"{type(error).__name__}: {error}"


class Student:
    """Starts, loads and replaces workers as needed. `connect` returns a new connection."""

    def __init__(self, environment: Environment, connect: Callable[[], Connection]) -> None:
        self.environment, self.assignment = environment, environment.assignment
        self._connect = connect
        self.connection: Connection | None = None
        self.state: CheckState
        self.notes: tuple[str, ...] = ()
        self.shadowed: list[str] = []
        """The functions that use a name which a later statement rebinds."""
        self._request = Load(environment.submission)
        self._first_load: Loaded | None = None
        self._missing: dict[str, str] = {}
        self._load_error = ""
        self._is_loaded = False

    @property
    def is_fresh(self) -> bool:
        """Whether the next check gets a worker that has served no other."""
        return (
            self.connection is None or self.connection.is_closed or not self.connection.has_served
        )

    def close(self) -> None:
        """Kill the worker. The next request starts another."""
        connection, self.connection = self.connection, None
        if connection:
            connection.close()

    def reload(self, as_of: str = "", substituted: Sequence[str] = ()) -> None:
        """Run the top level again before the next request, with these options of `Load`."""
        is_changed = (as_of, list(substituted)) != (self._request.as_of, self._request.substituted)
        self._request.as_of, self._request.substituted = as_of, list(substituted)
        self._is_loaded = self._is_loaded and self.is_fresh and not is_changed

    def begin(self, check: Check, seed: object) -> None:
        """Start a run of `check`. No public check runs in a worker that has seen a hidden one."""
        self.state = CheckState(check, seed)
        if self.connection and self.connection.has_seen_hidden and not check.hidden:
            self.close()
        if self.connection:
            self.connection.state = self.state

    def get_connection(self) -> Connection:
        """Return a connection with the submission loaded. Raises Wrong if it cannot be loaded."""
        if self.state.failure:
            raise self.state.failure
        if not self._load_error and not (self._is_loaded and self._get_open_connection()):
            self._load()
        if self._load_error or self.connection is None:
            self.state.failure = Wrong(self._load_error, "", Outcome.MISSING)
            raise self.state.failure
        return self.connection

    def _get_open_connection(self) -> Connection | None:
        return self.connection if self.connection and not self.connection.is_closed else None

    def _load(self) -> None:
        """Load until a worker gets through, and record the statements that later loads skip."""
        request, reason = self._request, "too many of its top-level statements do not end"
        for _ in range(_LOAD_ATTEMPTS):
            reused = self._get_open_connection()
            self.connection = connection = reused or self._connect()
            connection.state, blocked_count = self.state, len(request.blocked)
            try:
                loaded = connection.load(replace(request, submission=None) if reused else request)
            except LoadFailure as failure:
                if not connection.has_served:
                    if not failure.step or failure.step in request.blocked:
                        reason = f"it {failure}"
                        break
                    request.blocked[failure.step] = f"it {failure}"
                continue
            # A worker that has seen an input could use this text to pass it on.
            if not connection.has_served:
                request.blocked.update(loaded.blocked)
                request.unneeded.update(loaded.unneeded)
            if (
                len(request.blocked) > blocked_count
                or loaded.blocked.keys() - request.blocked.keys()
            ):
                self.close()  # What an interrupted statement left half done must not reach a check.
                continue
            self._accept(loaded)
            return
        assert request.submission
        self._load_error = f"{request.submission.main} could not be loaded: {reason}."

    def _accept(self, loaded: Loaded) -> None:
        if self._first_load is None:
            self._first_load, self.shadowed = loaded, loaded.shadowed
            self.notes = tuple(map(to_single_line, loaded.notes[: NOTE_LIMIT + 1]))
        reasons = self._first_load.missing
        self._missing = {
            name: escape_controls(reasons.get(name, f"`{name}` is not defined."), 1000)
            for name in self.assignment.definitions
            if name in loaded.missing
        }
        self._is_loaded = True

    def require_definition(self, name: str) -> Connection:
        """Return a connection in which `name` is defined. Raises Wrong."""
        connection = self.get_connection()
        if name in self._missing:
            self.state.failure = Wrong(self._missing[name], "", Outcome.MISSING)
            raise self.state.failure
        return connection

    def call(self, function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Call a question's function. Returns its result, or raises its exception or Wrong."""
        self.state.subject = f"`{function}`"
        connection = self.require_definition(function)
        get_context().last_call = lambda: _format_call(function, args, kwargs)
        values = [function, *map(_replace_generator, (*args, *kwargs.values()))]
        try:
            return connection.send_request(
                Request(operation="call_function", keywords=list(kwargs)), values
            )
        except StopIteration as error:  # It would end a check's loop without a failure.
            connection.fail(connection.explain(getattr(error, REMOTE_REPLY)), keeps_worker=True)

    def get_attribute(self, name: str) -> Any:
        """Return a top-level name of the submission. Raises AttributeError or Wrong."""
        connection = self.get_connection()
        return connection.request(
            "getattr", connection.request("import", self.assignment.name), name
        )

    def to_failure(self, error: BaseException | None) -> BaseException | None:
        """Return the Wrong for a check that ended with `error`, or the grader's own error."""
        state = self.state
        error = state.failure or error
        if error is None or isinstance(error, Wrong | GraderFault | UnsupportedError):
            return error
        if (reply := vars(error).get(REMOTE_REPLY)) and self.connection:
            return self.connection.explain(reply)
        is_judges_own = isinstance(error, MemoryError | pytest.FixtureLookupError) or (
            isinstance(error, OSError) and not isinstance(error, FileNotFoundError)
        )
        if is_judges_own or not (state.request_count or self.assignment.suite):
            return error
        if isinstance(error, CpuTimeExceeded):
            return Wrong("The test timed out on this answer.", "", Outcome.TIMEOUT)
        if isinstance(error, AssertionError | pytest.fail.Exception):
            return Wrong("The answer does not meet this check.", _format_traceback(error))
        diagnosis = "The check could not use the answer. Is its type right, and is it returned?"
        return Wrong(diagnosis, _format_traceback(error))

    def make_verdict(self, error: BaseException | None) -> Verdict:
        """Return the verdict of the current check, which ended with `error`. Raises GraderFault."""
        state, failure = self.state, self.to_failure(error)
        if isinstance(failure, GraderFault):
            raise failure
        if failure is None:
            if state.request_count or self.assignment.suite:
                return Verdict(Outcome.PASSED, seconds=state.seconds, products=state.products)
            return make_fault_verdict("The check never called the submission.")
        if isinstance(failure, pytest.FixtureLookupError):
            return make_fault_verdict(f"The check uses {failure.argname!r}, which is no fixture.")
        if isinstance(failure, UnsupportedError):
            return make_fault_verdict(f"This test cannot run in the sandbox: {failure}.")
        if not isinstance(failure, Wrong):
            return make_fault_verdict(escape_controls(_format_traceback(failure)))
        call = None if failure.outcome is Outcome.NOT_STARTED else failure.call
        lines = [call() if call else "", failure.detail]
        lines += (f"It could not use {what}." for what in state.denied[-1:])
        return Verdict(
            failure.outcome,
            str(failure.diagnosis),
            escape_controls("\n".join(filter(None, lines))),
            escape_controls(state.output),
            state.seconds,
            state.products,
            location=escape_controls(failure.location),
        )


class StudentFunctions:
    """The `student` fixture: `student.f(x)` calls the submission's `f`."""

    def __init__(self, student: Student) -> None:
        self._student = student

    def __getattr__(self, name: str) -> Any:
        if name in self._student.assignment.definitions:
            return lambda *args, **kwargs: self._student.call(name, args, kwargs)
        if name.startswith("__"):
            raise AttributeError(name)
        return self._student.get_attribute(name)
