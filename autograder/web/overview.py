"""The class page, and the pages on identical work."""

import functools
from collections.abc import Callable
from typing import Any

from flask import abort, request, url_for

from autograder.api.identical import (
    compute_missing_fingerprints,
    list_identical_work,
    list_missing_fingerprints,
)
from autograder.grading.grade import Grade
from autograder.reports.listings import join_listings, list_listings, render_code
from autograder.reports.publish import list_remarks
from autograder.reports.summary import Summary
from autograder.web.context import (
    create_directory_blueprint,
    get_directory,
    get_grade,
    get_snapshot,
    paginate,
    render_view,
)

blueprint = create_directory_blueprint("overview")

_SYNCHRONOUS_FINGERPRINT_LIMIT = 10
_SORT_KEYS: dict[str, Callable[[Grade], Any]] = {
    "student": lambda grade: grade.student.id,
    "name": lambda grade: grade.student.name.casefold(),
    "status": lambda grade: grade.status,
    "late": lambda grade: (grade.lateness.days, grade.late),
    "score": lambda grade: -1 if grade.score is None else grade.score,
}


def _filter_grades(summary: Summary) -> list[Grade]:
    arguments, grades = request.args, summary.grades
    if heading := arguments.get("attention"):
        grades = [grade for grade, _ in summary.attention.get(heading, ())]
    if diagnosis := arguments.get("diagnosis"):
        causes = (
            m.grades
            for m in summary.mistakes
            if (m.cause.question, m.cause.diagnosis) == (arguments.get("question"), diagnosis)
        )
        affected = {*each for each in causes}
        grades = [grade for grade in grades if grade in affected]
    if status := arguments.get("status"):
        grades = [grade for grade in grades if grade.status == status]
    if query := arguments.get("q", "").strip().casefold():
        grades = [
            g
            for g in grades
            if query in " ".join([g.student.id, g.student.name, *g.student.ids.values()]).casefold()
        ]
    column = arguments.get("sort", "student")

    def get_part_points(grade: Grade) -> int:
        return -1 if (points := grade.parts.get(column)) is None else points

    return sorted(
        grades,
        key=_SORT_KEYS.get(column, get_part_points),
        reverse=arguments.get("order") == "descending",
    )


@blueprint.get("/")
def show_class() -> str:
    summary = Summary((snapshot := get_snapshot()).gradebook)
    return render_view(
        "class",
        summary=summary,
        remarks=list_remarks(snapshot),
        statuses=sorted({grade.status for grade in summary.grades}),
        page=paginate(_filter_grades(summary), max(20, min(100, 2000 // len(summary.parts)))),
        get_list_url=functools.partial(url_for, "overview.show_class", _anchor="students"),
    )


@blueprint.get("/identical")
def show_identical_work() -> str:
    directory, snapshot = get_directory(), get_snapshot()
    if len(list_missing_fingerprints(snapshot)) > _SYNCHRONOUS_FINGERPRINT_LIMIT:
        directory.start_task(
            "compare",
            "Comparing the code",
            functools.partial(compute_missing_fingerprints, snapshot),
        )
        return render_view("identical", task=directory.tasks["compare"], page=None)
    compute_missing_fingerprints(snapshot)
    return render_view("identical", task=None, page=paginate(list_identical_work(snapshot), 20))


@blueprint.get("/compare")
def show_comparison() -> str:
    sides, store = [], get_snapshot().store
    for grade in map(get_grade, ("first", "second")):
        work = grade.work or abort(404, f"{grade.student.id} has no code.")
        sides.append(
            (
                grade,
                render_code(
                    join_listings(list_listings(store.read_submission(work.candidate.submission)))
                ),
            )
        )
    return render_view("compare", sides=sides)
