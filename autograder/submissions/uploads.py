"""Reading one attempt's files into memory, with archives unpacked, within the limits."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.common.files import is_ignored_file
from autograder.model.assignment import Assignment
from autograder.model.attempts import Status
from autograder.submissions.archives import (
    FILE_LIMIT,
    READ_ERRORS,
    SIZE_LIMIT,
    FileEntry,
    is_archive,
    list_archive,
    make_size_error,
)
from autograder.submissions.candidates import SearchResult, find_candidates
from autograder.submissions.definitions import DefinitionFinder
from autograder.submissions.sources import UngradableError, is_code_file

NESTING_LIMIT = 3
"""The depth of archives inside archives."""
_UNSUPPORTED_ARCHIVES = (".7z", ".rar", ".gz", ".bz2", ".xz", ".zst", ".sitx")


@dataclass
class Upload:
    files: dict[str, bytes] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    """Why files that could contain answers were not read."""
    notes: list[str] = field(default_factory=list)
    size: int = 0
    file_count: int = 0

    def add_entry(self, entry: FileEntry, depth: int = 0) -> None:
        """Read a file or an archive. Raises UngradableError past a limit, or on an unsafe path."""
        path = entry.path
        if entry.refusal:
            raise UngradableError(Status.REFUSED, f"Refused: {entry.refusal}.")
        if path.endswith("/") or not path or is_ignored_file(path):
            return
        may_have_answers = is_code_file(path) or is_archive(path)
        problems = self.unread if may_have_answers else self.notes
        if self.size + entry.size > SIZE_LIMIT and not depth and not may_have_answers:
            self.notes.append(f"{path} was not read: the limit is {SIZE_LIMIT >> 20} MB in all.")
            return
        self.file_count += 0 if is_archive(path) else 1
        self.size += entry.size
        if self.size > SIZE_LIMIT or self.file_count > FILE_LIMIT:
            raise make_size_error()
        try:
            if entry.is_link:
                problems.append(f"{path} is a link or a device, and was not read.")
            elif is_archive(path):
                self._add_archive(path, entry.read(), depth)
            else:
                self._add_file(path, entry.read())
                if path.lower().endswith(_UNSUPPORTED_ARCHIVES):
                    self.unread.append(f"{path} was not opened: only zip and tar are supported.")
        except READ_ERRORS as error:
            cause = getattr(error, "strerror", None) or error
            problems.append(f"{path} is corrupt or cannot be read ({cause}).")

    def _add_archive(self, path: str, data: bytes, depth: int) -> None:
        if depth == NESTING_LIMIT:
            raise UngradableError(Status.REFUSED, f"Refused: archives nest over {depth} deep.")
        try:
            for member in list_archive(data):
                inner_path = posixpath.join(posixpath.dirname(path), member.path)
                self.add_entry(member.with_path(inner_path), depth + 1)
        except READ_ERRORS:
            self._add_file(path, data)  # Staff can download it and try another tool.
            raise

    def _add_file(self, path: str, data: bytes) -> None:
        """Keep both of two different files with the same path, so that each is a candidate."""
        stem, suffix = posixpath.splitext(path)
        copy_number = 1
        while self.files.get(path, data) != data:
            copy_number += 1
            path = f"{stem} ({copy_number}){suffix}"
        self.files[path] = data

    def find_candidates(self, assignment: Assignment, finder: DefinitionFinder) -> SearchResult:
        """Return the candidates, with every problem of the upload. Raises UngradableError."""
        try:
            result = find_candidates(self.files, assignment, finder)
        except UngradableError as error:
            if self.unread and error.status in (Status.EMPTY, Status.NO_CODE):
                raise UngradableError(Status.UNREADABLE, " ".join(self.unread[:5])) from None
            raise
        result.unread = [*self.unread, *result.unread][:5]
        result.notes = [*self.notes[:5], *result.notes]
        return result


def read_upload(entries: Iterable[FileEntry]) -> Upload:
    """Read `entries`, code and archives first. Raises UngradableError."""
    upload = Upload()
    for entry in sorted(
        entries, key=lambda e: (not (is_code_file(e.path) or is_archive(e.path)), e.path, e.size)
    ):
        upload.add_entry(entry)
    return upload
