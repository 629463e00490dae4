"""Recording, previewing and undoing decisions, and the page of class-wide ones."""

from typing import Any

from flask import abort, request
from werkzeug import Response

from autograder.api.decide import decide, list_history, undo_decisions
from autograder.grading.requests import REQUESTS, list_parameters
from autograder.reports.summary import Summary
from autograder.web.context import (
    create_directory_blueprint,
    get_directory,
    get_return_path,
    get_snapshot,
    paginate,
    read_signature,
    redirect_after,
    render_view,
    require_same_run,
)

blueprint = create_directory_blueprint("decisions")


def _read_arguments(name: str) -> dict[str, Any]:
    form = request.form
    return {
        field: field in form
        if default is False
        else form.getlist(field)
        if default == ()
        else form.get(field, "")
        for field, default in list_parameters(name).items()
    }


@blueprint.get("/decisions")
def show_decisions() -> str:
    snapshot = get_snapshot()
    return render_view(
        "decisions",
        mistakes=Summary(snapshot.gradebook).mistakes[:30],
        page=paginate(list_history(snapshot)[::-1], 50),
    )


@blueprint.post("/decide/<name>")
def record_request(name: str) -> Response | str:
    if name not in REQUESTS:
        abort(404)
    require_same_run()
    is_preview = "preview" in request.form
    recorded = decide(get_directory(), name, _read_arguments(name), read_signature(is_preview))
    if not is_preview:
        return redirect_after(recorded)
    fields = [
        pair for pair in request.form.items(multi=True) if pair[0] not in ("preview", "seen_run")
    ]
    return render_view("preview", recorded=recorded, fields=fields, return_path=get_return_path())


@blueprint.post("/undo")
def undo_request() -> Response:
    get_snapshot()
    return redirect_after(
        undo_decisions(get_directory(), [request.form.get("numbers", "")], read_signature())
    )
