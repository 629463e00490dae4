"""Formatting values for a failure's detail: in full if small, and by shape otherwise."""

import reprlib
from typing import Any

import numpy as np
from scipy.sparse import issparse

from autograder.protocol.proxies import is_proxy

_ENTRY_LIMIT = 36
_DEPTH_LIMIT = 3
_format_other = reprlib.Repr(maxlevel=2, maxstring=200, maxother=200).repr


def format_value(value: Any, depth: int = 0) -> str:
    """Return a bounded description of `value`. No code of the submission runs."""
    if is_proxy(value):
        return f"an object of type {type(value).__name__[:100]}"
    if isinstance(value, np.random.Generator):
        return "rng"
    if isinstance(value, float | np.floating):
        return f"{value:.10g}"
    if issparse(value):
        if max(*value.shape, int(np.prod(value.shape))) <= _ENTRY_LIMIT:
            return f"sparse {format_value(value.toarray())}"
        return f"<sparse {' x '.join(map(str, value.shape))} matrix, {value.nnz:,} entries>"
    if isinstance(value, np.ndarray | np.generic):
        if not 0 < value.size <= _ENTRY_LIMIT or depth >= _DEPTH_LIMIT:
            return f"<array of shape {value.shape}>"
        return format_value(value.tolist(), depth)
    if isinstance(value, list | tuple):
        shown = value[:_ENTRY_LIMIT] if depth < _DEPTH_LIMIT else ()
        items = [format_value(item, depth + 1) for item in shown]
        text = ", ".join([*items, "..."] if len(value) > len(shown) else items)
        return f"[{text}]" if isinstance(value, list) else f"({text})"
    return _format_other(value)
