"""The process that workers are forked from. It never sees a submission, a check or a seed."""

import gc
import os
import resource
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from autograder.sandbox import privileges
from autograder.sandbox.confinement import confine_process
from autograder.sandbox.control import INTEGER, START, Ready, Setup
from autograder.sandbox.pipes import PipeLink
from autograder.sandbox.warmup import warm_up
from autograder.worker.process import limit_memory, redirect_to_devnull, run_worker
from autograder.worker.randomness import replace_system_entropy
lazy from autograder.sandbox.syscalls import load_filter

FILE_LIMIT_MB = 64
_RESOURCE_LIMITS = {
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_FSIZE: FILE_LIMIT_MB << 20,
    resource.RLIMIT_NOFILE: 64,
}


def _start_worker(link: PipeLink, setup: Setup, program: bytes, initial_size: int) -> NoReturn:
    try:
        privileges.exit_with_parent()
        # This replaces 3 and 4, the server's control socket and its /proc/self/statm.
        reader, writer = map(os.dup2, link.descriptors, (4, 3), strict=True)
        os.dup2(0, 2)
        os.closerange(5, 1 << 16)
        limit_memory(initial_size)
        if program:
            load_filter(program)
        else:
            os.setpgid(0, 0)
        run_worker(PipeLink(reader, writer), setup.assignment, setup.shared_modules)
    finally:
        os._exit(1)


def _kill_worker(pid: int) -> int:
    for kill in (os.killpg, os.kill):  # An unconfined worker may have children.
        with suppress(OSError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _serve_requests(
    control: socket.socket, setup: Setup, program: bytes, initial_size: int
) -> None:
    workers = set()
    with suppress(ConnectionError):
        while (message := socket.recv_fds(control, INTEGER.size, 2))[0]:
            (request,), reply = INTEGER.unpack(message[0]), 0
            if request == START:
                link = PipeLink(*message[1])
                if (reply := os.fork()) == 0:
                    _start_worker(link, setup, program, initial_size)
                link.close()
                workers.add(reply)
            elif request in workers:
                workers.remove(request)
                reply = _kill_worker(request)
            control.send(INTEGER.pack(reply))
    for pid in workers:
        _kill_worker(pid)


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    statm = os.open("/proc/self/statm", os.O_RDONLY)
    setup = msgspec.msgpack.decode(control.recv(1 << 20), type=Setup)
    redirect_to_devnull(0, 1)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    os.chdir(setup.scratch)
    os.umask(0o077)
    tempfile.tempdir = setup.scratch
    gc.disable()
    replace_system_entropy()
    warm_up(setup.assignment)

    with suppress(OSError):  # If the machine runs out of memory, the kernel kills a worker first.
        Path("/proc/self/oom_score_adj").write_text("1000")
    ready, program = confine_process(setup) if setup.confine else (Ready("none"), b"")
    initial_size = int(os.read(statm, 100).split()[0]) * resource.getpagesize()
    for kind, limit in _RESOURCE_LIMITS.items():
        with suppress(ValueError):  # It is lower already.
            resource.setrlimit(kind, (limit, limit))
    control.send(msgspec.msgpack.encode(ready))
    gc.freeze()
    gc.enable()
    _serve_requests(control, setup, program, initial_size)
    os._exit(0)
