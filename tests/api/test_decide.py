"""`decide`, policies and override sheets, applied to stored verdicts."""

import shutil

import pytest
from support.classroom import LATE_POLICY, OVERRIDE_HEADER
from support.course import HALF, RIGHT
from support.files import write_files


@pytest.fixture
def graded(classroom):
    """a is on time, b ten minutes late, c over five days late, and d has a mistake."""
    times = {"a": "04-12-00-00", "b": "04-12-10-00", "c": "09-12-00-01"}
    files = {f"HW_{user}_attempt_2026-03-{time}_tiny.py": RIGHT for user, time in times.items()}
    classroom.grade(files | {"HW_d_attempt_2026-03-01-00-00-00_tiny.py": HALF})
    shutil.rmtree(classroom.course)  # So that nothing can be run again.
    return classroom


def format_scores(classroom):
    return " ".join(row["score"] or "-" for row in classroom.read_grades().values())


@pytest.mark.parametrize(
    ("policy", "overrides", "expected"),
    [
        ("", "", "10 10 10 7"),
        (LATE_POLICY, "", "10 9 4 7"),
        (LATE_POLICY + "grace_minutes = 10\npenalty_cap = 25", "", "10 10 7.5 7"),
        (LATE_POLICY + "[extensions]\nc = 2026-03-09T11:00:00Z", "", "10 9 9 7"),
        (LATE_POLICY + "[extensions]\na = 2026-03-01T11:00:00Z", "", "10 9 4 7"),
        (LATE_POLICY, 'c,total,8,Ill\nd,Double,"1,5",Appeal\na,bonus,2,Erratum', "12 9 8 8.5"),
        ("[manual]\nproof = 5", "a,proof,4E+00,Nearly\nd,proof,0,Blank", "14 - - 7"),
    ],
)
def test_policy_and_overrides_give_the_expected_scores(graded, policy, overrides, expected):
    graded.run("report", policy=policy, overrides=OVERRIDE_HEADER + overrides)
    assert format_scores(graded) == expected


@pytest.mark.parametrize(
    ("policy", "overrides", "cause"),
    [
        ("deadline = 2026-03-04T12:00:00", "", "deadline has no time zone"),
        ("deadline = 2026-03-04T12:00:00Z", "", "submission has no time zone"),
        ("deadline = 2026-03-04", "", "deadline has no time of day"),
        (LATE_POLICY + "[extensions]\nc = 2026-03-09", "", "extensions.c has no time of day"),
        ("penalty_per_day = 5", "", "needs a deadline"),
        ("", "z,total,8,Ill", "'z'"),
        ("", "a,double,4,Generous", "line 2: double takes 0 to 3"),
        ("", "a,double,1,", "reason"),
        ("", "a,,+5,Bonus", "could add points or set them"),
        ("", "a,double,1,One\na,double,2,Two", "line 2"),
    ],
)
def test_invalid_policy_or_override_changes_nothing(graded, policy, overrides, cause):
    assert cause in graded.run(
        "report", policy=policy, overrides=OVERRIDE_HEADER + overrides, code=2
    )
    graded.run("report")
    assert format_scores(graded) == "10 10 10 7"


def test_two_override_sheets_merge_unless_they_conflict(graded):
    rows = {"1.csv": "a,total,1,R", "2.csv": "b,total,2,R", "3.csv": "a,total,3,R"}
    write_files(graded.root, {name: OVERRIDE_HEADER + row for name, row in rows.items()})
    assert "1.csv" in graded.run("report", "--overrides", "1.csv", "--overrides", "3.csv", code=2)
    graded.run("report", "--overrides", "1.csv", "--overrides", "2.csv")
    assert format_scores(graded) == "1 2 10 7"


def test_edit_of_the_stored_override_sheet_is_applied(graded):
    graded.run("report", overrides=f"{OVERRIDE_HEADER}a,total,1,R\nb,total,2,R")
    sheet = graded.output_directory / "staff/overrides.csv"
    sheet.write_text(f"{OVERRIDE_HEADER}b,total,3,R\n")
    graded.run("report")
    assert format_scores(graded) == "10 3 10 7"


def test_column_of_questions_under_another_title_is_not_read_as_totals(graded):
    sheet = "student,task,points,reason\na,apply,5,R"
    assert "'task' names questions" in graded.run("report", overrides=sheet, code=2)


def test_id_that_two_people_have_in_different_columns_is_refused(graded):
    output = graded.run(
        "report",
        roster="Username,SID\na,b\nb,7\n",
        overrides="Student ID,points,reason\nb,1,R",
        code=2,
    )
    assert "could be" in output


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["override", "d", "double", "2", "--reason", "Appeal"], "10 9 4 9"),
        (["override", "a", "bonus", "-2", "--reason", "Copied"], "8 9 4 7"),
        (["excuse", "c"], "10 9 - 7"),
        (["extend", "c", "2026-03-10 09:00"], "10 9 10 7"),
        (["drop", "double"], "7 6.3 2.8 7"),
        (["drop", "double", "--full-credit"], "10 9 4 10"),
        (["diagnosis", "double", "not doubled", "1.5"], "10 9 4 8.5"),
        (["close", "2026-03-06 00:00"], "10 9 0 7"),
        (["add-part", "proof", "5"], "- - - -"),
    ],
)
def test_decision_can_be_previewed_recorded_and_undone(graded, arguments, expected):
    graded.run("report", policy=LATE_POLICY)
    assert "Would change" in graded.run("decide", *arguments, "--dry-run")
    assert format_scores(graded) == "10 9 4 7"
    assert "autograder undo out 1" in graded.run("decide", *arguments)
    assert format_scores(graded) == expected
    graded.run("undo", 1)
    assert format_scores(graded) == "10 9 4 7"


def test_missing_work_scores_zero_only_after_the_decision(graded):
    graded.run("report", roster="Username\na\nb\nc\nd\ne\n")
    assert format_scores(graded) == "10 10 10 7 -"
    graded.run("decide", "zero-missing")
    assert format_scores(graded) == "10 10 10 7 0"


def test_edited_rubric_item_changes_everyone_who_has_it(graded):
    graded.run("decide", "add-part", "proof", "5")
    graded.run("decide", "rubric", "proof", "-2", "Omits the <base> case")
    for user in "ab":
        graded.run("decide", "mark", user, "proof", "--item", "1", "--comment", f"See me, {user}")
    graded.run("decide", "mark", "c", "proof")
    assert format_scores(graded) == "13 13 15 -"
    graded.run("decide", "rubric", "proof", "-1", "Omits the <base> case", "--item", "1")
    assert format_scores(graded) == "14 14 15 -"
    assert "Omits the &lt;base&gt; case" in graded.read_feedback("a")
    assert "See me, a" in graded.read_feedback("a")


def test_feedback_has_reasons_and_comments_but_no_staff_reason(graded):
    graded.run("report", policy=LATE_POLICY, overrides=f"{OVERRIDE_HEADER}b,apply,6,<b>See me</b>")
    graded.run("decide", "comment", "b", "tiny.py", "3", "Neat")
    graded.run("decide", "excuse", "c", "--reason", "Hospital")
    for expected in ("1 day late: 10%", "&lt;b&gt;See me", "Neat", "return 2 * x"):
        assert expected in graded.read_feedback("b")
    assert "Hospital" not in graded.read_feedback("c")
    assert "no line 99" in graded.run("decide", "comment", "b", "tiny.py", "99", "x", code=2)


def test_group_shares_its_time_and_a_members_override_takes_precedence(classroom):
    classroom.grade(
        {"T/tiny.py": RIGHT},
        policy=f'{LATE_POLICY}group_column = "Group"',
        roster="Username,Group,Submitted\na,T,2026-03-05 11:00\nb,T,\nc,T,\n",
        overrides="student,problem,points,reason\nc,apply,2,Own\nT,apply,7,All\n",
    )
    assert format_scores(classroom) == "9 9 4.5"


def test_override_of_a_moodle_group_stays_with_it_when_the_roster_arrives(classroom):
    files = {"Team 1_9_assignsubmission_file/tiny.py": RIGHT}
    files["Team 2_1_assignsubmission_file/tiny.py"] = HALF
    classroom.grade(files, overrides=f"{OVERRIDE_HEADER}1,total,6,Appeal")
    classroom.run(
        "report",
        roster="Identifier,Full name,Group\nParticipant 1,Student A,Team 1\n"
        "Participant 2,Student B,Team 2\nParticipant 3,Student C,Team 2\n",
    )
    assert classroom.read_scores() == {"1": "10", "2": "6", "3": "6"}


def test_override_returns_with_a_student_who_was_dropped(classroom):
    classroom.grade({"a/tiny.py": RIGHT}, overrides=f"{OVERRIDE_HEADER}a,total,6,Appeal")
    classroom.grade({"b/tiny.py": RIGHT}, "--replace")
    classroom.grade({"a/tiny.py": RIGHT})
    assert classroom.read_scores() == {"a": "6", "b": "10"}
