"""The judge's handle on a fork server."""

import functools
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace
lazy import psutil

from autograder.common.errors import GraderFault
from autograder.common.processes import (
    MALLOC_VARIABLES,
    SINGLE_THREAD_VARIABLES,
    build_python_command,
)
from autograder.judging.workers import WorkerProcess
from autograder.model.assignment import Assignment
from autograder.sandbox.control import INTEGER, START, Ready, Setup
from autograder.sandbox.pipes import create_link_pair

_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONHOME")
_SHARED_DIRECTORIES = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")


def _remove_tree(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink()
        return
    try:
        shutil.rmtree(path)
    except OSError, RecursionError:  # It is closed to its owner, or thousands of levels deep.
        subprocess.run(["chmod", "-R", "u+rwx", path], capture_output=True)
        subprocess.run(["rm", "-rf", path], capture_output=True, check=True)


class ForkServer:
    """A Launcher of confined workers.

    `start` returns at once, and the server warms up meanwhile.
    """

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._ready: Ready | None = None

    def start(
        self, assignment: Assignment, shared_modules: list[str], secrets: list[str], confine: bool
    ) -> None:
        environment = {
            name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ
        }
        environment |= {
            **SINGLE_THREAD_VARIABLES,
            **MALLOC_VARIABLES,
            "HOME": str(self.scratch),
            "TMPDIR": str(self.scratch),
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "LANG": "C.UTF-8",
            "MPLBACKEND": "Agg",
            "PYTHONHASHSEED": "0",
            "MALLOC_ARENA_MAX": "1",  # Otherwise each thread reserves 64 MB of the limit.
        }
        self._control, server_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with server_end:
            self._process = subprocess.Popen(
                build_python_command("autograder.sandbox.server"),
                stdin=server_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=environment,
                start_new_session=True,
            )
        if assignment.suite:  # The names of hidden tests must not be in a worker's memory.
            suite = replace(assignment.suite, excluded={})
            question = replace(assignment.questions[0], tests=(), public_tests=())
            assignment = replace(assignment, suite=suite, questions=(question,))
        setup = Setup(assignment, shared_modules, str(self.scratch), secrets, confine)
        self._control.send(msgspec.msgpack.encode(setup))

    def _receive_reply(self) -> bytes:
        with suppress(OSError):
            if reply := self._control.recv(1 << 16):
                return reply
        self._process.kill()
        assert self._process.stderr
        last_line = self._process.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise GraderFault(f"The fork server died. {last_line}".strip())

    def _send_request(self, request: int, *descriptors: int) -> int:
        self.wait_until_ready()
        with suppress(OSError):
            socket.send_fds(self._control, [INTEGER.pack(request)], descriptors)
        reply: int = INTEGER.unpack(self._receive_reply())[0]
        return reply

    def wait_until_ready(self) -> Ready:
        """Return the confinement in force. Raises GraderFault if the server died."""
        self._ready = self._ready or msgspec.msgpack.decode(self._receive_reply(), type=Ready)
        return self._ready

    @contextmanager
    def pin_to_current_core(self) -> Iterator[None]:
        """Keep the caller and new workers on one core.

        They only alternate, and waking another core costs more than a product.
        """
        allowed = os.sched_getaffinity(0)
        with suppress(OSError):  # In a container, root may not move another user's process.
            core = psutil.Process().cpu_num()
            for pid in (self._process.pid, 0):
                os.sched_setaffinity(pid, [core])
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)

    def start_worker(self) -> WorkerProcess:
        judge_end, worker_end = create_link_pair()
        with closing(worker_end):
            pid = self._send_request(START, *worker_end.descriptors)
        return WorkerProcess(judge_end, pid, functools.partial(self._send_request, pid))

    def clear_scratch(self) -> None:
        leftovers = list(self.scratch.iterdir())
        user_id = self._ready.user_id if self._ready else None
        # Without Landlock, a worker can write wherever any user can.
        for directory in _SHARED_DIRECTORIES if user_id else ():
            for path in Path(directory).glob("*"):
                with suppress(OSError):
                    if path != self.scratch and path.lstat().st_uid == user_id:
                        leftovers.append(path)
        for path in leftovers:
            _remove_tree(path)

    def grant_access(self, path: Path) -> None:
        if user_id := self.wait_until_ready().user_id:
            for each in (path, *path.rglob("*")):
                with suppress(FileNotFoundError):
                    os.chown(each, user_id, user_id, follow_symlinks=False)

    def close(self) -> None:
        self._control.close()
        self._process.communicate()
        self.clear_scratch()


@contextmanager
def open_fork_server(
    assignment: Assignment, shared_modules: list[str], secrets: list[str], confine: bool
) -> Iterator[ForkServer]:
    with tempfile.TemporaryDirectory(prefix="autograder-scratch-") as scratch:
        server = ForkServer(Path(scratch).resolve())
        server.start(assignment, shared_modules, secrets, confine)
        with closing(server):
            yield server
