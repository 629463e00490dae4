"""Matrices whose eigenvalues or singular values are chosen, and so known exactly."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.kit.answers import Floats


@dataclass(frozen=True)
class Planted:
    """A = vectors · diag(values) · vectorsᵀ."""

    A: Floats
    values: Floats
    vectors: Floats

    @property
    def d(self) -> int:
        return len(self.values)

    @property
    def norm(self) -> float:
        return float(np.abs(self.values).max())

    @property
    def top(self) -> tuple[float, Floats]:
        """The eigenvalue of largest magnitude, and its eigenvector."""
        index = np.abs(self.values).argmax()
        return float(self.values[index]), self.vectors[:, index]

    def apply(self, factors: Any, z: Floats) -> Floats:
        """Return f(A)z, given f at each eigenvalue."""
        result: Floats = self.vectors @ (factors * (self.vectors.T @ z))
        return result


def orthonormal_columns(rng: Generator, rows: int, columns: int, first: Any = None) -> Floats:
    """Return uniformly random orthonormal columns. The leading ones span `first`, if given."""
    gaussian = rng.standard_normal((rows, columns))
    if first is not None:
        gaussian[:, : first.shape[1]] = first
    Q, R = np.linalg.qr(gaussian)
    return np.asarray(Q * np.sign(np.diag(R)), dtype=np.float64)


def planted(rng: Generator, values: Any, first: Any = None) -> Planted:
    """Return a symmetric matrix with these eigenvalues. The leading eigenvectors span `first`."""
    values = np.array(values, dtype=np.float64)
    vectors = orthonormal_columns(rng, len(values), len(values), first)
    A = (vectors * values) @ vectors.T
    return Planted((A + A.T) / 2, values, vectors)


def guessable(d: int) -> Floats:
    """Return the common non-random start vectors, as columns."""
    index = np.arange(d)
    return np.column_stack([index >= 0, index == 0, index == d - 1, index, (-1.0) ** index])


def with_decoys(rng: Generator, top: float, second: float, rest: Any) -> Planted:
    """Return a matrix in which every `guessable` start is an eigenvector for `second`."""
    decoys = guessable(len(rest) + 6)
    return planted(rng, [*[second] * decoys.shape[1], top, *rest], decoys)


def is_guessable(start: Floats | None) -> bool:
    """Return whether `start` is a multiple of a column of `guessable`."""
    if start is None:
        return False
    columns = guessable(len(start))
    cosines = start @ columns / np.linalg.norm(columns, axis=0) / np.linalg.norm(start)
    return bool(abs(cosines).max() > 1 - 1e-9)
