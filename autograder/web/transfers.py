"""Uploading downloads and staff files, and downloading the gradebook and the feedback."""

import dataclasses
import io
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import abort, redirect, request, send_file, session, url_for
from werkzeug import Response

from autograder.api.export import export_gradebook
from autograder.api.feedback import pack_feedback
from autograder.api.grade import grade_submissions
from autograder.api.progress import Progress
from autograder.common.errors import InputError
from autograder.common.text import format_count, to_single_line
from autograder.reports.publish import GRADES_FILE
from autograder.storage.staff_files import StaffInputs
from autograder.storage.store import STAFF_DIRECTORY
from autograder.web.context import (
    create_directory_blueprint,
    get_directory,
    get_snapshot,
    get_state,
    render_view,
    show_message,
)

blueprint = create_directory_blueprint("transfers")


def send_download(data: bytes, name: str) -> Response:
    name = to_single_line(name, 200) or "file"
    return send_file(
        io.BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name
    )


class _Uploads:
    """The request's files, in a temporary directory under staff/, each under its own base name."""

    def __init__(self, *fields: str) -> None:
        self._directory = tempfile.TemporaryDirectory(
            prefix=".upload-", dir=get_directory().path / STAFF_DIRECTORY
        )
        self.paths: dict[str, Path] = {}
        for field in fields:
            if (upload := request.files.get(field)) and upload.filename:
                name = (
                    to_single_line(re.split(r"[/\\]", upload.filename)[-1])
                    .lstrip(". ")
                    .encode()[-200:]
                )
                self.paths[field] = Path(
                    self._directory.name, field, name.decode(errors="ignore") or field
                )
                self.paths[field].parent.mkdir()
                upload.save(self.paths[field])

    @contextmanager
    def use_files(self) -> Iterator[dict[str, Path]]:
        """Remove the files afterwards, and their directory from any error message."""
        with self._directory:
            try:
                yield self.paths
            except InputError as error:
                raise type(error)(
                    re.sub(rf"{re.escape(self._directory.name)}/\w+/", "", str(error))
                ) from None


def _to_inputs(paths: dict[str, Path]) -> StaffInputs:
    return StaffInputs(
        paths.get("roster"),
        paths.get("policy"),
        (paths["overrides"],) if "overrides" in paths else (),
    )


@blueprint.get("/files")
def show_transfers() -> str:
    get_snapshot()
    return render_view("transfers", task=get_directory().tasks.get("grade"), filled=None)


@blueprint.post("/upload")
def upload_files() -> Response:
    directory, run = get_directory(), get_snapshot().run
    uploads = _Uploads("submissions", "roster", "policy", "overrides")
    author, defaults = session.get("marker", ""), get_state().grade_options
    student, submitted = (
        request.form.get(name, "").strip() or None for name in ("student", "submitted")
    )

    def grade_upload(progress: Progress) -> None:
        with uploads.use_files() as paths:
            options = dataclasses.replace(
                defaults,
                course=defaults.course or Path(run.course),
                student=student,
                submitted=submitted,
                source=f"the upload {paths['submissions'].name} of run {run.id + 1}",
                author=author,
                inputs=_to_inputs(paths),
            )
            changes = grade_submissions(
                run.assignment.name, paths["submissions"], directory.path, options, progress
            ).changes
        progress.report(f"{format_count(len(changes), 'grade')} changed.")
        for change in changes[:50]:
            progress.report(f"{change.student}: {change.before} → {change.after}")

    if "submissions" in uploads.paths and directory.start_task(
        "grade", f"Grading {uploads.paths['submissions'].name}", grade_upload
    ):
        return redirect(url_for(".show_transfers"), 303)
    with uploads.use_files() as paths:
        if "submissions" in paths:
            abort(409, "An upload is still being graded. Wait for it, and upload this one again.")
        if not paths:
            raise InputError("No file was chosen.")
        with directory.workspace.edit(_to_inputs(paths), author):
            pass
    changes = directory.publisher.write_grades(keeps_history=True).changes
    directory.publish_change()
    show_message(
        f"Applied the {' and the '.join(paths)}. {format_count(len(changes), 'grade')} changed."
    )
    return redirect(url_for(".show_transfers"), 303)


@blueprint.post("/export")
def fill_uploaded_gradebook() -> str:
    """Show who was left out before the file can be downloaded."""
    directory = get_directory()
    get_snapshot()
    with _Uploads("gradebook").use_files() as paths:
        if not paths:
            raise InputError("No gradebook was chosen.")
        column = request.form.get("column", "").strip() or None
        filled = export_gradebook(directory, paths["gradebook"], column, "scale" in request.form)
    name = paths["gradebook"].name
    key = directory.keep_export(
        f"filled-{Path(name).stem}.csv"
        if name.lower().endswith((".xlsx", ".ods"))
        else f"filled-{name}",
        filled.data,
    )
    return render_view("transfers", task=None, filled=filled, export_key=key)


@blueprint.get("/export/<key>")
def download_export(key: str) -> Response:
    name, data = get_directory().exports.get(key) or abort(
        404, "That file has expired. Upload the gradebook again."
    )
    return send_download(data, name)


@blueprint.get("/grades.csv")
def download_grades() -> Response:
    directory = get_directory()
    directory.publisher.write_grades()
    return send_download((directory.path / GRADES_FILE).read_bytes(), GRADES_FILE)


@blueprint.get("/feedback.zip")
def download_feedback() -> Response:
    return send_download(
        pack_feedback(get_directory(), "plain" in request.args).data, "feedback.zip"
    )
