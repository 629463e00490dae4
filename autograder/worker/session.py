"""The worker's end of the connection: it loads a submission, and runs requests on it."""

import importlib
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any, NoReturn, Protocol

lazy from scipy.sparse.linalg import LinearOperator

from autograder.loader.interrupts import InputRequested, Interrupt, install_cpu_timer
from autograder.loader.module import CompiledSubmission, Loader
from autograder.loader.rewrites import OPERATOR_HOOK
from autograder.loader.tracebacks import Frames, filter_frames
from autograder.model.assignment import Assignment
from autograder.protocol.channel import FIRST_PRODUCT
from autograder.protocol.classes import find_by_name
from autograder.protocol.messages import (
    Cause,
    Load,
    Loaded,
    ProcessContext,
    Raised,
    Request,
    Returned,
    Step,
    ValueTooLargeError,
)
from autograder.protocol.peer import Blobs, Peer
from autograder.protocol.subclasses import create_subclass, get_inherited_attribute
from autograder.worker.failures import describe_failure
from autograder.worker.guard import install_guard
from autograder.worker.output import FEEDBACK_OUTPUT_LIMIT, TEST_OUTPUT_LIMIT, Capture
from autograder.worker.randomness import seed_global_generators
lazy from autograder.worker.operator import Operator, call_with_operator, to_operator
lazy from autograder.worker.products import ProductSource

_CAUSES_WITH_VALUE = (Cause.ERROR, Cause.NOT_STARTED, Cause.NEEDS_ENTRIES)
_CLASS_OPERATIONS: dict[str, Callable[..., Any]] = {
    "subclass": create_subclass,
    "super_getattr": get_inherited_attribute,
}


class JudgeTransport(Protocol):
    """How a session reaches the judge: over a channel, or by a call in the same process."""

    def exchange(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]: ...
    def request_product(self, tag: int, cached_count: int, vectors: bytes, size: int) -> bytes: ...
    def announce(self, step: Step) -> None: ...


@dataclass(frozen=True)
class _ForwardedOperator:
    """An operator that the submission passes to a function which the reference replaces."""

    value: Any


def _wrap_operator(value: Any) -> Any:
    """Mark a LinearOperator, or a student's object with `shape` and `@`, for forwarding."""
    if isinstance(value, LinearOperator):
        return _ForwardedOperator(value)
    is_library_type = type(value).__module__.partition(".")[0] in ("numpy", "scipy")
    if is_library_type or not (hasattr(value, "shape") and hasattr(value, "__matmul__")):
        return value
    return _ForwardedOperator(
        LinearOperator(
            value.shape, lambda x: value @ x.ravel(), lambda x: value.T @ x.ravel(), dtype=float
        )
    )


class _ForwardedStdin(io.TextIOBase):
    def __init__(self, session: Session) -> None:
        self._session = session

    def read(self, size: int | None = -1, /) -> Any:
        return self._session.request("stdin", "read", size)

    def readline(self, size: int | None = -1, /) -> Any:
        return self._session.request("stdin", "readline", size)


class Session(Peer):
    """`in_process` says that the session shares its process with the checks, as under pytest."""

    def __init__(
        self,
        assignment: Assignment,
        transport: JudgeTransport,
        shared_modules: Sequence[str] = (),
        in_process: bool = False,
    ) -> None:
        is_imported = assignment.suite is not None
        super().__init__(False, is_imported or assignment.copy_back, is_imported, shared_modules)
        self._assignment, self._transport, self._in_process = assignment, transport, in_process
        self._guard = install_guard(assignment.forbidden, assignment.packages)
        self._capture = Capture(TEST_OUTPUT_LIMIT if is_imported else FEEDBACK_OUTPUT_LIMIT)
        if is_imported and not in_process:
            self._capture.forward_records()
        self._reraise = (KeyboardInterrupt,) if in_process else ()
        self._lock = threading.RLock()
        self._compiled: CompiledSubmission | None = None
        self._loader: Loader | None = None
        self._active_importer = ExitStack()
        self._names: Mapping[str, Any] = {}
        self._adopted_globals: set[int] = set()
        self._library_objects: dict[int, tuple[int, Any]] = {}
        self._class_originals: dict[tuple[type, str], Any] = {}
        self._product_sources: list[ProductSource] = []
        self._context = ProcessContext()
        self._remaining_seconds, self._has_timer = 0.0, False
        self.is_interactive = False
        """Whether a debugger may be in use, so that output and `breakpoint` are left alone."""
        self.last_frames: Frames = []
        """In process: the submission's frames in what the last request raised."""

    def load(self, request: Load, directory: str = "") -> Loaded:
        """Run the submission's top level afresh."""
        if request.submission:
            self._compiled = CompiledSubmission(self._assignment, request.submission, directory)
        assert self._compiled
        seed_global_generators(b"loading")
        self._active_importer.close()
        loader = Loader(
            self._compiled, request, self._make_builtins(), self._transport.announce, self._reraise
        )
        self._loader, self._names = loader, vars(loader.module)
        self._active_importer.enter_context(loader.importer.activate())
        self._capture.reset()
        streams = self._capture.redirect_streams()
        try:
            loaded = loader.load()
        finally:
            sys.stdout, sys.stderr = streams
            if self._in_process:
                self._active_importer.close()
        if self.is_interactive:
            loader.builtins["breakpoint"] = breakpoint
        for name in request.substituted:
            self._substitute_reference(loader, name)
        return loaded

    def adopt(self, names: Mapping[str, Any]) -> None:
        """Use the functions that a running notebook has defined, in place of `load`."""
        self._names = names
        functions = (names.get(name) for name in self._assignment.definitions)
        self._adopted_globals = {id(getattr(each, "__globals__", names)) for each in functions}

    def _make_builtins(self) -> dict[str, Any]:
        def refuse_prompt(name: str) -> NoReturn:
            raise InputRequested(f"it calls {name}(), and there is no terminal to answer")

        def read_input(*args: Any) -> Any:
            if "input" in self._context.patched or "stdin" in self._context.patched:
                return self.request("input", *args)
            refuse_prompt("input")

        def print_values(*args: Any, **kwargs: Any) -> None:
            if "print" in self._context.patched and "file" not in kwargs:
                request = Request(operation="print", keywords=list(kwargs))
                self.send_request(request, (*args, *kwargs.values()))
            else:
                self._capture.print(*args, **kwargs)

        is_imported = self._assignment.suite is not None
        return {
            "print": print_values if is_imported else self._capture.print,
            "input": read_input,
            "breakpoint": lambda *_args, **_kwargs: refuse_prompt("breakpoint"),
            "display": lambda *values, **_: self._capture.print(*values, sep="\n"),
            OPERATOR_HOOK: None if is_imported else call_with_operator,
        }

    def _substitute_reference(self, loader: Loader, name: str) -> None:
        """Forward calls of the function `name` to the judge, under every name that it has."""

        def call_reference(*args: Any, **kwargs: Any) -> Any:
            request = Request(operation="call_reference", keywords=list(kwargs))
            return self.send_request(
                request, [name, *map(_wrap_operator, (*args, *kwargs.values()))]
            )

        original = vars(loader.module).setdefault(name, call_reference)
        for module in loader.importer.modules.values():
            names = vars(module)
            names.update({key: call_reference for key in names if names[key] is original})

    def _is_submission_frame(self, frame: FrameType) -> bool:
        if self._loader:
            return frame.f_builtins is self._loader.builtins
        return id(frame.f_globals) in self._adopted_globals

    def send_request(self, request: Request, values: Sequence[Any]) -> Any:
        with self._lock:
            self._report_cached_products()
            request.events = self._capture.take_events()
            return super().send_request(request, values)

    def exchange(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]:
        calls = self._guard.calls
        self._guard.calls = None if self._in_process else self._guard.calls
        try:
            return self._transport.exchange(request, blobs)
        finally:
            self._guard.calls = calls

    def _report_cached_products(self) -> None:
        for source in self._product_sources:
            source.report_cached_products()

    def perform(self, operation: str, values: list[Any], kwargs: dict[str, Any]) -> Any:
        if operation == "call_function":
            return self._names[values[0]](*values[1:], **kwargs)
        if operation == "import":
            assert self._loader
            name, main = values[0], self._loader.module
            return main if name == self._assignment.name else importlib.import_module(name)
        if operation in _CLASS_OPERATIONS:
            return _CLASS_OPERATIONS[operation](*values)
        if operation in ("setattr", "delattr") and isinstance(values[0], type):
            return self._patch_class(*values)
        return self.apply_operation(operation, values, kwargs)

    def _patch_class(self, target: type, name: str, *value: Any) -> None:
        """Set or delete an attribute. Deleting one that a test replaced restores the original.

        pytest's monkeypatch undoes a patch by deletion, since a mirror class shows no original.
        """
        if not value and (target, name) not in self._class_originals:
            delattr(target, name)
            return
        if value and name in vars(target):
            self._class_originals.setdefault((target, name), vars(target)[name])
        setattr(target, name, value[0] if value else self._class_originals.pop((target, name)))

    def serve(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]:
        """Run a request of the judge, and return the reply."""
        if self.depth:
            return self._pack_reply(*self._run_request(request, blobs))
        if request.start:
            seed_global_generators(request.start.seed)
            self._capture.reset()
            self._remaining_seconds, self._has_timer = request.start.seconds, install_cpu_timer()
        if request.context:
            self._apply_context(request.context)
        self._product_sources = []
        self._guard.calls = forbidden_calls = list[str]()
        streams = (
            (sys.stdout, sys.stderr) if self.is_interactive else self._capture.redirect_streams()
        )
        stdin = sys.stdin
        if "stdin" in self._context.patched:
            sys.stdin = _ForwardedStdin(self)
        start = time.process_time()
        try:
            with self._activate_importer():
                reply, result = self._run_request(request, blobs)
        finally:
            (sys.stdout, sys.stderr), sys.stdin, self._guard.calls = streams, stdin, None
        if forbidden_calls:  # It counts even if the submission caught the exception.
            reply = reply if isinstance(reply, Raised) else Raised()
            reply.cause, reply.names, result = Cause.FORBIDDEN, forbidden_calls[:1], None
        reply.seconds = max(0.0, time.process_time() - start)
        self._remaining_seconds -= reply.seconds
        return self._pack_reply(reply, result)

    def _apply_context(self, context: ProcessContext) -> None:
        for module, seed in context.seeds:
            importlib.import_module(module).seed(seed)
        for name in self._context.environment:
            os.environ.pop(name, None)
        os.environ.update(context.environment)
        os.chdir(context.directory)
        sys.argv, self._context = context.arguments, context

    def _activate_importer(self) -> AbstractContextManager[None]:
        return (
            self._loader.importer.activate() if self._in_process and self._loader else nullcontext()
        )

    def _run_request(self, request: Request, blobs: Blobs) -> tuple[Returned, Any]:
        is_timed, function = self._has_timer and not self.depth, ""
        self.depth += 1
        try:
            try:
                if is_timed:
                    signal.setitimer(signal.ITIMER_PROF, max(self._remaining_seconds, 1e-3))
                values, kwargs = self.read_request(request, blobs)
                function = values[0] if request.operation == "call_function" else ""
                return Returned(), self.perform(request.operation, values, kwargs)
            finally:
                if is_timed:
                    signal.setitimer(signal.ITIMER_PROF, 0)
        except self._reraise:
            raise
        except BaseException as error:
            frames = filter_frames(error, self._is_submission_frame)
            reply = describe_failure(error, frames, function)
            self.last_frames = frames if self._in_process else []
            has_value = reply.cause in _CAUSES_WITH_VALUE and not isinstance(error, Interrupt)
            return reply, error.with_traceback(None) if has_value else None
        finally:
            self.depth -= 1

    def _pack_reply(self, reply: Returned, result: Any) -> tuple[Returned, Blobs]:
        with self._lock:
            with suppress(Interrupt):  # In process, this is how a spent budget stops a product.
                self._report_cached_products()
            try:
                blobs = self.pack(reply, [result])
            except Exception as error:
                return self.reject_result(error), []
            reply.events = self._capture.take_events()
            return reply, blobs

    @staticmethod
    def reject_result(error: Exception) -> Raised:
        """Return the reply for a result that cannot be encoded."""
        is_too_large = isinstance(error, ValueTooLargeError | MemoryError | RecursionError)
        reply = describe_failure(error, [], "")
        reply.cause, reply.values = Cause.TOO_LARGE if is_too_large else Cause.ERROR, [None]
        return reply

    def encode_object(self, value: Any) -> tuple[str, Sequence[Any]]:
        if type(value) is _ForwardedOperator:
            operator = to_operator(value.value)
            return "@operator", [*map(int, operator.shape), operator._matmat, operator._rmatmat]
        if id(value) in self._library_objects:
            return "@yours", [self._library_objects[id(value)][0]]
        return super().encode_object(value)

    def decode_object(self, tag: str, items: list[Any]) -> Any:
        if tag == "@operator":
            return self._create_operator(*items)
        if tag == "@library":
            handle, module, name = items
            value = importlib.import_module(module)
            value = find_by_name(module, name) if name else value
            if not isinstance(value, type):
                self._library_objects[id(value)] = handle, value
            return value
        return super().decode_object(tag, items)

    def _create_operator(self, index: int, rows: int, columns: int, is_symmetric: bool) -> Any:
        tag, request = FIRST_PRODUCT + 2 * index, self._transport.request_product
        sides = [ProductSource(tag, (rows, columns), request, self._lock)]
        if not is_symmetric:
            sides.append(ProductSource(tag + 1, (columns, rows), request, self._lock))
        self._product_sources += sides
        transposed: Callable[[Any], Any] | None = None if is_symmetric else sides[1].multiply
        return Operator((rows, columns), sides[0].multiply, transposed)

    def resolve_class(self, module: str, qualified_name: str) -> type | None:
        if module in self._shared_modules:
            importlib.import_module(module)
        return super().resolve_class(module, qualified_name)
