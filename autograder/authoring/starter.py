"""The starter notebook, which is generated from the stub."""

import ast
import json
from collections.abc import Iterator

from autograder.authoring.handout_page import describe_points
from autograder.model.assignment import Assignment

_INSTRUCTIONS = """\
The mathematics is in `handout.html`. Keep this notebook in the handout's directory. Each `check` \
runs one question's public checks, and the last runs them all. If you have otter, \
`otter.Notebook().check("{first}")` works too.

Submit this notebook or `{filename}`, not both."""


def _list_cells(stub: str, assignment: Assignment) -> Iterator[tuple[str, str]]:
    instructions = _INSTRUCTIONS.format(
        first=assignment.question_names[0], filename=assignment.filename
    )
    yield "markdown", f"# {assignment.title}\n\n{instructions}"
    yield "code", "from autograder.practice.notebook import check"
    lines, position = stub.splitlines(keepends=True), 0
    for node in ast.parse(stub).body:
        if isinstance(node, ast.FunctionDef) and node.name in assignment.question_names:
            start = min([node.lineno, *(each.lineno for each in node.decorator_list)]) - 1
            question = assignment.get_question(node.name)
            yield "code", "".join(lines[position:start])
            yield (
                "markdown",
                f"## `{node.name}` ({describe_points(question.points, question.extra_credit)})",
            )
            yield "code", "".join(lines[start : (position := node.end_lineno or start)])
            yield "code", f'check("{node.name}")'
    yield "code", "".join(lines[position:])
    yield "code", "check()"
    for written in (each for each in assignment.written if each.enabled):
        yield (
            "markdown",
            f"## {written.name} ({describe_points(written.points)})\n\n{written.prompt}",
        )
        yield "markdown", "*Your answer:*"


def build_starter_notebook(stub: str, assignment: Assignment) -> bytes:
    texts = [(kind, text) for kind, text in _list_cells(stub, assignment) if text.strip()]
    code: dict[str, object] = {"execution_count": None, "outputs": []}
    cells = [
        {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
        | (code if kind == "code" else {})
        | {"source": text.strip("\n").splitlines(keepends=True)}
        for number, (kind, text) in enumerate(texts, 1)
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1).encode() + b"\n"
