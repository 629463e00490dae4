"""Running pytest inside the judge, isolated from the user's settings and without its reports."""

import io
import os
import sys
import traceback
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import pytest

_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan stepwise "
    "threadexception unraisableexception"
)


class ErrorRecorder:
    """A plugin that records what tests and collectors raise."""

    def __init__(self) -> None:
        self.errors: list[BaseException] = []
        """Of the running test: its setup, its subtests, its call and its teardown."""
        self.collection_errors: dict[str, BaseException] = {}
        self._collector_paths: dict[str, Path] = {}

    def pytest_exception_interact(
        self, node: pytest.Collector, call: pytest.CallInfo[None]
    ) -> None:
        if call.excinfo and isinstance(node, pytest.Collector):
            error = call.excinfo.value
            is_wrapped = isinstance(error, pytest.Collector.CollectError)
            self.collection_errors[node.nodeid] = (
                (error.__cause__ or error) if is_wrapped else error
            )
            self._collector_paths[node.nodeid] = node.path

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.excinfo:
            self.errors.append(call.excinfo.value)
        elif report.failed:
            self.errors.append(AssertionError(str(report.longrepr)))
        return report

    def format_collection_errors(self) -> str:
        lines = []
        for node_id, error in self.collection_errors.items():
            path = self._collector_paths[node_id]
            frames = traceback.extract_tb(error.__traceback__)
            line = next((f", line {f.lineno}" for f in frames if f.filename == str(path)), "")
            lines.append(f"{'/'.join(path.parts[-3:])}{line}: {type(error).__name__}: {error}")
        return "\n".join(lines)


@contextmanager
def _isolate_settings() -> Iterator[None]:
    """Neither the user's pytest variables nor warning filters may affect a verdict."""
    names = [
        name for name in os.environ if name.startswith("PYTEST_") or name in ("CI", "BUILD_NUMBER")
    ]
    removed, path = {name: os.environ.pop(name) for name in names}, sys.path.copy()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        os.environ.update(removed)
        sys.path[:] = path


def run_pytest(root: Path, arguments: Sequence[str], plugins: Sequence[object]) -> int:
    """Run pytest with `root` as its root directory, and return its exit code."""
    options = ["--rootdir", str(root), "--confcutdir", str(root), "--disable-plugin-autoload"]
    options += ["--tb=no", "-qq", "--no-summary", *(f"-pno:{n}" for n in _UNUSED_PLUGINS.split())]
    with _isolate_settings(), redirect_stdout(io.StringIO()):
        return int(pytest.main([*options, *arguments], plugins=list(plugins)))
