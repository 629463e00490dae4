"""Turning the collected items of a kit suite into checks."""

import inspect
from pathlib import Path

import pytest

from autograder.common.errors import InputError
from autograder.common.text import format_choices
from autograder.kit.marks import MARK
from autograder.model.assignment import SETTINGS_FILE, Assignment
from autograder.model.checks import Check, format_title
from autograder.model.course import PUBLIC_ROOT


def find_public_directory(directory: Path) -> Path | None:
    """Return the directory with the assignment.toml for a public or a reference `directory`."""
    public = directory.parent.parent / PUBLIC_ROOT / directory.name
    return next((each for each in (directory, public) if (each / SETTINGS_FILE).is_file()), None)


def get_title_template(item: pytest.Item) -> str:
    """Return a test's own docstring, or its name without parameters."""
    docstring = getattr(getattr(item, "function", None), "__doc__", None)
    return inspect.cleandoc(docstring or "") or item.name.partition("[")[0]


def _describe_item(item: pytest.Item, assignment: Assignment) -> Check:
    name = f"{item.path.name}::{item.nodeid.partition('::')[2]}"
    mark = item.get_closest_marker(MARK)
    if mark is None:
        raise InputError(f'{name} counts toward no question. Mark it with @check("question").')
    question, scale = mark.kwargs["question"], mark.kwargs["scale"]
    if question not in assignment.question_names:
        choices = format_choices(question, assignment.question_names)
        raise InputError(f"{name} names {question!r}, which is not in {SETTINGS_FILE}. {choices}")
    hidden = find_public_directory(item.path.parent) != item.path.parent
    values = getattr(getattr(item, "callspec", None), "params", {})
    parameters = tuple((key, str(getattr(v, "__name__", v))[:200]) for key, v in values.items())
    return Check(
        f"{'hidden' if hidden else 'public'}/{name}",
        question,
        format_title(get_title_template(item), parameters),
        0,
        hidden,
        scale,
        assignment.get_time_limit(scale),
        float(mark.kwargs["weight"]),
        parameters,
    )


def plan_checks(
    items: list[pytest.Item], assignment: Assignment
) -> list[tuple[Check, pytest.Item]]:
    """Return the checks without points, by question: public, hidden, and then scale checks.

    Raises InputError if a test names no question of the assignment.
    """
    order = assignment.question_names
    planned = [(_describe_item(item, assignment), item) for item in items]
    return sorted(planned, key=lambda p: (order.index(p[0].question), p[0].scale, p[0].hidden))
