"""Exceptions that stop a submission from inside its own process."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


class Interrupt(BaseException):
    """Not an Exception, so that a submission's `except Exception` does not catch it."""


class CpuTimeExceeded(Interrupt):
    pass


class InputRequested(Interrupt):
    """The submission called input() or breakpoint(), and there is no terminal."""


def _raise_time_exceeded(*_: object) -> NoReturn:
    raise CpuTimeExceeded


def install_cpu_timer() -> bool:
    """Make ITIMER_PROF raise CpuTimeExceeded. Returns False where that is not possible.

    The exception shows the student which line was running. It enforces nothing: the judge kills a
    worker that ignores it.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        return False
    signal.signal(signal.SIGPROF, _raise_time_exceeded)
    return True


@contextmanager
def limit_cpu_time(seconds: float, is_enforced: bool = False) -> Iterator[None]:
    """Raise CpuTimeExceeded in the block once it has used `seconds` of CPU time.

    With `is_enforced`, the process is killed at twice that, in case the block is stuck in C code.
    """
    if not install_cpu_timer():
        yield
        return
    outer = signal.setitimer(signal.ITIMER_PROF, max(seconds, 1e-3))
    if is_enforced:
        signal.setitimer(signal.ITIMER_VIRTUAL, 2 * seconds)
    try:
        yield
    finally:
        if is_enforced:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.setitimer(signal.ITIMER_PROF, *outer)
