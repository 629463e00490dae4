"""Running an imported suite under plain pytest, with the solution in pytest's own process.

`run_plain_pytest` starts that process, which runs `main` with this module as a plugin.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
import pytest
from msgspec import Struct

from autograder.common.errors import InputError
from autograder.common.processes import SINGLE_THREAD_VARIABLES, build_python_command
from autograder.judging.imported_session import list_config_options

TEST_TIMEOUT_SECONDS = 120
_SUITE_TIMEOUT_SECONDS = 1800
_REQUEST_VARIABLE = "AUTOGRADER_PLAIN_PYTEST"


class PlainResult(Struct):
    outcome: str = "passed"
    """Or failed or skipped."""
    reason: str = ""
    seconds: float = 0
    weight: float | None = None
    visibility: str = ""
    """These two are from the decorators of gradescope-utils."""


class PlainRun(Struct):
    results: dict[str, PlainResult] = {}
    """By node id, in the order of collection."""
    errors: list[str] = []
    """Of collection."""
    plugins: set[str] = set()
    """The installed plugins whose fixtures the tests use."""

    @property
    def passed_count(self) -> int:
        return sum(1 for result in self.results.values() if result.outcome == "passed")


class _Recorder:
    def __init__(self) -> None:
        self.run = PlainRun()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed or report.skipped:
            self.run.errors.append(f"{report.nodeid}: {report.longreprtext[-1500:]}")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        installed = {
            getattr(plugin, "__name__", "")
            for plugin, _ in session.config.pluginmanager.list_plugin_distinfo()
        }
        for item in session.items:
            attributes = getattr(getattr(item, "function", None), "__dict__", {})
            weight, visibility = attributes.get("__weight__"), attributes.get("__visibility__", "")
            self.run.results[item.nodeid] = PlainResult(
                "skipped", "it never ran", 0, weight and float(weight), visibility
            )
            definitions = getattr(
                getattr(item, "_fixtureinfo", None), "name2fixturedefs", {}
            ).values()
            used = {
                own[-1].func.__module__.partition(".")[0]
                for own in definitions
                if not own[-1]._autouse
            }
            used.update(
                f"pytest_{mark.name}" for mark in item.iter_markers() if mark.name != "timeout"
            )
            self.run.plugins.update(name for name in installed if name.partition(".")[0] in used)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        result = self.run.results[report.nodeid]
        if report.when == "setup":
            result.outcome = "passed"
        result.seconds += report.duration
        if result.outcome == "passed" and not report.passed:
            crash = getattr(report.longrepr, "reprcrash", None)
            reason = (
                crash.message
                if crash
                else report.longrepr[2]
                if isinstance(report.longrepr, tuple)
                else report.longreprtext
            )
            result.outcome = report.outcome
            result.reason = str(getattr(report, "wasxfail", None) or reason)[:300]


def main() -> None:
    output_path, arguments = msgspec.json.decode(
        os.environ.pop(_REQUEST_VARIABLE), type=tuple[str, list[str]]
    )
    recorder, sys.argv = _Recorder(), ["pytest"]
    pytest.main(arguments, [recorder])
    Path(output_path).write_bytes(msgspec.json.encode(recorder.run))


def run_plain_pytest(
    root: Path, test_files: Sequence[str], solution: Path, output_path: Path
) -> PlainRun:
    """Run the `test_files` of an assignment's public or reference directory. Raises InputError."""
    paths = [root / each for each in test_files]
    arguments = [
        *list_config_options([paths[0].parent, root]),
        *("-pautograder.judging.plugin", "-pno:cacheprovider", "--import-mode=importlib", "-q"),
        *(
            f"--rootdir={root}",
            f"--confcutdir={root}",
            f"--submission={solution}",
            f"--timeout={TEST_TIMEOUT_SECONDS}",
        ),
        *("--continue-on-collection-errors", *map(str, paths)),
    ]
    request = {_REQUEST_VARIABLE: msgspec.json.encode((str(output_path), arguments)).decode()}
    variables = {"PYTHONDONTWRITEBYTECODE": "1", "MPLBACKEND": "Agg", "PYTEST_ADDOPTS": ""}
    output_path.unlink(missing_ok=True)
    try:
        process = subprocess.run(
            build_python_command(__name__),
            cwd=root,
            env=os.environ | SINGLE_THREAD_VARIABLES | variables | request,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SUITE_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"Under plain pytest, the suite takes over the limit of {_SUITE_TIMEOUT_SECONDS} s."
        ) from None
    run = (
        msgspec.json.decode(output_path.read_bytes(), type=PlainRun)
        if output_path.exists()
        else PlainRun()
    )
    if not run.results and not run.errors:
        run.errors.append((process.stdout + process.stderr).decode(errors="replace")[-1500:])
    return run
