"""Running the public checks on the functions of a running notebook, with or without otter."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import CodeType, FunctionType
from typing import Any

from autograder.common.errors import InputError
from autograder.common.hashing import PUBLIC_SEED
from autograder.judging.connection import Environment
from autograder.judging.kit_suite import KitSuite, use_kit_suite
from autograder.judging.local import LocalConnection
from autograder.judging.student import Student
from autograder.loader.rewrites import INTERCEPTED_CALL, OPERATOR_HOOK, insert_operator_hook
from autograder.model.assignment import read_assignment
from autograder.model.checks import assign_points
from autograder.practice import display
from autograder.practice.target import find_checks_directory
from autograder.worker.operator import call_with_operator


def _recompile_with_hook(code: CodeType) -> CodeType:
    """Return a function's code as the grader's loader would compile it, if its source is known."""
    with suppress(OSError, SyntaxError, StopIteration):
        if INTERCEPTED_CALL.search(source := textwrap.dedent(inspect.getsource(code))):
            insert_operator_hook(tree := ast.parse(source))
            module = compile(
                ast.increment_lineno(tree, code.co_firstlineno - 1), code.co_filename, "exec"
            )
            new = next(c for c in module.co_consts if getattr(c, "co_name", "") == code.co_name)
            return new if new.co_freevars == code.co_freevars else code
    return code


@contextmanager
def _hook_operator_calls(namespace: dict[str, Any]) -> Iterator[None]:
    """Make `x.dot(A)` work in the notebook's functions and methods inside the block."""
    values = list(namespace.values())
    values += [*vars(each).values() for each in values if type(each) is type]
    with ExitStack() as stack:
        namespace[OPERATOR_HOOK] = call_with_operator
        stack.callback(namespace.pop, OPERATOR_HOOK)
        for function in values:
            if type(function) is FunctionType and function.__globals__ is namespace:
                stack.callback(setattr, function, "__code__", function.__code__)
                function.__code__ = _recompile_with_hook(function.__code__)
        yield


def _run_checks(name: str | None, namespace: dict[str, Any]) -> tuple[bool, str]:
    if (directory := find_checks_directory()) is None:
        raise InputError("The checks are not here. Keep the notebook in the handout's directory.")
    assignment = read_assignment(directory)
    questions = [assignment.get_question(name)] if name else assignment.questions
    environment = Environment(assignment, None)
    student = Student(environment, lambda: LocalConnection(environment, namespace=namespace))

    def run(suite: KitSuite) -> tuple[bool, str]:
        checks, lines, results = assign_points(assignment, suite.checks), [], []
        for question in questions:
            # A kernel's memory cannot be limited, and a dense answer at scale could exhaust it.
            small = (c for c in checks if c.question == question.name and not c.scale)
            if own := [(check, suite.run_check(check, student, PUBLIC_SEED)) for check in small]:
                lines.append(display.format_question(assignment, question, own)[0].strip())
            results += own
        parts = ["\n".join(lines), display.format_failures(results)]
        if any(check.scale and check.question in (name or check.question,) for check in checks):
            parts.append("For the scale checks, save and run: python -m autograder check")
        parts.append(display.format_hidden_notice(assignment))
        return display.is_all_passed(results), "\n\n".join(filter(None, parts))

    with _hook_operator_calls(namespace):
        return use_kit_suite(assignment, [directory], run, has_student_files=True)


def check(question: str | None = None) -> None:
    """Run the public checks of `question`, or of all, on the notebook's current functions."""
    print(_run_checks(question, sys._getframe(1).f_globals)[1])


def require(question: str, names: dict[str, Any]) -> None:
    """Raise AssertionError unless the public checks of `question` pass. Otter's tests call it."""
    has_passed, text = _run_checks(question, names)
    if not has_passed:
        # Otter puts the text into its page without escaping it.
        raise AssertionError(f"\n{text.replace('<', '‹').replace('>', '›')}")
