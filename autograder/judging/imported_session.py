"""One pytest session of an imported suite, with one worker."""

import os
import sys
import tempfile
from collections.abc import Generator, Sequence
from contextlib import ExitStack, chdir
from pathlib import Path
from typing import Any

import pytest
from msgspec import Struct
from msgspec.structs import replace

from autograder.judging.connection import Connection
from autograder.judging.file_bridge import TEMPORARY_DIRECTORY, FileBridge
from autograder.judging.module_proxy import ModuleFinder
from autograder.judging.patches import PatchTracker
from autograder.judging.plan import get_title_template
from autograder.judging.pytest_runner import ErrorRecorder, run_pytest
from autograder.judging.student import Student
from autograder.judging.workers import Launcher
from autograder.kit.failures import Wrong
from autograder.loader.interrupts import limit_cpu_time
from autograder.model.checks import Check, Outcome, Verdict
from autograder.protocol.messages import Request
from autograder.protocol.proxies import UnsupportedError
from autograder.worker.randomness import seed_global_generators

CONFIG_FILES = ("pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_PROCESS_EVENTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec")
JUDGE_TIME_FACTOR = 30
"""A test may use this many times a check's CPU limit in the judge."""


class SessionResult(Struct):
    titles: dict[str, str] = {}
    """Of each collected test, by node id, in order."""
    verdicts: dict[str, Verdict] = {}
    collection_errors: dict[str, Verdict] = {}
    """By the node id of the collector, or '' for the whole session."""
    libraries: list[str] = []
    """The modules outside the suite that the tests imported."""


def get_node_id(check: Check) -> str:
    return check.id.partition("/")[2]


def list_config_options(directories: Sequence[Path]) -> list[str]:
    """Return the options that select the suite's own pytest settings, less its `addopts`."""
    paths = (directory / name for directory in directories for name in CONFIG_FILES)
    return ["-c", str(next(filter(Path.is_file, paths), os.devnull)), "-o", "addopts="]


class ImportedSession:
    """A pytest plugin. It runs `checks` in file order, and stops when the worker is lost."""

    def __init__(
        self, student: Student, launcher: Launcher, root: Path, checks: Sequence[Check], seed: str
    ) -> None:
        self._student, self._launcher, self._root, self._seed = student, launcher, root, seed
        self._checks = {get_node_id(check): check for check in checks}
        self._recorder, self._finder = ErrorRecorder(), ModuleFinder(student, root)
        environment = student.environment
        forwards_seeds = environment.interface is None or "random" in environment.interface.words
        if environment.interface:
            forwards_seeds |= any(
                "random" in s[0] for s in environment.interface.library_imports.values()
            )
        self._patches = PatchTracker(
            root, launcher.scratch, environment.shared_modules, forwards_seeds
        )
        self._stack = ExitStack()
        self._bridge: FileBridge
        self._is_active = False
        self._started_process = False
        self._result = SessionResult({}, {}, {})

    def run(self, files: Sequence[str], protected: Sequence[Path]) -> SessionResult:
        """Collect `files`, and run the checks. `protected` are the suite's own files."""
        environment, suite = self._student.environment, self._student.assignment.suite
        assert suite
        environment.before_request, environment.after_request = self._prepare, self._finish
        environment.services.update(
            input=self._patches.read_input,
            print=self._patches.print_values,
            stdin=self._patches.read_stdin,
        )
        temporary = self._launcher.scratch / TEMPORARY_DIRECTORY
        temporary.mkdir(exist_ok=True)
        paths = [self._root / file for file in files]
        options = list_config_options([*(path.parent for path in paths[:1]), self._root])
        options += [
            "--continue-on-collection-errors",
            "--capture=sys",
            f"--basetemp={temporary}/pytest",
        ]
        options += [f"-p{plugin}" for plugin in suite.plugins]
        known_modules = set(sys.modules)
        with self._stack, chdir(self._root / suite.working_directory), self._finder.activate():
            self._bridge = FileBridge(self._launcher, self._root, set(protected))
            self._isolate_process(temporary)
            run_pytest(self._root, [*options, *map(str, paths)], [self, self._recorder])
        self._result.libraries = self._unload_suite_modules(known_modules)
        return self._result

    def _isolate_process(self, temporary: Path) -> None:
        """Set up the state that tests see, and keep the worker's files from running as code."""
        patch = self._stack.enter_context(pytest.MonkeyPatch.context())
        patch.setattr(tempfile, "tempdir", str(temporary))
        patch.setattr(sys, "argv", ["pytest"])
        patch.setattr(sys, "path", [os.getcwd(), str(self._root), *sys.path])
        patch.setattr(sys, "dont_write_bytecode", False)  # It caches pytest's assertion rewriting.
        scratch = str(self._launcher.scratch)

        def refuse_scratch(path: str) -> Any:
            if not os.path.abspath(path).startswith(scratch):
                raise ImportError
            return _EmptyFinder()

        patch.setattr(sys, "path_hooks", [refuse_scratch, *sys.path_hooks])
        seed_global_generators(b"suite")
        self._is_active = True
        self._stack.callback(setattr, self, "_is_active", False)
        sys.addaudithook(self._audit)

    def _audit(self, event: str, _arguments: tuple[Any, ...]) -> None:
        if event in _PROCESS_EVENTS:
            self._started_process = True
        elif event == "pickle.find_class" and self._is_active and self._bridge.has_shared_files:
            self._student.state.failure = UnsupportedError("it unpickles a file of the submission")
            raise self._student.state.failure

    def _unload_suite_modules(self, known: set[str]) -> list[str]:
        """Remove the suite's modules from `sys.modules`. Returns the other new modules."""
        libraries = []
        for name in [each for each in sys.modules if each not in known]:
            attributes = getattr(sys.modules[name], "__dict__", {})
            if not attributes.get("__file__") or str(attributes["__file__"]).startswith(
                str(self._root)
            ):
                if attributes.get("__file__") or "__path__" in attributes:
                    del sys.modules[name]
            else:
                libraries.append(name)
        return libraries

    def _prepare(
        self, connection: Connection, request: Request, values: Sequence[Any]
    ) -> Sequence[Any]:
        if patched := self._patches.find_library_patch():
            reason = f"it patches {patched}, which has no effect inside the worker"
            connection.fail(UnsupportedError(reason), keeps_worker=True)
        request.context = self._patches.take_context()
        if request.context:
            self._launcher.grant_access(self._launcher.scratch / TEMPORARY_DIRECTORY)
        return list(map(self._bridge.share, values)) if request.operation == "call" else values

    def _finish(self, request: Request) -> None:
        if request.operation == "call":
            self._bridge.copy_back()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_load_initial_conftests(self) -> Generator[None]:
        self._patches.start(self._stack)  # pytest has replaced sys.stdin by now.
        try:
            return (yield)
        except Exception as error:
            cause = getattr(error, "cause", error)
            self._result.collection_errors[""] = self._student.make_verdict(cause)
            raise pytest.UsageError from None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._finder.is_collecting = False
        for node_id, error in self._recorder.collection_errors.items():
            self._result.collection_errors[node_id] = self._student.make_verdict(error)
        self._result.titles = {item.nodeid: get_title_template(item) for item in session.items}
        items = [item for item in session.items if item.nodeid in self._checks]
        connection = self._student.connection
        for item, next_item in zip(items, [*items[1:], None], strict=False):
            if connection is None or connection.is_closed:
                break
            self._result.verdicts[item.nodeid] = self._run_item(item, next_item)
        if not self._result.verdicts and self._student.state.failure:
            self._result.collection_errors[""] = self._student.make_verdict(None)
        return True

    def _run_item(self, item: pytest.Item, next_item: pytest.Item | None) -> Verdict:
        check = self._checks[item.nodeid]
        self._student.begin(check, self._seed)
        self._recorder.errors.clear()
        self._started_process = self._bridge.has_shared_files = False
        with limit_cpu_time(JUDGE_TIME_FACTOR * check.seconds, is_enforced=True):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=next_item)
        error = next(iter(self._recorder.errors), None)
        if self._started_process and not self._student.state.request_count:
            error = UnsupportedError("it starts another process, and never calls the submission")
        elif isinstance(error, pytest.skip.Exception | pytest.xfail.Exception):
            error = Wrong("The test was skipped for this answer.", str(error), Outcome.NOT_RUN)
        return _apply_partial_credit(item, self._student.make_verdict(error))


class _EmptyFinder:
    def find_spec(self, *_args: Any) -> None:
        return None


def _apply_partial_credit(item: pytest.Item, verdict: Verdict) -> Verdict:
    """Read the score that a test set through gradescope-utils' `@partial_credit`."""
    attributes = getattr(getattr(item, "function", None), "__dict__", {})
    score, weight = attributes.get("__score__"), attributes.get("__weight__")
    if not verdict.passed or score is None or not weight or score >= weight:
        return verdict
    return replace(
        verdict,
        outcome=Outcome.PARTIAL,
        diagnosis="The test gave partial credit.",
        partial_credit=max(0.0, float(score / weight)),
    )
