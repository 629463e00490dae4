"""Each LMS's download, as a directory and as a zip."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.course import APPLY, DOUBLE, HALF, RIGHT, TINY
from support.files import build_zip, write_files

from autograder.common.errors import InputError
from autograder.lms.download import detect_layout, open_download
from autograder.submissions.archives import FileEntry

RECEIPT = "Name: Student B (b_b)\nFiles:\n\tOriginal filename: tiny.py\n\tFilename: HW_1_x9.py\n"
METADATA = """
submission_5:
  :submitters: [{":name": Student A, ":sid": 007}, {":name": Student B, ":email": b@example.edu}]
  :created_at: 2026-03-04 21:05:09.123456000 Z
"""
DOWNLOADS = {
    "Canvas": (
        {
            "astudent_1001_50001_tiny-1.py": f"from helper import double\n{APPLY}",
            "astudent_1001_50002_helper-1.py": DOUBLE,
            "team_3_1004_50004_tiny.py": RIGHT,
            "bétudiant_LATE_1002_50003_2_tiny.py": RIGHT,
            "LATE_anon_Qx7Zp_50005_tiny.py": RIGHT,
            "cstudent_1003_text.html": "",
        },
        {"1001": "", "1002": "", "1003": "", "1004": "", "Qx7Zp": ""},
    ),
    "Moodle": (
        {
            "Student A_7001_assignsubmission_file/tiny.py": RIGHT,
            "Student B_7002_assignsubmission_file_/a/tiny.py": RIGHT,
            "Student C_7003_assignsubmission_file_tiny.py": RIGHT,
            "Default group_assignsubmission_file/tiny.py": RIGHT,
        },
        {"7001": "", "7002": "", "7003": "", "Default group": ""},
    ),
    "Blackboard": (
        {
            "HW_1_a_attempt_2026-03-04-13-05-09_tiny.py": HALF,
            "HW_1_a_attempt_2026-03-05-09-00-00_work.py": RIGHT,
            "HW_1_b_b_attempt_2026-03-04-13-05-09.txt": RECEIPT,
            "HW_1_x9.py": RIGHT,
        },
        {"a": "2026-03-05T09:00:00", "b_b": "2026-03-04T13:05:09"},
    ),
    "Brightspace": (
        {
            "index.html": "",
            "3001-9001 - Student A - Mar 4, 2026 1105 AM/tiny.py": HALF,
            "3001-9001 - Student A - Mar 4, 2026 105 PM/tiny.py": RIGHT,
            "3002-9001 - 20261234 - Student B-C - Mar 4, 2026 1201 AM - tiny.py": RIGHT,
        },
        {"3001": "2026-03-04T13:05:00", "3002": "2026-03-04T00:01:00"},
    ),
    "Gradescope": (
        {"submission_metadata.yml": METADATA, "submission_5/tiny.py": RIGHT},
        dict.fromkeys(["007", "b@example.edu"], "2026-03-04T21:05:09+00:00"),
    ),
    "plain": ({"hw-a/tiny.py": RIGHT, "hw-b.py": RIGHT}, {"hw-a": "", "hw-b": ""}),
}


def read_labels(paths, known_ids=()):
    entries = [FileEntry(path, 1, lambda: b"x") for path in paths]
    layout, listing = detect_layout(entries, TINY, known_ids, None)
    return layout, sorted(each.attempt.submitter.label for each in listing.attempts.values())


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("layout", DOWNLOADS)
def test_download_gives_each_submitters_latest_time(tmp_path, layout, is_zipped):
    files, expected = DOWNLOADS[layout]
    files = files | {"marks.csv": ""}
    archive = build_zip({f"export/{name}": content for name, content in files.items()})
    write_files(tmp_path, {"d.zip": archive} if is_zipped else files)
    with open_download(tmp_path / "d.zip" if is_zipped else tmp_path, TINY, {"1004"}) as download:
        attempts = sorted((each.attempt for each in download.attempts), key=lambda a: a.sort_key)
    assert download.layout == layout
    assert download.remarks == ["marks.csv belongs to no student, and was left out."]
    assert {each.submitter.label: each.submitted_at for each in attempts} == expected


@pytest.mark.parametrize("layout", sorted(DOWNLOADS.keys() - {"plain"}))
def test_zipped_download_inside_a_directory_is_no_student(tmp_path, layout):
    write_files(tmp_path, {"d.zip": build_zip(DOWNLOADS[layout][0])})
    with (
        pytest.raises(InputError, match=f"a whole {layout} download"),
        open_download(tmp_path, TINY),
    ):
        pass


def test_dated_file_names_are_not_canvas():
    layout, labels = read_labels(f"{name}_2027_11_30_hw.py" for name in "abc")
    assert (layout, len(labels)) == ("plain", 3)


def test_blackboard_usernames_keep_a_shared_prefix():
    paths = (f"HW 1_ab_{name}_attempt_2026-03-04-13-05-09_tiny.py" for name in ("one", "two"))
    assert read_labels(paths) == ("Blackboard", ["ab_one", "ab_two"])


@given(st.text("abéกิदे_3", min_size=1), st.booleans(), st.text("ab_1 (-", min_size=1))
def test_canvas_file_name_gives_its_id(name, is_late, file):
    path = f"{name}_{'LATE_' if is_late else ''}1001_50001_{file}.py"
    assert read_labels([path], {"1001"}) == ("Canvas", ["1001"])


FRAGMENTS = [
    "a", "_", "/", "1001", " - ", "a.py", "LATE", "_assignsubmission_file", "_attempt_", "1-2",
    "2026-13-04-13-05-09", "Mar 44, 2026 105 PM", "submission_metadata.yml", "a.txt", "\n",
]  # fmt: skip


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), min_size=1).map("".join), max_size=4))
def test_any_file_names_give_labelled_attempts_or_an_input_error(paths):
    try:
        assert all(read_labels(paths)[1])
    except InputError as error:
        assert "submission_metadata.yml" in str(error)
