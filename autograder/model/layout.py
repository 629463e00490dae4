"""The roles of the files in an assignment's public and reference directories."""

import re
from collections.abc import Mapping

from autograder.model.assignment import SETTINGS_FILE, Assignment

WRITTEN_FILE = "written.toml"
"""Under reference/NAME/: the solutions and rubrics of the written questions."""
HELPERS_DIRECTORY = "solution_helpers"
"""Under reference/NAME/: modules that only the solution imports."""

_AUTHORING_FILES = ("README.md", "figures.py", "wrong.py", "report.html", WRITTEN_FILE)
_TEST_IMPORT = re.compile(rb"^\s*(from|import)\s+(autograder|pytest|unittest)\b", re.M)


def is_answer_file(path: str, assignment: Assignment) -> bool:
    """Return whether `path` is part of the stub or of the solution."""
    name = assignment.name
    directories = (f"{HELPERS_DIRECTORY}/", *([f"{name}/"] if assignment.is_package else []))
    return path in (f"{name}.py", f"{name}.ipynb") or path.startswith(directories)


def is_authoring_file(path: str) -> bool:
    """Return whether `path` is documentation or a sample, which no verdict depends on."""
    return path in _AUTHORING_FILES or path.startswith("right/")


def select_given_files(public: Mapping[str, bytes], assignment: Assignment) -> dict[str, bytes]:
    """Return the handout's data files and helper modules, without its checks and its stub."""
    test_files = {t.partition("::")[0] for q in assignment.questions for t in q.public_tests}
    return {
        path: data
        for path, data in public.items()
        if path not in (SETTINGS_FILE, *test_files)
        and not is_answer_file(path, assignment)
        and not is_authoring_file(path)
        and not (path.endswith(".py") and _TEST_IMPORT.search(data))
    }


def to_module_name(path: str) -> str:
    """Return "a.b" for a/b.py or a/b/__init__.py."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def list_shared_modules(given: Mapping[str, bytes], assignment: Assignment) -> list[str]:
    """Return the helper modules that both an imported suite and the submission can import."""
    return sorted(
        to_module_name(path) for path in given if path.endswith(".py") and assignment.suite
    )
