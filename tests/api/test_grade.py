"""`grade` on invalid input, with broken checks, and after edits of the course."""

import random
import re
import sqlite3
import sys
from contextlib import closing

import pytest
from support.classroom import OVERRIDE_HEADER, Classroom
from support.commands import linux_only, run_cli, run_process
from support.course import HALF, HIDDEN_INPUT, RIGHT, STUB, build_answer
from support.files import read_results, replace_in_file, write_files

pytestmark = linux_only
SETTINGS, HIDDEN = "assignments/tiny/assignment.toml", "reference/tiny/test_hidden.py"
NEARLY_RIGHT = build_answer("return 2 * x + 1e-9 * (x[0] > 1)")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("grade tinny in --out out", "Did you mean tiny?"),
        ("grade tiny nowhere --out out", "nowhere"),
        ("grade tiny in --out in", "directory of submissions"),
        ("grade tiny in --out out --course in", "is not a course"),
        ("grade tiny in --out theirs", "has grades.csv but no staff/results.sqlite"),
        ("export in --gradebook x --out y", "was not written by `autograder grade`"),
    ],
)
def test_invalid_argument_names_the_cause(course, arguments, cause):
    write_files(course, {"in/a.py": RIGHT, "theirs/grades.csv": "unchanged"})
    assert cause in run_cli(*arguments.split(), cwd=course, code=2)
    assert (course / "theirs/grades.csv").read_text() == "unchanged"


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (SETTINGS, "points = 3", 'points = "three"', "questions[0].points"),
        (SETTINGS, "time_limit", "time_limt", "time_limt"),
        (SETTINGS, 'title = "Tiny"', "title = Tiny", "line 3"),
        (SETTINGS, '"networkx.*"', '"no_such_library.*"', "no_such_library"),
        (SETTINGS, "points = 3", 'points = 3, depends_on = ["apply"]', "not an earlier question"),
        (HIDDEN, "rng.random(4)", "rng.rundom(4)", "rundom"),
        (HIDDEN, "def test_", "def skipped_", "no check of apply, double"),
    ],
)
def test_broken_course_grades_nobody_and_names_the_cause(classroom, path, old, new, cause):
    replace_in_file(classroom.course / path, old, new)
    assert cause in classroom.grade({"a.py": RIGHT}, code=2)
    assert not (classroom.output_directory / "grades.csv").exists()


def test_unseeded_randomness_scores_the_same_with_any_number_of_jobs(tmp_path):
    draws = "np.random.default_rng().random() + random.Random().random() + np.random.rand()"
    code = build_answer(f"return 2 * x if {draws} < 1.5 else x", before="import random")
    scores = set()
    for jobs in "12":
        classroom = Classroom(tmp_path / jobs)
        classroom.grade({f"{index}.py": f"{code}# {index}" for index in range(4)}, "--jobs", jobs)
        scores.update(map(float, classroom.read_scores().values()))
    (score,) = scores
    assert 7 < score < 10


def test_check_that_raises_on_an_answer_fails_it(classroom):
    call = 'expect.close("y", vector(student.double'
    replace_in_file(classroom.course / HIDDEN, call, f"student.double(x)[0]\n    {call}")
    classroom.grade({"a.py": build_answer("pass")})
    assert classroom.read_scores() == {"a": "7"}


def test_io_error_in_the_judge_leaves_the_score_empty_and_is_not_cached(classroom):
    call = 'expect.close("y", vector(student.double'
    fault = "if not student.double(x)[0]: raise OSError('no space')"
    replace_in_file(classroom.course / HIDDEN, call, f"{fault}\n    {call}")
    files = {"a.py": build_answer("return 0 * x"), "b.py": RIGHT}
    assert "no space" in classroom.grade(files, code=1)
    assert classroom.read_scores() == {"a": "grader_fault", "b": "10"}
    assert "no space" not in read_results(classroom.output_directory, "a")
    assert "Running 1 submission" in classroom.grade(files, code=1)


def test_regrade_runs_only_new_work_and_keeps_history(classroom):
    files = {"a.py": HALF, "b.py": RIGHT, "c.py": NEARLY_RIGHT}
    classroom.grade(files, "--seed", "7", overrides=f"{OVERRIDE_HEADER}b,apply,5,On appeal\n")
    first = (classroom.output_directory / "grades.csv").read_bytes()
    assert "nothing was run" in classroom.grade(files)
    output = classroom.grade(files | {"a.py": f"{RIGHT}# fixed"})
    assert "Running 1 submission;" in output
    assert "a: 7 -> 10" in output
    assert (classroom.output_directory / "staff/history/grades-0001.csv").read_bytes() == first
    assert HIDDEN_INPUT in classroom.run("replay", "c", "--check", "2")

    replace_in_file(classroom.course / HIDDEN, "2 * x, 0,", "2 * x, 1e-6,")
    assert re.findall(r"\w: \S+ -> \S+", classroom.grade({"b.py": RIGHT})) == ["c: 7.15 -> 10"]
    assert classroom.read_scores()["b"] == "8"
    assert "On appeal" in classroom.read_feedback("b")


def test_new_points_weights_and_titles_run_no_submission(classroom):
    classroom.grade(files := {"a.py": HALF})
    replace_in_file(classroom.course / SETTINGS, "points = 7", "points = 17")
    replace_in_file(classroom.course / SETTINGS, '"Tiny"', '"Renamed"')
    replace_in_file(classroom.course / HIDDEN, "rng):\n", 'rng):\n    """A new title."""\n')
    assert "nothing was run" in classroom.grade(files)
    assert classroom.read_scores() == {"a": "17"}
    assert "A new title" in classroom.read_feedback("a")
    replace_in_file(classroom.course / HIDDEN, '@check("apply")', '@check("apply", weight=2)')
    assert "Running 0 submissions" in classroom.grade(files)


def test_changed_check_reruns_only_its_question(classroom, caplog):
    replace_in_file(classroom.course / HIDDEN, "2 * x, 0,", 'getattr(2 * x, "real"), 0,')
    classroom.grade(files := {"a.py": HALF})
    replace_in_file(classroom.course / HIDDEN, "1e-9", "1e-8")
    with caplog.at_level("DEBUG", "autograder.api.verdicts"):
        classroom.grade(files)
    assert {message.partition(": ")[2] for message in caplog.messages} == {"apply"}


EDITS = [
    (SETTINGS, "points = 3", "points = 4.5"),
    (SETTINGS, "points = 7", 'points = 7, depends_on = ["double"]'),
    (SETTINGS, '"networkx.*"', '"numpy.add*"'),
    (SETTINGS, "time_limit = 0.4", "share_worker = true\ntime_limit = 0.4"),
    (HIDDEN, "2 * x, 0,", "2 * x, TOLERANCE,"),
    (HIDDEN, "TOLERANCE = 0", "TOLERANCE = 1e-6"),
    (HIDDEN, "range(2, 8)", "range(4, 6)"),
    (HIDDEN, "Operator(A, 2)", "Operator(A, 1)"),
    (HIDDEN, '@check("apply")', '@check("apply", weight=3)'),
    ("assignments/tiny/test_public.py", "np.ones(3)), 3), [2, 2, 2]", "[2.0]), 1), [4]"),
    ("reference/course.toml", "a-seed", "another-seed"),
]


@pytest.mark.parametrize("seed", range(3))
def test_cached_regrade_after_random_edits_equals_a_fresh_one(tmp_path, seed):
    files = {
        "half.py": f"{HALF}def apply(A, x): return double(A @ x) / 2",
        "near.py": NEARLY_RIGHT,
        "twice.py": f"{build_answer('return np.add(x, x)')}def apply(A, x): "
        "return (A @ x + A @ x) / 2",
        "stub.py": STUB,
    }
    cached, fresh = (Classroom(tmp_path / name) for name in ("cached", "fresh"))
    for classroom in (cached, fresh):
        replace_in_file(
            classroom.course / HIDDEN, "import pytest\n", "import pytest\nTOLERANCE = 0\n"
        )
    replace_in_file(cached.course / "reference/tiny/tiny.py", "2 * x", "2 * np.asarray(x)")
    replace_in_file(fresh.course / "reference/tiny/tiny.py", "2 * x", "2 * np.asarray(x)")
    cached.grade(files)
    edits = random.Random(seed).sample(EDITS, 8)
    for batch in (edits[:3], edits[3:6], edits[6:]):
        for path, old, new in batch:
            for classroom in (cached, fresh):
                replace_in_file(classroom.course / path, old, new)
        cached.grade(files)
    fresh.grade(files)
    assert cached.read_grades() == fresh.read_grades()


def test_output_directory_refuses_another_course_or_a_later_format(classroom, tmp_path):
    classroom.grade({"a.py": RIGHT})
    other = classroom.course.rename(tmp_path / "other")
    arguments = "grade", "tiny", "../download-1", "--out", "../out"
    assert "was graded with the course in" in run_cli(*arguments, cwd=other, code=2)
    run_cli(*arguments, "--course", ".", cwd=other)
    with closing(sqlite3.connect(classroom.database)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "format 99" in run_cli(*arguments, cwd=other, code=2)


def test_help_imports_no_numpy():
    output = run_process([sys.executable, "-X", "importtime", "-m", "autograder", "--help"])
    assert "grade" in output
    assert "numpy" not in output
