"""Reading rosters, and changing one cell of a sheet."""

import csv
import io

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from autograder.lms.registry import read_roster
from autograder.roster.sheets import escape_formula, read_sheet


@given(
    st.lists(st.text('a,;"\n é', max_size=5).map(str.strip), min_size=3, max_size=3),
    st.integers(0, 2),
)
@example(cells=[";", "éé", "éé"], column=0)
def test_setting_a_cell_leaves_the_others(tmp_path, cells, column):
    csv.writer(text := io.StringIO()).writerows([["x", "y", "z"], cells])
    (path := tmp_path / "s.csv").write_bytes(text.getvalue().encode())
    sheet = read_sheet(path, lambda sheet: sheet.find_column("y"), "y")
    sheet.set_cell(sheet.rows[1], column, "8,5")
    rows = list(csv.reader(io.StringIO(sheet.to_bytes().decode(), newline="")))
    assert rows[1] == [*cells[:column], "8,5", *cells[column + 1 :]]


@given(st.text("a=+-@ \t\n1"))
def test_escaped_cell_is_no_formula(cell):
    assert not escape_formula(cell).lstrip().startswith(("=", "+", "-", "@"))


def test_workbook_with_a_title_and_numeric_ids_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["Class list"], [], ["Student ID", "Name"], [20270001, "Student A"]):
        workbook.active.append(row)
    workbook.save(path := tmp_path / "roster.xlsx")
    (person,) = read_roster(path)[2]
    assert (person.first_id, person.name) == ("20270001", "Student A")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Last Name,Username\nTotal,s-a\nB,s-b\nTotal,\n", ["s-a", "s-b"]),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section\nPoints Possible,,,,\n"
            f'"A, Student",1,s1,a,S\n"Student, Test",2,,{"0f" * 20},S\n',
            ["1"],
        ),
    ],
    ids=["a person called Total", "Canvas's test student"],
)
def test_only_rows_of_people_are_read(tmp_path, text, expected):
    (path := tmp_path / "roster.csv").write_text(text)
    assert [person.first_id for person in read_roster(path)[2]] == expected
