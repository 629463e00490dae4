"""Marking one manual part across the class."""

from typing import Any

from flask import abort, redirect, request, session, url_for
from werkzeug import Response

from autograder.api.decide import ConflictError, decide
from autograder.common.errors import InputError
from autograder.common.text import format_points
from autograder.grading.compute import Gradebook
from autograder.grading.decisions import Mark
from autograder.grading.marking import MarkingTask, find_next_unmarked, list_marking_tasks
from autograder.grading.rules import ManualPart
from autograder.reports.markup import render_markdown
from autograder.web.context import (
    create_directory_blueprint,
    get_directory,
    get_snapshot,
    read_signature,
    redirect_after,
    render_view,
)
from autograder.web.work import list_code_blocks, list_documents

blueprint = create_directory_blueprint("marking")


def _list_tasks(gradebook: Gradebook, part: ManualPart) -> list[MarkingTask]:
    return list_marking_tasks(gradebook, part, is_shuffled=bool(session.get("hides_names")))


def _get_part() -> ManualPart:
    parts = get_snapshot().gradebook.rules.manual_parts
    return parts.get(request.args.get("part", "")) or abort(404, "There is no such manual part.")


def _find_task(tasks: list[MarkingTask]) -> MarkingTask:
    key = request.args.get("work")
    return next((task for task in tasks if task.key == key), None) or abort(
        404, "There is no such submission."
    )


def _get_next_url(tasks: list[MarkingTask], part: ManualPart, after_key: str) -> str:
    task = find_next_unmarked(tasks, session.get("marker", ""), after_key)
    return url_for(".show_work", part=part.name, work=task.key) if task else url_for(".show_parts")


@blueprint.get("/marking")
def show_parts() -> str:
    gradebook = get_snapshot().gradebook
    parts = gradebook.rules.manual_parts
    return render_view(
        "parts",
        parts=[(part, _list_tasks(gradebook, part)) for part in parts.values()],
        optional=[each for each in gradebook.facts.assignment.written if each.name not in parts],
        render_markdown=render_markdown,
    )


@blueprint.get("/marking/next")
def open_next_unmarked() -> Response:
    part = _get_part()
    return redirect(
        _get_next_url(
            _list_tasks(get_snapshot().gradebook, part), part, request.args.get("work", "")
        )
    )


def _read_saved_form(task: MarkingTask, part: ManualPart) -> dict[str, Any]:
    decision = task.grade.overrides.get(part.name)
    if decision and isinstance(mark := decision.action, Mark):
        points = "" if mark.points is None else format_points(mark.points)
        return {"item": list(map(str, mark.items)), "points": points, "comment": mark.comment}
    return {"item": [], "points": "", "comment": ""}


def _render_work(form: dict[str, Any] | None = None, error: str = "") -> str:
    snapshot, part = get_snapshot(), _get_part()
    tasks = _list_tasks(snapshot.gradebook, part)
    task = _find_task(tasks)
    index = next(number for number, each in enumerate(tasks) if each is task)
    return render_view(
        "marking",
        part=part,
        task=task,
        tasks=tasks,
        index=index,
        form=form or _read_saved_form(task, part),
        error=error,
        basis=task.grade.get_basis(part.name, snapshot.gradebook.rules),
        documents=list_documents(snapshot, task.grade, skips_graded=False),
        blocks=list_code_blocks(snapshot, task.grade, with_prose=False),
        render_markdown=render_markdown,
    )


@blueprint.get("/marking/work")
def show_work() -> str:
    return _render_work()


@blueprint.post("/marking/work")
def save_mark() -> Response | tuple[str, int]:
    """On an error or a conflict, the page keeps what the marker entered."""
    part, fields = _get_part(), request.form
    task = _find_task(_list_tasks(get_snapshot().gradebook, part))
    form = {
        "item": fields.getlist("item"),
        "points": fields.get("points", ""),
        "comment": fields.get("comment", ""),
    }
    try:
        if not session.get("marker"):
            raise InputError("Enter your name at the top of the page first.")
        recorded = decide(
            get_directory(),
            "mark",
            form | {"student": task.grade.student.id, "part": part.name},
            read_signature(),
        )
    except InputError as error:
        return _render_work(form, str(error)), 409 if isinstance(error, ConflictError) else 400
    points = recorded.gradebook.by_id[task.grade.student.id].parts[part.name]
    summary = (
        "Saved"
        if points is None
        else f"Saved {format_points(points)} of {format_points(part.max_points)}"
    )
    if fields.get("then") == "stay":
        return redirect_after(
            recorded, url_for(".show_work", part=part.name, work=task.key), summary
        )
    return redirect_after(
        recorded, _get_next_url(_list_tasks(recorded.gradebook, part), part, task.key), summary
    )
