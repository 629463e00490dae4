"""Compiling a file or a notebook one top-level statement at a time."""

import ast
import io
import linecache
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from autograder.loader.magics import get_exported_magic, get_written_module, translate_cell
from autograder.loader.recovery import InvalidBlock, parse_leniently
from autograder.loader.rewrites import INTERCEPTED_CALL, insert_operator_hook
from autograder.loader.tracebacks import format_location
from autograder.submissions.definitions import DEFINITION_TYPES, is_stub, walk_top_level
from autograder.submissions.dialects import convert_script, is_marimo_notebook, strip_prompts
from autograder.submissions.notebook import read_code_cells
from autograder.submissions.sources import is_notebook, read_code

_IPYTHON_PROMPT = re.compile(r"^In ?\[[\d ]*\]:", re.M)
_IMPORT_TYPES = ast.Import, ast.ImportFrom


@dataclass(frozen=True, slots=True)
class Statement:
    key: str
    location: str
    text: str
    """Its first line."""
    code: CodeType | None = None
    node: ast.stmt | None = None
    error: str = ""
    """Why it has no code."""
    defines: str = ""
    """The name of the function or class, if it is one."""
    bound_names: frozenset[str] = frozenset()
    is_fallback: bool = False
    """It is copied from a branch, and runs only if that branch left its names unbound."""

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, _IMPORT_TYPES)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, ast.FunctionDef)

    @property
    def is_stub(self) -> bool:
        return self.node is not None and is_stub(self.node)

    @property
    def is_instant(self) -> bool:
        """Whether running it takes no time and cannot fail."""
        node = self.node
        if isinstance(node, ast.FunctionDef):
            defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
            return not node.decorator_list and all(isinstance(d, ast.Constant) for d in defaults)
        return isinstance(node, ast.Expr | ast.Assign) and isinstance(node.value, ast.Constant)

    @property
    def is_literal(self) -> bool:
        return self.node is not None and _is_literal(self.node)


def _is_literal(node: ast.stmt) -> bool:
    """Return whether `node` only binds numbers, strings, lambdas and collections of them."""
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return False
    runs_code = (isinstance(part, ast.Call | ast.comprehension) for part in ast.walk(node))
    return isinstance(node.value, ast.Lambda) or not any(runs_code)


def _find_bound_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, DEFINITION_TYPES):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.Lambda | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _find_bound_names(child)


def _split_import(node: ast.stmt) -> list[ast.stmt]:
    """`import missing, numpy` must still import numpy."""
    if isinstance(node, ast.Import) and len(node.names) > 1:
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    if isinstance(node, ast.ImportFrom) and len(node.names) > 1:
        parts = (ast.ImportFrom(node.module, [name], node.level) for name in node.names)
        return [ast.copy_location(part, node) for part in parts]
    return [node]


def _expand_statement(node: ast.stmt) -> Iterator[tuple[ast.stmt, bool]]:
    """Yield the statements to run for `node`, each with whether it is a fallback."""
    if isinstance(node, ast.Try):  # One missing module must not skip the block's other imports.
        for each in node.body:
            if isinstance(each, _IMPORT_TYPES):
                yield from ((part, False) for part in _split_import(each))
    yield from ((part, False) for part in _split_import(node))
    if isinstance(node, ast.If):
        for each in walk_top_level([node]):
            if isinstance(each, _IMPORT_TYPES) or _is_literal(each):
                yield from ((part, True) for part in _split_import(each))


def _describe_error(filename: str, lines: list[str], block: InvalidBlock) -> Statement:
    number = block.error.lineno or block.start + 1
    return Statement(
        f"{filename}:{block.start}",
        format_location(filename, number),
        lines[number - 1].strip() if number <= len(lines) else "",
        error=f"it has a syntax error: {block.error.msg}",
        defines=block.defines,
    )


def _compile_statement(
    filename: str, lines: list[str], whole: ast.stmt, hooks_operators: bool
) -> Iterator[Statement]:
    try:
        if hooks_operators and INTERCEPTED_CALL.search(
            "".join(lines[whole.lineno - 1 : whole.end_lineno])
        ):
            insert_operator_hook(whole)
        for index, (node, is_fallback) in enumerate(_expand_statement(whole)):
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            yield Statement(
                f"{filename}:{whole.lineno}:{whole.col_offset}:{index}",
                format_location(filename, node.lineno),
                lines[node.lineno - 1].strip(),
                compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True),
                node,
                defines=getattr(node, "name", "") if isinstance(node, DEFINITION_TYPES) else "",
                bound_names=frozenset(_find_bound_names(node)),
                is_fallback=is_fallback,
            )
    except (SyntaxError, RecursionError) as error:
        cause = error if isinstance(error, SyntaxError) else SyntaxError("it is nested too deeply")
        defines = whole.name if isinstance(whole, DEFINITION_TYPES) else ""
        yield _describe_error(filename, lines, InvalidBlock(whole.lineno - 1, cause, defines))


def _compile_source(filename: str, code: str, hooks_operators: bool) -> Iterator[Statement]:
    if _IPYTHON_PROMPT.search(code):  # `In [1]: x = 2` is valid Python, with another meaning.
        code = strip_prompts(code)
    lines = io.StringIO(code).readlines()
    linecache.cache[filename] = (len(code), None, lines.copy(), filename)
    for block in parse_leniently(filename, lines):
        if isinstance(block, InvalidBlock):
            yield _describe_error(filename, lines, block)
        elif cell := get_exported_magic(block):
            cell_name = f"{filename}, cell at line {block.lineno}"
            yield from _compile_source(cell_name, cell, hooks_operators)
        else:
            yield from _compile_statement(filename, lines, block, hooks_operators)


def compile_statements(
    filename: str, data: bytes, main_name: str = "", hooks_operators: bool = False
) -> list[Statement]:
    """Return the statements of a source file or a notebook. Raises ValueError if it is neither.

    A cell that writes a module other than `main_name` runs first, so that it overrides nothing.
    """
    with warnings.catch_warnings(action="ignore"):
        if not is_notebook(filename):
            code = read_code(filename, data)
            statements = list(_compile_source(filename, convert_script(code), hooks_operators))
            if is_marimo_notebook(code):  # Its cells run by dependency, not in file order.
                statements.sort(key=lambda each: (not each.is_import, not each.is_instant))
            return statements
        cells = sorted(
            enumerate(read_code_cells(data), 1),
            key=lambda pair: get_written_module(pair[1]) in ("", main_name),
        )
        return [
            *_compile_source(f"{filename}, cell {number}", translate_cell(cell), hooks_operators)
            for number, cell in cells
            if cell
        ]
