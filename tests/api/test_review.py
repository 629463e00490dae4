"""What leaves a grade open, and the decisions that settle it."""

import pytest
from support.classroom import LATE_POLICY, OVERRIDE_HEADER
from support.course import HALF, RIGHT, STUB
from support.files import build_tar, build_zip, write_files

ROSTER = "Username,Name\ns1,Student One\ns2,Student Two\ns3,Student Three\n"
MOODLE_HEADER = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),"
MOODLE_HEADER += "Last modified (grade)\n"


def test_clean_class_raises_no_item(classroom):
    classroom.grade({"s1/tiny.py": RIGHT, "s2/tiny.py": HALF}, roster=ROSTER)
    assert classroom.read_scores() == {"s1": "10", "s2": "7", "s3": "missing"}
    assert "Nothing needs review" in classroom.run("review")


def test_name_of_a_member_with_another_username_is_only_suggested(classroom):
    classroom.grade({"s1/tiny.py": HALF, "student.two/tiny.py": RIGHT}, roster=ROSTER)
    scores = classroom.read_scores()
    assert scores["s2"] == scores["student.two"] == "needs_review"
    classroom.run_suggested_command("It is Student Two")
    assert sorted(classroom.read_scores().values()) == ["10", "7", "missing"]


def test_reversed_name_in_brightspace_is_not_matched(classroom):
    roster = "Username,First Name,Last Name\na,Aa,Bb\nb,Cc,Dd\nc,Ee,Ff\n"
    names = enumerate(["Aa Bb", "Cc Dd", "Ff Ee"], 3001)
    files = {f"{n}-9 - {name} - Mar 4, 2026 105 PM/tiny.py": RIGHT for n, name in names}
    classroom.grade(files, roster=roster)
    gradebook = "Username,HW Points Grade <Numeric MaxPoints:10>\n#a,\n#b,\n#c,\n"
    assert classroom.export(gradebook, "--column", "HW")[0].endswith("#a,10\n#b,10\n#c,\n")


def test_group_column_shares_work_only_when_the_policy_names_it(classroom):
    classroom.grade({"a/tiny.py": RIGHT}, roster="Username,Group\na,Bench 1\nb,Bench 1\n")
    assert classroom.read_scores() == {"a": "10", "b": "missing"}
    classroom.run("report", policy='group_column = "Group"')
    assert classroom.read_scores() == {"a": "10", "b": "10"}
    assert "Did you mean" in classroom.run("report", policy='group_column = "Grup"', code=2)


@pytest.mark.parametrize("later", [("proof.pdf", "%PDF-1.7"), ("plot.py", "print(1)")])
def test_later_attempt_without_answers_does_not_replace_the_answers(classroom, later):
    first, second = (f"HW_a_attempt_2026-03-0{day}-10-00-00_" for day in (1, 2))
    classroom.grade({f"{first}tiny.py": RIGHT, second + later[0]: later[1]})
    assert classroom.read_scores() == {"a": "10"}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("work.tar.xz", build_tar("tiny.py", RIGHT, "xz"), "10"),
        ("work.tar.bz2", build_tar("tiny.py", RIGHT, "bz2"), "10"),
        ("answers.txt", RIGHT, "needs_review"),
        ("work.zip", build_zip({"tiny.py": RIGHT})[:-30], "needs_review"),
    ],
    ids=["xz", "bz2", "text", "truncated"],
)
def test_work_beside_the_stub_never_scores_zero(classroom, name, content, expected):
    classroom.grade({"a/tiny.py": STUB, f"a/{name}": content})
    assert classroom.read_scores() == {"a": expected}


def test_two_answers_with_different_scores_wait_for_a_choice_that_can_be_undone(classroom):
    files = {"a/tiny.py": HALF, "a/tiny_final.py": RIGHT}
    classroom.grade(files | {"b/tiny.py": RIGHT, "b/copy.py": f"{RIGHT}x = 1"})
    row = classroom.read_grades()["a"]
    assert (row["status"], row["score"], row["provisional_score"]) == ("needs_review", "", "7")
    assert classroom.read_scores()["b"] == "10"
    filled, output = classroom.export("Username,Tiny [Total Pts: 10] |1\na,\nb,\n")
    assert filled.endswith("a,\nb,10\n")
    assert "no score for a (needs_review)" in output

    classroom.run_suggested_command("Grade tiny_final.py")
    classroom.grade(files)
    assert classroom.read_scores()["a"] == "10"
    classroom.run("undo", 1)
    assert classroom.read_scores()["a"] == "needs_review"
    assert "(undone) Selected tiny_final.py" in classroom.run("history", "a")


def test_file_that_was_downloaded_twice_is_one_student(classroom):
    classroom.grade({"student-01.py": RIGHT, "student-01 (1).py": RIGHT, "student-02.py": HALF})
    assert classroom.read_scores() == {"student-01": "10", "student-02": "7"}


def test_later_download_adds_and_only_replace_drops(classroom):
    classroom.grade({"a/tiny.py": RIGHT, "b/tiny.py": HALF})
    classroom.grade({"c/tiny.py": RIGHT})
    assert classroom.read_scores() == {"a": "10", "b": "7", "c": "10"}
    classroom.grade({"a/tiny.py": RIGHT}, "--replace")
    assert classroom.read_scores() == {"a": "10"}
    assert not (classroom.output_directory / "students/b").exists()


def test_emailed_file_stays_selected_when_the_download_is_graded_again(classroom):
    download = {"s1/tiny.py": HALF, "s2/tiny.py": HALF}
    classroom.grade(download, roster=ROSTER)
    emailed = write_files(classroom.root, {"mail/tiny.py": RIGHT}) / "mail/tiny.py"
    classroom.grade_path(emailed, "--student", "s1")
    classroom.grade_path(emailed, "--student", "S3")
    classroom.grade(download)
    assert classroom.read_scores() == {"s1": "10", "s2": "7", "s3": "10"}
    assert "add them to the roster" in classroom.grade_path(emailed, "--student", "s9", code=2)
    classroom.run("review", "s1", "--attempt", 1)
    assert classroom.read_scores()["s1"] == "7"


@pytest.mark.parametrize(("answer", "expected"), [("--keep", "8"), ("--reject", "10")])
def test_override_on_work_that_has_changed_becomes_an_item(classroom, answer, expected):
    classroom.grade({"a/tiny.py": HALF}, overrides=f"{OVERRIDE_HEADER}a,double,1,Appeal")
    classroom.grade({"a/tiny.py": RIGHT})
    assert classroom.read_scores() == {"a": "needs_review"}
    classroom.run("review", "a", answer)
    assert classroom.read_scores() == {"a": expected}


def test_late_flag_without_a_time_is_an_item_only_under_a_penalty(classroom):
    files = {f"student{n}_LATE_100{n}_5000{n}_tiny.py": RIGHT for n in range(3)}
    classroom.grade(files | {"studentx_1009_50009_tiny.py": RIGHT})
    assert set(classroom.read_scores().values()) == {"10"}
    classroom.run("report", policy=LATE_POLICY)
    assert "3 review items" in classroom.run("review")
    classroom.run("review", "1000", "--submitted", "2026-03-05 13:00")
    assert "Nothing was recorded" in classroom.run(
        "review", "--kind", "missing_time", "--accept", "--dry-run"
    )
    assert classroom.read_scores()["1001"] == "needs_review"
    classroom.run("review", "--kind", "missing_time", "--accept")
    assert classroom.read_scores() == {"1000": "8", "1001": "10", "1002": "10", "1009": "10"}


def test_unreadable_roster_time_is_an_item_although_canvas_has_no_late_flag(classroom):
    roster = "ID,Submitted\n1001,46461.4\n"
    classroom.grade({"student_1001_50001_tiny.py": RIGHT}, roster=roster, policy=LATE_POLICY)
    assert "'46461.4' cannot be read" in classroom.run("review")


def test_moodle_status_grants_extensions_and_flags_drafts_and_unreadable_times(classroom):
    late = "Friday, 6 March 2026, 9:00 AM"
    rows = [
        ("Submitted for grading - Extension granted until: Saturday, 7 March 2026, 9:00 AM", late),
        ("Draft (not submitted)", "Monday, 2 March 2026, 9:00 AM"),
        ("Submitted for grading", late),
        ("Submitted for grading", "the day after"),
    ]
    roster = MOODLE_HEADER + "".join(
        f'Participant {n},Student {n},"{status}",,10,"{time}",-\n'
        for n, (status, time) in enumerate(rows, 1)
    )
    files = {f"Student {n}_{n}_assignsubmission_file/tiny.py": RIGHT for n in range(1, 5)}
    classroom.grade(files, roster=roster, policy=LATE_POLICY)
    expected = {"1": "10", "2": "needs_review", "3": "8", "4": "needs_review"}
    assert classroom.read_scores() == expected


def test_new_work_under_the_rosters_old_time_waits_for_a_new_time(classroom):
    roster = "Username,Submitted\na,2026-03-04 {}\n"
    classroom.grade({"a/tiny.py": HALF}, policy=LATE_POLICY, roster=roster.format("11:00"))
    classroom.grade({"a/tiny.py": RIGHT})
    assert classroom.read_scores() == {"a": "needs_review"}
    classroom.run("report", roster=roster.format("13:00"))
    assert classroom.read_scores() == {"a": "9"}


def test_zip_of_one_directory_with_one_file_asks_whose_it_is(classroom):
    write_files(classroom.root, {"d.zip": build_zip({"first/second.py": RIGHT})})
    classroom.grade_path("d.zip")
    assert list(classroom.read_scores().values()) == ["needs_review"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["nobody", "--accept"], "nobody"),
        (["a", "--file", "other.py"], "other.py"),
        (["a", "--attempt", "4"], "4"),
        (["--kind", "sevral_answers"], "Did you mean several_answers?"),
        (["a", "--accept", "--reject"], "only one of"),
    ],
)
def test_invalid_settlement_names_the_cause_and_records_nothing(classroom, arguments, expected):
    classroom.grade({"a/tiny.py": HALF, "a/tiny_final.py": RIGHT})
    assert expected in classroom.run("review", *arguments, code=2)
    assert "no decisions" in classroom.run("history")
