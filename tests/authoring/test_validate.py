"""`init`, `new`, `validate` and `release`, on sound courses and on broken ones."""

import shutil
import zipfile
from xml.etree import ElementTree

import pytest
from support.commands import linux_only, run_cli
from support.files import ROOT, replace_in_file, write_files

from autograder.model.course import Course

pytestmark = linux_only
PUBLIC, REFERENCE = "assignments/demo/", "reference/demo/"
SOLUTION = "return float(x @ (A @ x) / (x @ x))"
SAMPLES = {
    f"{REFERENCE}right/dot.py": "def rayleigh_quotient(A, x):\n    return "
    "A.dot(x).dot(x) / x.dot(x)\n",
    f"{REFERENCE}wrong.py": "def rayleigh_quotient__undivided(A, x):\n"
    '    """test_quotient: divide by [concept]"""\n    return x @ A @ x\n',
    f"{PUBLIC}README.md": "Each check has 2 s.\n",
}


@pytest.fixture
def course(tmp_path):
    run_cli("init", root := tmp_path / "course", "--empty")
    run_cli("new", "demo", cwd=root)
    return root


def test_new_assignment_and_the_documented_example_pass(course, tmp_path):
    assert Course(course).seed != Course(ROOT).seed
    assert "not empty" in run_cli("init", course, code=2)
    assert "not in a course" in run_cli("new", "demo", cwd=tmp_path, code=2)
    shutil.copytree(ROOT / "docs/examples/conjugate_gradients", course, dirs_exist_ok=True)
    output = run_cli("validate", "--seeds", 2, cwd=course)
    assert "No findings" in output
    assert "would prove" in output


BREAKAGES = {
    "files": [
        (f"{PUBLIC}demo.py", "(A, x)", "(M, x)", "signature"),
        (f"{PUBLIC}README.md", "2 s", "a while", "time limit of 2 s"),
        (f"{PUBLIC}assignment.toml", "= []", '= ["numpy.slove"]', "matches nothing"),
        (f"{REFERENCE}wrong.py", "[concept]", "[form]", "severity form"),
        (f"{REFERENCE}right/dot.py", "x.dot(x)", "x.sum()", "right/dot.py"),
    ],
    "weak checks": [
        (f"{REFERENCE}test_hidden.py", "1e-6", "1e6", "It passes test_quotient"),
        (f"{PUBLIC}demo.py", "raise NotImplementedError\n", "return 0\n", "returning zeros"),
    ],
    "names": [
        (
            f"{REFERENCE}test_hidden.py",
            "import pytest\n",
            "import pytest\n" + 2 * "def f(): pass\n",
            "shadows",
        ),
        (f"{PUBLIC}test_public.py", "(student)", "(student, rnd)", "'rnd', which is no fixture"),
    ],
    "unloadable": [(f"{REFERENCE}test_hidden.py", "import pytest", "import pytset", "pytset")],
}


@pytest.mark.parametrize("kind", BREAKAGES)
def test_broken_course_gets_a_finding_with_a_fix(course, kind):
    write_files(course, SAMPLES)
    for path, old, new, _ in BREAKAGES[kind]:
        replace_in_file(course / path, old, new)
    output = run_cli("validate", "--seeds", 1, "--junit", "j.xml", cwd=course, code=1)
    assert [words for *_, words in BREAKAGES[kind] if words not in output] == []
    failures = ElementTree.parse(course / "j.xml").findall(".//failure")
    assert len(failures) == output.count("To fix:")


@pytest.mark.parametrize("leak", ["copy", "link", "comment", "rewritten"])
def test_handout_with_a_secret_is_refused(course, leak):
    if leak == "copy":
        shutil.copy(course / REFERENCE / "test_hidden.py", course / PUBLIC / "notes.txt")
    elif leak == "link":
        (course / PUBLIC / "seed.toml").symlink_to(course / "reference/course.toml")
    else:
        body = (
            f"# {SOLUTION}\n    pass" if leak == "comment" else "return A.dot(x) @ x / sum(x * x)"
        )
        replace_in_file(course / PUBLIC / "demo.py", "    raise NotImplementedError", f"    {body}")
    output = run_cli("release", "demo", "--for", "handout", "--out", "zips", cwd=course, code=2)
    assert "No handout was written" in output
    assert not (course / "zips").exists()


def test_handout_shows_the_points_of_the_settings(course):
    table = "| function | points |\n|---|---|\n| `rayleigh_quotient` | 10 |\n"
    write_files(course, {f"{PUBLIC}README.md": table})
    replace_in_file(course / PUBLIC / "assignment.toml", "points = 10", "points = 37")
    run_cli("release", "demo", "--for", "handout", "--out", ".", cwd=course)
    with zipfile.ZipFile(course / "demo-handout.zip") as archive:
        assert "| 37 |" in archive.read("demo/README.md").decode()
        assert "37 points" in archive.read("demo/handout.html").decode()
