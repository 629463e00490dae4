"""What `validate` can prove by reading an assignment's files."""

import ast
import re
from collections.abc import Iterator

from autograder.authoring.findings import Finding
from autograder.authoring.handout_page import render_handout, render_readme
from autograder.authoring.leaks import find_leaks
from autograder.authoring.samples import Samples, find_functions, read_module
from autograder.common.files import read_files
from autograder.model.assignment import Question
from autograder.model.checks import Check
from autograder.model.course import Course
from autograder.storage.written import read_written_keys
from autograder.worker.guard import find_forbidden

RIGHT_ANSWER_COUNT = 3


def _format_signature(function: ast.FunctionDef | None) -> str:
    if function is None:
        return "missing"
    result = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    return f"{function.name}({ast.unparse(function.args)}){result}"


def _check_signature(samples: Samples, name: str) -> Finding | None:
    stub, reference = (
        find_functions(ast.parse(code)).get(name)
        for code in (samples.stub_code, samples.reference_code)
    )
    if stub is None or _format_signature(stub) != _format_signature(reference):
        problem = (
            f"The stub's signature is {_format_signature(stub)}; the reference's is "
            f"{_format_signature(reference)}."
        )
        return Finding(problem, "give both the same arguments, defaults and annotations.")
    if not ast.get_docstring(stub):
        return Finding(f"The stub of {name} has no docstring.", "state the whole contract in one.")
    return None


def _check_time_limits(readme: str, samples: Samples, checks: list[Check]) -> Finding | None:
    assignment = samples.assignment
    for limit in sorted(
        {assignment.scale_time_limit if c.scale else assignment.time_limit for c in checks}
    ):
        if not re.search(rf"(?<![\d.]){re.escape(f'{limit:g}')}\s+s(econds?)?\b", readme):
            fix = f'write "{limit:g} s" in README.md, or change assignment.toml.'
            return Finding(f"README.md does not state the time limit of {limit:g} s.", fix)
    return None


def _check_coverage(question: Question, checks: list[Check], samples: Samples) -> Finding | None:
    name = question.name
    for hidden, kind, root in ((False, "public", "assignments"), (True, "hidden", "reference")):
        if not any(check.question == name and check.hidden == hidden for check in checks):
            fix = f'add a test marked @check("{name}") to a test_*.py file under {root}/.'
            return Finding(f"{name} has no {kind} check.", fix)
    count = sum(1 for mistake in samples.mistakes or () if mistake.question == name)
    if samples.mistakes is not None and count < question.wrong_answers:
        return Finding(
            f"{name} has {count} of {question.wrong_answers} wrong sample answers.",
            f"add a function {name}__<mistake> to wrong.py, "
            "or lower its wrong_answers in assignment.toml.",
        )
    return None


def _check_names(samples: Samples) -> Finding | None:
    """Find functions that Python or pytest would silently skip."""
    directories = samples.public_directory, samples.reference_directory
    paths = [*(*each.glob("test_*.py") for each in directories), *directories[1].glob("wrong.py")]
    for path in sorted(paths):
        seen = set()
        for node in read_module(path)[1].body:
            if not isinstance(node, ast.FunctionDef):
                continue
            location = f"{path.name}, line {node.lineno}: {node.name}"
            if node.name in seen:
                return Finding(f"{location} shadows an earlier function.", "rename one of them.")
            is_marked = any(ast.unparse(mark).startswith("check(") for mark in node.decorator_list)
            if is_marked and not node.name.startswith("test"):
                return Finding(f"{location} is never run.", "start its name with test_.")
            seen.add(node.name)
    return None


def _check_figures(samples: Samples) -> Finding | None:
    for path in samples.public_directory.glob("figures.py"):
        for name, node in find_functions(read_module(path)[1]).items():
            if name.startswith("draw_") and len(node.args.args) != 3:
                return Finding(
                    f"figures.py: {name} takes other arguments than it gets.",
                    f"write it as {name}(student, rng, figure).",
                )
    return None


def _check_forbidden(samples: Samples) -> Finding | None:
    unused = [pattern for pattern in samples.assignment.forbidden if not find_forbidden((pattern,))]
    fix = "correct it in assignment.toml, or remove it."
    return Finding(f"The forbidden pattern {unused[0]} matches nothing.", fix) if unused else None


def _check_written(course: Course, samples: Samples) -> Finding | None:
    keys = read_written_keys(course, samples.assignment.name)
    for written in samples.assignment.written:
        if written.name not in keys or not keys[written.name].solution:
            return Finding(
                f"The written question {written.name} has no solution.",
                f"add a table [questions.{written.name}] to written.toml.",
            )
        if any(abs(entry.points) > written.points for entry in keys[written.name].rubric):
            return Finding(
                f"A rubric item of {written.name} exceeds its {written.points:g} points.",
                "correct it in written.toml.",
            )
    return None


def list_static_findings(
    course: Course, samples: Samples, checks: list[Check]
) -> Iterator[tuple[str, Finding | None]]:
    """Yield each case with its finding, if any. Raises InputError."""
    assignment, public = samples.assignment, read_files(samples.public_directory)
    readme = render_readme(public.get("README.md"), assignment)
    render_handout(assignment, readme, samples.stub)
    if not assignment.suite:
        for question in assignment.questions:
            yield f"signature of {question.name}", _check_signature(samples, question.name)
            yield f"coverage of {question.name}", _check_coverage(question, checks, samples)
        if "README.md" in public:
            yield "handout on time limits", _check_time_limits(readme, samples, checks)
        yield "names of checks and samples", _check_names(samples)
    yield "figures", _check_figures(samples)
    yield "forbidden patterns", _check_forbidden(samples)
    yield "written questions", _check_written(course, samples)
    leaks = find_leaks(course, assignment, public)
    fix = "remove it. Students get everything under assignments/."
    yield "secrets", Finding(f"A secret is public: {'; '.join(leaks)}.", fix) if leaks else None


def list_unproved(samples: Samples) -> Iterator[str]:
    """Yield what more samples would prove."""
    directory = f"reference/{samples.assignment.name}"
    count = (
        len(
            {
                ast.dump(ast.parse(code))
                for code in (samples.reference_code, *samples.right.values())
            }
        )
        - 1
    )
    if count < RIGHT_ANSWER_COUNT:
        yield (
            f"{RIGHT_ANSWER_COUNT} differently written solutions in "
            f"{directory}/right/*.py would prove "
            f"that the checks accept more than the reference's style. There are {count}."
        )
    if samples.mistakes is None:
        yield (
            f"Functions named question__mistake in {directory}/wrong.py would prove that each "
            "mistake is caught and named."
        )
