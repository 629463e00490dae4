"""SQLite with one connection a thread, short transactions, and errors that name their cause."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from autograder.common.errors import InputError

BUSY_TIMEOUT_SECONDS = 20.0

_RETRY = "Nothing that was finished is lost, so run the command again."
_ERROR_CAUSES = {
    sqlite3.SQLITE_BUSY: f"is locked by another program. Close that program. {_RETRY}",
    sqlite3.SQLITE_FULL: f"cannot grow: the disk is full. Free some space. {_RETRY}",
    sqlite3.SQLITE_IOERR: f"cannot be written: the disk is full or has failed. {_RETRY}",
    sqlite3.SQLITE_READONLY: "is read-only. Check its permissions, and those of its directory.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions, and the free space.",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a backup, or grade into a new directory.",
    sqlite3.SQLITE_NOTADB: "is damaged. Restore it from a backup, or grade into a new directory.",
}


class StorageError(InputError):
    """The database cannot be read or written."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []

    @contextmanager
    def _use_connection(self) -> Iterator[sqlite3.Connection]:
        try:
            if not hasattr(self._local, "connection"):
                connection = sqlite3.connect(
                    self.path,
                    timeout=BUSY_TIMEOUT_SECONDS,
                    autocommit=True,
                    check_same_thread=False,
                )
                self._connections.append(connection)
                self._local.connection = connection
            yield self._local.connection
        except sqlite3.Error as error:
            if (cause := _ERROR_CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)) is None:
                raise
            raise StorageError(f"{self.path} {cause}") from error

    def execute(self, sql: str, *parameters: object) -> list[Any]:
        """Return the rows. This and every other method raises StorageError."""
        with self._use_connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._use_connection() as connection:
            connection.executemany(sql, rows)

    def execute_script(self, script: str) -> None:
        with self._use_connection() as connection:
            connection.executescript(script)

    @contextmanager
    def open_transaction(self, writes: bool = True, durable: bool = False) -> Iterator[None]:
        """Commit unless the block raises. An inner transaction is part of the outer one.

        Every commit survives a kill. A `durable` one also survives a power cut.
        """
        with self._use_connection() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            try:
                yield
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def write_backup(self, path: Path) -> None:
        """Copy the committed state to `path`, atomically."""
        path.parent.mkdir(exist_ok=True)
        temporary = path.with_name(f".{path.name}.part")
        temporary.unlink(missing_ok=True)
        with self._use_connection(), closing(sqlite3.connect(self.path)) as source:
            source.execute("VACUUM INTO ?", (str(temporary),))
        temporary.replace(path)

    def close(self) -> None:
        while self._connections:
            self._connections.pop().close()


def encode_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Table[T: msgspec.Struct]:
    """A table with one column for each field of `schema`. `json_columns` hold JSON."""

    def __init__(self, name: str, schema: type[T], json_columns: str) -> None:
        self._name, self._schema = name, schema
        self._columns = {field: field in json_columns.split() for field in schema.__struct_fields__}

    def insert(self, database: Database, records: Iterable[T]) -> None:
        """Add `records`, replacing any rows with the same key."""
        columns, marks = ", ".join(self._columns), ", ".join("?" * len(self._columns))
        rows = (
            [
                encode_json(getattr(record, name)) if is_json else getattr(record, name)
                for name, is_json in self._columns.items()
            ]
            for record in records
        )
        database.execute_many(f"REPLACE INTO {self._name} ({columns}) VALUES ({marks})", rows)

    def select(self, database: Database, clause: str = "", *parameters: object) -> list[T]:
        sql = f"SELECT {', '.join(self._columns)} FROM {self._name} {clause}"
        records = []
        for row in database.execute(sql, *parameters):
            fields = {
                name: msgspec.json.decode(value) if is_json else value
                for (name, is_json), value in zip(self._columns.items(), row, strict=True)
            }
            records.append(msgspec.convert(fields, self._schema, strict=False))
        return records
