"""Warnings about what works on a student's machine, and would not at grading."""

import ast
from collections.abc import Iterator

from autograder.loader.imports import Importer
from autograder.loader.statements import compile_statements
from autograder.loader.tracebacks import format_location
from autograder.model.attempts import Submission
from autograder.practice.target import Target
from autograder.submissions.sources import is_notebook


def _list_imported_modules(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return [node.module] if isinstance(node, ast.ImportFrom) and node.module else []


def find_differences(
    target: Target, submission: Submission, given: dict[str, bytes]
) -> Iterator[str]:
    """Yield a warning for each difference."""
    assignment, main = target.assignment, submission.main
    expected = f"{assignment.name}.ipynb" if is_notebook(main) else assignment.filename
    if main != expected:
        yield f"Your file is called {main}. Submit it as {expected}."
    for other in target.other_answers:
        yield f"{other.name} has different answers from {main}. Submit only one of them."
    importer = Importer(assignment, {*submission.files, *given}, lambda _module, _path: None)
    handout = Importer(assignment, {main, *given}, lambda _module, _path: None)
    allowed = ", ".join(["the standard library", *assignment.packages])
    for statement in compile_statements(main, submission.files[main]):
        for node in ast.walk(statement.node) if statement.node else ():
            for name in _list_imported_modules(node):
                if assignment.is_package and isinstance(node, ast.ImportFrom) and node.level:
                    continue
                if importer.is_own_module(name) and not handout.is_own_module(name):
                    yield f"{main} imports your own module {name}. Submit that too."
                # Loading has already reported an import at the top level.
                elif not importer.is_available(name) and statement.defines and statement.code:
                    location = format_location(statement.code.co_filename, vars(node)["lineno"])
                    yield f"{location} imports {name}, which the grader lacks. It has {allowed}."
