"""Listing directories, and writing files atomically."""

import os
import re
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.common.errors import InputError

PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent

_IGNORED_NAME = re.compile(
    r"\..*|__MACOSX|__pycache__|node_modules|site-packages|venv|Thumbs\.db|desktop\.ini"
    r"|.*(~|\.pyc|\.swp|\.bak|\.orig)|#.*#|~\$.*",
    re.IGNORECASE | re.DOTALL,
)


def is_ignored_file(path: str) -> bool:
    """Return whether an editor, Jupyter, git or an operating system generated `path`."""
    return any(_IGNORED_NAME.fullmatch(part) for part in path.split("/"))


def list_files(directory: Path) -> Iterator[tuple[str, Path]]:
    """Yield the relative POSIX name and the path of each file that is not ignored, sorted."""
    for path in sorted(directory.rglob("*")):
        name = path.relative_to(directory).as_posix()
        if path.is_file() and not is_ignored_file(name):
            yield name, path


def read_files(directory: Path) -> dict[str, bytes]:
    """Return the content of each file that `list_files` yields, by relative name."""
    return {name: path.read_bytes() for name, path in list_files(directory)}


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` under `directory`, creating parent directories. Not atomic."""
    for name, data in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)


def write_atomic(path: Path, data: bytes | str, durable: bool = False) -> None:
    """Replace `path`, so that an interruption leaves either the old content or the new.

    `durable` also calls fsync. Raises InputError if `path` is a directory.
    """
    if path.is_dir():
        raise InputError(f"{path} is a directory. Give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name[:50]}.{threading.get_native_id()}.part")
    try:
        with temporary.open("wb") as file:
            file.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
