"""Opening an output directory: creating it, or upgrading it to the current format."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

lazy import filelock

from autograder.common.errors import InputError
from autograder.storage.store import DATABASE_FILE, FORMAT, STAFF_DIRECTORY, Store
from autograder.storage.workspace import Workspace
lazy from autograder.storage.migration import migrate_format_1

_OUTPUTS = ("grades.csv", "index.html", "students")


def _create_directory(directory: Path) -> None:
    if directory.exists() and not directory.is_dir():
        raise InputError(f"--out {directory} is a file. Give a directory.")
    existing = [name for name in _OUTPUTS if (directory / name).exists()]
    if existing and not (directory / DATABASE_FILE).exists():
        raise InputError(
            f"--out {directory}: the directory has {existing[0]} but no {DATABASE_FILE}. "
            "Use an empty directory, so that nothing is overwritten."
        )
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    (directory / STAFF_DIRECTORY).mkdir(mode=0o700, exist_ok=True)


def _get_format(store: Store) -> int:
    version: int = store.database.execute("PRAGMA user_version")[0][0]
    if version > FORMAT:
        raise InputError(
            f"{store.database.path} has format {version}, from a later release. Upgrade autograder."
        )
    return version


def _prepare_database(store: Store) -> None:
    if _get_format(store) == FORMAT:
        return
    with acquire_lock(store.directory, "upgrade"):
        store.database.execute("PRAGMA journal_mode = WAL")
        with store.database.open_transaction(durable=True):
            if (version := _get_format(store)) == 0:
                store.create_tables()
            elif version == 1:
                migrate_format_1(store)


@contextmanager
def open_workspace(directory: Path, create: bool = False) -> Iterator[Workspace]:
    """Open the output directory, and upgrade it if an earlier release wrote it.

    Raises InputError.
    """
    if create:
        _create_directory(directory)
    elif not (directory / DATABASE_FILE).is_file():
        raise InputError(
            f"{directory} was not written by `autograder grade`: it has no {DATABASE_FILE}."
        )
    store = Store(directory)
    with closing(store.database):
        _prepare_database(store)
        yield Workspace(store)


@contextmanager
def acquire_lock(
    directory: Path, name: str, on_wait: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Block until no other thread or process holds the lock `name`. `on_wait` is called first."""
    lock = filelock.FileLock(directory / STAFF_DIRECTORY / f".{name}.lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
