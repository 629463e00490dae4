"""Classes with a known truth, rendered as each LMS would. Names are generated syllables."""

import csv
import io
from dataclasses import dataclass, field

from support.course import HALF, RIGHT, STUB

SCORES = {RIGHT: "10", HALF: "7", STUB: "0"}


@dataclass
class Person:
    number: int
    username: str
    given: str
    family: str
    attempts: list[dict[str, str]] = field(default_factory=list)
    """The files of each, oldest first."""
    true_score: str = ""
    group: str = ""
    is_enrolled: bool = True


def _generate_name(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3)).title()


def generate_class(rng, size, mess_rate, grouped_count=0):
    """Each kind of mess affects about `mess_rate` of the people."""
    people = []
    for index in range(size):
        person = Person(4000 + index, f"u{index:03d}", _generate_name(rng), _generate_name(rng))
        other = rng.choice(people or [person])
        if rng.random() < mess_rate:  # A namesake, or the reversed name.
            person.given, person.family = rng.sample([other.given, other.family], 2)
        if rng.random() < mess_rate:  # A username that is another person's number.
            person.username = str(4000 + (index + 1) % size)
        code = rng.choice(list(SCORES))
        person.attempts, person.true_score = [{"tiny.py": code}], SCORES[code]
        if code != STUB and rng.random() < 3 * mess_rate:
            person.attempts.insert(0, {"tiny.py": rng.choice([RIGHT, HALF])})
        if code != STUB and rng.random() < mess_rate:  # Either file may be the intended one.
            files = rng.sample([code, rng.choice([RIGHT, HALF])], 2)
            person.attempts[-1] = dict(zip(["tiny.py", "final.py"], files, strict=True))
        if rng.random() < mess_rate:
            person.attempts[-1]["proof.pdf"] = "%PDF-1.7"
        if rng.random() < mess_rate:
            person.attempts, person.true_score = [], ""
        person.is_enrolled = rng.random() >= mess_rate / 3
        people.append(person)
    for index in range(0, grouped_count, 3):
        members = people[index : index + 3]
        for member in members:
            member.group, member.is_enrolled = f"Team {index // 3 + 1}", True
            member.true_score = members[0].true_score
        for member in members[1:]:
            member.attempts = []
    return people


def _format_csv(rows):
    csv.writer(output := io.StringIO(), lineterminator="\n").writerows(rows)
    return output.getvalue()


def read_exported_scores(gradebook, people):
    """The score is in the last column of each rendered gradebook."""
    enrolled = [person for person in people if person.is_enrolled]
    rows = list(csv.reader(io.StringIO(gradebook)))[-len(enrolled) :]
    return {person.username: row[-1] for person, row in zip(enrolled, rows, strict=True)}


class Renderer:
    header: tuple[tuple[str, ...], ...]
    keeps_every_attempt = False

    def render_download(self, people):
        return {
            self.format_path(person, day, name): content
            for person in people
            for day, files in enumerate(person.attempts, 1)
            if self.keeps_every_attempt or day == len(person.attempts)
            for name, content in files.items()
        }

    def render_gradebook(self, people):
        return _format_csv([*self.header, *(self.list_cells(p) for p in people if p.is_enrolled)])

    def render_roster(self, people):
        rows = ([*self.list_cells(p), p.group] for p in people if p.is_enrolled)
        return _format_csv([[*self.header[0], "Team"], *rows])


class Canvas(Renderer):
    header = (
        ("Student", "ID", "SIS Login ID", "Section", "Tiny (1)"),
        ("Points Possible", "", "", "", "10"),
    )

    def format_path(self, person, day, name):
        label = (person.group or person.family + person.given).lower().replace(" ", "")
        return f"{label}_{person.number}_9{person.number}{len(name)}_{name}"

    def list_cells(self, person):
        return [f"{person.family}, {person.given}", person.number, person.username, "S", ""]


class Moodle(Renderer):
    header = (("Identifier", "Full name", "Group", "Maximum Grade", "Grade"),)

    def format_path(self, person, day, name):
        if person.group:  # Groups are numbered like participants, so the numbers collide.
            return f"{person.group}_{4000 + int(person.group[5:])}_assignsubmission_file/{name}"
        return f"{person.given} {person.family}_{person.number}_assignsubmission_file/{name}"

    def list_cells(self, person):
        name = f"{person.given} {person.family}"
        return [f"Participant {person.number}", name, person.group, "10.00", ""]


class Blackboard(Renderer):
    header = (("Last Name", "First Name", "Username", "Student ID", "Tiny [Total Pts: 10] |1"),)
    keeps_every_attempt = True

    def format_path(self, person, day, name):
        return f"HW 1_{person.username}_attempt_2026-03-0{day}-10-00-00_{name}"

    def list_cells(self, person):
        return [person.family, person.given, person.username, person.number, ""]


class Brightspace(Renderer):
    header = (("OrgDefinedId", "Last Name", "First Name", "Tiny Points Grade"),)
    keeps_every_attempt = True

    def format_path(self, person, day, name):
        """Its own number is no id of the gradebook, although it may equal one."""
        who = f"{person.number + 1}-9 - {person.given} {person.family}"
        return f"{who} - Mar {day}, 2026 105 PM/{name}"

    def list_cells(self, person):
        return [f"#{person.number}", person.family, person.given, ""]


RENDERERS = {
    type(each).__name__: each for each in (Canvas(), Moodle(), Blackboard(), Brightspace())
}
