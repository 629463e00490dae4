"""The people in a roster or a gradebook."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from autograder.roster.identifiers import clean_id
from autograder.roster.sheets import Row, Sheet, normalize_heading

_ID_TITLES = {
    "student": ("Student",),
    "login": ("SIS Login ID", "Username", "Login", "Login ID", "NetID", "GitHub username"),
    "sis": ("SIS User ID", "OrgDefinedId", "Student ID", "SID", "ID number", "Student number"),
    "email": ("Email", "Email address"),
    "any": ("ID", "User ID", "Roster identifier"),
    "other": ("Identifier",),
}
"""By kind. A `student` column has the ids of grades.csv, and so maps a download's ids to people."""
NAME_TITLES = ("Name", "Full name", "Student name")
_GIVEN_TITLES = ("First name", "Given name")
_FAMILY_TITLES = ("Last name", "Surname", "Family name")
_KNOWN_HEADINGS = {
    *map(normalize_heading, titles)
    for titles in (*_ID_TITLES.values(), NAME_TITLES, _FAMILY_TITLES)
}


class Person(Struct, kw_only=True):
    line: int
    name: str
    ids: dict[str, str]
    family_name: str = ""
    """If the sheet tells which part of `name` it is."""
    cells: dict[str, str] = {}
    """The short cells of the row by heading, from which `group_column` picks one."""
    team: str = ""
    """The group or repository with which the LMS itself says this person submits."""
    submitted: str = ""
    """The time of submission, as the sheet spells it."""
    submitted_since: int = 0
    """The number of the latest download when the roster first gave that time."""
    extension: str = ""
    """The time until which the LMS grants an extension, as the sheet spells it."""
    is_draft: bool = False

    @property
    def key(self) -> str:
        """The same for two rows of one person, as in two sections."""
        return " ".join(f"{kind}:{text}" for kind, text in self.ids.items()) or f"line:{self.line}"

    @property
    def first_id(self) -> str:
        return next(iter(self.ids.values()), self.name)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.first_id})" if self.name and self.ids else self.first_id


def has_people_header(sheet: Sheet) -> bool:
    return not _KNOWN_HEADINGS.isdisjoint(sheet.headings)


def find_id_columns(sheet: Sheet) -> dict[str, int | None]:
    return {kind: sheet.find_column(*titles) for kind, titles in _ID_TITLES.items()}


def read_people(
    sheet: Sheet, id_columns: Mapping[str, int | None], name_column: int | None
) -> Iterator[tuple[Row, Person]]:
    """Yield each row that has an id or a name, with its person."""
    given, family = sheet.find_column(*_GIVEN_TITLES), sheet.find_column(*_FAMILY_TITLES)
    submitted = sheet.find_column("Submitted", "Last modified (submission)", "Submission timestamp")
    repository = sheet.find_column("Student repository name", "Repository")
    for row in sheet.body:
        ids = {kind: text for kind, column in id_columns.items() if (text := clean_id(row[column]))}
        name = row[name_column] or f"{row[given]} {row[family]}".strip()
        if (ids or name) and not row.is_summary(id_columns.values()):
            yield (
                row,
                Person(
                    line=row.line,
                    name=name,
                    ids=ids,
                    family_name=name.partition(",")[0] if "," in name else row[family],
                    cells={h: row[i] for i, h in enumerate(sheet.headings) if len(row[i]) <= 100},
                    team=row[repository],
                    submitted=row[submitted].strip("-"),
                ),
            )
