"""An assignment's sample answers: the reference, the stub, right/*.py and wrong.py."""

import ast
import re
import warnings
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from autograder.common.errors import InputError
from autograder.common.files import read_files
from autograder.execution.jobs import read_stub, select_answer
from autograder.model.attempts import Submission
from autograder.model.course import Course
from autograder.submissions.sources import read_code


class Severity(StrEnum):
    FORM = auto()
    """The right values in another shape, order or type."""
    MINOR = auto()
    """The question's idea is there, and a requirement or an edge case is missed."""
    CONCEPT = auto()
    """The question's idea is missed, or ordinary inputs get a wrong answer."""


@dataclass(frozen=True)
class Mistake:
    name: str
    question: str
    check: str
    """The test function that should catch it."""
    diagnosis: str
    """Words that its diagnosis must contain."""
    severity: Severity | None
    code: str
    """The reference, with this one function in place of the right one."""


def read_module(path: Path) -> tuple[str, ast.Module]:
    """Return a file's code and its AST. Raises InputError."""
    try:
        code = read_code(path.name, path.read_bytes())
        with warnings.catch_warnings(action="ignore"):
            return code, ast.parse(code)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not valid Python: {error}.") from None


def find_functions(tree: ast.Module) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


def _get_source(lines: list[str], node: ast.stmt) -> str:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return "".join(lines[first - 1 : node.end_lineno])


def _parse_docstring(docstring: str) -> tuple[str, str, Severity | None]:
    """Parse "test_name: words of the diagnosis [severity]"."""
    check, _, diagnosis = docstring.partition(":")
    if tag := re.search(rf"\s\[({'|'.join(Severity)})\]$", diagnosis.rstrip()):
        return check.strip(), diagnosis[: tag.start()].strip(), Severity(tag[1])
    return check.strip(), diagnosis.strip(), None


class Samples:
    """Raises InputError if a sample is not valid Python."""

    def __init__(self, course: Course, name: str) -> None:
        self.assignment = assignment = course.read_assignment(name)
        self.public_directory = course.get_public_directory(name)
        self.reference_directory = directory = course.get_reference_directory(name)
        self.solution = select_answer(read_files(directory), assignment, directory)
        self.stub = read_stub(course, assignment)
        self.reference_code = read_module(directory / assignment.filename)[0]
        self.stub_code = read_module(self.public_directory / assignment.filename)[0]
        self.right = {
            path.name: read_module(path)[0] for path in sorted(directory.glob("right/*.py"))
        }
        self.mistakes = self._read_mistakes(directory / "wrong.py")

    def make_submission(self, code: str) -> Submission:
        """Return the solution with `code` as its main file."""
        return Submission(
            self.solution.main, self.solution.files | {self.solution.main: code.encode()}
        )

    def _read_mistakes(self, path: Path) -> list[Mistake] | None:
        """Return one for each function question__mistake, or None if the file does not exist."""
        if not path.exists():
            return None
        code, tree = read_module(path)
        lines = code.splitlines(keepends=True)
        wrong = {
            name: node for name, node in find_functions(tree).items() if "__" in name.strip("_")
        }
        shared = [self.reference_code]
        for node in tree.body[1 if ast.get_docstring(tree) else 0 :]:
            if isinstance(node, ast.Import) and node.names[0].name == self.assignment.name:
                alias = node.names[0].asname or self.assignment.name
                shared.append(f"import types\n{alias} = types.SimpleNamespace(**globals())\n")
            elif node not in wrong.values():
                shared.append(_get_source(lines, node))
        mistakes = []
        for name, node in wrong.items():
            question = name.rpartition("__")[0]
            own = _get_source(lines, node).replace(f"def {name}(", f"def {question}(")
            claims = _parse_docstring(ast.get_docstring(node) or "")
            mistakes.append(Mistake(name, question, *claims, "\n".join([*shared, "", own])))
        return mistakes
