"""Filling in each LMS's gradebook, as exported and as spreadsheets save it again."""

import pytest
from support.course import TINY

from autograder.common.errors import InputError
from autograder.lms.gradebook import Score, fill_gradebook
from autograder.model.attempts import Status, Submitter

# @ stands for the one cell that must change.
GRADEBOOKS = {
    "Canvas": (
        "Student,ID,SIS Login ID,Section,Tiny (88),Other (89),Final Score\n"
        ",,,,Manual Posting,,\n    Points Possible,,,,10.00,5.00,(read only)\n"
        '"A, Étudiant",1001,a,S,@,4.00,\n"B, Student",1002,b,S,EX,,\n'
        '"C, Student",1003,c,S,3.00,,\n',
        {"canvas": "1001"},
    ),
    "Moodle": (
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
        '"Participant 7001","Étudiant A",@,10.00,-,"Two\nlines, ""quoted"""\n',
        {"moodle": "7001"},
    ),
    "Moodle in German": (
        "ID,Name,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
        "Teilnehmer/in7001,Étudiant A,@,10.00,-,-\nTeilnehmer/in7002,Student B,,10.00,-,-\n",
        {"moodle": "7001"},
    ),
    "Blackboard": (
        '"Last Name","First Name","Username","Tiny [Total Pts: 10.00 Score] |123"\n'
        '"A","Étudiant","a","@"\n"B","Student","b",""\n',
        {"login": "a"},
    ),
    "Brightspace": (
        "OrgDefinedId,Last Name,First Name,Tiny Points Grade <Numeric MaxPoints:10.0>,End-of-Line\n"
        "#3001,B,Student,,#\n#S1,A,Étudiant,@,#\n",
        {"brightspace": "3001"},
    ),
}
ENCODERS = {
    "as exported": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs in UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "semicolons in cp1252": lambda text: text.replace(",", ";").encode("cp1252"),
    "ids as decimals, and totals": lambda text: (
        f"{text.replace('1001', '1001.0')}Total,\n".encode()
    ),
    "title and empty rows": lambda text: f"Marks by student\n\n{text},,\n\n".encode(),
}


CANVAS = GRADEBOOKS["Canvas"][0].replace("@", "")


def make_score(ids, points=850, name="Étudiant A", status=Status.GRADED):
    return Score(Submitter(next(iter(ids.values())), name, ids), "Brightspace", status, points)


@pytest.fixture
def fill(tmp_path):
    def fill_text(text, scores, column=None, scale=False):
        path = tmp_path / "gradebook.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return fill_gradebook(path, TINY, scores, 1000, {}, column, scale)

    return fill_text


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("lms", GRADEBOOKS)
def test_one_cell_changes_and_no_other_byte(fill, lms, encoder):
    (text, ids), encode = GRADEBOOKS[lms], ENCODERS[encoder]
    others = [make_score({"brightspace": "3002"}, None, "Student B", Status.EMPTY)]
    result = fill(encode(text.replace("@", "")), [make_score(ids), *others])
    assert result.data == encode(text.replace("@", "8.5"))
    assert lms.startswith(result.lms)


def test_excused_faulty_and_unknown_students_are_left_and_named(fill):
    scores = [
        make_score({"canvas": "1002"}, name="bstudent"),
        make_score({"canvas": "1003"}, None, "cstudent", Status.GRADER_FAULT),
        make_score({"canvas": "1999"}),
    ]
    result = fill(CANVAS, scores)
    assert result.data.decode() == CANVAS
    assert all(words in str(result.remarks) for words in ("EX stays", "grader_fault", "1999"))


def test_another_maximum_needs_scale_and_never_rounds_up(fill):
    scores = [make_score({"canvas": "1001"}, 999)]
    with pytest.raises(InputError, match="--scale"):
        fill(CANVAS, scores, "other")
    assert b"a,S,,4.99," in fill(CANVAS, scores, "other", scale=True).data
    with pytest.raises(InputError, match=r"Tiny \(88\); Other \(89\)$"):
        fill(CANVAS, scores, "Final Score")


def test_maximum_with_a_thousands_separator_is_read_unless_ambiguous(fill):
    scores = [make_score({"canvas": "1001"})]
    for maximum in ('"1,000.00"', '"1.000,00"'):
        assert b"a,S,850," in fill(CANVAS.replace("10.00", maximum), scores, scale=True).data
    with pytest.raises(InputError, match="two ways"):
        fill(CANVAS.replace("10.00", '"1,000"'), scores, scale=True)


def test_moodle_caps_extra_credit_and_keeps_its_decimal_mark(fill):
    text = "Identifier;Grade;Maximum Grade\nParticipant 1;;10,00\nParticipant 2;;10,00\n"
    result = fill(text, [make_score({"moodle": "1"}, 1100), make_score({"moodle": "2"})])
    assert result.data.endswith(b"1;10;10,00\nParticipant 2;8,5;10,00\n")
    assert "Capped" in result.remarks[0]


def test_moodle_group_is_not_the_participant_with_its_number(fill):
    text = (
        "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 42,Student A,Team 1,,10\n"
        "Participant 2,Student B,Team 3,@,10\nParticipant 3,Student C,Team 3,@,10\n"
    )
    result = fill(text.replace("@", ""), [make_score({"moodle": "42"}, name="Team 3")])
    assert result.data.decode() == text.replace("@", "8.5")


@pytest.mark.parametrize(
    "header",
    [
        "Username,Midterm [Total Pts: 10] |1",
        "Username,Tiny quiz [Total Pts: 10] |1",
        "Username,Destiny Points Grade",
    ],
)
def test_unrelated_column_is_never_chosen(fill, header):
    with pytest.raises(InputError, match="Give --column"):
        fill(f"{header}\na,\n", [make_score({"login": "a"})])


def test_blackboard_letter_column_is_refused_and_a_percentage_gets_no_points(fill):
    text, scores = "Username,Tiny [Total Pts: 10 {}] |1\na,\n", [make_score({"login": "a"})]
    for kind in ("Letter", "Percentage"):
        with pytest.raises(InputError, match="cannot take points"):
            fill(text.format(kind), scores)
