"""Describing to the judge why a request raised."""

from traceback import walk_tb

from autograder.loader.interrupts import CpuTimeExceeded, InputRequested
from autograder.loader.tracebacks import Frames, format_error, format_frames
from autograder.protocol.messages import Cause, Raised, ValueTooLargeError
from autograder.worker.guard import ForbiddenCall


def _find_cause(error: BaseException, names: list[str], is_stub: bool) -> Cause:
    if isinstance(error, CpuTimeExceeded):
        return Cause.TIMEOUT
    modules = (frame.f_globals.get("__name__") for frame, _ in walk_tb(error.__traceback__))
    if isinstance(error, InputRequested) or "pdb" in modules or "BdbQuit" in names:
        return Cause.PROMPT
    if isinstance(error, MemoryError):
        return Cause.MEMORY
    if isinstance(error, ValueTooLargeError):
        return Cause.TOO_LARGE
    if "NeedsEntriesError" in names:
        return Cause.NEEDS_ENTRIES
    return Cause.NOT_STARTED if is_stub else Cause.ERROR


def describe_failure(error: BaseException, frames: Frames, function: str) -> Raised:
    """Return the reply for `error`, without its value. `function` is the one called, if known."""
    lines = format_frames(frames)
    names = [base.__name__[:100] for base in type(error).__mro__[:20]]
    # A stub raises in its own body. A library or an unwritten helper may raise the same error.
    is_stub = (
        type(error) is NotImplementedError
        and bool(frames)
        and function in ("", frames[-1][0].f_code.co_name)
        and "NotImplementedError" in lines[-1]
    )
    if isinstance(error, CpuTimeExceeded):
        lines.insert(0, "It was running:")
    elif isinstance(error, InputRequested | ValueTooLargeError):
        lines.append(str(error))
    elif not isinstance(error, ForbiddenCall):
        lines.append(format_error(error))
    return Raised(
        cause=_find_cause(error, names, is_stub),
        names=names,
        trace="\n".join(lines).encode(errors="backslashreplace").decode(),
        location=(frames[-1][0].f_code.co_filename, frames[-1][1] or 0) if frames else None,
    )
