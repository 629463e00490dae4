"""The main loop of a worker process."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder.model.assignment import MEMORY_LIMIT_MB, Assignment
from autograder.protocol.channel import Channel, Link
from autograder.protocol.messages import (
    JudgeMessage,
    Load,
    Request,
    Returned,
    Step,
    ValueTooLargeError,
)
from autograder.protocol.peer import Blobs
from autograder.worker.session import Session

OUT_OF_MEMORY_EXIT_CODE = 112
"""For a worker that has no memory left to send a reply."""


def get_address_space() -> int:
    """Return this process's virtual size in bytes, or 0 where that cannot be limited."""
    if sys.platform != "linux":
        return 0
    return int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")


def limit_memory(initial_size: int) -> None:
    """Limit the address space to MEMORY_LIMIT_MB above `initial_size`, unless that is 0."""
    with suppress(ImportError):
        import resource

        if initial_size:
            _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
            limit = initial_size + (MEMORY_LIMIT_MB << 20)
            limit = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def redirect_to_devnull(*descriptors: int) -> None:
    devnull = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(devnull, descriptor)
    os.close(devnull)


class _ChannelTransport:
    def __init__(self, link: Link, assignment: Assignment, shared_modules: Sequence[str]) -> None:
        self._channel = Channel(link, JudgeMessage)
        self.request_product = self._channel.request_product
        self.announce = self._channel.send_message
        self._session = Session(assignment, self, shared_modules)

    def exchange(self, request: Request, blobs: Blobs) -> tuple[Returned, Blobs]:
        self._channel.send_message(request, blobs)
        return self.serve_until_reply()

    def serve_until_reply(self) -> tuple[Returned, Blobs]:
        while True:
            message, blobs = self._channel.receive_message()
            if type(message) is Request:
                reply, blobs = self._session.serve(message, blobs)
                try:
                    self._channel.send_message(reply, blobs)
                except ValueTooLargeError as error:
                    self._channel.send_message(self._session.reject_result(error))
            elif type(message) is Load:
                self._channel.send_message(self._session.load(message))
            else:
                return message, blobs


def run_worker(link: Link, assignment: Assignment, shared_modules: Sequence[str]) -> NoReturn:
    """Serve requests on `link` until the judge closes it, and then exit."""
    exit_process = os._exit  # The submission may replace it.
    try:
        transport = _ChannelTransport(link, assignment, shared_modules)
        transport.announce(Step("", False, {}))  # Any failure before this is the grader's.
        transport.serve_until_reply()
    except MemoryError:
        exit_process(OUT_OF_MEMORY_EXIT_CODE)
    finally:
        exit_process(1)
