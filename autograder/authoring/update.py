"""`update`: merging this release's assignments into a course that `init` copied earlier."""

import difflib
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.merging import merge_text
from autograder.authoring.packing import build_zip
from autograder.common.errors import InputError
from autograder.common.files import read_files, write_atomic
from autograder.model.course import PUBLIC_ROOT, REFERENCE_ROOT, Course, get_bundled_course
from autograder.submissions.definitions import parse_quietly

UPSTREAM_FILE = f"{REFERENCE_ROOT}/upstream.zip"
"""The bundled assignments as they were when the course was created or last updated."""
BACKUP_FILE = f"{REFERENCE_ROOT}/before-update.zip"
_FIRST_UPSTREAM_FILE = f"{REFERENCE_ROOT}/upstream-0.1.0.zip"
"""In the bundled course. The `init` of release 0.1.0 recorded no UPSTREAM_FILE."""


@dataclass
class AssignmentUpdate:
    name: str
    old: dict[str, bytes] = field(default_factory=dict)
    new: dict[str, bytes | None] = field(default_factory=dict)
    """The changed files, by path in the course. None deletes one."""
    conflicts: list[str] = field(default_factory=list)

    def format_diff(self) -> Iterator[str]:
        for path, data in self.new.items():
            sides = (
                (each or b"").decode(errors="replace").splitlines()
                for each in (self.old.get(path), data)
            )
            yield from difflib.unified_diff(
                next(sides), next(sides), f"a/{path}", f"b/{path}", lineterm=""
            )


def _read_assignment_files(course: Course, name: str) -> dict[str, bytes]:
    return {
        f"{root}/{name}/{path}": data
        for root in (PUBLIC_ROOT, REFERENCE_ROOT)
        for path, data in read_files(course.root / root / name).items()
        if path != "report.html"
    }


def read_course_files(course: Course) -> dict[str, bytes]:
    """Return every assignment's files, by path in the course."""
    return {**_read_assignment_files(course, name) for name in course.names}


def record_upstream(course: Course, files: Mapping[str, bytes]) -> None:
    write_atomic(course.root / UPSTREAM_FILE, build_zip(files))


def _read_upstream(course: Course) -> dict[str, bytes]:
    path = course.root / UPSTREAM_FILE
    try:
        with zipfile.ZipFile(
            path if path.exists() else get_bundled_course().root / _FIRST_UPSTREAM_FILE
        ) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from version control.") from None


def _merge_file(
    path: str, base: bytes | None, local: bytes | None, upstream: bytes | None
) -> tuple[bytes | None, bool]:
    """Return the merged content, and whether there is a conflict. None is an absent file."""
    has_crlf = local is not None and b"\r\n" in local
    normalized = local.replace(b"\r\n", b"\n") if local and has_crlf else local
    if upstream in (base, normalized) or (local is None and base is not None):
        return local, False
    if normalized == base:
        return upstream, False
    if upstream is None:
        return local, False
    texts = (
        (each or b"").decode(errors="surrogateescape") for each in (base, normalized, upstream)
    )
    text, has_conflict = merge_text(*texts)
    data = text.encode(errors="surrogateescape")
    return data, has_conflict or base is None or (
        path.endswith(".py") and parse_quietly(data) is None
    )


def _select_files(files: Mapping[str, bytes], name: str) -> dict[str, bytes]:
    return {path: data for path, data in files.items() if path.split("/")[1] == name}


def update_course(
    course: Course, is_dry_run: bool = False, writes_conflicts: bool = False
) -> list[AssignmentUpdate]:
    """Merge each assignment that came from the bundled course, and return those that differ.

    An assignment with a conflict is left as it is, unless `writes_conflicts`. Raises InputError.
    """
    bundled, updates = get_bundled_course(), []
    if course.root.resolve() == bundled.root.resolve():
        raise InputError(
            f"{course.root} is the bundled course. Give --course with a copy from `init`."
        )
    base, latest = _read_upstream(course), read_course_files(bundled)
    for name in sorted(
        {path.split("/")[1] for path in base} & set(course.names) & set(bundled.names)
    ):
        update = AssignmentUpdate(name, _read_assignment_files(course, name))
        for path in sorted(_select_files(base | latest, name)):
            merged, has_conflict = _merge_file(
                path, base.get(path), update.old.get(path), latest.get(path)
            )
            update.conflicts += [path] if has_conflict else []
            if merged != update.old.get(path):
                update.new[path] = merged
        updates.append(update)
    applied = (
        [] if is_dry_run else [each for each in updates if writes_conflicts or not each.conflicts]
    )
    if replaced := {
        path: each.old[path] for each in applied for path in each.new if path in each.old
    }:
        write_atomic(course.root / BACKUP_FILE, build_zip(replaced), durable=True)
    for update in applied:
        for path, data in update.new.items():
            _write_or_delete(course.root / path, data)
        outdated = _select_files(base, update.name)
        base = {path: data for path, data in base.items() if path not in outdated}
        record_upstream(course, base := base | _select_files(latest, update.name))
    return [update for update in updates if update.new]


def _write_or_delete(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
    else:
        write_atomic(path, data)
