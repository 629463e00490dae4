"""The judge's view of worker processes, however they are started."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from autograder.protocol.channel import Link


@dataclass
class WorkerProcess:
    link: Link
    pid: int
    kill: Callable[[], int]
    """Returns its exit code, or minus the signal that ended it."""


class Launcher(Protocol):
    scratch: Path
    """The workers' working directory, and the only one that they may write."""

    def start_worker(self) -> WorkerProcess: ...

    def clear_scratch(self) -> None:
        """Remove all that earlier workers wrote."""

    def grant_access(self, path: Path) -> None:
        """Let workers use a file or directory that the judge created under `scratch`."""
