"""Compiling files and notebooks one statement at a time."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.course import APPLY, DOUBLE
from support.files import build_notebook

from autograder.loader.statements import compile_statements


def list_definitions(name, text):
    return {each.defines for each in compile_statements(name, text.encode()) if each.code}


@given(st.text("()[]{}:=+ \n\tax1#\\", max_size=30))
def test_syntax_error_in_one_function_leaves_the_others_defined(junk):
    body = "".join(f"    {line}\n" for line in junk.split("\n"))
    assert {"double", "apply"} <= list_definitions(
        "s.py", f"{DOUBLE}def broken():\n{body}\n{APPLY}"
    )


FRAGMENTS = ["%", "%%", "!", "?", "time", "run", "writefile", "'''", '"', "(", "\\", "=", "x", " "]


@given(st.lists(st.sampled_from([*FRAGMENTS, "\n", "\r", ">>> ", "def f():", "\0", "é"])))
def test_any_cell_leaves_the_other_cells_defined(fragments):
    notebook = build_notebook(DOUBLE, "".join(fragments), APPLY)
    assert {"double", "apply"} <= list_definitions("s.ipynb", notebook)


@given(st.binary())
def test_any_bytes_compile_or_raise_value_error(data):
    for name in ("s.py", "s.ipynb"):
        with suppress(ValueError):
            assert all(each.code or each.error for each in compile_statements(name, data))


def test_lone_carriage_return_ends_a_line_of_a_cell():
    (statement,) = compile_statements("s.ipynb", build_notebook("#\r\r\rx = 1").encode())
    assert statement.location == "s.ipynb, cell 1, line 4"


VERSION_3 = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": [DOUBLE]}]}]}
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
MARIMO = "import marimo\napp = marimo.App()\n\n@app.cell\ndef _():\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.ipynb", json.dumps(VERSION_3)),
        ("s.ipynb", build_notebook(DOUBLE, outputs=[{"data": float("nan"), "text": "\ud800"}])),
        ("s.py", f"{COLAB}# def double(x):\n#     return 2 * x\n"),
        ("s.py", f"{MARIMO}    def double(x):\n        return 2 * x\n    return (double,)\n"),
        ("s.py", "In [1]: def double(x):\n   ...:     return 2 * x\n"),
        ("s.py", f'"""\nx = 1\n{DOUBLE}'),
    ],
    ids=["nbformat 3", "NaN", "Colab", "marimo", "IPython prompts", "stray triple quote"],
)
def test_function_in_another_dialect_is_defined(name, text):
    assert "double" in list_definitions(name, text)
