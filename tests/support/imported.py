"""An ordinary pytest and unittest suite, with its solution."""

SOLUTION = '''\
"""A stack."""

SECRET_CAPACITY = 8675309


class EmptyError(IndexError):
    pass


class Stack:
    def __init__(self, items=()):
        self.items = list(items)

    def push(self, item):
        """Add an item."""
        self.items.append(item)

    def pop(self):
        if not self.items:
            raise EmptyError("empty", 0)
        return self.items.pop()

    def __len__(self):
        return len(self.items)

    def __eq__(self, other):
        return isinstance(other, Stack) and self.items == other.items


def sort_in_place(values, key=None):
    values.sort(key=key)


def double_all(values):
    return [2 * each for each in values]


def count_up(start):
    while True:
        yield start
        start += 1


def greet(path):
    with open(path) as file:
        print("Hello,", file.read())
'''
PUBLIC_TESTS = """\
from stacks import double_all


def test_double_small():
    assert double_all([1, 2]) == [2, 4]
"""
HIDDEN_TESTS = """\
import itertools
import unittest

import pytest
import stacks
from gradescope_utils.autograder_utils.decorators import weight


class TestStack(unittest.TestCase):
    @weight(4)
    def test_push_and_pop(self):
        stack = stacks.Stack()
        stack.push({"a": 1 << 80})
        self.assertEqual(len(stack), 1)
        self.assertEqual(stack.pop(), {"a": 1 << 80})
        self.assertEqual(stack, stacks.Stack())
        self.assertNotEqual(stack, stacks.Stack([1]))


@weight(1)
def test_empty():
    with pytest.raises(stacks.EmptyError, match="empty") as raised:
        stacks.Stack().pop()
    assert isinstance(raised.value, IndexError)


@weight(1)
def test_sort(words):
    stacks.sort_in_place(words, key=lambda word: -len(word))
    assert words == ["ccc", "bb", "a"]


@weight(2)
def test_double():
    values = [271828]
    assert stacks.double_all(values) == [543656]
    assert values == [271828]


@weight(1)
def test_count():
    assert list(itertools.islice(stacks.count_up(5), 2)) == [5, 6]


@weight(1)
def test_greet(tmp_path, capsys):
    (tmp_path / "name.txt").write_text("you")
    stacks.greet(tmp_path / "name.txt")
    assert capsys.readouterr().out == "Hello, you\\n"
"""
SUITE_FILES = {
    "solution/stacks.py": SOLUTION,
    "public/test_small.py": PUBLIC_TESTS,
    "tests/test_stacks.py": HIDDEN_TESTS,
    "tests/conftest.py": 'import pytest\n\n\n@pytest.fixture\ndef words():\n    return ["a", '
    '"ccc", "bb"]\n',
}
IMPORT_ARGUMENTS = (
    "import", "stacks", "--solution", "../solution/stacks.py", "--tests", "../tests",
    "--public-tests", "../public/test_small.py",
)  # fmt: skip
