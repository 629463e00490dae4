"""Mapping an imported suite's tests to questions, and writing its assignment.toml."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

import msgspec
import tomlkit

from autograder.authoring.plain_pytest import PlainResult
from autograder.judging.imported_suite import HIDDEN_SIDE
from autograder.model.assignment import Assignment, Question

_HEADER = """\
Each question lists its tests: a file, a class, a function, or one case of it.
`tests` are under reference/{name}/ and hidden, unless `visible = true`. `public_tests` are here.
A question's tests share its points equally. After an edit, run: autograder validate {name}"""


def _to_identifier(*parts: str) -> str:
    return re.sub(r"\W", "_", "_".join(parts), flags=re.ASCII)


def _name_functions(function_ids: Collection[str]) -> dict[str, str]:
    """Name each test function after itself, with its class or its file where that is needed."""
    options = {}
    for function_id in function_ids:
        path, *names = function_id.split("::")
        stem = path.removesuffix(".py")
        candidates = names[-1:], names, [stem.rpartition("/")[2], *names], [stem, *names]
        options[function_id] = [_to_identifier(*each) for each in candidates]
    counts = Counter(*enumerate(own) for own in options.values())
    return {
        function_id: next(
            (name for rank, name in enumerate(own) if counts[rank, name] == 1), f"{own[0]}_{number}"
        )
        for number, (function_id, own) in enumerate(options.items())
    }


def build_questions(
    results: Mapping[str, PlainResult], excluded: Collection[str]
) -> tuple[Question, ...]:
    """Return one question for each test function. `results` and `excluded` have ids with a side.

    A public and a hidden function with the same name share a question.
    """
    by_side: dict[str, dict[str, PlainResult]] = defaultdict(dict)
    for check_id, result in results.items():
        side, _, node_id = check_id.partition("/")
        if check_id not in excluded:
            by_side[side].setdefault(node_id.partition("[")[0], result)
    has_weights = any(result.weight is not None for result in results.values())
    questions: dict[str, Question] = {}
    for side, functions in by_side.items():
        for function_id, name in _name_functions(functions).items():
            result, earlier = functions[function_id], questions.get(name, Question(name, 0))
            points = round(earlier.points + (result.weight or 0), 2) if has_weights else 1
            is_hidden = side == HIDDEN_SIDE
            questions[name] = Question(
                name,
                int(points) if points == int(points) else points,
                tests=(function_id,) if is_hidden else earlier.tests,
                public_tests=earlier.public_tests if is_hidden else (function_id,),
                visible=result.visibility == "visible" if is_hidden else earlier.visible,
            )
    return tuple(questions.values())


def _list_changed_fields(record: msgspec.Struct) -> dict[str, object]:
    values = ((field, getattr(record, field.name)) for field in msgspec.structs.fields(record))
    return {
        field.name: value
        for field, value in values
        if field.required or (value and value != field.default)
    }


def format_settings(assignment: Assignment) -> str:
    """Return an assignment.toml without the keys that have their default."""
    assert assignment.suite
    fields = {"format": assignment.format} | _list_changed_fields(assignment)
    del fields["questions"], fields["suite"]
    fields["suite"] = _list_changed_fields(assignment.suite)
    fields["questions"] = list(map(_list_changed_fields, assignment.questions))
    header = "".join(f"# {line}\n" for line in _HEADER.format(name=assignment.name).splitlines())
    return header + tomlkit.dumps(msgspec.to_builtins(fields))
