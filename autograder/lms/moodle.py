"""Moodle. A download's files are <name>_<participant or group id>_assignsubmission_file/<file>."""

import re

from autograder.common.errors import InputError
from autograder.lms.base import Column, FeedbackFiles, Listing, Lms
from autograder.model.attempts import Attempt, Submitter
from autograder.roster.people import NAME_TITLES, Person, find_id_columns, read_people
from autograder.roster.sheets import Sheet, normalize_heading, parse_number

_PATH = re.compile(r"([^/]+?)(?:_([0-9]+))?_assignsubmission_[a-z]+(?:_?/|_)(.*)", re.S)
_PARTICIPANT = re.compile(r"[^\d,;\t|]+?([0-9]+)")
_GRADEBOOK_COLUMN = re.compile(r"(?:[^:]+: )?(.+) \((Real|Percentage|Letter)\)", re.S)
# The worksheet is in the teacher's language.
_GROUP_TITLES = ("Group", "Gruppe", "Groupe", "Grupo", "Gruppo", "Groep")
_STATUS_TITLES = ("Status", "Statut", "Estado", "Stato")
_DRAFT = re.compile(r"\b(draft|entwurf|brouillon|borrador|bozza|rascunho|concept)\b", re.I)
_EXTENSION = re.compile(r"(?:^|\s-\s)[^\d:]+?:? ([^\d:]*\d.*?\d{4}.*?)(?=\s-\s|$)", re.S)


def format_return_path(name: str, number: str) -> str:
    safe_name = re.sub(r"[_/\\]", " ", name).strip(". ~") or "Participant"
    return f"{safe_name}_{number}_assignsubmission_file"


def _find_modified_columns(sheet: Sheet) -> list[int]:
    """Return "Last modified (submission)" and "(grade)", the titles that differ in brackets."""
    stems = {
        i: title.partition("(")[0] for i, title in enumerate(sheet.header) if title.endswith(")")
    }
    return [index for index, stem in stems.items() if list(stems.values()).count(stem) > 1]


def _find_identifier_column(sheet: Sheet) -> int | None:
    column = sheet.find_column("Identifier")
    rows = sheet.rows[sheet.header_index + 1 : sheet.header_index + 6]
    cells = [row[column or 0] for row in rows if row[column or 0]]
    has_participants = bool(cells and _PARTICIPANT.fullmatch(cells[0]))
    if column is not None:
        return column if has_participants or not cells else None
    return 0 if has_participants and _find_modified_columns(sheet) else None


def _find_worksheet_columns(sheet: Sheet) -> list[Column]:
    """The grade column is called Grade, or what "Last modified (grade)" has in its brackets."""
    words = [sheet.header[index].rpartition("(")[2] for index in _find_modified_columns(sheet)[-1:]]
    grade, maximum = sheet.find_column("Grade", *words), sheet.find_column("Maximum Grade")
    if grade is not None and maximum is None and sheet.find_column("Scale") is not None:
        raise InputError(f"{sheet.path} grades on a scale. Set the assignment to points in Moodle.")
    columns = []
    for index in range(1, len(sheet.header)) if grade is None else [grade]:
        limits = {row[index + 1 if maximum is None else maximum] for row in sheet.body}
        limit = limits.pop() if len(limits) == 1 else ""
        columns.append(
            Column(
                index,
                sheet.header[index],
                limit if parse_number(limit) is not None else "",
                index == grade,
            )
        )
    return columns


class Moodle(Lms):
    name = "Moodle"
    id_kind = "moodle"
    caps_scores = True

    def read_download(self, listing: Listing) -> None:
        for entry in listing.entries:
            if "_assignsubmission_" in entry.path and (match := _PATH.fullmatch(entry.path)):
                name, number, file = match.groups("")
                submitter = Submitter(number or name, name, {"moodle": number} if number else {})
                path = format_return_path(name, number) if number else ""
                attempt = Attempt(lms=self.name, submitter=submitter, return_path=path)
                listing.add_file((name, number), attempt, entry.with_path(file))
            else:
                listing.unmatched_files.append(entry)

    def recognizes_sheet(self, sheet: Sheet) -> bool:
        is_gradebook = any(_GRADEBOOK_COLUMN.fullmatch(title[:500]) for title in sheet.header)
        return is_gradebook or _find_identifier_column(sheet) is not None

    def read_people(self, sheet: Sheet) -> list[Person]:
        if (identifier := _find_identifier_column(sheet)) is None:
            return super().read_people(sheet)
        columns = {k: c for k, c in find_id_columns(sheet).items() if c != identifier}
        name = sheet.find_column(*NAME_TITLES)
        group, status = sheet.find_column(*_GROUP_TITLES), sheet.find_column(*_STATUS_TITLES)
        modified = _find_modified_columns(sheet)
        is_translated = sheet.find_column("Identifier") is None
        if name is None and is_translated and 1 not in (group, status, *columns.values()):
            name = 1
        people = []
        for row, person in read_people(sheet, {"moodle": identifier, **columns}, name):
            person.ids["moodle"] = re.sub(r"\D", "", row[identifier])
            person.cells["identifier"] = row[identifier]
            person.team = row[group]  # The worksheet has this column only for group submissions.
            person.submitted = person.submitted or row[next(iter(modified), None)].strip("-")
            person.extension = "".join(_EXTENSION.findall(row[status][:500])[:1])
            person.is_draft = bool(_DRAFT.search(row[status]))
            people.append(person)
        return people

    def find_columns(self, sheet: Sheet) -> list[Column]:
        if _find_identifier_column(sheet) is not None:
            return _find_worksheet_columns(sheet)
        matches = enumerate(_GRADEBOOK_COLUMN.fullmatch(title[:500]) for title in sheet.header)
        return [
            Column(index, match[1])
            for index, match in matches
            if match and match[2] == "Real" and not match[1].endswith(" total")
        ]

    def is_locked(self, person: Person) -> bool:
        return normalize_heading(person.cells.get("gradecanbechanged", "")) == "no"

    def make_return_attempt(self, person: Person) -> Attempt | None:
        if "moodle" not in person.ids or person.team:
            return None
        path = format_return_path(person.name, person.ids["moodle"])
        return Attempt(lms=self.name, submitter=Submitter(person.first_id), return_path=path)

    def pack_feedback(self, attempt: Attempt, files: FeedbackFiles) -> tuple[str, bytes] | None:
        return (f"{attempt.return_path}/feedback.html", files.html) if attempt.return_path else None
