import pytest
from stacks import Stack


def test_last_in_is_first_out():
    stack = Stack()
    stack.push(1)
    stack.push("two")
    assert [stack.pop(), stack.pop()] == ["two", 1]


def test_empty_stack_raises():
    with pytest.raises(IndexError):
        Stack().pop()
