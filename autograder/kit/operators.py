"""A matrix that stays in the judge, which performs and counts every product."""

from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from autograder.kit.failures import Wrong

OVER_BUDGET = "It used more products than the budget allows."
REBUILDS = (
    f"{OVER_BUDGET} It multiplies by a whole matrix, or column by column, which costs one product "
    "for each column. Multiply only vectors."
)


class Operator:
    """Pass one to a submission's function, which receives a scipy LinearOperator.

    The product that exceeds `budget` ends the call, with the diagnosis `over`. That may be a
    function, which is given the operator and returns a diagnosis. `about` describes the matrix in
    a failure's detail.
    """

    def __init__(
        self, matrix: Any, budget: float, about: str = "", over: Any = OVER_BUDGET
    ) -> None:
        self.matrix = matrix
        self.shape: tuple[int, int] = matrix.shape
        self.budget = int(budget)
        self.about = about
        self.products = 0
        """A block of k columns counts k."""
        self.first: NDArray[Any] | None = None
        """The first vector multiplied."""
        self.last: NDArray[Any] | None = None
        """The last vectors multiplied, concatenated."""
        self._over = over

    def is_symmetric(self) -> bool:
        """Compare the products of the matrix and of its transpose with one vector."""
        if self.shape[0] != self.shape[1]:
            return False
        probe = np.sin(np.arange(1.0, self.shape[0] + 1) ** 2)
        product = self.matrix.dot(probe)
        return bool(abs(product - self.matrix.T.dot(probe)).max() <= 1e-13 * abs(product).max())

    def _is_rebuilding(self) -> bool:
        """Return whether the last product was with a wide block, or with a coordinate vector."""
        if self.last is None:
            return False
        is_wide = len(self.last) >= self.shape[0] * self.shape[1] / 2 and min(self.shape) > 8
        return bool(is_wide or (self.products > 2 and np.count_nonzero(self.last) == 1))

    def count_products(self, count: int) -> None:
        """Add `count` products. Raises Wrong if that exceeds the budget."""
        self.products += count
        if self.products > self.budget:
            detail = f"Measured: {self.products} products, and then it was stopped"
            diagnosis = self._over(self) if callable(self._over) else self._over
            diagnosis = REBUILDS if self._is_rebuilding() else diagnosis
            raise Wrong(diagnosis, f"{detail}\nAllowed: at most {self.budget}")

    def multiply(self, transposed: bool, vectors: NDArray[Any]) -> NDArray[Any]:
        """Return the products of concatenated `vectors`, concatenated. Raises Wrong."""
        matrix = self.matrix.T if transposed else self.matrix
        length = self.shape[0] if transposed else self.shape[1]
        self.last = vectors
        if self.products + (count := len(vectors) // length) > self.budget:
            self.count_products(count)
        self.products += count
        if self.first is None:
            self.first = vectors[:length].copy()
        result: NDArray[Any] = (
            matrix.dot(vectors)
            if count == 1
            else matrix.dot(vectors.reshape(-1, length).T).T.ravel()
        )
        return result

    def __repr__(self) -> str:
        about = f", {self.about}" if self.about else ""
        return f"<{self.shape[0]} x {self.shape[1]} operator{about}>"
