"""`feedback`: one zip of every student's feedback, in the layout that the LMS takes back."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.api.directory import OutputDirectory
from autograder.common.errors import InputError
from autograder.grading.grade import Grade
from autograder.lms.base import FeedbackFiles, Lms
from autograder.lms.registry import get_lms
from autograder.model.attempts import Attempt, Status
from autograder.reports.publish import assign_directory_names, load_feedback
from autograder.reports.rendering import format_feedback_text, render_feedback_page
from autograder.storage.workspace import Snapshot

_ZIP_COMMENT = b"autograder feedback"


@dataclass
class FeedbackArchive:
    layout: str
    data: bytes = b""
    student_count: int = 0
    remarks: list[str] = field(default_factory=list)


def require_feedback_path(path: Path) -> None:
    """Raise InputError if `path` is a file other than an earlier zip of feedback."""
    if not path.is_file() or not path.stat().st_size:
        return
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if archive.comment == _ZIP_COMMENT or all(
            n.endswith("/feedback.html") for n in archive.namelist()
        ):
            return
    raise InputError(f"--out would overwrite {path}, which is not feedback. Use another name.")


def _make_files(snapshot: Snapshot, grade: Grade) -> FeedbackFiles:
    feedback = load_feedback(snapshot, grade)

    def read_upload() -> bytes | None:
        work = grade.work
        files = snapshot.store.list_attempt_files(work.attempt.key) if work else []
        digest = next(
            (each.hash for each in files if work and each.path == work.candidate.path), None
        )
        return snapshot.store.read_file(digest) if digest else None

    html = render_feedback_page(feedback).encode(errors="backslashreplace")
    return FeedbackFiles(html, lambda: format_feedback_text(feedback), read_upload)


def _list_destinations(lms: Lms, grade: Grade) -> Iterator[tuple[Attempt, bool]]:
    """Yield the attempts that could take the feedback, the best first, and if a group sees each."""
    student = grade.student
    if student.person and (attempt := lms.make_return_attempt(student.person)):
        yield attempt, False
    for attempt in reversed(student.attempts):
        if attempt.lms == lms.name:
            yield attempt, bool(student.group)


def _pack_for_lms(snapshot: Snapshot, lms: Lms, grade: Grade) -> tuple[str, bytes] | None:
    for attempt, is_shared in _list_destinations(lms, grade):
        shown = snapshot.gradebook.compute_group_grade(grade) if is_shared else grade
        if packed := lms.pack_feedback(attempt, _make_files(snapshot, shown)):
            return packed
    return None


def _build_archive(snapshot: Snapshot, lms: Lms | None) -> FeedbackArchive:
    result, buffer = FeedbackArchive(lms.name if lms else "plain"), io.BytesIO()
    names, written = assign_directory_names(snapshot.gradebook), set()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = _ZIP_COMMENT
        for grade in snapshot.gradebook.grades:
            student = grade.student
            if grade.status is Status.NEEDS_REVIEW:
                result.remarks.append(f"Left out: {student.id}, whose grade needs review.")
                continue
            packed = (
                _pack_for_lms(snapshot, lms, grade)
                if lms
                else (f"{names[student.id]}/feedback.html", _make_files(snapshot, grade).html)
            )
            if packed:
                result.student_count += 1
                if packed[0] not in written:
                    written.add(packed[0])
                    archive.writestr(*packed)
            elif student.attempts:
                result.remarks.append(
                    f"Left out: {student.id}, who has no upload in {result.layout} to attach it to."
                )
    result.data = buffer.getvalue()
    return result


def pack_feedback(output: OutputDirectory, is_plain: bool = False) -> FeedbackArchive:
    """Return the zip.

    It has the plain layout if the LMS takes no feedback back. Raises InputError.
    """
    snapshot = output.workspace.load()
    output.publish_change()
    lms = get_lms(snapshot.run.layout)
    takes_feedback = not is_plain and type(lms).pack_feedback is not Lms.pack_feedback
    if takes_feedback and (archive := _build_archive(snapshot, lms)).student_count:
        return archive
    return _build_archive(snapshot, None)
