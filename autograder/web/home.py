"""The pages that span assignments: their list, the term's table, and the marker's settings."""

from flask import Blueprint, redirect, request, session, url_for
from werkzeug import Response

from autograder.api.export import name_columns, read_term_policy
from autograder.common.text import to_single_line
from autograder.grading.term import TermRow, compute_term
from autograder.reports.summary import Summary
from autograder.reports.tables import format_term
from autograder.web.context import get_return_path, get_state, paginate, render_view
from autograder.web.transfers import send_download

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def show_home() -> Response | str:
    directories = get_state().directories
    if len(directories) == 1:
        return redirect(url_for("overview.show_class", directory=1))
    gradebooks = [each.workspace.load().gradebook for each in directories]
    return render_view(
        "home", rows=[(d.path, g, Summary(g)) for d, g in zip(directories, gradebooks, strict=True)]
    )


def _compute_term() -> tuple[list[str], list[TermRow]]:
    state = get_state()
    columns = name_columns(
        {each.path: each.workspace.load().gradebook for each in state.directories}
    )
    policy = read_term_policy(state.term_policy)
    inputs, cached = (policy, *columns.values()), state.term_cache
    if cached is None or cached[0] != inputs:
        state.term_cache = cached = inputs, compute_term(columns, policy)
    return list(columns), cached[1]


@blueprint.get("/term")
def show_term() -> str:
    (names, rows), query = _compute_term(), request.args.get("q", "").strip().casefold()
    matches = [row for row in rows if query in f"{row.student} {row.name}".casefold()]
    open_count = sum(1 for row in rows if row.total is None)
    return render_view(
        "term",
        names=names,
        page=paginate(matches, 100),
        open_count=open_count,
        policy=get_state().term_policy,
    )


@blueprint.get("/term.csv")
def download_term() -> Response:
    return send_download(format_term(*_compute_term()).encode(), "term.csv")


@blueprint.post("/settings")
def save_settings() -> Response:
    if "marker" in request.form:
        session["marker"] = to_single_line(request.form["marker"].replace(",", " ").strip(), 60)
    if "hides_names" in request.form:
        session["hides_names"] = request.form["hides_names"] == "yes"
    return redirect(get_return_path(), 303)
