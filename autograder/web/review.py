"""The review queue."""

import itertools
from collections import Counter

from flask import request
from werkzeug import Response

from autograder.api.review import ANSWERS, Settlement, list_items, settle_items
from autograder.grading.review import ITEM_TITLES, Option, ReviewItem
from autograder.reports.documents import list_diff_lines
from autograder.web.context import (
    create_directory_blueprint,
    get_directory,
    get_snapshot,
    paginate,
    read_signature,
    redirect_after,
    render_view,
    require_same_run,
)

blueprint = create_directory_blueprint("review")


def list_option_fields(option: Option) -> dict[str, str]:
    """Return the form fields that stand for an option's command-line arguments."""
    if len(option.arguments) == 1:
        return {"answer": option.arguments[0].removeprefix("--")}
    return {
        flag.removeprefix("--"): value
        for flag, value in itertools.batched(option.arguments, 2, strict=True)
    }


def list_item_diff(item: ReviewItem) -> list[str]:
    """Return the diff from the first option's code to the second's, if they have any."""
    hashes = [option.work.candidate.submission for option in item.options if option.work][:2]
    submissions = list(map(get_snapshot().store.read_submission, hashes))
    return (
        list(itertools.islice(list_diff_lines(*submissions), 200)) if len(submissions) == 2 else []
    )


ITEM_HELPERS = {
    "item_titles": ITEM_TITLES,
    "list_option_fields": list_option_fields,
    "list_item_diff": list_item_diff,
}
"""What the template of a review item needs."""


@blueprint.get("/review")
def show_queue() -> str:
    gradebook = get_snapshot().gradebook
    items = list_items(gradebook, kind=request.args.get("kind") or None)
    counts = Counter(item.kind for item in gradebook.items)
    return render_view("review", page=paginate(items, 10), counts=counts, **ITEM_HELPERS)


@blueprint.post("/review")
def settle_review() -> Response:
    require_same_run()
    form = request.form
    answer = form.get("answer") if form.get("answer") in ANSWERS else None
    settlement = Settlement(
        answer,
        form.get("file"),
        form.get("attempt", type=int),
        form.get("match"),
        form.get("submitted"),
    )
    return redirect_after(
        settle_items(
            get_directory(), form.get("student"), form.get("kind"), settlement, read_signature()
        )
    )
