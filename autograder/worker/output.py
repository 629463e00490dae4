"""Capturing what a submission prints, warns and logs, up to a limit."""

import io
import logging
import sys
import warnings
from collections.abc import Callable
from typing import Any

from autograder.protocol.messages import Node

FEEDBACK_OUTPUT_LIMIT = 2000
"""Bytes of one check's output that feedback shows."""
TEST_OUTPUT_LIMIT = 4 << 20
"""Bytes of one check's output that reach an imported test."""
TRUNCATION_NOTICE = "\n[further output was dropped]"
_RECORD_LIMIT = 200
"""Warnings and log records of one check."""


class _RawStream(io.RawIOBase):
    def __init__(self, descriptor: int, write: Callable[[int, Any], None]) -> None:
        self._descriptor, self._write = descriptor, write

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any) -> int:
        self._write(self._descriptor, data)
        return len(data)


class _LogHandler(logging.Handler):
    def __init__(self, capture: Capture) -> None:
        super().__init__()
        self._capture = capture

    def emit(self, record: logging.LogRecord) -> None:
        self._capture.add_record("log", record.name, record.levelno, record.getMessage())


class Capture:
    """Collects events until `take_events`. Past `limit` bytes in a check, printing is a no-op."""

    def __init__(self, limit: int) -> None:
        self._limit = self._remaining = limit
        self._record_count = 0
        self._chunks: list[tuple[int, bytearray]] = []
        self._records: list[Node] = []
        self._print_options: Any = None
        self.stdout, self.stderr = self._open_stream(1), self._open_stream(2)

    def _open_stream(self, descriptor: int) -> Any:
        raw: Any = _RawStream(descriptor, self._write)
        return io.TextIOWrapper(raw, "utf-8", "backslashreplace", "", write_through=True)

    def _write(self, descriptor: int, data: Any) -> None:
        if self._remaining < 0:
            return
        if not self._chunks or self._chunks[-1][0] != descriptor:
            self._chunks.append((descriptor, bytearray()))
        chunk = self._chunks[-1][1]
        chunk += data[: self._remaining]
        self._remaining -= len(data)
        if self._remaining < 0:
            chunk += TRUNCATION_NOTICE.encode()
            if numpy := sys.modules.get("numpy"):
                # Formatting whole arrays that nobody reads could use up the time limit.
                self._print_options = numpy.get_printoptions()
                numpy.set_printoptions(threshold=6, edgeitems=1)

    def add_record(self, tag: str, name: str, level: int, text: str) -> None:
        self._record_count += 1
        if self._record_count <= _RECORD_LIMIT:
            self._records.append(Node(tag, [name, level, text.encode(errors="replace").decode()]))

    def forward_records(self) -> None:
        """Turn this process's warnings and log records into events, for an imported suite."""

        def show_warning(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
            builtin = next(base for base in category.__mro__ if base.__module__ == "builtins")
            self.add_record("warning", builtin.__name__, 0, str(message))

        warnings.simplefilter("always")
        warnings.showwarning = show_warning
        logging.root.addHandler(_LogHandler(self))
        logging.root.setLevel(logging.DEBUG)

    def reset(self) -> None:
        """Start a check: drop pending events, and restore the limit."""
        self._remaining, self._record_count = self._limit, 0
        self._chunks, self._records = [], []
        if self._print_options:
            sys.modules["numpy"].set_printoptions(**self._print_options)
            self._print_options = None

    def redirect_streams(self) -> tuple[Any, Any]:
        """Replace `sys.stdout` and `sys.stderr`. Returns the previous streams."""
        if self.stdout.closed or self.stderr.closed:
            self.stdout, self.stderr = self._open_stream(1), self._open_stream(2)
        previous = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = self.stdout, self.stderr
        return previous

    def print(self, *args: Any, file: Any = None, **kwargs: Any) -> None:
        """The submission's `print`, which skips formatting once output is dropped."""
        if self._remaining >= 0 or (file or sys.stdout) not in (self.stdout, self.stderr):
            print(*args, file=file, **kwargs)

    def take_events(self) -> list[Node]:
        if not self._chunks and not self._records:
            return []
        events = [
            Node("stdout" if descriptor == 1 else "stderr", [data.decode(errors="replace")])
            for descriptor, data in self._chunks
        ]
        events += self._records
        self._chunks, self._records = [], []
        return events
