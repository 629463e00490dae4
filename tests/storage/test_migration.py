"""An output directory and a course that release 0.1.0 wrote."""

import sqlite3
import sys
import tarfile
from contextlib import closing

import pytest
from support.commands import linux_only, run_cli, run_process
from support.files import ROOT, read_grades

from autograder.storage import opening

pytestmark = linux_only
GUESSED = {"student-07": "9", "student-08": "", "student-09": "8", "student.eight": "15"}
"""The students whose grade rested on a guess, with their provisional scores."""


@pytest.fixture
def root(tmp_path):
    with tarfile.open(ROOT / "tests/data/release-0.1.0-output.tar.xz") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def read_format(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_upgrade_keeps_each_grade_and_asks_about_guesses(root):
    old = read_grades(root / "week1")
    history = {path: path.read_bytes() for path in (root / "week1/staff/history").iterdir()}
    run_cli("report", "week1", cwd=root)
    new = read_grades(root / "week1")
    reviewed = {
        name: row["provisional_score"]
        for name, row in new.items()
        if row["status"] == "needs_review"
    }
    assert reviewed == GUESSED
    for name in old.keys() - GUESSED:
        columns = old[name].keys() - {"notes"}
        assert {key: new[name][key] for key in columns} == {key: old[name][key] for key in columns}
    assert all(path.read_bytes() == data for path, data in history.items())
    (backup,) = (root / "week1/staff").rglob("*1*.sqlite")
    assert read_format(backup) == 1
    assert "Check 1" in run_cli("replay", "week1", "student-02", "--check", 1, cwd=root)


def test_regrade_after_the_upgrade_changes_no_settled_score(root):
    run_cli("report", "week1", cwd=root)
    before = {name: row["score"] for name, row in read_grades(root / "week1").items()}
    (name,) = (path.name for path in (root / "course/assignments").iterdir())
    run_cli("grade", name, "in", "--out", "week1", "--course", "course", cwd=root)
    after = {name: row["score"] for name, row in read_grades(root / "week1").items()}
    assert {name: after[name] for name in before.keys() - GUESSED} == {
        name: before[name] for name in before.keys() - GUESSED
    }


def test_interrupted_upgrade_leaves_the_old_format_intact(root, monkeypatch):
    migrate = opening.migrate_format_1

    def migrate_and_fail(store):
        migrate(store)
        raise OSError("interrupted")

    with monkeypatch.context() as patch:
        patch.setattr(opening, "migrate_format_1", migrate_and_fail)
        run_cli("report", "week1", cwd=root, code=2)
    assert read_format(root / "week1/staff/results.sqlite") == 1
    run_cli("report", "week1", cwd=root)
    assert read_grades(root / "week1")["student-02"]["score"] == "13"


def test_old_course_runs_under_plain_pytest(root):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "autograder.judging.plugin", "reference"]
    assert " passed" in run_process(command, cwd=root / "course")
