"""A handout, unpacked in a directory with spaces and used as a student uses it."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from support.commands import make_command, run_process, spawn_cli
from support.course import HALF, RIGHT, STUB, build_answer, write_course
from support.files import build_notebook, write_files

pytestmark = pytest.mark.xdist_group("student")
PYTEST = [sys.executable, "-m", "pytest", "-q"]
AS_ON_WINDOWS = """
import runpy, signal, sys
import multiprocessing.util, subprocess, psutil, numpy, scipy.sparse.linalg, pytest
sys.modules.update(dict.fromkeys(["resource", "fcntl", "termios", "pyseccomp"]))
del signal.setitimer
sys.platform = "not-linux"
sys.argv[1:] = ["check"]
runpy.run_module("autograder", run_name="__main__", alter_sys=True)
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"))
    spawn_cli("release", "tiny", "--for", "handout", "--out", ".", cwd=course)
    return course / "tiny-handout.zip"


@pytest.fixture
def directory(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path / "my homework")
    return tmp_path / "my homework/tiny"


def run_check(directory, source, *options, **expected):
    return spawn_cli("check", *options, cwd=write_files(directory, {"tiny.py": source}), **expected)


def test_handout_has_no_staff_files(archive):
    names = [name.removeprefix("tiny/") for name in zipfile.ZipFile(archive).namelist()]
    assert {"tiny.py", "tiny.ipynb", "handout.html", "requirements.txt"} <= set(names)
    assert not [name for name in names if re.search("hidden|reference|sandbox|cli/", name)]


def test_stub_is_reported_as_not_started(directory):
    assert run_check(directory, STUB, code=1).count("not started") == 2
    assert "2 failed" in run_process(PYTEST, cwd=directory, code=1)
    assert spawn_cli("check", "tiny.ipynb", cwd=directory, code=1).count("not started") == 2


def test_right_answer_passes_with_a_notice_of_hidden_checks(directory):
    write_files(
        directory, {"random.py": "raise SystemExit(9)", "test_mine.py": "def test_mine(): pass"}
    )
    assert "All public checks pass. Hidden checks remain" in run_check(directory, RIGHT)
    (directory / "random.py").unlink()
    assert "Hidden checks remain" in run_process(PYTEST, cwd=directory)


def test_failure_shows_only_the_students_line(directory):
    for text in (
        run_check(directory, build_answer("return np.ones(2) @ x"), code=1),
        run_process(PYTEST, cwd=directory, code=1),
    ):
        assert re.findall(r"\w+\.py, line \d+", text) == ["tiny.py, line 4"]
        assert "return np.ones(2) @ x" in text
    assert "tiny.py(4)double()" in run_process(
        [*PYTEST, "--pdb"], cwd=directory, input=b"c\n", code=1
    )
    assert "double" not in spawn_cli("check", "-q", "apply", cwd=directory)
    assert "Did you mean apply?" in spawn_cli("check", "-q", "aply", cwd=directory, code=2)


def test_endless_loop_times_out_and_other_questions_run(directory):
    text = run_check(directory, build_answer("while True: pass"), code=1)
    assert re.search(r"double.*timed out.*\n.*apply.*passed", text)
    assert "1 failed, 1 passed" in run_process(PYTEST, cwd=directory, code=1)


def test_differences_from_grading_get_warnings(directory):
    write_files(directory, {"mine.py": RIGHT + "import pytest\ndef plot():\n    import pandas\n"})
    text = spawn_cli("check", "mine.py", cwd=directory)
    assert all(w in text for w in ("Submit it as tiny.py", "'pytest'", "line 8 imports pandas"))


def test_notebook_failure_names_its_cell(directory):
    write_files(
        directory, {"tiny.ipynb": build_notebook("%load_ext autoreload", build_answer("1 / 0"))}
    )
    assert "tiny.ipynb, cell 2, line 4" in spawn_cli("check", cwd=directory, code=1)
    write_files(directory, {"mine.ipynb": build_notebook(RIGHT)})
    assert "Submit it as tiny.ipynb" in spawn_cli("check", "mine.ipynb", cwd=directory)


def test_check_works_without_unix_modules_on_a_cp1252_console(directory):
    write_files(directory, {"tiny.py": build_answer("while True: pass")})
    text = run_process(
        [sys.executable, "-c", AS_ON_WINDOWS], 1, {"PYTHONIOENCODING": "cp1252"}, cwd=directory
    )
    assert "double: ||r|| <= epsilon" in text
    assert re.search(r"double.*timed out.*\n.*apply.*passed", text)


def test_starter_notebook_checks_itself_with_and_without_otter(directory):
    import nbformat
    from nbclient import NotebookClient

    starter = nbformat.read(directory / "tiny.ipynb", 4)
    nbformat.validate(starter)
    calls = [f"print(otter.Notebook().check('{name}').passed_all)" for name in ("double", "apply")]
    cells = ["import otter", HALF, *calls, "check()"]
    starter.cells += map(nbformat.v4.new_code_cell, cells)
    NotebookClient(starter, resources={"metadata": {"path": directory}}).execute()
    texts = ["".join(o.text for o in cell.outputs) for cell in starter.cells if cell.get("outputs")]
    assert "not started" in texts[0]
    assert [text.strip() for text in texts[-3:-1]] == ["False", "True"]
    assert "Not doubled." in texts[-1]


def test_watch_checks_again_after_a_save(directory):
    command = make_command("check", "--watch")
    with subprocess.Popen(command, cwd=directory, stdout=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stdout if "Watching" in line)
            write_files(directory, {"tiny.py": RIGHT})
            assert any("All public checks pass" in line for line in process.stdout)
        finally:
            process.kill()


def test_older_python_gets_one_line_with_the_required_version(directory):
    code = "import sys; sys.version_info = (3, 12); import autograder"
    (line,) = run_process([sys.executable, "-c", code], code=1, cwd=directory).splitlines()
    assert "needs Python 3.15" in line
