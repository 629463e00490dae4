"""The `autograder` command. A handout has no staff packages, so there it offers only `check`."""

import importlib
import os
import sys


def main() -> None:
    # `python -m` puts the working directory first, where a student's numpy.py would shadow numpy.
    if sys.path and os.path.abspath(sys.path[0]) == os.getcwd():
        del sys.path[0]
    package = os.path.dirname(os.path.abspath(__file__))
    if os.path.dirname(package) not in sys.path:
        sys.path.append(os.path.dirname(package))
    has_cli = os.path.isdir(os.path.join(package, "cli"))
    importlib.import_module("autograder.cli" if has_cli else "autograder.practice.command").main()


if __name__ == "__main__":
    main()
