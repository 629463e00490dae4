"""An open output directory: its current gradebook, and atomic edits to it."""

import getpass
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from autograder.common.errors import InputError
from autograder.common.files import write_atomic
from autograder.grading.compute import Gradebook, compute_grades
from autograder.grading.decisions import Decision
from autograder.grading.facts import Facts
from autograder.grading.policy import Policy
from autograder.lms.registry import read_roster
from autograder.roster.identifiers import normalize_id
from autograder.roster.people import Person
from autograder.storage.override_sheets import (
    format_override_sheet,
    list_sheet_decisions,
    merge_sheets,
)
from autograder.storage.staff_files import (
    OVERRIDES_FILE,
    POLICY_FILE,
    ROSTER_FILE,
    StaffInputs,
    copy_to_history,
    hash_file,
    read_policy,
    replace_file,
)
from autograder.storage.store import Run, Store, hash_content
from autograder.storage.verdicts import VerdictCache


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One consistent state of an output directory."""

    store: Store
    run: Run
    roster_hash: str
    verdicts: VerdictCache
    decisions: list[Decision]
    """All of them, including those that were undone."""
    gradebook: Gradebook

    @property
    def last_decision_id(self) -> int:
        return self.decisions[-1].id if self.decisions else 0


class _DryRunFinished(Exception):
    pass


def get_default_author() -> str:
    with suppress(OSError):
        return getpass.getuser()
    return "staff"


def format_now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _load_facts(store: Store, run: Run, verdicts: VerdictCache) -> Facts:
    stored = store.list_attempts()
    attempts = [attempt for attempt in stored if not attempt.is_dropped]
    submissions = {candidate.submission for attempt in attempts for candidate in attempt.candidates}
    results = verdicts.load_results(submissions, run.assignment.question_names)
    dropped = frozenset(normalize_id(each.submitter.label) for each in stored if each.is_dropped)
    return Facts(
        run.assignment,
        run.checks,
        attempts,
        results,
        store.list_people(),
        run.written_keys,
        dropped,
    )


def _load_snapshot(store: Store, policy: Policy, previous: Snapshot | None) -> Snapshot:
    """Read only what has changed since `previous`. Raises InputError."""
    roster_hash = store.find_value("staff_files", ROSTER_FILE)
    added = store.list_decisions(previous.last_decision_id if previous else 0)
    if previous and (previous.run.id, previous.roster_hash) == (
        store.get_last_run_id(),
        roster_hash,
    ):
        if not added and previous.gradebook.rules.policy == policy:
            return previous
        run, verdicts, facts = previous.run, previous.verdicts, previous.gradebook.facts
    elif last_run := store.find_last_run():
        run = last_run
        verdicts = VerdictCache(store.database, last_run.checks, last_run.question_keys)
        facts = _load_facts(store, run, verdicts)
    else:
        raise InputError(f"{store.directory} has no finished run. Run `autograder grade` again.")
    decisions = [*(previous.decisions if previous else ()), *added]
    gradebook = compute_grades(facts, decisions, policy, previous.gradebook if previous else None)
    return Snapshot(store, run, roster_hash, verdicts, decisions, gradebook)


class Editor:
    """Changes an output directory inside one transaction. Its methods raise InputError."""

    def __init__(
        self, store: Store, previous: Snapshot | None, policy: Policy, author: str
    ) -> None:
        self.store, self._snapshot, self._policy, self._author = store, previous, policy, author
        self.pending_files: dict[str, bytes] = {}
        """The staff files to write before the commit."""
        self.recorded: list[Decision] = []

    def load(self) -> Snapshot:
        """Return the state with the changes so far."""
        self._snapshot = _load_snapshot(self.store, self._policy, self._snapshot)
        return self._snapshot

    def record(self, decisions: Iterable[Decision]) -> None:
        ((last_id,),) = self.store.database.execute("SELECT ifnull(max(id), 0) FROM decisions")
        numbered = [
            replace(decision, id=number, author=self._author, made_at=format_now())
            for number, decision in enumerate(decisions, last_id + 1)
        ]
        self.store.add_decisions(numbered)
        self.recorded += numbered

    def has_edits(self, name: str) -> bool:
        return hash_file(self.store.directory / name) != self.store.find_value("staff_files", name)

    def import_roster(self, given: Path | None) -> None:
        """Read `given`, else staff/roster.csv if it was edited."""
        kept, people = self.store.directory / ROSTER_FILE, list[Person]()
        if given is None and not self.has_edits(ROSTER_FILE):
            return
        digest = hash_file(kept)
        if given or digest:
            sheet, _, people = read_roster(given or kept)
            if given:
                self.pending_files[ROSTER_FILE] = sheet.to_bytes()
                digest = hash_content(self.pending_files[ROSTER_FILE])
        since = {
            (each.key, each.submitted): each.submitted_since for each in self.store.list_people()
        }
        download_number = self.store.get_last_run_id() or 0
        for person in people:
            person.submitted_since = since.get((person.key, person.submitted), download_number)
        self.store.replace_people(people)
        self.store.update_mapping("staff_files", {ROSTER_FILE: digest})

    def import_overrides(self, given: Iterable[Path], reviewed: Gradebook | None) -> None:
        """Record the edits of staff/overrides.csv, and then the rows of the `given` sheets."""
        kept = self.store.directory / OVERRIDES_FILE
        others = [path for path in given if path.resolve() != kept.resolve()]
        for paths in filter(None, ([kept] if self.has_edits(OVERRIDES_FILE) else [], others)):
            snapshot = self.load()
            self.record(merge_sheets(paths, snapshot.gradebook, snapshot.decisions, kept, reviewed))

    def write_override_sheet(self, earlier: Iterable[Decision] | None) -> None:
        """Rewrite staff/overrides.csv, unless it is unedited and still lists `earlier`."""
        current = list(list_sheet_decisions(self.load().decisions).values())
        directory = self.store.directory
        is_edited = self.has_edits(OVERRIDES_FILE)
        if is_edited or current != list(earlier or ()):
            if is_edited:
                copy_to_history(directory, OVERRIDES_FILE)
            if current or (directory / OVERRIDES_FILE).exists():
                write_atomic(
                    directory / OVERRIDES_FILE, format_override_sheet(current), durable=True
                )
            self.store.update_mapping(
                "staff_files", {OVERRIDES_FILE: hash_file(directory / OVERRIDES_FILE)}
            )


class Workspace:
    """Safe to share between threads, and with other processes. Its methods raise InputError."""

    def __init__(self, store: Store) -> None:
        self.store, self.directory = store, store.directory
        self._lock = threading.RLock()
        self._snapshot: Snapshot | None = None

    def _read_policy(self, given: Path | None = None) -> Policy:
        path = given or self.directory / POLICY_FILE
        return read_policy(path) if given or path.exists() else Policy()

    def load(self) -> Snapshot:
        """Return the current state, with any edits of the staff files applied."""
        with self._lock:
            with self.store.database.open_transaction(writes=False):
                reader = Editor(self.store, self._snapshot, self._read_policy(), "")
                if not reader.has_edits(ROSTER_FILE) and not reader.has_edits(OVERRIDES_FILE):
                    self._snapshot = reader.load()
                    return self._snapshot
            with self.edit() as editor:
                pass
            return editor.load()

    @contextmanager
    def edit(
        self,
        inputs: StaffInputs = StaffInputs(),  # noqa: B008
        author: str = "",
        is_dry_run: bool = False,
        add_run: Callable[[Editor], None] | None = None,
    ) -> Iterator[Editor]:
        """Apply `add_run` and `inputs`, and then yield an editor. All of it is stored, or none."""
        with (
            self._lock,
            suppress(_DryRunFinished),
            self.store.database.open_transaction(durable=True),
        ):
            policy = self._read_policy(inputs.policy)
            editor = Editor(self.store, self._snapshot, policy, author or get_default_author())
            reviewed = None
            if add_run:
                with suppress(InputError):  # There may be no earlier run.
                    has_sheets = inputs.overrides or editor.has_edits(OVERRIDES_FILE)
                    reviewed = editor.load().gradebook if has_sheets else None
                add_run(editor)
            editor.import_roster(inputs.roster)
            earlier = list_sheet_decisions(editor.load().decisions).values()
            editor.import_overrides(inputs.overrides, reviewed)
            yield editor
            snapshot = editor.load()
            if inputs.policy:
                for error in snapshot.gradebook.unknown_extensions:
                    raise InputError(f"{inputs.policy}, extensions: {error}")
                editor.pending_files[POLICY_FILE] = inputs.policy.read_bytes()
            if is_dry_run:
                raise _DryRunFinished
            for name, data in editor.pending_files.items():
                replace_file(self.directory, name, data)
            editor.write_override_sheet(earlier)
        if not is_dry_run:
            with self._lock:
                self._snapshot = snapshot
