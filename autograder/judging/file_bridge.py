"""Sharing files between an imported test and the worker, which cannot read the test's directory.

A file that the test passes by its path is copied into the scratch directory. A file that the worker
writes there is copied back. Code is never copied, and neither is a file of the suite overwritten.
"""

import os
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.judging.workers import Launcher

TEMPORARY_DIRECTORY = ".tmp"
"""Under the scratch directory. It holds `tmp_path`, which both processes use directly."""
_CODE_SUFFIXES = (".py", ".pyc", ".pth", ".so")
_PATH_LIMIT = 1024
_TICK_NS = 30_000_000


def _get_signature(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


class FileBridge:
    """`root` contains the suite's files, whose paths are `protected`."""

    def __init__(self, launcher: Launcher, root: Path, protected: Collection[Path]) -> None:
        self._launcher, self._scratch = launcher, launcher.scratch
        self._root, self._protected, self._directory = root, protected, Path.cwd()
        self._staged = {*os.listdir(self._scratch), TEMPORARY_DIRECTORY, ".shared"}
        self._copies: dict[Path, tuple[Path, tuple[int, int] | None]] = {}
        """For each file under the scratch directory: the judge's file, and its last signature."""
        self.has_shared_files = False
        self._listed_version: int | None = None

    def share(self, value: Any) -> Any:
        """Return `value`. If it is the path of a file of the test, return the worker's path."""
        if (
            type(value) in (list, tuple)
            and 0 < len(value) <= 32
            and isinstance(value[0], str | Path)
        ):
            shared = list(map(self.share, value))
            return (
                value
                if all(a is b for a, b in zip(shared, value, strict=True))
                else type(value)(shared)
            )
        if type(value) is not str and not issubclass(type(value), Path):
            return value
        text = str(value)
        if not text or len(text) > _PATH_LIMIT or "\0" in text or not text.isprintable():
            return value
        if not (os.path.isabs(text) or os.path.exists(text) or self._copies):
            return value
        path = Path(os.path.abspath(text))
        if path.is_relative_to(self._scratch):
            self.has_shared_files = True
            self._launcher.grant_access(self._scratch / TEMPORARY_DIRECTORY)
            return value
        if not path.is_relative_to(self._root) or text.endswith(_CODE_SUFFIXES):
            return value
        keeps_name = not os.path.isabs(text) and path.is_relative_to(self._directory)
        base = self._scratch if keeps_name else self._scratch / ".shared"
        target = base / path.relative_to(self._directory if keeps_name else self._root)
        with suppress(PermissionError, FileExistsError, NotADirectoryError, IsADirectoryError):
            self._copy_to_worker(path, target, is_output=not keeps_name)
        return value if keeps_name else type(value)(str(target))

    def _copy_to_worker(self, source: Path, target: Path, is_output: bool) -> None:
        if source.is_dir():
            if not any(source.rglob("*.py")):
                shutil.copytree(source, target, dirs_exist_ok=True)
        elif source.exists() or is_output or target in self._copies:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            if source.exists():
                shutil.copyfile(source, target)
            self._copies[target] = source, _get_signature(target)
        else:
            return
        self._launcher.grant_access(self._scratch)

    def _list_scratch_if_changed(self) -> list[str]:
        """An equal modification time proves no change only once it is older than a tick."""
        modified_at = os.stat(self._scratch).st_mtime_ns
        if modified_at == self._listed_version:
            return []
        self._listed_version = modified_at if time.time_ns() - modified_at > _TICK_NS else None
        return os.listdir(self._scratch)

    def copy_back(self) -> None:
        """Copy the files that the worker has written since the last call."""
        for name in self._list_scratch_if_changed():
            if name not in self._staged and not name.endswith(_CODE_SUFFIXES):
                self._copies.setdefault(self._scratch / name, (self._directory / name, None))
        for target, (source, signature) in self._copies.items():
            if (current := _get_signature(target)) != signature and source not in self._protected:
                self._copies[target], self.has_shared_files = (source, current), True
                if target.is_file() and source.parent.is_dir() and not source.is_dir():
                    shutil.copyfile(target, source)
                elif current is None:
                    source.unlink(missing_ok=True)
