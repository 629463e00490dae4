"""An imported suite: its verdicts, its isolation, and every route."""

import json
import shutil
import sys

import pytest
from support.commands import linux_only, run_cli, run_process, spawn_cli
from support.files import read_grades, read_results, write_files
from support.hosts import grade_with_gradescope, grade_with_otter, release_zip
from support.imported import HIDDEN_TESTS, IMPORT_ARGUMENTS, SOLUTION, SUITE_FILES

pytestmark = [linux_only, pytest.mark.xdist_group("imported")]

EQUAL_TO_ALL = """
class Any(list):
    __eq__ = lambda self, other: True
    __ne__ = lambda self, other: False
def double_all(values): return Any()
"""
PATCH_UNITTEST = """
import unittest
unittest.TestCase.assertEqual = unittest.TestCase.assertNotEqual = lambda *a: None
Stack.push = lambda self, item: None
"""
REACH_THE_JUDGE = """
def sort_in_place(values, key):
    for name in ("__globals__", "__code__", "__closure__", "__self__"):
        if hasattr(key, name):
            values.sort(key=key)
"""
ANSWERS = {
    "right": ("", []),
    "crashes": ("def count_up(start):\n    import ctypes; ctypes.string_at(0)", ["count"]),
    "loops": ("def sort_in_place(values, key):\n    while True: pass", ["sort"]),
    "copies": ("def sort_in_place(values, key):\n    return sorted(values, key=key)", ["sort"]),
    "mutates": (
        "def double_all(v):\n    v[:] = [2 * x for x in v]\n    return list(v)",
        ["double"],
    ),
    "returns-none": ("def count_up(start): iter([start])", ["count"]),
    "other-exception": ("Stack.pop = lambda self: self.items.pop()", ["empty"]),
    "equal-to-all": (EQUAL_TO_ALL, ["double", "double_small"]),
    "patches-unittest": (PATCH_UNITTEST, ["push_and_pop"]),
    "reaches-the-judge": (REACH_THE_JUDGE, ["sort"]),
    "conftest": ("def greet(path): print(path)", ["greet"]),
}
"""What each adds to the solution, and the tests that it then fails."""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("imported"), SUITE_FILES)
    run_cli("init", root / "course", "--empty")
    assert "7 of 7 tests pass" in run_cli(*IMPORT_ARGUMENTS, cwd=root / "course")
    return root / "course"


@pytest.fixture(scope="module")
def output_directory(course):
    files = {f"{name}/stacks.py": f"{SOLUTION}\n{code}\n" for name, (code, _) in ANSWERS.items()}
    files["conftest/conftest.py"] = (
        "def pytest_runtest_call(item):\n    item.runtest = lambda: None\n"
    )
    run_cli(
        "grade", "stacks", write_files(course.parent / "in", files), "--out", "../out", cwd=course
    )
    return course.parent / "out"


def list_failed_tests(output_directory, student):
    questions = json.loads(read_results(output_directory, student))["questions"]
    return sorted(
        question["name"].removeprefix("test_")
        for question in questions
        if any(check["outcome"] != "passed" for check in question["checks"])
    )


@pytest.mark.parametrize("name", ANSWERS)
def test_answer_fails_exactly_the_expected_tests(output_directory, name):
    assert list_failed_tests(output_directory, name) == ANSWERS[name][1]


def test_weights_become_points(output_directory):
    scores = {name: row["score"] for name, row in read_grades(output_directory).items()}
    assert (scores["right"], scores["patches-unittest"]) == ("10", "6")


def test_tests_are_copied_unchanged_and_the_stub_leaks_nothing(course):
    (copy,) = (course / "reference/stacks").rglob("test_stacks.py")
    assert copy.read_text() == HIDDEN_TESTS
    stub = (course / "assignments/stacks/stacks.py").read_text()
    assert "Add an item." in stub
    assert "8675309" not in stub
    assert "append" not in stub
    assert "No findings" in run_cli("validate", "--seeds", 1, cwd=course)


def test_only_a_public_failure_shows_its_inputs(output_directory):
    results = read_results(output_directory, "equal-to-all")
    assert "[2, 4]" in results
    assert "543656" not in results
    assert "543656" in run_cli("replay", output_directory, "equal-to-all")


def test_handout_runs_under_check_and_pytest(course, tmp_path):
    shutil.unpack_archive(release_zip("stacks", "handout", tmp_path, cwd=course), tmp_path)
    handout = tmp_path / "stacks"
    assert "not started" in spawn_cli("check", cwd=handout, code=1)
    write_files(handout, {"stacks.py": SOLUTION})
    assert "All public checks pass" in spawn_cli("check", cwd=handout)
    assert "1 passed" in run_process([sys.executable, "-m", "pytest", "-q"], cwd=handout)


def test_hosted_graders_give_the_same_score(course, tmp_path):
    files = {"stacks.py": SOLUTION + PATCH_UNITTEST}
    archive = release_zip("stacks", "gradescope", tmp_path, cwd=course)
    assert grade_with_gradescope(archive, tmp_path / "gradescope", files)["score"] == 6
    archive = release_zip("stacks", "otter", tmp_path, cwd=course)
    assert sum(grade_with_otter(archive, write_files(tmp_path, files) / "stacks.py").values()) == 6


def test_test_that_cannot_cross_is_refused_by_name(course):
    files = {
        "clock.py": "import time\n\ndef read_time():\n    return time.time()\n",
        "test_clock.py": "import clock\n\ndef test_positive():\n    assert "
        "clock.read_time() > 0\n\n"
        "def test_patched(monkeypatch):\n    monkeypatch.setattr('time.time', lambda: 5)\n"
        "    assert clock.read_time() == 5\n",
    }
    root = write_files(course.parent / "clock", files)
    run_cli("init", root / "course", "--empty")
    arguments = "import", "clock", "--solution", "../clock.py", "--tests", "../test_clock.py"
    output = run_cli(*arguments, cwd=root / "course", code=1)
    assert "test_clock.py::test_patched" in output
    assert "1 of 2 tests pass" in output
