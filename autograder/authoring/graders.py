"""The zips for Gradescope and otter: one assignment's checks, including the secret ones."""

import json

from autograder.authoring.packing import (
    build_zip,
    format_requirements,
    read_engine_files,
    read_template,
)
from autograder.authoring.suite_imports import list_suite_libraries
from autograder.execution.jobs import JUDGING_PACKAGES, make_bundle, read_stub
from autograder.hosted.single import OTTER_PAYLOAD
from autograder.model.course import COURSE_FILE, PUBLIC_ROOT, REFERENCE_ROOT, Course

_PACKAGES = (*JUDGING_PACKAGES, "roster", "lms", "grading", "reports", "hosted")
_LIBRARIES = ("msgspec", "networkx", "numpy", "psutil", "pytest", "scipy")
_LINUX_REQUIREMENTS = b"pyseccomp\n"
"""Not installed where a course is released from macOS or Windows."""


def _list_files(course: Course, name: str) -> tuple[dict[str, bytes], bytes]:
    """Return the engine and the course, and their requirements."""
    bundle = make_bundle(course, name)
    assert bundle.solution
    settings = f"{REFERENCE_ROOT}/{COURSE_FILE}"
    files = bundle.files | {settings: (course.root / settings).read_bytes()}
    files |= {
        f"{REFERENCE_ROOT}/{name}/{path}": data for path, data in bundle.solution.files.items()
    }
    stub = read_stub(course, bundle.assignment)
    files |= {f"{PUBLIC_ROOT}/{name}/{path}": data for path, data in stub.files.items()}
    libraries = {
        *_LIBRARIES,
        *bundle.assignment.packages,
        *list_suite_libraries(bundle.files, bundle.assignment),
    }
    requirements = format_requirements(libraries, "==") + _LINUX_REQUIREMENTS
    return read_engine_files(_PACKAGES) | {
        f"course/{path}": data for path, data in files.items()
    }, requirements


def build_gradescope_files(course: Course, name: str) -> dict[str, bytes]:
    files, requirements = _list_files(course, name)
    scripts = {script: read_template(script) for script in ("setup.sh", "run_autograder")}
    return files | scripts | {"requirements.txt": requirements}


def build_otter_files(course: Course, name: str) -> dict[str, bytes]:
    """`otter grade` copies only fixed names into its image, so the course travels under files/."""
    files, requirements = _list_files(course, name)
    config = {"plugins": ["autograder.hosted.otter.Plugin"], "show_hidden": True}
    return {
        f"files/{OTTER_PAYLOAD}": build_zip(files),
        "otter_config.json": json.dumps(config, indent=2).encode(),
        "tests/placeholder.py": read_template("otter_placeholder.py.in"),
        "requirements.txt": requirements + b"otter-grader[grading]>=7,<8\n",
        "environment.yml": b"# For otter's Dockerfile. setup.sh uses requirements.txt.\n",
        "setup.sh": read_template("setup.sh"),
        "run_autograder": read_template("otter_run_autograder", payload=OTTER_PAYLOAD),
        "run_otter.py": read_template("run_otter.py.in"),
    }
