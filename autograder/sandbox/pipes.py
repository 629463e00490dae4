"""The link to a confined worker. A product costs a third less over pipes than over a socket."""

import os
import select
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import FileIO
from typing import Any
lazy import fcntl  # A judge imports this module on every system.

_CAPACITY = 1 << 18


class PipeLink:
    """Two pipes with the methods of a socket. Each Python call in them adds to every product."""

    def __init__(self, reader: int, writer: int) -> None:
        self.descriptors = reader, writer
        self.recv: Callable[[int], bytes] = partial(os.read, reader)
        self.recv_into: Callable[[Any], int] = FileIO(reader, closefd=False).readinto
        self.send: Callable[[Any], int] = partial(os.write, writer)

    def settimeout(self, seconds: float, /) -> None:
        (reader, writer), timeout_ms = self.descriptors, round(1000 * seconds)
        readable, writable = select.poll(), select.poll()
        readable.register(reader, select.POLLIN)
        writable.register(writer, select.POLLOUT)
        for descriptor in self.descriptors:
            os.set_blocking(descriptor, False)

        wait_until_readable, read = readable.poll, os.read

        def recv(size: int) -> bytes:
            wait_until_readable(timeout_ms)
            return read(reader, size)

        def recv_into(buffer: Any) -> int:
            readable.poll(timeout_ms)
            return os.readv(reader, [buffer])

        def send(data: Any) -> int:
            try:
                return os.write(writer, data)
            except BlockingIOError:
                writable.poll(timeout_ms)
                return os.write(writer, data)

        self.recv, self.recv_into, self.send = recv, recv_into, send

    def close(self) -> None:
        for descriptor in self.descriptors:
            os.close(descriptor)


def create_link_pair() -> tuple[PipeLink, PipeLink]:
    """Return the judge's end and the worker's end of a new link."""
    to_worker, to_judge = os.pipe(), os.pipe()
    for _, writer in (to_worker, to_judge):
        with suppress(PermissionError):  # This user has reached the kernel's limit on pipe memory.
            fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, _CAPACITY)
    return PipeLink(to_judge[0], to_worker[1]), PipeLink(to_worker[0], to_judge[1])
