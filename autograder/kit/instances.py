"""Inputs that are built from the seed once for a whole class."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Concatenate

import numpy as np
from scipy.sparse import issparse

from autograder.common.hashing import derive_seed
from autograder.kit.context import get_context


def instance[**P, T](build: Callable[Concatenate[np.random.Generator, P], T]) -> Callable[P, T]:
    """Pass `build` a seeded generator as its first argument, and cache its result.

    The other arguments must be numbers, strings or tuples of them. Arrays in the result become
    read-only, since every submission's checks share them. The function's name feeds the seed.
    """

    @functools.wraps(build)
    def get_instance(*args: P.args, **kwargs: P.kwargs) -> T:
        context, arguments = get_context(), (args, tuple(sorted(kwargs.items())))
        key = context.seed, build, arguments
        if key not in context.instances:
            seed = derive_seed(context.seed, "instance", build.__name__, arguments)
            context.instances[key] = build(np.random.default_rng(seed), *args, **kwargs)
            _make_read_only(context.instances[key])
        value: T = context.instances[key]
        return value

    return get_instance


def _make_read_only(value: object) -> None:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif issparse(value):
        _make_read_only(getattr(value, "data", None))
    elif isinstance(value, tuple | list):
        for item in value:
            _make_read_only(item)
    elif dataclasses.is_dataclass(value):
        _make_read_only(list(vars(value).values()))
