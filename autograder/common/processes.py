"""Starting another process of this package."""

import os
import sys

from autograder.common.files import PACKAGE_DIRECTORY

MALLOC_VARIABLES = {
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
"""Reduce page faults under glibc: reuse the memory of large arrays, and use huge pages."""

SINGLE_THREAD_VARIABLES = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""One BLAS thread keeps results repeatable, CPU time comparable and forking safe."""


def build_python_command(module: str) -> list[str]:
    """Return a command to run `module.main()` with our `sys.path`, less the working directory."""
    path = [entry for entry in map(os.path.abspath, sys.path) if entry != os.getcwd()]
    # The package is imported from its own directory, since another copy may be on the path.
    start = "import sys; sys.path[:] = sys.argv[1:2]; import autograder; sys.path[:] = sys.argv[2:]"
    code = f"{start}; import {module}; {module}.main()"
    return [sys.executable, "-c", code, str(PACKAGE_DIRECTORY.parent), *path]
