"""Deriving a stub from a solution: signatures and docstrings, with no body and no constant."""

import ast
import copy
from collections.abc import Collection, Iterator, Mapping

from autograder.authoring.suite_imports import list_identifiers, parse_modules
from autograder.submissions.definitions import DEFINITION_TYPES, parse_quietly, walk_top_level

_INTERFACE_DECORATORS = (
    "property", "setter", "deleter", "staticmethod", "classmethod", "abstractmethod", "dataclass",
    "total_ordering", "cached_property", "contextmanager",
)  # fmt: skip
_RAISE = ast.Raise(ast.Name("NotImplementedError"))
_ELLIPSIS = ast.Constant(...)


def _get_docstring(
    node: ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef,
) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) is not None else []


def _is_kept(name: str, tested: Collection[str]) -> bool:
    return name in tested or not name.startswith("_") or name.endswith("__")


def _strip_statement(
    node: ast.stmt, tested: Collection[str], is_in_class: bool
) -> Iterator[ast.stmt]:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name) if _is_kept(
            name, tested
        ):
            stub = copy.copy(node)
            stub.decorator_list = [
                each
                for each in node.decorator_list
                if ast.unparse(each).partition("(")[0].endswith(_INTERFACE_DECORATORS)
            ]
            if isinstance(node, ast.ClassDef):
                members = (*_strip_statement(each, tested, True) for each in node.body)
                stub.body = [*_get_docstring(node), *members] or [ast.Pass()]
            else:
                stub.body = [*_get_docstring(node), _RAISE]
            yield stub
        case ast.AnnAssign(ast.Name(name) as target, annotation, value) if name in tested or (
            is_in_class and _is_kept(name, tested)
        ):
            yield ast.AnnAssign(target, annotation, _ELLIPSIS if value else None, 1)
        case ast.Assign(targets):
            names = (
                each.id
                for target in targets
                for each in ast.walk(target)
                if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
            )
            yield from (
                ast.Assign([ast.Name(name)], _ELLIPSIS, lineno=0)
                for name in names
                if name in tested
            )


def _replace_unknown_defaults(nodes: list[ast.stmt], constants: Collection[str]) -> None:
    """A default or an annotation that names one of the solution's constants must still load."""
    for node in (*ast.walk(each) for each in nodes):
        if isinstance(node, ast.arguments):
            node.defaults = [
                _ELLIPSIS if list_identifiers([each]) & set(constants) else each
                for each in node.defaults
            ]
            node.kw_defaults = [
                _ELLIPSIS if each and list_identifiers([each]) & set(constants) else each
                for each in node.kw_defaults
            ]


def _filter_import(
    node: ast.Import | ast.ImportFrom,
    needed: Collection[str],
    exported: Collection[str],
    package: str,
) -> Iterator[ast.stmt]:
    """Keep what the signatures need, and what a package re-exports."""
    is_own = isinstance(node, ast.ImportFrom) and (
        node.level or (node.module or "").partition(".")[0] == package
    )
    kept = copy.copy(node)
    kept.names = [
        alias
        for alias in node.names
        if (alias.asname or alias.name.partition(".")[0]) in needed
        or (is_own and alias.name in exported)
        or getattr(node, "module", "") == "__future__"
    ]
    if kept.names:
        yield kept


def derive_stub(
    files: Mapping[str, bytes], tested: Collection[str], package: str
) -> dict[str, bytes]:
    """Return the stub of each module of the solution. `tested` are the names that the tests use."""
    top_level = [*walk_top_level(tree.body) for tree in parse_modules(files)]
    exported = {
        node.name
        for node in top_level
        if isinstance(node, DEFINITION_TYPES) and _is_kept(node.name, tested)
    }
    exported |= {"*", *tested, *(path.removesuffix(".py").rpartition("/")[2] for path in files)}
    stubs = {}
    for path, data in files.items():
        if not path.endswith(".py") or not (tree := parse_quietly(data)):
            continue
        statements = [
            each
            for each in tree.body
            if "__name__" not in list_identifiers([getattr(each, "test", ast.Pass())])
        ]
        statements = list(walk_top_level(statements))
        body = [*_strip_statement(node, tested, False) for node in statements]
        assignments = [node for node in statements if isinstance(node, ast.Assign | ast.AnnAssign)]
        constants = {
            n.id
            for node in assignments
            for n in ast.walk(node)
            if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }
        _replace_unknown_defaults(body, constants)
        names = {node.id for each in body for node in ast.walk(each) if isinstance(node, ast.Name)}
        imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
        header = [
            *_get_docstring(tree),
            *(*_filter_import(node, names, exported, package) for node in imports),
        ]
        blocks = [ast.unparse(ast.Module(header, [])), *map(ast.unparse, body)]
        stubs[path] = ("\n\n\n".join(filter(None, blocks)) + "\n").lstrip("\n").encode()
    return stubs
