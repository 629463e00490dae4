"""A course on spectral algorithms, and the harness that grades it."""

import sys

__version__ = "0.2.0"

# A handout is not installed by pip, so this file is the only one that an older Python parses.
if sys.version_info < (3, 15):  # noqa: UP036
    sys.exit("autograder needs Python 3.15 or later, but this is Python " + sys.version.split()[0])
