"""Listing a directory or an archive. Nothing is extracted to disk, and no link is followed."""

import functools
import io
import lzma
import os
import re
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.common.files import is_ignored_file
from autograder.model.attempts import Status
from autograder.submissions.sources import UngradableError

SIZE_LIMIT = 100 << 20
"""Bytes in one attempt, with archives unpacked."""
FILE_LIMIT = 10_000
"""Files in one attempt, without directories and ignored files."""
ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar(\.(gz|bz2|xz|lzma|zst))?|t(gz|bz2?|xz|zst))$", re.I)
READ_ERRORS = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, zstd.ZstdError, OSError,
    EOFError, RuntimeError, ValueError,
)  # fmt: skip

_UTF8_FLAG = 0x800
_MEMBER_LIMIT = 10 * FILE_LIMIT


@dataclass(frozen=True)
class FileEntry:
    """A file that is read on demand. A path that ends in a slash is a directory."""

    path: str
    size: int
    read: Callable[[], bytes]
    modified_at: float = 0
    refusal: str = ""
    """Why the attempt that contains it is refused."""
    is_link: bool = False

    def with_path(self, path: str) -> FileEntry:
        return replace(self, path=path)


def is_archive(path: str) -> bool:
    return bool(ARCHIVE_SUFFIX.search(path))


def make_size_error() -> UngradableError:
    limits = f"{SIZE_LIMIT >> 20} MB and {FILE_LIMIT:,} files"
    return UngradableError(Status.REFUSED, f"It exceeds the limit of {limits} for one submission.")


def _escape_surrogates(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()


def _read_file(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, SIZE_LIMIT) + 1)


def make_file_entry(path: Path) -> FileEntry:
    """Return the entry of one file on disk, under its base name."""
    status, read = path.stat(), functools.partial(_read_file, str(path))
    return FileEntry(_escape_surrogates(path.name), status.st_size, read, status.st_mtime)


def list_directory(root: Path, excluded: Path | None = None) -> Iterator[FileEntry]:
    """Yield the directories and files under `root`, without `excluded` and ignored files."""
    pending = [("", str(root.resolve()))]
    while pending:
        prefix, directory = pending.pop()
        try:
            with os.scandir(directory) as iterator:
                entries = sorted(iterator, key=lambda entry: entry.name)
        except OSError:
            if not prefix:
                raise
            # Reading this entry raises, so that the directory is reported as unread.
            yield FileEntry(f"{prefix}?.py", 0, functools.partial(_read_file, directory))
            continue
        if prefix:  # An empty directory still identifies a student.
            yield FileEntry(prefix, 0, bytes)
        if prefix.count("/") > 1 and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            path = prefix + _escape_surrogates(entry.name)
            if is_ignored_file(entry.name) or entry.path == str(excluded):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append((f"{path}/", entry.path))
            elif entry.is_file(follow_symlinks=False):
                status, read = entry.stat(), functools.partial(_read_file, entry.path)
                yield FileEntry(path, status.st_size, read, status.st_mtime)
            else:
                yield FileEntry(path, 0, bytes, is_link=True)


def _normalize_member(entry: FileEntry, is_link: bool) -> Iterator[FileEntry]:
    path = re.sub(r"(?<![^/])\./|(?<=/)/", "", _escape_surrogates(entry.path).replace("\\", "/"))
    if ".." in path.split("/") or re.match(r"/|[A-Za-z]:/", path) or "\0" in path:
        yield replace(entry, path=path, refusal=f"the path {path} points outside the archive")
    elif path not in ("", ".") and not is_ignored_file(path):
        yield replace(entry, path=path, refusal=f"{path} is a link" if is_link else "")


def _read_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile decompresses other methods without a bound, whatever size they declare.
        raise zipfile.BadZipFile("its compression method is not deflate")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def list_zip(archive: zipfile.ZipFile) -> Iterator[FileEntry]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _UTF8_FLAG:  # macOS and Linux write UTF-8 without the flag.
            name = name.encode("cp437", "replace").decode(errors="replace")
        read = functools.partial(_read_zip_member, archive, member)
        modified_at = (
            time.mktime((*member.date_time, 0, 0, -1)) if member.date_time[0] > 1980 else 0
        )
        entry = FileEntry(name, member.file_size, read, modified_at)
        yield from _normalize_member(entry, stat.S_ISLNK(member.external_attr >> 16))


def list_archive(data: bytes) -> Iterator[FileEntry]:
    """Yield the members of a student's zip or tar archive. Raises one of READ_ERRORS."""
    if data.startswith(b"PK"):
        if data.count(b"PK\x01\x02") > _MEMBER_LIMIT:
            raise make_size_error()
        yield from list_zip(zipfile.ZipFile(io.BytesIO(data)))
        return
    try:
        archive = tarfile.open(fileobj=io.BytesIO(data))  # noqa: SIM115
    except tarfile.ReadError:
        raise tarfile.ReadError("it is not a zip or tar archive") from None
    with archive:
        for index, member in enumerate(archive):
            if index > _MEMBER_LIMIT or member.offset_data + member.size > SIZE_LIMIT:
                raise make_size_error()
            if not member.isdir():
                file = archive.extractfile(member) if member.isreg() and not member.sparse else None
                read = functools.partial(bytes, file.read() if file else b"")
                yield from _normalize_member(FileEntry(member.name, member.size, read), not file)
