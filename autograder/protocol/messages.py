"""The messages between a judge and a worker, and the limits on them."""

from enum import StrEnum, auto
from typing import Annotated

from msgspec import Meta, Struct

from autograder.model.attempts import Submission

SIZE_LIMIT = 64 << 20
"""Bytes of arrays and byte strings in one message."""
HEAD_LIMIT = 16 << 20
"""Bytes of everything else in one message."""
DEPTH_LIMIT = 200
NODE_LIMIT = 500_000
"""Values in one message that are not None, bool, float, str or a 64-bit int."""
HANDLE_LIMIT = 500_000
"""Live objects that one process holds for the other."""
CLASS_LIMIT = 2000


class ProtocolError(Exception):
    """The other process sent a message that is invalid."""


class ValueTooLargeError(Exception):
    """A value exceeds a limit of the protocol. Nothing is ever truncated."""


class Node(Struct, array_like=True, gc=False):
    """A value that MessagePack has no exact type for."""

    tag: str
    items: list[Value]


Value = bool | int | float | str | Node | None


class Message(Struct, tag=True, array_like=True):
    pass


class Payload(Message):
    """A message with values. Their binary parts follow it on the channel."""

    values: list[Value] = []
    updates: list[Node] = []
    """The new state of mutable values that crossed earlier."""
    released_values: list[int] = []
    released_handles: list[int] = []
    blob_sizes: list[Annotated[int, Meta(ge=0)]] = []
    events: list[Node] = []
    """Output, warnings and log records since the last message."""


class CheckStart(Struct, array_like=True):
    seconds: float
    seed: bytes


class ProcessContext(Struct, array_like=True):
    """What an imported test has changed in the judge's process, for the worker to imitate."""

    patched: list[str] = []
    """Which of print, input and stdin the test has replaced."""
    seeds: list[tuple[str, int]] = []
    """The global generators that the test has seeded since the last request."""
    arguments: list[str] = []
    environment: dict[str, str] = {}
    directory: str = ""


class Request(Payload):
    """Apply `operation` to the first value. The last values belong to `keywords`."""

    operation: str = ""
    keywords: list[str] = []
    start: CheckStart | None = None
    """Set on the first request of a check."""
    context: ProcessContext | None = None
    """Set whenever it has changed."""


class Returned(Payload):
    seconds: Annotated[float, Meta(ge=0, le=1e9)] = 0.0


class Cause(StrEnum):
    ERROR = auto()
    NOT_STARTED = auto()
    NEEDS_ENTRIES = auto()
    PROMPT = auto()
    FORBIDDEN = auto()
    TIMEOUT = auto()
    MEMORY = auto()
    TOO_LARGE = auto()


class Raised(Returned):
    """The value, if there is one, is the exception."""

    cause: Cause = Cause.ERROR
    names: list[str] = []
    """The exception's classes, or the forbidden function."""
    trace: str = ""
    location: tuple[str, int] | None = None
    """The file and line of the innermost frame of the submission."""


class Load(Message):
    """Run the submission's top level afresh."""

    submission: Submission | None
    """None if this worker has it already."""
    blocked: dict[str, str] = {}
    """Statements that did not terminate, by key, each with the reason to give the student."""
    unneeded: dict[str, str] = {}
    """Slow statements that no function depends on, each with its error, if any."""
    as_of: str = ""
    """Skip the statements after this function's definition that rebind a name."""
    substituted: list[str] = []
    """The functions whose calls are forwarded to the judge, for follow-through marks."""


class Step(Message):
    """A top-level statement is about to run. If the worker dies now, that statement caused it."""

    key: str
    is_import: bool
    blocked: dict[str, str]


class Loaded(Message):
    notes: list[str]
    blocked: dict[str, str]
    unneeded: dict[str, str]
    missing: dict[str, str]
    """Why a name that the assignment requires is not defined."""
    shadowed: list[str]
    """The functions that use a name which a later statement rebinds."""


JudgeMessage = Load | Request | Returned | Raised
WorkerMessage = Step | Loaded | Request | Returned | Raised
