"""`export`, `feedback`, `term` and `identical`."""

import csv
import zipfile

import pytest
from support.classroom import LATE_POLICY, Classroom
from support.commands import run_cli
from support.course import HALF, HIDDEN_INPUT, RIGHT, STUB, build_answer
from support.files import build_notebook, build_zip, read_rows, write_files

UPLOADS = [
    ("tiny.py", RIGHT, "10"),
    ("Tiny (1).py", HALF, "7"),
    ("homework.ipynb", build_notebook("%matplotlib inline", RIGHT), "10"),
    ("work.zip", build_zip({"hw/tiny.py": HALF, "__MACOSX/hw/._tiny.py": "x"}), "7"),
    ("tiny.py", STUB, "0"),
    ("answers.pdf", "%PDF", ""),
    ("work.zip", "broken", ""),
    (None, None, ""),
]
"""A file's name, its content, and the score that it earns."""
FORMATS = {
    "Canvas": (
        "{n}student_{n}_9{n}_{file}",
        "Student,ID,Section,Tiny (1)\nPoints Possible,,,10",
        '"{n}, Student",{n},S,',
    ),
    "Moodle": (
        "Student {n}_{n}_assignsubmission_file/{file}",
        "Identifier,Full name,Status,Grade,Maximum Grade",
        "Participant {n},Student {n},Submitted,,10.00",
    ),
    "Blackboard": (
        "HW 1_s{n}_attempt_2026-03-04-13-05-09_{file}",
        "Last Name,First Name,Username,Tiny [Total Pts: 10 Score] |1",
        "{n},Student,s{n},",
    ),
    "Brightspace": (
        "{n}-9 - Student {letters} - Mar 4, 2026 105 PM/{file}",
        "Username,Last Name,First Name,Tiny Points Grade <Numeric MaxPoints:10>,End-of-Line",
        "#s{n},{letters},Student,,#",
    ),
}


@pytest.mark.parametrize("lms", FORMATS)
def test_messy_download_reaches_the_gradebook_in_two_commands(classroom, lms):
    path, header, row = FORMATS[lms]
    files, rows, expected = {}, [header], []
    for n in range(1000, 1040):
        file, content, score = UPLOADS[n % len(UPLOADS)]
        fields = {"n": n, "letters": "".join(chr(97 + int(digit)) for digit in str(n))}
        files |= {path.format(file=file, **fields): content} if file else {}
        rows.append(row.format(**fields))
        expected.append(score)
    write_files(classroom.root, {"download.zip": build_zip(files)})
    assert f"Layout: {lms}" in classroom.grade_path("download.zip")
    filled = list(csv.reader(classroom.export("\n".join(rows))[0].splitlines()))
    assert [cells[3] for cells in filled[-40:]] == expected


def test_own_earlier_export_is_replaced_and_other_grades_need_column(classroom):
    gradebook = "Username,Tiny [Total Pts: 10] |1\na,{}\n"
    classroom.grade({"a/tiny.py": HALF})
    filled = classroom.export(gradebook.format(""))[0]
    classroom.grade({"a/tiny.py": RIGHT})
    assert classroom.export(filled)[0] == gradebook.format(10)
    assert "give --column" in classroom.export(gradebook.format(4), code=2)[1]
    assert classroom.export(gradebook.format(4), "--column", "Tiny")[0] == gradebook.format(10)


def test_roster_settles_namesakes_that_an_export_cannot(classroom):
    names = {"1-9 - Student A": RIGHT, "2-9 - Student B": HALF, "3-9 - Student C": HALF}
    classroom.grade({f"{name} - Mar 4, 2026 105 PM/tiny.py": names[name] for name in names})
    gradebook = "Username,First Name,Last Name,Tiny Points Grade\n"
    gradebook += "#a,Student,A,\n#a2,Student,A,\n#b,Student,B,\n#c,Student,C,\n"
    filled, output = classroom.export(gradebook)
    assert "#a,Student,A,\n#a2,Student,A,\n#b,Student,B,7" in filled
    assert "autograder review DIR 1 --match ID" in output
    classroom.run("review", "1", "--match", "a2")
    assert "#a,Student,A,\n#a2,Student,A,10\n" in classroom.export(gradebook)[0]


@pytest.mark.parametrize(
    ("upload", "roster", "expected"),
    [
        ("a/tiny.py", None, ["a/feedback.html"]),
        ("astudent_1001_50001_tiny.py", None, ["astudent_1001_50001_tiny.py"]),
        (
            "Student A_7_assignsubmission_file/tiny.py",
            None,
            ["Student A_7_assignsubmission_file/feedback.html"],
        ),
        (
            "Team 1_42_assignsubmission_file/tiny.py",
            "Identifier,Full name,Group\nParticipant 1,A,Team 1\nParticipant 2,B,Team 1\n",
            ["Team 1_42_assignsubmission_file/feedback.html"],
        ),
        (
            "31-9 - Student A - Mar 4, 2026 105 PM/tiny.py",
            None,
            ["31-9 - Student A - Mar 4, 2026 105 PM/feedback.html"],
        ),
    ],
)
def test_feedback_zip_has_the_lms_layout_and_no_hidden_input(classroom, upload, roster, expected):
    classroom.grade({upload: HALF}, **({"roster": roster} if roster else {}))
    classroom.run("feedback", "--out", "feedback.zip")
    with zipfile.ZipFile(classroom.root / "feedback.zip") as archive:
        assert archive.namelist() == expected
        text = archive.read(expected[0]).decode()
    assert "Not doubled." in text
    assert HIDDEN_INPUT[:5] not in text


def test_output_paths_never_overwrite_inputs(classroom):
    classroom.grade({"a/tiny.py": RIGHT})
    write_files(classroom.root, {"download.zip": (download := build_zip({"a.py": RIGHT}))})
    assert "overwrite" in classroom.run("feedback", "--out", "download.zip", code=2)
    assert "overwrite" in classroom.run("term", "--out", "out/grades.csv", code=2)
    assert (classroom.root / "download.zip").read_bytes() == download


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("", {"a": "85", "b": "80", "c": "", "d": "", "e": "100"}),
        ('missing = "zero"', {"a": "85", "b": "80", "c": "50", "d": "", "e": "100"}),
        ("drop_lowest = 1", {"a": "100", "b": "80", "c": "", "d": "", "e": "100"}),
        ("slip_days = 3", {"a": "85", "b": "95", "c": "", "d": "", "e": "100"}),
        ("[weights]\nweek1 = 3\nweek2 = 1", {"a": "92.5", "b": "80", "c": "", "d": "", "e": "100"}),
    ],
)
def test_term_totals_follow_the_policy_and_stay_empty_while_a_grade_is_open(
    tmp_path, verdict_cache, policy, expected
):
    """b is two days late twice, c misses week 2, d has an open item, and e is excused once."""
    weeks = {
        "week1": {"a": RIGHT, "b": RIGHT, "c": RIGHT, "d": RIGHT, "e": HALF},
        "week2": {"a": HALF, "b": RIGHT, "d": RIGHT, "e": RIGHT},
    }
    for week, answers in weeks.items():
        classroom = Classroom(tmp_path / f"{week}-inputs", verdict_cache)
        files = {
            f"HW_{user}_attempt_2026-03-0{6 if user == 'b' else 1}-10-00-00_tiny.py": code
            for user, code in answers.items()
        }
        files["HW_d_attempt_2026-03-01-10-00-00_other.py"] = HALF if week == "week2" else RIGHT
        classroom.grade(files, policy=LATE_POLICY)
        if week == "week1":
            classroom.run("decide", "excuse", "e")
        classroom.output_directory.rename(tmp_path / week)
    write_files(tmp_path, {"term.toml": policy})
    run_cli("term", *weeks, "--out", "term.csv", "--policy", "term.toml", cwd=tmp_path)
    rows = read_rows(tmp_path / "term.csv")
    assert {student: row["percent"] for student, row in rows.items()} == expected


def test_renamed_copy_is_flagged_and_short_shared_answers_are_not(classroom):
    body = [
        "total = np.zeros(len(x))",
        "for index in range(len(x)):",
        "    for repeat in range(2):",
        "        if index >= 0 and repeat < 5:",
        "            total[index] = total[index] + x[index] * (repeat + 1 - repeat)",
        "total = np.where(np.isfinite(total), total, np.zeros(len(total)))",
        "values = [float(total[index]) for index in range(len(total)) if index > -1]",
        "return np.array(values) if len(values) else np.zeros(0)",
    ]
    original = build_answer(*body)
    copy = f"# My own work\n{original}".replace("total", "s").replace("index", "i")
    files = {f"short-{n}/tiny.py": RIGHT for n in range(8)}
    classroom.grade(files | {"a/tiny.py": original, "b/tiny.py": copy})
    assert classroom.run("identical").splitlines()[-2:] == [
        "1 definition: a, b",
        "1 group with identical code.",
    ]
    assert set(classroom.read_scores().values()) == {"10"}
