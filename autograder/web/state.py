"""What the app keeps between requests: the open directories, and their background work."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.api.directory import OutputDirectory
from autograder.api.grade import GradeOptions
from autograder.api.progress import Progress
from autograder.common.errors import GraderFault, InputError
from autograder.common.hashing import compute_digest
from autograder.grading.term import TermRow
from autograder.storage.workspace import Workspace

_IDLE_SECONDS = 2.0
"""After this long without a decision, index.html and any remaining pages are written."""
_EXPORT_COUNT = 5
_logger = logging.getLogger(__name__)


@dataclass
class BackgroundTask(Progress):
    title: str
    lines: list[str] = field(default_factory=list)
    done_count: int = 0
    total_count: int = 0
    error: str = ""
    is_running: bool = True

    def report(self, text: str) -> None:
        self.lines.append(text)

    def start_task(self, title: str, total: int) -> None:
        self.done_count, self.total_count = 0, total

    def advance_task(self) -> None:
        self.done_count += 1

    def run(self, work: Callable[[Progress], None]) -> None:
        try:
            work(self)
        except (InputError, GraderFault, OSError) as error:
            self.error = str(error)
        except Exception as error:
            _logger.exception("%s failed", self.title)
            self.error = (
                f"An internal error stopped it: {type(error).__name__}. "
                "The terminal has the details."
            )
        finally:
            self.is_running = False


class ServedDirectory(OutputDirectory):
    """After a decision, writes grades.csv and a few pages at once, and the rest in a thread."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        workspace.load()
        self.tasks: dict[str, BackgroundTask] = {}
        self.exports: dict[str, tuple[str, bytes]] = {}
        """The name and content of the latest filled gradebooks, by key."""
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._schedule_publishing()  # A server that was killed may have left pages unwritten.

    def _publish_all(self) -> None:
        try:
            self.publisher.publish()
        except (InputError, OSError) as error:
            _logger.error("The pages of %s were not written: %s", self.path, error)

    def _schedule_publishing(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(_IDLE_SECONDS, self._publish_all)
            self._timer.daemon = True
            self._timer.start()

    def publish_change(self) -> None:
        self.publisher.write_grades()
        self.publisher.write_few_pages()
        self._schedule_publishing()

    def start_task(self, name: str, title: str, work: Callable[[Progress], None]) -> bool:
        """Run `work` in a thread. Returns False if a task of that `name` is still running."""
        with self._lock:
            if name in self.tasks and self.tasks[name].is_running:
                return False
            self.tasks[name] = BackgroundTask(title)
        threading.Thread(target=self.tasks[name].run, args=(work,), daemon=True).start()
        return True

    def keep_export(self, name: str, data: bytes) -> str:
        """Return the key under which the file can be downloaded."""
        with self._lock:
            latest = list(self.exports.items())[1 - _EXPORT_COUNT :]
            self.exports = dict(latest) | {(key := compute_digest(data)): (name, data)}
        return key

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        self._publish_all()


@dataclass
class AppState:
    directories: list[ServedDirectory]
    token: str
    """The secret in the sign-in URL."""
    term_policy: Path | None
    grade_options: GradeOptions
    term_cache: tuple[object, list[TermRow]] | None = None
    """The inputs of the last term table, and its rows."""
