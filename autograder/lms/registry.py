"""The supported LMSs."""

from pathlib import Path

from autograder.lms.base import Lms
from autograder.lms.blackboard import Blackboard
from autograder.lms.brightspace import Brightspace
from autograder.lms.canvas import Canvas
from autograder.lms.gradescope import Gradescope
from autograder.lms.moodle import Moodle
from autograder.lms.plain import Plain
from autograder.roster.people import Person, has_people_header
from autograder.roster.sheets import Sheet, read_sheet

PLAIN = Plain()
SYSTEMS: list[Lms] = [
    Gradescope(),
    Moodle(),
    Blackboard(),
    Brightspace(),
    Canvas(),  # Last, since its file names are the least distinctive.
]


def get_lms(name: str) -> Lms:
    return next((system for system in SYSTEMS if system.name == name), PLAIN)


def read_roster(path: Path) -> tuple[Sheet, Lms, list[Person]]:
    """Read a roster or a gradebook export, and tell whose it is. Raises InputError."""
    sheet = read_sheet(
        path,
        lambda each: has_people_header(each) or any(s.recognizes_sheet(each) for s in SYSTEMS),
        "a column for students, such as ID, Username, Email, Name or Identifier",
    )
    system = next((each for each in SYSTEMS if each.recognizes_sheet(sheet)), PLAIN)
    return sheet, system, system.read_people(sheet)
