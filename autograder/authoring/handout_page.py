"""handout.html: the assignment's README, and each question's contract and plots."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.common.errors import InputError
from autograder.common.pages import render_page
from autograder.common.text import format_points
from autograder.model.assignment import Assignment
from autograder.model.attempts import Submission
from autograder.model.points import to_hundredths
from autograder.practice.plots import Plot
from autograder.reports.markup import render_markdown
from autograder.submissions.definitions import DEFINITION_TYPES, parse_quietly

_DEFAULT_README = """\
# {title}

Write your answers in `{filename}`, and submit that. To run the public checks, with Python 3.15:

```
pip install -r requirements.txt
python -m autograder check
```
"""


@dataclass
class _Section:
    name: str
    signature: str
    paragraphs: list[str]
    points: str = ""
    depends_on: Sequence[str] = ()
    plots: list[Plot] = field(default_factory=list)


def describe_points(points: float, is_extra: bool = False) -> str:
    return (
        f"{format_points(to_hundredths(points))} "
        f"{'extra ' if is_extra else ''}point{'' if points == 1 else 's'}"
    )


def render_readme(readme: bytes | None, assignment: Assignment) -> str:
    """Return the README with the points of assignment.toml in its table of questions."""
    if readme is None:
        return _DEFAULT_README.format(
            title=assignment.title, filename=assignment.filename.removesuffix("__init__.py")
        )
    try:
        text = readme.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"The README.md of {assignment.name} is not UTF-8 text. Save it as UTF-8."
        ) from None
    for question in assignment.questions:
        row = rf"(?m)^(\|\s*`{question.name}\b[^|]*\|\s*)[\d.]*\d"
        text = re.sub(row, rf"\g<1>{format_points(question.max_points)}", text)
    return text


def _split_paragraphs(docstring: str) -> list[str]:
    """Join the lines of each paragraph, unless it has indented lines or examples."""
    paragraphs = filter(None, re.split(r"\n\s*\n", docstring))
    return [
        f"{each}\n" if re.search(r"(?m)^(\s|>>>|[-*] )", each) else " ".join(each.split())
        for each in paragraphs
    ]


def _format_signature(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> str:
    if isinstance(node, ast.ClassDef):
        return ast.unparse(node)
    header = copy.copy(node)
    header.body = [ast.Pass()]
    return ast.unparse(header).removesuffix(":\n    pass")


def _list_sections(
    assignment: Assignment, stub: Submission, plots: Sequence[Plot]
) -> Iterator[_Section]:
    order = assignment.question_names
    trees = filter(
        None, (parse_quietly(data) for path, data in stub.files.items() if path.endswith(".py"))
    )
    for node in (*tree.body for tree in trees):
        if isinstance(node, DEFINITION_TYPES) and node.name in assignment.definitions:
            docstring = "" if isinstance(node, ast.ClassDef) else ast.get_docstring(node) or ""
            section = _Section(node.name, _format_signature(node), _split_paragraphs(docstring))
            if node.name in order:
                question = assignment.get_question(node.name)
                section.points = describe_points(question.points, question.extra_credit)
                section.depends_on = question.depends_on
                # A plot goes with the last question that it needs.
                section.plots = [
                    p
                    for p in plots
                    if p.png and max(p.questions, key=order.index, default="") == node.name
                ]
            yield section


def render_handout(
    assignment: Assignment, readme: str, stub: Submission, plots: Sequence[Plot] = ()
) -> str:
    """Raises InputError if a formula cannot be drawn."""
    written = [
        (each.name, describe_points(each.points), render_markdown(each.prompt, is_strict=True))
        for each in assignment.written
        if each.enabled
    ]
    return render_page(
        "handout.html",
        assignment=assignment,
        body=render_markdown(readme, is_strict=True),
        sections=list(_list_sections(assignment, stub, plots)),
        written=written,
    )
