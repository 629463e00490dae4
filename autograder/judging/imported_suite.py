"""An imported pytest or unittest suite, run unchanged against a submission in a worker.

As under plain pytest, the tests run in file order and share one worker. They may keep state, so
each submission gets a new pytest session, in a forked child of the judge where that is possible.
"""

import importlib
import os
import shutil
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from autograder.common.errors import CollectionError, GraderFault, InputError
from autograder.common.files import list_files, write_files
from autograder.judging.imported_session import ImportedSession, SessionResult, get_node_id
from autograder.judging.student import Student
from autograder.judging.workers import Launcher
from autograder.kit.failures import Wrong
from autograder.model.assignment import SETTINGS_FILE, Assignment, Question
from autograder.model.checks import (
    DEADLINE_VERDICT,
    TIMEOUTS_ALLOWED,
    Check,
    Outcome,
    Verdict,
    format_title,
    make_timeouts_verdict,
)

PUBLIC_SIDE, HIDDEN_SIDE = "public", "hidden"
_NOT_COLLECTED = Verdict(Outcome.ERROR, "The test could not be collected for this answer.")


def _get_patterns(question: Question, side: str) -> tuple[str, ...]:
    return question.public_tests if side == PUBLIC_SIDE else question.tests


def _run_in_child(run: Callable[[], SessionResult]) -> SessionResult:
    """Return `run()` from a forked child, whose changes to the process are discarded."""
    reader, writer = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()  # The judge's other thread only reads its standard input.
    if pid == 0:
        with suppress(BaseException), os.fdopen(writer, "wb") as pipe:
            try:
                result: SessionResult | str = run()
            except Exception:
                result = traceback.format_exc(limit=-3)
            pipe.write(msgspec.msgpack.encode(result))
        os._exit(0)
    os.close(writer)
    try:
        with os.fdopen(reader, "rb") as source:
            data = source.read()
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    decoded = msgspec.msgpack.decode(data, type=SessionResult | str) if data else "it was killed"
    if isinstance(decoded, SessionResult):
        return decoded
    raise GraderFault(f"A pytest session failed: {decoded}")


class ImportedSuite:
    """`roots` maps each side to the directory with its files. Without `forks`, state may leak."""

    def __init__(
        self, assignment: Assignment, roots: Mapping[str, Path], launcher: Launcher, forks: bool
    ) -> None:
        self._assignment = assignment
        self._roots = roots
        self._launcher = launcher
        self._forks = forks
        self.collection_errors: list[Verdict] = []
        """What `collect_checks` tolerated."""
        self._originals = {
            side: {name: path.read_bytes() for name, path in list_files(root)} if forks else {}
            for side, root in roots.items()
        }

    def _list_test_files(self, side: str) -> list[str]:
        patterns = (*_get_patterns(question, side) for question in self._assignment.questions)
        return sorted({pattern.partition("::")[0] for pattern in patterns})

    def _restore_files(self, side: str) -> None:
        """Undo what a session wrote into the suite's directory."""
        root, originals = self._roots[side], self._originals[side]
        directories = {parent.as_posix() for name in originals for parent in Path(name).parents}
        present = set()
        for directory, subdirectories, names in root.walk():
            prefix = directory.relative_to(root)
            for name in set(subdirectories) - {"__pycache__"}:
                if (prefix / name).as_posix() not in directories:
                    shutil.rmtree(directory / name, ignore_errors=True)
            subdirectories[:] = [
                n for n in subdirectories if (prefix / n).as_posix() in directories
            ]
            for name in names:
                relative, path = (prefix / name).as_posix(), directory / name
                if relative in originals and path.read_bytes() == originals[relative]:
                    present.add(relative)
                else:
                    path.unlink()
        write_files(root, {name: data for name, data in originals.items() if name not in present})

    def run_session(
        self, student: Student, side: str, files: Sequence[str], checks: Sequence[Check], seed: str
    ) -> SessionResult:
        """Collect `files`, and run `checks` in a new worker until they end or it does."""
        hidden = any(check.hidden for check in checks)
        seconds = self._assignment.get_time_limit(scale=True)
        student.close()
        student.begin(Check("collection", "", "", 0, hidden, False, seconds), seed)
        try:
            student.get_connection()
        except Wrong as failure:
            return SessionResult({}, {}, {"": student.make_verdict(failure)})
        root = self._roots[side]
        session = ImportedSession(student, self._launcher, root, checks, seed)
        protected = [root / name for name in self._originals[side]]
        if any(b"mock" in (root / file).read_bytes() for file in root.rglob("*.py")):
            importlib.import_module("unittest.mock")  # So that its patches can be observed.
        try:
            if not self._forks:
                return session.run(files, protected)
            result = _run_in_child(lambda: session.run(files, protected))
        finally:
            student.close()
            if self._forks:
                self._restore_files(side)
        for name in result.libraries:  # Later children then inherit them.
            if name not in sys.modules:
                with suppress(Exception):
                    importlib.import_module(name)
        return result

    def collect_checks(self, student: Student, is_strict: bool = True) -> list[Check]:
        """Return the checks without points. Raises InputError.

        With `is_strict`, each test must be mapped to a question or excluded, and each pattern of a
        question must match a test.
        """
        suite, checks = self._assignment.suite, []
        assert suite
        for side in self._roots:
            if not (files := self._list_test_files(side)):
                continue
            result = self.run_session(student, side, files, [], "")
            if is_strict and result.collection_errors:
                name, verdict = next(iter(result.collection_errors.items()))
                cause = "" if verdict.outcome is Outcome.FAULT else verdict.diagnosis
                raise CollectionError(side, name, f"{cause}\n{verdict.detail}".strip())
            self.collection_errors += result.collection_errors.values()
            by_pattern = {p: q for q in self._assignment.questions for p in _get_patterns(q, side)}
            unused = set(by_pattern)
            for node_id, title in result.titles.items():
                function_id = node_id.partition("[")[0]
                parts = function_id.split("::")
                prefixes = [node_id, *("::".join(parts[:n]) for n in range(len(parts), 0, -1))]
                unused.difference_update(prefixes)
                if any(f"{side}/{prefix}" in suite.excluded for prefix in prefixes):
                    continue
                if question := next((by_pattern[p] for p in prefixes if p in by_pattern), None):
                    hidden = side == HIDDEN_SIDE and not question.visible
                    seconds = self._assignment.get_time_limit()
                    checks.append(
                        Check(
                            f"{side}/{node_id}",
                            question.name,
                            format_title(title),
                            0,
                            hidden,
                            False,
                            seconds,
                        )
                    )
                elif is_strict:
                    raise InputError(
                        f"{node_id} counts toward no question. In {SETTINGS_FILE}, add it to a "
                        f'question\'s tests, or add "{side}/{function_id}" to [suite.excluded].'
                    )
            if is_strict and unused:
                raise InputError(f"{SETTINGS_FILE} lists {min(unused)}, which matches no test.")
        return checks

    def run_checks(
        self, student: Student, checks: Sequence[Check], seed: str, deadline: float | None = None
    ) -> dict[str, Verdict]:
        """Return the verdict of each check. After a crash, a new session takes the rest."""
        verdicts: dict[str, Verdict] = {}
        for side, hidden in ((PUBLIC_SIDE, False), (HIDDEN_SIDE, False), (HIDDEN_SIDE, True)):
            pending = [c for c in checks if c.id.startswith(f"{side}/") and c.hidden == hidden]
            while pending and (deadline is None or time.time() < deadline):
                files = sorted({get_node_id(check).partition("::")[0] for check in pending})
                result = self.run_session(student, side, files, pending, seed)
                for check in pending:
                    if verdict := _find_verdict(result, get_node_id(check)):
                        verdicts[check.id] = verdict
                pending = _stop_after_timeouts(
                    [c for c in pending if c.id not in verdicts], checks, verdicts
                )
        return {check.id: verdicts.get(check.id, DEADLINE_VERDICT) for check in checks}


def _find_verdict(result: SessionResult, node_id: str) -> Verdict | None:
    """Return None for a test that a new session should run."""
    if node_id in result.verdicts or (node_id in result.titles and result.verdicts):
        return result.verdicts.get(node_id)
    for collector, verdict in result.collection_errors.items():
        if not collector or node_id.startswith((f"{collector}::", f"{collector}/")):
            return verdict
    return _NOT_COLLECTED


def _stop_after_timeouts(
    pending: list[Check], checks: Sequence[Check], verdicts: dict[str, Verdict]
) -> list[Check]:
    """Give a verdict to the pending checks of questions that keep timing out. Returns the rest."""
    timed_out = [
        c.question for c in checks if c.id in verdicts and verdicts[c.id].outcome is Outcome.TIMEOUT
    ]
    for check in pending:
        if timed_out.count(check.question) >= TIMEOUTS_ALLOWED:
            verdicts[check.id] = make_timeouts_verdict(check.question)
    return [check for check in pending if check.id not in verdicts]
