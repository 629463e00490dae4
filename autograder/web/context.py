"""What every view needs: the request's directory, its signature, and page rendering."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from flask import (
    Blueprint,
    abort,
    current_app,
    g,
    redirect,
    request,
    session,
    url_for,
)
from werkzeug import Response

from autograder.api.decide import Recorded, Signature
from autograder.common.pages import render_page
from autograder.common.text import format_count
from autograder.grading.grade import Grade
from autograder.storage.workspace import Snapshot
from autograder.web.state import AppState, ServedDirectory


class Page[T](NamedTuple):
    rows: Sequence[T]
    number: int
    page_count: int
    row_count: int


def get_state() -> AppState:
    state: AppState = current_app.extensions["autograder"]
    return state


def get_directory() -> ServedDirectory:
    directories = get_state().directories
    if not 1 <= g.directory_number <= len(directories):
        del g.directory_number
        abort(404)
    return directories[int(g.directory_number) - 1]


def get_snapshot() -> Snapshot:
    """Return the same state for the whole request."""
    if "snapshot" not in g:
        g.snapshot = get_directory().workspace.load()
    snapshot: Snapshot = g.snapshot
    return snapshot


def create_directory_blueprint(name: str) -> Blueprint:
    """Return a blueprint under /<number>/, where `url_for` fills in the request's own number."""
    blueprint = Blueprint(name, __name__, url_prefix="/<int:directory>")

    @blueprint.url_value_preprocessor
    def read_number(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.directory_number = (values or {}).pop("directory")

    @blueprint.url_defaults
    def add_number(_endpoint: str, values: dict[str, Any]) -> None:
        values.setdefault("directory", g.get("directory_number"))

    return blueprint


def get_grade(parameter: str = "id") -> Grade:
    return get_snapshot().gradebook.by_id.get(request.args.get(parameter, "")) or abort(
        404, "There is no such student."
    )


def paginate[T](rows: Sequence[T], size: int) -> Page[T]:
    page_count = max(1, math.ceil(len(rows) / size))
    number = min(max(1, request.args.get("page", 1, type=int)), page_count)
    return Page(rows[(number - 1) * size : number * size], number, page_count, len(rows))


def replace_query(**changes: object) -> str:
    """Return this page's address with other query parameters, and without its page number."""
    query = request.args.to_dict() | {"page": ""} | changes
    return f"{request.path}?{urlencode({key: value for key, value in query.items() if value})}"


def render_view(template: str, **values: Any) -> str:
    has_directory = "snapshot" in g
    student_url = f"{url_for('students.show_student')}?id=" if has_directory else ""
    return render_page(
        f"web/{template}.html",
        url_for=url_for,
        replace_query=replace_query,
        get_student_url=lambda grade: student_url + quote(grade.student.id, safe=""),
        request=request,
        session=session,
        notice=session.pop("notice", None),
        snapshot=g.snapshot if has_directory else None,
        directory_count=len(get_state().directories),
        **values,
    )


def read_signature(is_dry_run: bool = False) -> Signature:
    form = request.form
    seen_decision = form.get("seen_decision", type=int)
    return Signature(
        session.get("marker", ""),
        form.get("reason", ""),
        is_dry_run,
        seen_decision,
        form.get("seen_basis"),
    )


def require_same_run() -> None:
    """Refuse a form whose evidence a `grade` has replaced since."""
    if request.form.get("seen_run", get_snapshot().run.id, type=int) != get_snapshot().run.id:
        abort(
            409,
            "New work was graded after you opened that page, so nothing was saved. Open it again.",
        )


def get_return_path() -> str:
    """Return the form's `next` field if it is one of our paths."""
    path = request.form.get("next", "")
    is_own = path.startswith("/") and path.isprintable() and path[1:2] not in ("/", "\\")
    return path if is_own else url_for("home.show_home")


def show_message(text: str, undo_range: str = "") -> None:
    """Show `text` on the next page, with a button that undoes the decisions in `undo_range`."""
    session["notice"] = {"text": text, "undo": undo_range, "directory": g.directory_number}


def redirect_after(recorded: Recorded, path: str = "", summary: str = "") -> Response:
    """Redirect to `path` or to `next`, with a message that offers to undo."""
    first, count = recorded.decisions[0], len(recorded.decisions)
    described = ": ".join(filter(None, (first.student, first.action.describe())))
    summary = summary or (described if count == 1 else format_count(count, "decision"))
    text = f"{summary[:200].rstrip('.')}. {format_count(len(recorded.changes), 'grade')} changed."
    show_message(text, recorded.id_range)
    return redirect(path or get_return_path(), 303)
