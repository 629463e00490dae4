"""Opening a download, and detecting its layout."""

import zipfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.common.errors import InputError
from autograder.lms.base import Listing, PendingAttempt
from autograder.lms.registry import PLAIN, SYSTEMS
from autograder.model.assignment import Assignment
from autograder.model.attempts import EMAILED, Attempt, Submitter
from autograder.roster.identifiers import normalize_id
from autograder.submissions.archives import (
    READ_ERRORS,
    FileEntry,
    is_archive,
    list_archive,
    list_directory,
    list_zip,
    make_file_entry,
)
from autograder.submissions.sources import UngradableError, has_expected_name, is_code_file

_WRAPPER_DEPTH = 4
_NESTED_DOWNLOAD_LIMIT = 10
"""A directory with more entries is a class, and its archives are not opened twice."""


@dataclass
class Download:
    layout: str
    attempts: list[PendingAttempt]
    remarks: list[str]


def _list_views(entries: list[FileEntry]) -> Iterator[tuple[str, list[FileEntry]]]:
    """Yield the entries, and then the entries inside each directory that contains them all."""
    directory = ""
    for _ in range(_WRAPPER_DEPTH):
        yield directory, entries
        tops = {each.path.partition("/")[:2] for each in entries if not each.path.startswith("../")}
        if len(tops) != 1 or not (top := tops.pop())[1]:
            return
        directory, prefix = top[0], f"{top[0]}/"
        entries = [e.with_path(e.path.removeprefix(prefix)) for e in entries if e.path != prefix]


def _unwrap_class(listing: Listing, zip_name: str) -> str:
    """Remove the directories that zipping a class put around it. Returns any doubt about that."""
    name, doubt = listing.assignment.name, ""
    for directory, entries in list(_list_views(listing.entries))[1:]:
        tops = sorted({entry.path.partition("/")[0] for entry in entries})
        stems = [normalize_id(PurePosixPath(top).stem) for top in tops]
        is_student = any(has_expected_name(top, name) for top in tops)
        if not tops or is_student or normalize_id(directory) in listing.known_ids:
            break
        if len(tops) > 1 or directory == zip_name or stems[0] in listing.known_ids:
            listing.entries = entries
        elif is_code_file(tops[0]):
            doubt = f"The zip has only {directory}/{tops[0]}. The student may be either of the two."
    return doubt


def detect_layout(
    entries: list[FileEntry],
    assignment: Assignment,
    known_ids: Collection[str],
    zip_name: str | None,
) -> tuple[str, Listing]:
    """Return the name of the LMS, and the entries sorted into attempts."""
    for _, view in _list_views(entries):
        for system in SYSTEMS:
            system.read_download(listing := Listing(view, assignment, known_ids))
            if listing.attempts or listing.remarks:
                # Staff may have added a student's file to an unpacked download.
                others, listing.unmatched_files = listing.unmatched_files, []
                listing.entries = [e for e in others if is_code_file(e.path) and "/" not in e.path]
                PLAIN.read_download(listing)
                listing.unmatched_files = [
                    entry for entry in others if entry not in listing.entries
                ]
                return system.name, listing
    listing = Listing(entries, assignment, known_ids)
    doubt = "" if zip_name is None else _unwrap_class(listing, zip_name)
    PLAIN.read_download(listing)
    for pending in listing.attempts.values() if doubt else ():
        pending.attempt.doubts = [doubt]
    return PLAIN.name, listing


def _detect_nested_download(pending: PendingAttempt, assignment: Assignment) -> str:
    """Return the LMS, if what looks like one student is a whole class's download."""
    entries = pending.entries
    with suppress(*READ_ERRORS, UngradableError):
        if len(entries) == 1 and is_archive(entries[0].path):
            entries = list(list_archive(entries[0].read()))
        layout, inner = detect_layout(entries, assignment, (), None)
        labels = {
            each.attempt.submitter.label
            for each in inner.attempts.values()
            if each.attempt.lms == layout
        }
        if layout != PLAIN.name and len(labels) > 1:
            return layout
    return ""


def _remove_nested_downloads(listing: Listing) -> None:
    for key, pending in (
        list(listing.attempts.items()) if len(listing.attempts) <= _NESTED_DOWNLOAD_LIMIT else ()
    ):
        if layout := _detect_nested_download(pending, listing.assignment):
            del listing.attempts[key]
            name = pending.attempt.return_path
            listing.remarks.append(
                f"{name} is a whole {layout} download. Grade it by its own path."
            )
            if not listing.attempts:
                raise InputError(listing.remarks[-1])


def _list_path(
    path: Path, stack: ExitStack, excluded: Path | None, opens_zip: bool
) -> list[FileEntry]:
    try:
        if path.is_dir():
            return list(list_directory(path, excluded and excluded.resolve()))
        if not path.exists():
            raise InputError(
                f"SUBMISSIONS {path} does not exist. Give a directory, a zip or a file."
            )
        if not opens_zip or is_code_file(path.name):
            return [make_file_entry(path)]
        return list(list_zip(stack.enter_context(zipfile.ZipFile(path))))
    except READ_ERRORS as error:
        raise InputError(f"{path} cannot be read as a directory or a zip: {error}.") from None


@contextmanager
def open_download(
    path: Path,
    assignment: Assignment,
    known_ids: Collection[str] = (),
    excluded: Path | None = None,
) -> Iterator[Download]:
    """Yield the attempts in a directory, a zip or a file. Raises InputError if there are none."""
    with ExitStack() as stack:
        entries = _list_path(path, stack, excluded, opens_zip=True)
        is_zip = path.is_file() and not is_code_file(path.name)
        layout, listing = detect_layout(
            entries, assignment, known_ids, path.stem if is_zip else None
        )
        if layout == PLAIN.name:
            _remove_nested_downloads(listing)
        if not listing.attempts:
            raise InputError(
                f"{path} contains no submissions. Expected an LMS download, or <student>.py, "
                "<student>.ipynb, <student>.zip or <student>/ for each student."
            )
        unmatched = sorted(
            each.path for each in listing.unmatched_files if not each.path.endswith("/")
        )
        remarks = [f"{name} belongs to no student, and was left out." for name in unmatched[:200]]
        yield Download(layout, list(listing.attempts.values()), listing.remarks + remarks)


@contextmanager
def open_emailed_file(path: Path, submitter: Submitter) -> Iterator[Download]:
    """Yield a download with one attempt: a file, an archive or a directory of one student."""
    with ExitStack() as stack:
        entries = _list_path(path, stack, None, opens_zip=False)
        attempt = Attempt(lms=EMAILED, submitter=submitter)
        yield Download("one file", [PendingAttempt(attempt, entries)], [])
