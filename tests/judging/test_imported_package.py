"""An imported package whose tests use mocks, subclasses, input, warnings and data files."""

from support.commands import linux_only, run_cli
from support.files import read_grades, write_files

SHAPES = """
import logging
import warnings
from dataclasses import dataclass

UNIT = "cm"


class Shape:
    def describe(self):
        return f"{self.compute_area()} {UNIT}"


@dataclass(frozen=True)
class Point:
    x: int
    y: int


def ask_side():
    return int(input("Side? "))


def notify(listener):
    warnings.warn("old", DeprecationWarning)
    logging.getLogger("shapes").error("notified")
    listener.send("done", urgent=True)


def copy_upper(source, target):
    with open(source) as reader, open(target, "w") as writer:
        writer.write(reader.read().upper())


def clear_diagonal(matrix):
    matrix[range(len(matrix)), range(len(matrix))] = 0
"""
TESTS = """
from pathlib import Path
from unittest.mock import Mock, patch

import numpy as np
import pytest
from geometry import shapes
from geometry.shapes import *


def test_subclass(monkeypatch):
    class Square(Shape):
        def compute_area(self):
            return 4

    monkeypatch.setattr(shapes, "UNIT", "m")
    assert Square().describe() == "4 m"


def test_dataclass():
    assert {Point(1, 2), Point(1, 2)} == {Point(1, 2)} != {Point(2, 1)}


def test_input():
    with patch("builtins.input", return_value="7"):
        assert ask_side() == 7


def test_mock(caplog):
    with pytest.warns(DeprecationWarning):
        notify(listener := Mock())
    listener.send.assert_called_once_with("done", urgent=True)
    assert "notified" in caplog.text


def test_files():
    copy_upper(Path(__file__).with_name("words.txt"), "result.txt")
    assert Path("result.txt").read_text() == "WORDS"


def test_view():
    matrix = np.ones((3, 3), "f4")
    clear_diagonal(matrix[1:, 1:])
    assert matrix.trace() == 1
"""
MISTAKES = {
    "test_subclass": ("{UNIT}", "cm"),
    "test_dataclass": ("(frozen=True)", "(eq=False)"),
    "test_input": ("int(input", "str(input"),
    "test_mock": ("urgent=True", "urgent=False"),
    "test_files": (".upper()", ""),
    "test_view": ("    matrix[range", "    matrix.copy()[range"),
}


@linux_only
def test_each_mistake_fails_only_its_own_test(tmp_path):
    files = {"geometry/__init__.py": "", "geometry/shapes.py": SHAPES}
    write_files(tmp_path, files | {"tests/test_shapes.py": TESTS, "tests/words.txt": "words"})
    run_cli("init", course := tmp_path / "course", "--empty")
    arguments = "--solution", "../geometry", "--tests", "../tests"
    assert "6 of 6 tests pass" in run_cli("import", "geometry", *arguments, cwd=course)
    for name, (old, new) in MISTAKES.items():
        write_files(
            tmp_path / "in" / name, files | {"geometry/shapes.py": SHAPES.replace(old, new)}
        )
    run_cli("grade", "geometry", "../in", "--out", "../out", cwd=course)
    rows = read_grades(tmp_path / "out")
    failed = {name: [test for test in MISTAKES if rows[name][test] == "0"] for name in MISTAKES}
    assert failed == {name: [name] for name in MISTAKES}
