"""`update` on a course that release 0.1.0 created."""

import zipfile

import pytest
from support.commands import run_cli
from support.files import ROOT, replace_in_file, write_files

SETTINGS, HIDDEN = "assignments/lanczos/assignment.toml", "reference/lanczos/test_hidden.py"


@pytest.fixture
def course(tmp_path):
    with zipfile.ZipFile(ROOT / "reference/upstream-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    return write_files(tmp_path, {"reference/course.toml": 'seed = "mine"\n'})


def test_update_takes_new_checks_and_keeps_the_seed_and_local_edits(course):
    replace_in_file(course / SETTINGS, 'title = "', 'title = "Week 3: ')
    old = (course / HIDDEN).read_bytes()
    assert f"+++ b/{HIDDEN}" in run_cli("update", "--dry-run", cwd=course)
    assert (course / HIDDEN).read_bytes() == old
    run_cli("update", cwd=course)
    assert (course / HIDDEN).read_bytes() == (ROOT / HIDDEN).read_bytes()
    assert (course / SETTINGS).read_text() == (ROOT / SETTINGS).read_text().replace(
        'title = "', 'title = "Week 3: '
    )
    assert "mine" in (course / "reference/course.toml").read_text()
    assert "up to date" in run_cli("update", cwd=course)


def test_conflict_leaves_its_assignment_unchanged(course):
    write_files(course, {HIDDEN: "# My own checks\n"})
    settings = (course / SETTINGS).read_bytes()
    assert f"Your edits conflict in {HIDDEN}" in run_cli("update", cwd=course, code=1)
    assert (course / SETTINGS).read_bytes() == settings
    run_cli("update", "--markers", cwd=course, code=1)
    assert "<<<<<<<" in (course / HIDDEN).read_text()
