"""What a set of Python files imports and mentions, found without running them."""

import ast
import importlib.util
import sys
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from autograder.model.assignment import Assignment
from autograder.submissions.definitions import parse_quietly


def parse_modules(files: Mapping[str, bytes]) -> list[ast.Module]:
    return list(
        filter(None, (parse_quietly(data) for path, data in files.items() if path.endswith(".py")))
    )


def list_imports(trees: Iterable[ast.Module]) -> set[str]:
    """Return the dotted name of everything that is imported absolutely, attributes included."""
    names: set[str] = set()
    for node in (*ast.walk(tree) for tree in trees):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return names


def list_identifiers(trees: Iterable[ast.AST]) -> set[str]:
    """Return every name and attribute, and each part of an import or of a dotted string."""
    words = set()
    for node in (*ast.walk(tree) for tree in trees):
        match node:
            case (
                ast.Name(word)
                | ast.Attribute(attr=word)
                | ast.alias(word)
                | ast.ImportFrom(str(word))
                | ast.Constant(str(word))
            ):
                words.update(word.split("."))
    return words


def list_strings(trees: Iterable[ast.Module]) -> set[str]:
    nodes = (*ast.walk(tree) for tree in trees)
    return {
        node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }


def is_installed(name: str) -> bool:
    """Return whether the top-level `name` is a library outside the standard one."""
    spec = (
        None if name in (*sys.stdlib_module_names, "__main__") else importlib.util.find_spec(name)
    )
    return spec is not None and spec.origin is not None


def list_libraries(files: Mapping[str, bytes], own_names: Iterable[str] = ()) -> set[str]:
    """Return the import names of the installed libraries that `files` import."""
    own = {
        "autograder",
        *own_names,
        *(*PurePosixPath(path.removesuffix(".py")).parts for path in files),
    }
    tops = {name.partition(".")[0] for name in list_imports(parse_modules(files))}
    return set(filter(is_installed, tops - own))


def list_suite_libraries(files: Mapping[str, bytes], assignment: Assignment) -> set[str]:
    """Return the libraries and the pytest plugins that the checks among `files` need."""
    suite = assignment.suite
    aliases = (name.partition(".")[0] for name in (suite.import_names if suite else ()))
    plugins = {name.partition(".")[0] for name in (suite.plugins if suite else ())}
    return list_libraries(files, [assignment.name, *aliases]) | plugins
