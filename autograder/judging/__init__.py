"""The judge's side of the boundary: running an assignment's pytest suites on a submission."""

import os

from autograder.common.processes import SINGLE_THREAD_VARIABLES

os.environ.update(SINGLE_THREAD_VARIABLES)  # BLAS reads them when NumPy is first imported.
