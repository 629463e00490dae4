"""Converting what notebook tools export, and what students paste, to plain Python.

Every conversion keeps each statement on its line, so that feedback can quote line numbers.
"""

import ast
import re
import textwrap
import warnings

_PROMPT = re.compile(r"^(?:In ?\[[\d ]*\]: ?|>>> ?| *\.\.\.: ?|\.\.\. )", re.M)
_COLAB_CELL = re.compile(
    r"^(# Commented out IPython magic.*\n# %%(?:time|capture|prun)\b.*\n)((?:#.*(?:\n|\Z))*)", re.M
)
_COLAB_LINE = re.compile(r"^([ \t]*)# (?=%(?:time|run|pylab) )", re.M)
_MARIMO_DECORATOR = re.compile(r"app\.(cell|function|class_definition)\b")


def strip_prompts(code: str) -> str:
    """Remove the prompts of Python's and IPython's consoles from the start of each line."""
    return _PROMPT.sub("", code)


def _uncomment_colab_cells(code: str) -> str:
    """Colab's export comments out each cell that starts with a cell magic, and each line magic."""
    code = _COLAB_CELL.sub(lambda match: match[1] + re.sub(r"(?m)^# ?", "", match[2]), code)
    return _COLAB_LINE.sub(r"\1", code)


def _flatten_marimo_cells(code: str) -> str:
    """Replace each marimo cell, which is a function, with its body."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except SyntaxError, RecursionError, MemoryError:
        return code
    lines = code.split("\n")
    flattened = [""] * len(lines)
    for node in tree.body:
        decorators = getattr(node, "decorator_list", [])
        marker = _MARIMO_DECORATOR.match(ast.unparse(decorators[0])) if decorators else None
        if marker and marker[1] != "cell":
            body, start = [node], decorators[0].end_lineno
        elif isinstance(node, ast.With) or marker:
            body = [each for each in vars(node)["body"] if not isinstance(each, ast.Return)]
            first = [*getattr(body[0], "decorator_list", ()), body[0]][0] if body else node
            start = first.lineno - 1
        else:
            continue
        end = body[-1].end_lineno if body else start
        indent = " " * (body[0].col_offset if body else 0)
        flattened[start:end] = [line.removeprefix(indent) for line in lines[start:end]]
    return "\n".join(flattened)


def is_marimo_notebook(code: str) -> bool:
    return "marimo.App(" in code


def convert_script(code: str) -> str:
    """Return the Python in a marimo notebook or a Colab export. Other code is unchanged."""
    if is_marimo_notebook(code):
        return _flatten_marimo_cells(code)
    if "# Commented out IPython magic" in code:
        return _uncomment_colab_cells(code)
    return code


def dedent_cell(source: str) -> str:
    """Remove the indentation that all lines of a cell share, as IPython does."""
    return textwrap.dedent(source) if source.lstrip("\n")[:1] in (" ", "\t") else source
