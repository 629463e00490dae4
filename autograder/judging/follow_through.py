"""Follow-through marks: serving a submission's calls of earlier functions from the reference.

The reference runs in a worker of its own. Its products go back through the submission's operator,
so they count against the same budget.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import issparse

from autograder.common.hashing import derive_seed
from autograder.kit.answers import matrix
from autograder.kit.operators import Operator
from autograder.protocol.kinds import require_type
from autograder.protocol.messages import SIZE_LIMIT, ProtocolError

if TYPE_CHECKING:
    from autograder.judging.student import Student


@dataclass
class _WorkerMatrix:
    """An operator that the submission built, and multiplies by on request."""

    shape: tuple[int, int]
    multiply: Callable[[Any], Any]
    multiply_transposed: Callable[[Any], Any]

    @property
    def T(self) -> _WorkerMatrix:
        return _WorkerMatrix(self.shape[::-1], self.multiply_transposed, self.multiply)

    def dot(self, x: Any) -> Any:
        block = x.reshape(len(x), -1)
        product = matrix(self.multiply(block), (self.shape[0], block.shape[1]), "a product")
        return product if x.ndim == 2 else product[:, 0]


class _ForwardedOperator(Operator):
    def is_symmetric(self) -> bool:
        """Testing that would spend the submission's budget."""
        return False


def create_forwarded_operator(rows: Any, columns: Any, multiply: Any, transposed: Any) -> Operator:
    """Wrap a worker's operator for the reference. Raises ProtocolError."""
    if not all(0 < require_type(size, int) <= SIZE_LIMIT // 8 for size in (rows, columns)):
        raise ProtocolError("an operator's shape is out of range")
    return _ForwardedOperator(_WorkerMatrix((rows, columns), multiply, transposed), SIZE_LIMIT)


class ReferenceService:
    """The `call_reference` service. Only the functions in `names` can be called."""

    def __init__(self, student: Student, reference: Student, names: Collection[str]) -> None:
        self._student, self._reference, self._names = student, reference, names
        self._state: object = None
        self._call_count = 0
        self.called: dict[str, None] = {}
        """The functions that the current check has called, in order."""
        self.has_returned_sparse = False
        self.returns_dense = False
        """Convert sparse results, for a submission whose own function returns an array."""

    def __call__(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        state = self._student.state
        if name not in self._names:
            raise TypeError(f"{name!r:.100} is not a function that this question depends on")
        if self._state is not state:
            self._state, self._call_count = state, 0
            self._reference.begin(state.check, state.seed)
        self._call_count += 1
        self.called[name] = None

        def reseed(value: Any) -> Any:
            """A generator crosses as a copy, so each call would otherwise draw the same numbers."""
            if type(value) is not np.random.Generator:
                return value
            return np.random.default_rng(derive_seed(state.seed, state.check.id, self._call_count))

        kwargs = {key: reseed(value) for key, value in kwargs.items()}
        result = self._reference.call(name, tuple(map(reseed, args)), kwargs)
        if issparse(result) and math.prod(result.shape) <= SIZE_LIMIT // 16:
            self.has_returned_sparse = True
            return result.toarray() if self.returns_dense else result
        return result
