"""The tables of staff/results.sqlite, as records.

Files, attempts and decisions are never deleted.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from autograder.common.hashing import compute_digest
from autograder.grading.decisions import Decision
from autograder.grading.facts import WrittenKey
from autograder.model.assignment import Assignment
from autograder.model.attempts import Attempt, Submission
from autograder.model.checks import Check
from autograder.roster.people import Person
from autograder.storage.database import Database, Table, encode_json

FORMAT = 2
STAFF_DIRECTORY = "staff"
DATABASE_FILE = f"{STAFF_DIRECTORY}/results.sqlite"
HISTORY_DIRECTORY = f"{STAFF_DIRECTORY}/history"

type MappingTable = Literal["plans", "fingerprints", "staff_files", "pages", "standings"]
"""The tables with a text key and a text value."""


class Run(Struct, kw_only=True):
    """One `grade` command that finished."""

    id: int
    """Also the number of its download. A run of release 0.1.0 has 0."""
    finished_at: str = ""
    course: str
    assignment: Assignment
    seed: str
    given_seed: str | None = None
    given_time_factor: float | None = None
    """The options that later runs inherit."""
    bundle: str = ""
    """The hash of the file that holds its Bundle."""
    stub: str = ""
    """The hash of the stub's Submission."""
    search_key: str = ""
    """Changes when the same files could have other candidates."""
    engine: str = ""
    confinement: str = ""
    checks: list[Check] = []
    question_keys: dict[str, str] = {}
    written_keys: dict[str, WrittenKey] = {}
    layout: str = ""
    remarks: dict[str, list[str]] = {}
    """About each download's files, by its path."""


class StoredFile(NamedTuple):
    path: str
    hash: str
    size: int


_ATTEMPTS = Table("attempts", Attempt, "submitter candidates unread doubts notes")
_PEOPLE = Table("people", Person, "ids cells")
_DECISIONS = Table("decisions", Decision, "action")
_RUNS = Table("runs", Run, "assignment checks question_keys written_keys remarks")
_KEY_COLUMNS = {
    "plans": "key",
    "fingerprints": "submission",
    "staff_files": "name",
    "pages": "directory",
    "standings": "student",
}


def hash_content(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def hash_submission(submission: Submission) -> str:
    return compute_digest(submission)


class Store:
    """Methods that write join the caller's transaction. All raise StorageError."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.database = Database(directory / DATABASE_FILE)

    def create_tables(self) -> None:
        self.database.execute_script(Path(__file__).with_name("schema.sql").read_text("utf-8"))
        self.database.execute(f"PRAGMA user_version = {FORMAT}")

    def add_file(self, data: bytes) -> str:
        """Store `data`, and return its hash."""
        digest = hash_content(data)
        self.database.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", digest, data)
        return digest

    def read_file(self, digest: str) -> bytes:
        data: bytes = self.database.execute("SELECT data FROM files WHERE hash = ?", digest)[0][0]
        return data

    def add_submission(self, submission: Submission) -> str:
        """Store `submission`, and return its hash."""
        digest = hash_submission(submission)
        files = encode_json({path: self.add_file(data) for path, data in submission.files.items()})
        sql = "INSERT OR IGNORE INTO submissions VALUES (?, ?, ?)"
        self.database.execute(sql, digest, submission.main, files)
        return digest

    def read_submission(self, digest: str) -> Submission:
        sql = "SELECT main, files FROM submissions WHERE hash = ?"
        ((main, files),) = self.database.execute(sql, digest)
        hashes = msgspec.json.decode(files, type=dict[str, str])
        return Submission(main, {path: self.read_file(each) for path, each in hashes.items()})

    def add_attempt_files(self, key: str, files: Mapping[str, bytes]) -> None:
        rows = [(key, path, self.add_file(data), len(data)) for path, data in files.items()]
        self.database.execute_many("REPLACE INTO attempt_files VALUES (?, ?, ?, ?)", rows)

    def list_attempt_files(self, key: str) -> list[StoredFile]:
        sql = "SELECT path, hash, size FROM attempt_files WHERE attempt = ? ORDER BY path"
        return list(map(StoredFile._make, self.database.execute(sql, key)))

    def list_attempts(self) -> list[Attempt]:
        return _ATTEMPTS.select(self.database, "ORDER BY label, key")

    def list_labels(self) -> list[str]:
        return [label for (label,) in self.database.execute("SELECT DISTINCT label FROM attempts")]

    def save_attempts(self, attempts: Iterable[Attempt]) -> None:
        """Add `attempts`, or update those with the same submitter and key."""
        _ATTEMPTS.insert(self.database, attempts)

    def list_people(self) -> list[Person]:
        return _PEOPLE.select(self.database, "ORDER BY rowid")

    def replace_people(self, people: Iterable[Person]) -> None:
        self.database.execute("DELETE FROM people")
        _PEOPLE.insert(self.database, people)

    def list_decisions(self, after_id: int = 0) -> list[Decision]:
        return _DECISIONS.select(self.database, "WHERE id > ? ORDER BY id", after_id)

    def add_decisions(self, decisions: Iterable[Decision]) -> None:
        _DECISIONS.insert(self.database, decisions)

    def get_last_run_id(self) -> int | None:
        run_id: int | None = self.database.execute("SELECT max(id) FROM runs")[0][0]
        return run_id

    def find_last_run(self) -> Run | None:
        return next(iter(_RUNS.select(self.database, "ORDER BY id DESC LIMIT 1")), None)

    def add_run(self, run: Run) -> None:
        _RUNS.insert(self.database, [run])

    def read_mapping(self, table: MappingTable) -> dict[str, str]:
        return dict(self.database.execute(f"SELECT * FROM {table}"))

    def find_value(self, table: MappingTable, key: str) -> str:
        """Return '' if there is no such row."""
        rows = self.database.execute(f"SELECT * FROM {table} WHERE {_KEY_COLUMNS[table]} = ?", key)
        return str(rows[0][1]) if rows else ""

    def update_mapping(self, table: MappingTable, changes: Mapping[str, str | None]) -> None:
        """Set the values in `changes`. None deletes a row."""
        if not changes:
            return
        updated = [(key, value) for key, value in changes.items() if value is not None]
        deleted = [(key,) for key, value in changes.items() if value is None]
        with self.database.open_transaction():
            self.database.execute_many(f"REPLACE INTO {table} VALUES (?, ?)", updated)
            sql = f"DELETE FROM {table} WHERE {_KEY_COLUMNS[table]} = ?"
            self.database.execute_many(sql, deleted)

    def list_exported_cells(self) -> dict[str, list[str]]:
        """Return the cells that `export` has filled, by the person's key."""
        cells: dict[str, list[str]] = {}
        for person, cell in self.database.execute("SELECT person, cell FROM exports"):
            cells.setdefault(person, []).append(cell)
        return cells

    def add_exported_cells(self, cells: Mapping[str, str]) -> None:
        with self.database.open_transaction():
            self.database.execute_many("REPLACE INTO exports VALUES (?, ?)", cells.items())
