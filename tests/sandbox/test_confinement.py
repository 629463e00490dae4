"""Confinement as an ordinary user, without Landlock, and where its grants do not hold."""

import pytest
from support.commands import (
    WITHOUT_LANDLOCK,
    linux_only,
    make_command,
    make_unprivileged_prefix,
    run_process,
)
from support.course import RIGHT, build_answer
from support.files import read_grades, write_files

from autograder.sandbox.confinement import run_self_test

pytestmark = linux_only
GRADE = make_command("grade", "tiny", "../in", "--out", "../out")


def test_without_confinement_grade_refuses_and_prints_the_docker_command(course, tmp_path):
    write_files(tmp_path, {"in/a.py": RIGHT})
    command = [*make_unprivileged_prefix(), *WITHOUT_LANDLOCK, *GRADE]
    output = run_process(command, cwd=course, code=2)
    assert "--allow-unconfined" in output
    assert "docker run" in output
    assert "Confinement: none" in run_process([*command, "--allow-unconfined"], cwd=course)
    assert read_grades(tmp_path / "out")["a"]["score"] == "10"


def test_ordinary_users_worker_cannot_read_the_solution(course, tmp_path):
    body = f"try: open('{course}/reference/tiny/tiny.py')", "except PermissionError: return 2 * x"
    write_files(tmp_path, {"in/a.py": build_answer(*body)})
    assert "Landlock" in run_process([*make_unprivileged_prefix(), *GRADE], cwd=course)
    assert read_grades(tmp_path / "out")["a"]["score"] == "10"


@pytest.mark.parametrize(
    ("source", "secret", "expected"),
    [("absent", "absent", "cannot read"), ("present", "present", "can read")],
)
def test_self_test_names_the_file_system_on_which_a_rule_fails(tmp_path, source, secret, expected):
    write_files(tmp_path, {"present": ""})
    mounts = f"/dev/sda / ext4 rw 0 0\nC: {tmp_path} 9p rw 0 0\n"
    problem = run_self_test(
        [str(tmp_path / source)], [str(tmp_path / secret)], str(tmp_path), mounts
    )
    assert expected in problem
    assert "the 9p file system" in problem
