"""Looking for anything from reference/ in what students are given."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from autograder.common.files import read_files
from autograder.execution.jobs import read_stub
from autograder.model.assignment import Assignment
from autograder.model.course import REFERENCE_ROOT, Course
from autograder.model.layout import is_answer_file
from autograder.submissions.definitions import is_stub, parse_quietly
from autograder.submissions.sources import is_notebook, read_code

_PASSAGE_LINES = 4
"""Consecutive lines that count as a copy. A shorter function counts as a whole."""
_MIN_LENGTH = 24
"""Characters, without spaces, below which two pieces of code may agree by chance."""


def _normalize_code(code: str) -> str:
    """Commenting a line out does not hide it, and a comment after it does not change it."""
    return re.sub(r"\s+", "", re.sub(r"#.*", "", re.sub(r"(?m)^[ \t#>]+", "", code)))


def _list_functions(data: bytes) -> list[ast.FunctionDef]:
    """Return the top-level functions, and the methods of top-level classes."""
    tree = parse_quietly(data)
    nodes = (
        *(node.body if isinstance(node, ast.ClassDef) else [node])
        for node in (tree.body if tree else ())
    )
    return [node for node in nodes if isinstance(node, ast.FunctionDef)]


def _list_passages(code: str, function: ast.FunctionDef) -> Iterator[str]:
    body = function.body[1 if ast.get_docstring(function) else 0 :]
    lines = code.splitlines()[body[0].lineno - 1 : function.end_lineno] if body else []
    lines = list(filter(None, map(_normalize_code, lines)))
    if is_stub(function) or (function.name.startswith("test_") and len(lines) == 1):
        return  # A hidden check may make the same call as a public one, on another seed.
    for start in range(max(1, len(lines) - _PASSAGE_LINES + 1)):
        if len(passage := "".join(lines[start : start + _PASSAGE_LINES])) >= _MIN_LENGTH:
            yield passage


def _list_secrets(
    course: Course, assignment: Assignment
) -> tuple[dict[bytes, str], dict[str, str]]:
    """Return whole files and passages of code, each with a description."""
    stub_functions = (
        *_list_functions(data) for data in read_stub(course, assignment).files.values()
    )
    given = {each.name for each in stub_functions if not is_stub(each) or not assignment.suite}
    given -= set(assignment.definitions)
    hidden_tests = {
        test.partition("::")[0] for question in assignment.questions for test in question.tests
    }
    files, passages = {}, {course.seed: "the course seed"} if len(course.seed) >= 8 else {}
    for path, data in read_files(course.root / REFERENCE_ROOT).items():
        name, _, inner = path.partition("/")
        is_own, is_solution = name == assignment.name, is_answer_file(inner, assignment)
        # Imported suites may share their data, conftest.py and helpers with the public tests.
        is_test = inner in hidden_tests or (
            not is_own and inner.rpartition("/")[2].startswith("test")
        )
        is_secret = (
            not assignment.suite
            or is_test
            or (is_solution and not inner.endswith("__init__.py"))
            or inner == f"{name}.py"
        )
        if is_secret and len(data) >= _MIN_LENGTH:
            files[data] = f"{REFERENCE_ROOT}/{path}"
        if (
            is_own
            and inner.endswith(".py")
            and inner != "wrong.py"
            and (is_solution or not assignment.suite)
        ):
            for function in _list_functions(data):
                if function.name not in given:
                    description = f"code of {function.name} in {REFERENCE_ROOT}/{path}"
                    passages |= dict.fromkeys(
                        _list_passages(read_code(path, data), function), description
                    )
    return files, passages


def find_leaks(course: Course, assignment: Assignment, files: Mapping[str, bytes]) -> list[str]:
    """Return a description of each of `files` that contains a secret."""
    secret_files, passages = _list_secrets(course, assignment)
    leaks = []
    for path, data in files.items():
        if assignment.suite and path.startswith("autograder/"):
            continue  # The engine is verbatim, and may share a line with a short solution.
        text = data.decode(errors="replace")
        if is_notebook(path):
            with suppress(ValueError):
                text += read_code(path, data)
        normalized = _normalize_code(text)
        copied = (
            what for passage, what in passages.items() if passage in normalized or passage in text
        )
        is_own_stub = is_answer_file(path, assignment) and assignment.is_package
        if description := (None if is_own_stub else secret_files.get(data)) or next(copied, None):
            leaks.append(f"{path} contains {description}")
    return leaks
