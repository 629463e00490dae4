"""An imported suite: the cost of one request, and of a class beside one pytest process each."""

import shutil
import sys
import tempfile
from pathlib import Path

from autograder.common.files import write_files
from benchmarks.measurement import measure_autograder, measure_command, print_header, print_row

SIZE, SAMPLE_SIZE, REQUEST_COUNT = 300, 20, 20_000
SOLUTION = """
class Stack:
    def __init__(self):
        self.items, self.size = [], 0

    def push(self, item):
        self.items.append(item)
        self.size += 1

    def pop(self):
        self.size -= 1
        return self.items.pop()


def add(a, b):
    return a + b
"""
TESTS = """
import pytest
from stacks import Stack, add

@pytest.mark.parametrize("count", range(20))
def test_stack(count):
    stack = Stack()
    for item in range(count):
        stack.push(item)
    assert stack.size == count
    assert [stack.pop() for _ in range(count)] == list(reversed(range(count)))

@pytest.mark.parametrize("value", [1, 2.5, "a", [1], (2,)])
def test_add(value):
    assert add(value, value) == 2 * value

def test_empty():
    with pytest.raises(IndexError):
        Stack().pop()
"""
LOOP_TEST = f"""
from stacks import Stack, add

def test_loop():
    stack = Stack()
    for index in range({REQUEST_COUNT}):
        {{}}
"""


def import_stacks(root: Path, tests: str = TESTS) -> Path:
    """Return a new course whose assignment `stacks` has these tests."""
    write_files(root, {"stacks.py": SOLUTION.encode(), "test_stacks.py": tests.encode()})
    measure_autograder("init", course := root / "course", "--empty")
    arguments = "--solution", root / "stacks.py", "--tests", root / "test_stacks.py"
    measure_autograder("import", "stacks", *arguments, cwd=course)
    return course


def write_stacks_class(directory: Path, size: int) -> Path:
    """One submission in five has a mistake. Each has a page of written work."""
    files = {}
    for index in range(size):
        code = SOLUTION.replace("items.pop()", "items.pop(0)") if index % 5 == 4 else SOLUTION
        files[f"student-{index:05d}/stacks.py"] = f"{code}\nSTUDENT = {index}\n".encode()
        files[f"student-{index:05d}/proof.md"] = b"By induction on $n$, the claim holds.\n\n" * 20
    write_files(directory, files)
    return directory


def _measure_class(root: Path, tests: str, size: int) -> float:
    """Return the CPU seconds of one submission."""
    course, directory = import_stacks(root, tests), write_stacks_class(root / "in", size)
    return (
        measure_autograder("grade", "stacks", directory, "--out", "../out", cwd=course).cpu / size
    )


def main(root: Path) -> None:
    print_header("request", "µs of CPU time, in both processes")
    baseline = _measure_class(root / "empty", LOOP_TEST.format("pass"), 9)
    for name, statement in {"call": "add(index, 1)", "attribute read": "stack.size"}.items():
        seconds = _measure_class(root / name, LOOP_TEST.format(statement), 9) - baseline
        print_row(name, f"{0.9e6 * seconds / REQUEST_COUNT:.0f}")  # The solution runs too.

    print_header("grader", "CPU s a submission")
    print_row("ours", f"{_measure_class(root, TESTS, SIZE):.3f}")
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "test_stacks.py"]
    seconds = 0.0
    for directory in sorted((root / "in").iterdir())[:SAMPLE_SIZE]:
        shutil.copy(directory / "stacks.py", root)
        seconds += measure_command([*command, "-pno:cacheprovider"], root).cpu
    print_row("one pytest process each", f"{seconds / SAMPLE_SIZE:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
