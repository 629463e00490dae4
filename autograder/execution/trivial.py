"""Answers that do no work, built from the shapes of the reference's, which `validate` tries."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.sparse import issparse

from autograder.execution.jobs import TrivialAnswerKind
from autograder.judging.student import Student
from autograder.kit.failures import Wrong


def _fill_like(answer: Any, value: int) -> Any:
    """Return an answer of the same shape, with `value` in every entry."""
    if isinstance(answer, tuple | list):
        return type(answer)(_fill_like(part, value) for part in answer)
    if issparse(answer) and answer.shape[0] * answer.shape[1] > 10**6:
        return answer * 0
    return np.full(np.shape(answer), value)


def _list_shapes(args: tuple[Any, ...]) -> list[Any]:
    return [getattr(value, "shape", None) for value in args]


class TrivialStudent(Student):
    def __init__(self, reference: Student, kind: TrivialAnswerKind) -> None:
        super().__init__(reference.environment, reference._connect)
        self._kind = kind
        self._memorised: dict[str, list[tuple[list[Any], Any]]] = defaultdict(list)

    def _call_reference(self, function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """A trivial answer never raises, even where the reference does."""
        with suppress(Exception):
            return super().call(function, args, kwargs)
        if isinstance(self.state.failure, Wrong):
            raise self.state.failure
        return 0

    def call(self, function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.state.request_count += 1
        if self._kind is TrivialAnswerKind.INPUT:
            return next(iter([*args, *kwargs.values()]), None)
        if self._kind is not TrivialAnswerKind.MEMORISED:
            value = 1 if self._kind is TrivialAnswerKind.CONSTANT else 0
            return _fill_like(self._call_reference(function, args, kwargs), value)
        examples = self._memorised[function]
        if not self.state.check.hidden:
            examples.append((_list_shapes(args), self._call_reference(function, args, kwargs)))
            return examples[-1][1]
        similar = [answer for shapes, answer in examples if shapes == _list_shapes(args)]
        return next(iter([*similar, *(answer for _, answer in examples)]), None)
