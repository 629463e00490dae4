"""Asking the judge for an operator's products."""

from collections.abc import Callable
from threading import RLock
from typing import Any

from numpy import asarray, dtype, empty, frombuffer, hstack

type RequestProduct = Callable[[int, int, bytes, int], bytes]
"""(tag, cached products to report, vectors, size of the result) -> the products."""

_FLOAT = dtype("f8")
_BLOCK_ENTRIES = 1 << 20
"""A larger block is sent in parts, so that it hits the budget before the limit on a frame."""
_CACHED_COUNT_LIMIT = 32
"""Cached products between two reports, so that a loop on one vector still hits the budget."""


class ProductSource:
    """One side, A or Aᵀ, of one of the judge's operators.

    Repeating the last product reveals nothing new, so it is answered from a cache, and reported
    with the next request. The judge counts it like any other.
    """

    def __init__(
        self, tag: int, shape: tuple[int, int], request: RequestProduct, lock: RLock
    ) -> None:
        self._tag, self._shape, self._request, self._lock = tag, shape, request, lock
        self._result_size = 8 * shape[0]
        self._last = b"", empty(0)
        self._cached_count = 0

    def report_cached_products(self) -> None:
        """The caller holds the lock."""
        if self._cached_count:
            count, self._cached_count = self._cached_count, 0
            self._request(self._tag, count, b"", 0)

    def multiply(self, x: Any) -> Any:
        """Return the product with an ndarray of one or two dimensions, whose length fits."""
        if x.ndim != 1 or x.dtype is not _FLOAT:
            return (
                self._multiply_block(x) if x.ndim == 2 else self._multiply_block(x[:, None])[:, 0]
            )
        vector, (last_vector, result) = x.tobytes(), self._last
        if vector == last_vector and self._cached_count < _CACHED_COUNT_LIMIT:
            self._cached_count += 1
        else:
            with self._lock:
                count, self._cached_count = self._cached_count, 0
                result = frombuffer(self._request(self._tag, count, vector, self._result_size))
            self._last = vector, result
        return result.copy()

    def _multiply_block(self, block: Any) -> Any:
        if block.dtype.kind == "c":
            imaginary = self._multiply_block(block.imag) if block.imag.any() else 0
            return self._multiply_block(block.real) + 1j * imaginary
        rows, width = self._shape[0], block.shape[1]
        if width == 0:
            return empty((rows, 0))
        if width > (step := max(1, _BLOCK_ENTRIES // max(self._shape))):
            return hstack(
                [self._multiply_block(block[:, i : i + step]) for i in range(0, width, step)]
            )
        vectors = asarray(block.T, _FLOAT).tobytes()
        if width == 1:
            return self.multiply(frombuffer(vectors))[:, None]
        with self._lock:
            products = self._request(self._tag, 0, vectors, self._result_size * width)
        return frombuffer(products).reshape(width, rows).T.copy()
