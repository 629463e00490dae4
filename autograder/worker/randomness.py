"""Making unseeded random generators repeatable."""

import functools
import os
import random
import sys
from typing import Any

_entropy = random.Random()
_seed_generator = random.Random.seed


def seed_global_generators(seed: bytes) -> None:
    """Seed `random`, `numpy.random`, and every generator that is later created without a seed."""
    _seed_generator(_entropy, int.from_bytes(seed, "big"))
    numpy_seed = _entropy.getrandbits(32)
    if numpy_random := sys.modules.get("numpy.random"):
        vars(numpy_random.bit_generator)["randbits"] = _entropy.getrandbits
        numpy_random.mtrand._rand.seed(numpy_seed)
    _seed_generator(vars(random)["_inst"], _entropy.getrandbits(64))


def _seed_from_entropy(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_generator(self, _entropy.getrandbits(128) if a is None else a, version)


def replace_system_entropy() -> None:
    """Make `os.urandom` and `random.seed()` repeatable, in a process that only runs checks."""
    replacements: list[tuple[object, str, object]] = [
        (random.Random, "seed", _seed_from_entropy),
        (random, "seed", functools.partial(_seed_from_entropy, vars(random)["_inst"])),
        (random, "_urandom", _entropy.randbytes),
        (os, "urandom", _entropy.randbytes),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
