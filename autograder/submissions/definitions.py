"""Finding which of an assignment's names a file defines, and which of them are still stubs."""

import ast
import re
import textwrap
import warnings
from collections.abc import Collection, Iterator

from autograder.submissions.dialects import convert_script, strip_prompts

DEFINITION_TYPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef


def parse_quietly(code: str | bytes) -> ast.Module | None:
    """Return the AST of `code`, or None if it does not parse."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except SyntaxError, ValueError, RecursionError, MemoryError:
            return None


def _is_placeholder(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name.startswith("NotImplemented")
        case ast.Assign(value=ast.Constant(value)):
            return value is Ellipsis
    return is_stub(node)


def is_stub(node: ast.stmt) -> bool:
    """Return whether `node` is a function or class with only docstrings and placeholders."""
    return isinstance(node, DEFINITION_TYPES) and all(map(_is_placeholder, node.body))


def _get_bound_names(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.Assign(targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.AnnAssign(ast.Name(name)):
            return [name]
    return []


def walk_top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements of a module's scope, including those inside `if`, `try` and `with`."""
    for node in body:
        yield node
        if isinstance(node, ast.If | ast.Try | ast.With):
            yield from walk_top_level([*node.body, *getattr(node, "orelse", ())])


def _parse_definitions(code: str, names: Collection[str]) -> Iterator[tuple[str, ast.stmt | None]]:
    """Yield each definition of one of `names`, with None for one that has a syntax error."""
    if tree := parse_quietly(code):
        for node in walk_top_level(tree.body):
            yield from ((name, node) for name in _get_bound_names(node) if name in names)
        return
    code = strip_prompts(code)
    alternatives = "|".join(map(re.escape, names))
    header = rf"^([ \t]*)(?:(?:async )?def|class)[ \t]+({alternatives})\b.*\n?"
    for match in re.finditer(rf"{header}(?:(?:\1[ \t)#].*|[ \t]*)(?:\n|\Z))*", code, re.M):
        block = parse_quietly(textwrap.dedent(match[0]))
        yield match[2], block.body[0] if block else None
    for match in re.finditer(rf"^({alternatives})[ \t]*=[^=]", code, re.M):
        yield match[1], None


class DefinitionFinder:
    """Compares a file's definitions of `names` with those in the assignment's `stub_code`."""

    def __init__(self, names: Collection[str], stub_code: Collection[str] = ()) -> None:
        self.names = frozenset(names)
        self._stub_nodes = [
            (name, node)
            for code in stub_code
            for name, node in _parse_definitions(code, self.names)
            if node and not is_stub(node)
        ]

    def find_definitions(self, code: str) -> dict[str, bool]:
        """Return, for each name that `code` defines, whether any definition is an answer."""
        if not any(name in code for name in self.names):
            return {}
        is_answered: dict[str, bool] = {}
        for name, node in _parse_definitions(convert_script(code), self.names):
            is_answered[name] = is_answered.get(name) or self._is_answer(name, node)
        return is_answered

    def _is_answer(self, name: str, node: ast.stmt | None) -> bool:
        if node is None:
            return True
        given = (stub for stub_name, stub in self._stub_nodes if stub_name == name)
        return not _is_placeholder(node) and not any(ast.compare(node, stub) for stub in given)
