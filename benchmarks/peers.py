"""One peer grades one directory: python -m benchmarks.peers PEER ASSIGNMENT DIRECTORY SCRATCH

It prints a line for each submission, with the number of questions that are wholly right.
"""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autograder.model.course import get_bundled_course

COURSE = get_bundled_course()
IMPORT = f"import sys; sys.path.append({str(COURSE.root)!r})\nfrom benchmarks import adapter\n"
OTTER_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = {question!r}
@test_case(points=1)
def test(env):
    exec({start!r} + "adapter.run_question({name!r}, {question!r}, env)", {{"env": env}})
"""
PYTEST = """{start}import pytest, runpy
names = runpy.run_path("submission.py")
@pytest.mark.parametrize("question, check", adapter.list_checks({name!r}))
def test(question, check):
    check(names)
"""
UNITTEST = """{start}import runpy, unittest
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
names = runpy.run_path(sys.argv[1])
def make_test(question):
    return weight(1)(lambda self: adapter.run_question({name!r}, question, names))
Tests = type("Tests", (unittest.TestCase,), {{"test_" + q: make_test(q) for q in {questions!r}}})
with open("results.json", "w") as file:
    JSONTestRunner(stream=file).run(unittest.defaultTestLoader.loadTestsFromTestCase(Tests))
"""
type Scores = Iterator[float | None]


def _run_python(*command: str | Path, cwd: Path) -> str:
    result = subprocess.run([sys.executable, *command], cwd=cwd, capture_output=True)
    return result.stdout.decode(errors="replace")


def _read_score(scratch: Path) -> float | None:
    with suppress(OSError, ValueError):
        tests = json.loads((scratch / "results.json").read_text())["tests"]
        (scratch / "results.json").unlink()
        return sum(test.get("score", 0) for test in tests)
    return None


def grade_with_checks_alone(name: str, files: list[Path], scratch: Path) -> Scores:
    from benchmarks import adapter

    for file in files:
        exec(file.read_text(encoding="utf-8"), names := {"__name__": name})
        passed = 0
        for question in COURSE.read_assignment(name).question_names:
            with suppress(AssertionError):
                adapter.run_question(name, question, names)
                passed += 1
        yield passed


def grade_with_pytest(name: str, files: list[Path], scratch: Path) -> Scores:
    (scratch / "test_all.py").write_text(PYTEST.format(start=IMPORT, name=name))
    options = "-q", "--tb=no", "-rpf", "--disable-plugin-autoload", "-pno:cacheprovider"
    for file in files:
        shutil.copy(file, scratch / "submission.py")
        output = _run_python("-m", "pytest", *options, cwd=scratch)
        passed, failed = (
            set(re.findall(rf"^{word} \S+\[(\w+)-", output, re.M)) for word in ("PASSED", "FAILED")
        )
        yield len(passed - failed) if passed | failed else None


def grade_with_gradescope_utils(name: str, files: list[Path], scratch: Path) -> Scores:
    questions = COURSE.read_assignment(name).question_names
    (scratch / "run_tests.py").write_text(
        UNITTEST.format(start=IMPORT, name=name, questions=questions)
    )
    for file in files:
        _run_python("run_tests.py", file, cwd=scratch)
        yield _read_score(scratch)


def _write_otter_zip(name: str, scratch: Path) -> Path:
    with zipfile.ZipFile(scratch / "otter.zip", "w") as archive:
        for question in COURSE.read_assignment(name).question_names:
            test = OTTER_TEST.format(start=IMPORT, name=name, question=question)
            archive.writestr(f"tests/{question}.py", test)
    return scratch / "otter.zip"


def grade_with_otter_run(name: str, files: list[Path], scratch: Path) -> Scores:
    archive = _write_otter_zip(name, scratch)
    for file in files:
        _run_python("-m", "otter", "run", "-a", archive, file, cwd=scratch)
        yield _read_score(scratch)


def grade_with_otter_batch(name: str, files: list[Path], scratch: Path) -> Scores:
    from otter.api import grade_submission

    archive = _write_otter_zip(name, scratch)
    for file in files:
        try:
            yield grade_submission(str(file), str(archive), quiet=True).total
        except Exception:
            yield None


def grade_with_nbgrader(name: str, files: list[Path], scratch: Path) -> Scores:
    import nbformat
    from nbgrader.api import Gradebook, MissingEntry

    def make_cell(code: str, key: str, graded: bool) -> nbformat.NotebookNode:
        metadata = {"grade": graded, "solution": not graded, "locked": graded, "grade_id": key}
        metadata |= {"schema_version": 3, "task": False} | ({"points": 1} if graded else {})
        return nbformat.v4.new_code_cell(code, metadata={"nbgrader": metadata})

    def write_notebook(path: Path, answer: str, tests: list[nbformat.NotebookNode]) -> None:
        path.mkdir(parents=True)
        notebook = nbformat.v4.new_notebook(cells=[make_cell(answer, "answer", False), *tests])
        notebook.metadata["kernelspec"] = {
            "name": "python3",
            "display_name": "3",
            "language": "python",
        }
        nbformat.write(notebook, path / "hw.ipynb")

    call = IMPORT + "adapter.run_question({!r}, {!r}, globals())"
    tests = [
        make_cell(call.format(name, q), q, True)
        for q in COURSE.read_assignment(name).question_names
    ]
    write_notebook(scratch / "source/hw", "pass", tests)
    _run_python("-m", "nbgrader", "generate_assignment", "hw", cwd=scratch)
    released = nbformat.read(scratch / "release/hw/hw.ipynb", 4).cells[1:]
    for file in files:
        write_notebook(
            scratch / "submitted" / file.stem / "hw", file.read_text(encoding="utf-8"), released
        )
    _run_python("-m", "nbgrader", "autograde", "hw", cwd=scratch)
    with Gradebook(f"sqlite:///{scratch}/gradebook.db") as gradebook:
        for file in files:
            try:
                yield gradebook.find_submission("hw", file.stem).score
            except MissingEntry:
                yield None


PEERS = {
    "the checks alone": grade_with_checks_alone,
    "pytest": grade_with_pytest,
    "gradescope-utils": grade_with_gradescope_utils,
    "otter, batch": grade_with_otter_batch,
    "otter run": grade_with_otter_run,
    "nbgrader": grade_with_nbgrader,
}

if __name__ == "__main__":
    peer, assignment, directory, scratch = sys.argv[1:]
    Path(scratch).mkdir(parents=True)
    for score in PEERS[peer](assignment, sorted(Path(directory).glob("*.py")), Path(scratch)):
        print("right:", "none" if score is None else int(score), flush=True)
