"""Translating the IPython magics that affect a notebook's functions. The others do nothing."""

import ast
import re

from autograder.submissions.dialects import dedent_cell, strip_prompts
from autograder.submissions.notebook import read_code_cells

RUN_FUNCTION = "__run_file__"
"""The builtin that `%run` becomes. It takes a path and the caller's globals."""

_LINE = re.compile(r"(\s*)(?:([\w, ]+=\s*)?([%!].*)|\?.*|[\w.]+\?\??\s*|pip3? .*)\n?")
_TIME = re.compile(r"%time\s+(.*)")
_RUN = re.compile(r"""%run\s+(?:-\w\s+)*(?:"([^"]+)"|'([^']+)'|(\S+)).*""")
_CELL = re.compile(r"\s*%%(\w+)(.*)")
_PYTHON_CELLS = ("time", "capture", "prun")
"""The cell magics that run their cell in the notebook's namespace."""
_PYLAB = (
    "import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt; from matplotlib.pyplot "
    "import *; from numpy import *; from numpy.random import *; from numpy.linalg import *; "
    "from builtins import abs, bool, max, min, pow, round"
)


def translate_line(line: str) -> str | None:
    """Return the Python for a magic or a line with a pasted prompt. Else return None."""
    if (stripped := strip_prompts(line)) != line:
        return stripped or "\n"
    if not (match := _LINE.fullmatch(line)):
        return None
    indent, target, magic = match.groups("")
    if timed := _TIME.fullmatch(magic):
        return f"{indent}{target}{timed[1]}\n"
    if run := _RUN.fullmatch(magic):
        return f"{indent}{RUN_FUNCTION}({''.join(run.groups(''))!r}, globals())\n"
    return f"{indent}{_PYLAB if magic.startswith('%pylab') else 'pass'}\n"


def translate_cell(cell: str) -> str:
    """Return the Python in a cell, which is none if a cell magic gives it to another program."""
    if magic := _CELL.match(cell):
        is_python = magic[1] in _PYTHON_CELLS or get_written_module(cell)
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :] if is_python else ""
    return dedent_cell(cell)


def get_exported_magic(node: ast.stmt) -> str:
    """Return the cell for a magic that Jupyter's export turned into a call. Else return ''."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic"),
                [ast.Constant(name), _, ast.Constant(str(source))],
            )
        ) if name in _PYTHON_CELLS:
            pass
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_line_magic"),
                [ast.Constant(str(name)), ast.Constant(str(line))],
            )
        ):
            source = f"%{name} {line}"
        case _:
            return ""
    return dedent_cell(re.sub(r"[\r\0\ud800-\udfff]", "", source))


def _get_writefile_arguments(cell: str) -> list[str]:
    magic = _CELL.match(cell)
    return magic[2].split() if magic and magic[1] in ("writefile", "file") else []


def get_written_module(cell: str) -> str:
    """Return the .py file that a %%writefile cell writes. Else return ''."""
    return next((word for word in _get_writefile_arguments(cell) if word.endswith(".py")), "")


def extract_written_modules(notebook: bytes) -> dict[str, bytes]:
    """Return the files that a notebook's %%writefile cells create."""
    parts: dict[str, list[str]] = {}
    for cell in read_code_cells(notebook):
        if name := get_written_module(cell):
            if name not in parts or not {"-a", "--append"} & set(_get_writefile_arguments(cell)):
                parts[name] = []
            parts[name].append(translate_cell(cell))
    return {name: "".join(cells).encode() for name, cells in parts.items()}
