"""Work that the fork server does once, so that no worker repeats it."""

import importlib
import json
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace
lazy import numpy as np
lazy import scipy.linalg

from autograder.model.assignment import Assignment
from autograder.model.attempts import Submission
from autograder.protocol.kinds import LIBRARIES
from autograder.protocol.messages import CheckStart, Load, Node, Request
from autograder.worker.guard import install_guard
from autograder.worker.session import Session

_STANDARD_MODULES = ("dataclasses", "fractions", "heapq", "statistics", "typing")
_SUBMODULES = {
    "numpy": ("numpy.polynomial", "numpy.random", "numpy.typing"),
    "scipy": ("scipy.sparse.csgraph", "scipy.sparse.linalg", "scipy.special"),
    "matplotlib": ("matplotlib.pyplot",),  # Its first import builds a font cache.
}
_SAMPLE_SOURCE = """
import numpy as np
from scipy.sparse import eye_array
SIZE = 2
def sample(A):
    '''Use the common paths of the loader and the codec.'''
    rng = np.random.default_rng()
    v = A @ np.asarray(rng.standard_normal(SIZE))
    return float(v.dot(v)), v / np.linalg.norm(v), eye_array(2, format="csr"), rng
"""


class _EchoTransport:
    def request_product(self, _tag: int, _count: int, vectors: bytes, _size: int) -> bytes:
        return vectors

    def announce(self, _step: object) -> None:
        pass


def import_libraries(packages: Collection[str]) -> None:
    """Import `packages`, their common submodules, and their codecs."""
    for package in packages:
        for name in (package, *_SUBMODULES.get(package, ())):
            importlib.import_module(name)
        if package in LIBRARIES:
            importlib.import_module(f"autograder.protocol.{package}_kinds")


def _rehearse_requests(assignment: Assignment) -> None:
    """Run a sample a few times, since Python specialises code that has run."""
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": _SAMPLE_SOURCE}]})
    transport: Any = _EchoTransport()
    for index in range(10):
        name, source = ("sample.py", _SAMPLE_SOURCE) if index % 2 else ("sample.ipynb", notebook)
        session = Session(replace(assignment, copy_back=False), transport, in_process=True)
        session.load(Load(Submission(name, {name: source.encode()})))
        values: list[Any] = ["sample", Node("@operator", [0, 2, 2, True])]
        request = Request(values, operation="call_function", start=CheckStart(60, b""))
        reply, blobs = session.serve(request, [])
        session.unpack(reply, list(map(bytearray, blobs)))


def warm_up(assignment: Assignment) -> None:
    import_libraries([*_STANDARD_MODULES, "autograder.protocol.standard_kinds"])
    if assignment.suite:
        import_libraries(assignment.suite.preload)
    else:
        import_libraries([*assignment.packages, "numpy", "scipy"])
        # Both copies of OpenBLAS map their buffers on first use. That must not count as a worker's.
        square = np.ones((200, 200))
        square @ square
        scipy.linalg.blas.dgemm(1.0, square, square)
        _rehearse_requests(assignment)
    install_guard(assignment.forbidden, assignment.packages)
