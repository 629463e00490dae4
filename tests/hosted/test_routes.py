"""The real course, from a wheel, by every route: grade, otter, Gradescope, check and pytest."""

import json
import re
import shutil
import sys
import sysconfig
import venv
from collections import Counter

import pytest
from support.commands import WITHOUT_LANDLOCK, linux_only, run_cli, run_process, spawn_cli
from support.course import build_answer
from support.files import ROOT, build_notebook, build_zip, read_grades, read_results, write_files
from support.hosts import grade_with_gradescope, grade_with_otter, release_zip

from autograder.authoring.graders import build_gradescope_files, build_otter_files
from autograder.authoring.handout import build_handout_files
from autograder.authoring.samples import Samples
from autograder.model.course import Course

pytestmark = linux_only


@pytest.mark.parametrize("name", ["lanczos", "laplacian"])
def test_every_route_gives_the_same_points(name, tmp_path):
    course, samples = Course(ROOT), Samples(Course(ROOT), name)
    functions, file = samples.assignment.question_names, f"{name}.py"
    code = f"{samples.mistakes[-9].code}\ndef {functions[-1]}(*arguments):\n    return None\n"
    write_files(tmp_path, {"in/s.py": code, "in/n.ipynb": build_notebook(code), file: code})
    run_cli("grade", name, tmp_path / "in", "--out", tmp_path / "out")
    rows = read_grades(tmp_path / "out")
    points = {question: float(rows["s"][question]) for question in functions}
    assert 0 < sum(points.values()) < 100
    assert rows["n"]["score"] == rows["s"]["score"]

    zips = {"otter.zip": build_otter_files, "gradescope.zip": build_gradescope_files}
    write_files(
        tmp_path, {archive: build_zip(files(course, name)) for archive, files in zips.items()}
    )
    assert grade_with_otter(tmp_path / "otter.zip", tmp_path / file) == points
    record = grade_with_gradescope(tmp_path / "gradescope.zip", tmp_path / "gs", {file: code})
    totals = Counter()
    for test in record["tests"]:
        totals[test["tags"][0]] += test["score"]
    assert dict(totals) == pytest.approx(points)
    assert record["score"] == float(rows["s"]["score"])

    public = [
        test["status"] == "passed" for test in record["tests"] if test["visibility"] == "visible"
    ]
    files = build_handout_files(course, name) | {f"{name}/{file}": code}
    handout = write_files(tmp_path / "handout", files) / name
    dots = run_process([sys.executable, "-m", "pytest", "-q"], cwd=handout, code=1).split()[0]
    assert [dot == "." for dot in dots] == public
    text = spawn_cli("check", cwd=handout, code=1)
    # Without the reference, `check` gives no follow-through marks.
    for question in json.loads(read_results(tmp_path / "out", "s"))["questions"]:
        if not samples.assignment.get_question(question["name"]).depends_on:
            earned = sum(check["score"] for check in question["checks"] if not check["hidden"])
            assert re.search(rf"{question['name']} +{round(earned, 2):g}/", text)
    spawn_cli(
        "check",
        "--report",
        "-q",
        functions[0],
        cwd=write_files(handout, {file: samples.reference_code}),
    )
    page = (handout / "report.html").read_text()
    assert (
        page.count("data:image/png") == (handout / "figures.py").read_text().count("def draw_") > 0
    )
    assert "<math" in (handout / "handout.html").read_text()


def test_otter_runs_nothing_of_a_submission(course, tmp_path):
    side_effect = f"open('{tmp_path}/created', 'w')"
    files = {
        "tiny.ipynb": build_notebook(side_effect, build_answer()),
        "ipykernel_launcher.py": side_effect,
        ".OTTER_LOG": f"cbuiltins\nexec\n(V{side_effect}\ntR.",
        "course/reference/tiny/test_hidden.py": side_effect,
    }
    submission = write_files(tmp_path, {"s.zip": build_zip(files)}) / "s.zip"
    archive = release_zip("tiny", "otter", tmp_path, cwd=course)
    assert grade_with_otter(archive, submission) == {"double": 3, "apply": 7}
    assert not (tmp_path / "created").exists()


def test_gradescope_explains_a_submission_without_code(course, tmp_path):
    archive = release_zip("tiny", "gradescope", tmp_path, cwd=course)
    record = grade_with_gradescope(archive, tmp_path / "gs", {"answers.pdf": "%PDF"})
    assert (record["score"], "answers.pdf" in record["output"]) == (0, True)
    for script in ("setup.sh", "run_autograder"):
        run_process(["bash", "-n", tmp_path / "gs/source" / script])


def test_installed_wheel_grades_and_hides_its_solutions(tmp_path):
    run_process([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT])
    venv.create(tmp_path / "env", symlinks=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert not (site / "reference").exists()

    samples = Samples(Course(ROOT), "lanczos")
    solution_path = site / "autograder/bundled/reference/lanczos/lanczos.py"
    assert solution_path.is_file()
    files = {"ref.py": samples.reference_code, "stub.py": samples.stub_code}
    files["reader.py"] = f"{samples.stub_code}\nexec(open('{solution_path}').read())"
    write_files(tmp_path / "in", files)
    program = [tmp_path / "env/bin/python", "-m", "autograder"]
    assert str(site) in run_process(
        [*program, "grade", "lanczos", "in", "--out", "out"], cwd=tmp_path
    )
    assert [row["score"] for row in read_grades(tmp_path / "out").values()] == ["0", "100", "0"]
    assert "PermissionError" in read_results(tmp_path / "out", "reader")
    assert "index.html" in run_process([*WITHOUT_LANDLOCK, *program, "demo"], cwd=tmp_path)
