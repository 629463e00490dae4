"""Kills, full disks, locks and concurrent commands."""

import os
import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support.commands import (
    linux_only,
    list_processes_using,
    make_command,
    run_cli,
    spawn_cli,
    wait_until,
)
from support.course import HALF, RIGHT
from support.files import read_grades, write_files

from autograder.storage import database

pytestmark = linux_only
SLOW_APPLY = "import time\ndef apply(A, x):\n    time.sleep(0.05)\n    return A @ x\n"
CLASS = {f"student-{i:02d}.py": f"{(RIGHT, HALF)[i % 2]}{SLOW_APPLY}# {i}\n" for i in range(24)}
GRADE = "grade", "tiny", "../in", "--out", "../out"


def start_grading(course):
    write_files(course.parent, {"tmp/.keep": ""})
    return subprocess.Popen(
        make_command(*GRADE, "--verbose"),
        cwd=course,
        env=os.environ | {"TMPDIR": str(course.parent / "tmp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def assert_complete(tmp_path):
    assert [row["score"] for row in read_grades(tmp_path / "out").values()] == ["10", "7"] * 12


@pytest.mark.parametrize("target", ["command", "execution.judge", "sandbox.server"])
def test_killed_process_loses_no_result(course, tmp_path, target):
    write_files(tmp_path / "in", CLASS)
    with start_grading(course) as process:
        for _ in range(5):
            next(line for line in process.stdout if "Judged" in line)
        started = sorted(list_processes_using(tmp_path / "tmp"), key=lambda each: each.pid)
        next((p for p in started if target in " ".join(p.cmdline())), process).kill()
        process.communicate()
    assert process.returncode == (-9 if target == "command" else 0)
    assert "Running 24" not in run_cli(*GRADE, cwd=course)
    assert_complete(tmp_path)
    wait_until(lambda: not list_processes_using(tmp_path / "tmp"))
    assert list((tmp_path / "tmp").rglob("*.py")) == []


def test_two_concurrent_runs_grade_the_class_once(course, tmp_path):
    write_files(tmp_path / "in", CLASS)
    with start_grading(course) as first, start_grading(course) as second:
        output = first.communicate()[0] + second.communicate()[0]
    assert first.returncode == second.returncode == 0
    assert output.count("Running 24") == output.count("nothing was run") == 1
    assert_complete(tmp_path)


def limit_file_size(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_full_disk_is_named_and_a_rerun_completes(course, tmp_path):
    write_files(tmp_path / "in", CLASS)
    # The limit would stop the coverage tool's own writes too.
    options = {"env": {"COVERAGE_PROCESS_CONFIG": ""}, "preexec_fn": limit_file_size(300_000)}
    assert "disk is full" in spawn_cli(*GRADE, cwd=course, code=2, **options)
    run_cli(*GRADE, cwd=course)
    assert_complete(tmp_path)


def test_failed_write_to_the_temporary_directory_is_a_grader_fault(course, tmp_path):
    files = {"s/tiny.py": f"open('data.bin').close()\n{RIGHT}", "s/data.bin": bytes(3_000_000)}
    write_files(tmp_path / "in", files)
    write_files(tmp_path, {"tmp/.keep": ""})
    script = 'mount -t tmpfs -o size=2m none "$TMPDIR" && exec "$@"'
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    result = subprocess.run(
        [*command, *make_command(*GRADE)],
        cwd=course,
        env=environment,
        capture_output=True,
        text=True,
    )
    if "unshare" in result.stderr or "mount:" in result.stderr:
        pytest.skip("needs user namespaces")
    assert "No space left" in result.stdout
    assert read_grades(tmp_path / "out")["s"]["status"] == "grader_fault"
    run_cli(*GRADE, cwd=course)
    assert read_grades(tmp_path / "out")["s"]["score"] == "10"


def test_locked_database_is_named_as_the_cause(classroom, monkeypatch):
    classroom.grade({"a.py": RIGHT})
    monkeypatch.setattr(database, "BUSY_TIMEOUT_SECONDS", 0.05)
    with closing(sqlite3.connect(classroom.database, autocommit=True)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert "locked by another program" in classroom.run("decide", "excuse", "a", code=2)
