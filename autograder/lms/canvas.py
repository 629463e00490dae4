"""Canvas. A download's files are <name>[_LATE]_<user id>_<attachment id>_<file>."""

import io
import json
import re
import unicodedata
import zipfile
from typing import NamedTuple

from autograder.lms.base import Column, FeedbackFiles, Listing, Lms
from autograder.model.attempts import Attempt, Submitter
from autograder.roster.identifiers import normalize_id
from autograder.roster.people import Person, find_id_columns, read_people
from autograder.roster.sheets import Row, Sheet, normalize_heading
from autograder.submissions.archives import is_archive
from autograder.submissions.notebook import read_cells
from autograder.submissions.sources import is_code_file, is_notebook, read_code

_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d+)_(.+)|((?:text|link)\.html))", re.S)
_AFTER_NAME = re.compile(r"_(LATE_)?([0-9]+)_(?:([0-9]+)_(.+)|((?:text|link)\.html))", re.S)
_COLUMN_TITLE = re.compile(r"(.+?)\s*\((\d+)\)", re.S)
_COMPUTED_COLUMN = re.compile(r"(Current|Final) (Score|Points|Grade)", re.I)
_TEST_STUDENT = "studenttest"


class _Reading(NamedTuple):
    name: str
    is_late: bool
    user: str
    attachment: str
    file: str

    @property
    def id_lengths(self) -> tuple[int, int]:
        return len(self.user), len(self.attachment)


def _is_sortable_name(text: str) -> bool:
    """Canvas keeps letters, combining marks and digits, of which `\\w` lacks the marks."""
    is_valid = all(unicodedata.category(c)[0] in "LMN" or c in "_-\u200c\u200d" for c in text)
    return is_valid and "LATE" not in text.split("_")


def _list_readings(path: str) -> list[_Reading]:
    """There are several if the name ends in digits, or the file's name starts with them."""
    readings = []
    for separator in re.finditer("_", path.partition("/")[0][:255]):
        name = path[: separator.start()]
        if (match := _AFTER_NAME.fullmatch(path, separator.start())) and _is_sortable_name(name):
            late, user, attachment, file, typed = match.groups("")
            readings.append(_Reading(name, bool(late), user, attachment, file or typed))
    return [reading for reading in readings if reading.is_late] or readings


def _are_dates(readings: list[_Reading]) -> bool:
    """An id has one name. Many names for one number are dated files, such as a_2027_11_30.py."""
    users = {(reading.name, reading.user) for reading in readings}
    return bool(users) and len(users) >= 2 * len({user for _, user in users})


def _add_attachment(
    listing: Listing, submitter: Submitter, reading: _Reading, index: int
) -> Attempt:
    entry = listing.entries[index]
    attempt = Attempt(lms=Canvas.name, submitter=submitter, is_late=reading.is_late)
    attempt = listing.add_file(
        (submitter.name, submitter.label), attempt, entry.with_path(reading.file)
    )
    # Attachment ids grow with time, so they order the attempts of different downloads.
    attempt.sort_key = max(attempt.sort_key, reading.attachment.zfill(20))
    if reading.attachment:
        options = filter(None, (attempt.return_path, entry.path))
        attempt.return_path = max(options, key=lambda p: (is_code_file(p), is_archive(p), p))
    return attempt


def _annotate_upload(path: str, upload: bytes | None, text: str) -> bytes:
    """Return the feedback in a file of the upload's type, since it keeps the upload's name.

    It goes after the student's code, so that its line and cell numbers stay right.
    """
    is_same_type = upload is not None and upload.lstrip(b"\xef\xbb\xbf \r\n").startswith(
        b"{"
    ) == is_notebook(path)
    if is_notebook(path):
        cells = [
            *((c.kind, c.source) for c in (read_cells(upload) if upload and is_same_type else ())),
            ("raw", text),
        ]
        code: dict[str, object] = {"execution_count": None, "outputs": []}
        objects = [
            {
                "cell_type": kind if kind in ("code", "raw") else "markdown",
                "metadata": {},
                "source": source,
            }
            | (code if kind == "code" else {})
            for kind, source in cells
        ]
        return json.dumps(
            {"cells": objects, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        ).encode()
    comments = "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())
    source = read_code("upload.py", upload) if upload and is_same_type else ""
    return "\n\n".join(filter(None, (source.rstrip(), comments))).encode()


class Canvas(Lms):
    name = "Canvas"
    id_kind = "canvas"
    family_name_first = True
    excused_mark = "EX"

    def read_download(self, listing: Listing) -> None:
        readings = [_list_readings(entry.path) for entry in listing.entries]
        anonymous = [_ANONYMOUS.fullmatch(entry.path) for entry in listing.entries]
        recognized = sum(
            1 for each, match in zip(readings, anonymous, strict=True) if each or match
        )
        # A plain directory may contain a name such as student_01_2.py by chance.
        if 2 * recognized < sum(1 for entry in listing.entries if not entry.path.endswith("/")):
            return
        if all(_are_dates([each[end] for each in readings if each]) for end in (0, -1)):
            return
        certain = [each[0] for each in readings if len(each) == 1]
        users = {(reading.name, reading.user) for reading in certain}
        lengths = {reading.id_lengths for reading in certain}
        for index, (options, match) in enumerate(zip(readings, anonymous, strict=True)):
            options = (
                [each for each in options if normalize_id(each.user) in listing.known_ids]
                or [each for each in options if (each.name, each.user) in users]
                or [each for each in options if each.id_lengths in lengths]
                or options
            )
            if match:
                late, token, attachment, file, typed = match.groups("")
                reading = _Reading("", bool(late), token, attachment, file or typed)
                _add_attachment(listing, Submitter(token, ids={"anonymous": token}), reading, index)
            elif not options:
                listing.unmatched_files.append(listing.entries[index])
            elif options[0].name == _TEST_STUDENT:
                listing.remarks[:] = ["Canvas's test student is left out."]
            else:
                reading = max(options, key=lambda each: min(each.id_lengths))
                submitter = Submitter(reading.user, reading.name, {"canvas": reading.user})
                attempt = _add_attachment(listing, submitter, reading, index)
                if len(options) > 1:
                    ids = " or ".join(each.user for each in options)
                    attempt.doubts = [
                        f"The Canvas id in {listing.entries[index].path} may be {ids}."
                    ]

    def recognizes_sheet(self, sheet: Sheet) -> bool:
        headings = set(sheet.headings)
        return {"id", "section"} <= headings and not headings.isdisjoint({"student", "lastname"})

    def read_people(self, sheet: Sheet) -> list[Person]:
        columns = find_id_columns(sheet)
        name_column = columns.pop("student")
        rows = read_people(sheet, {"canvas": columns.pop("any"), **columns}, name_column)
        excluded = ("pointspossible", _TEST_STUDENT, "teststudent")
        return [person for _, person in rows if normalize_heading(person.name) not in excluded]

    def find_columns(self, sheet: Sheet) -> list[Column]:
        rows = (
            row for row in sheet.body[:5] if "pointspossible" in map(normalize_heading, row.cells)
        )
        points = next(rows, Row(0, [], ""))
        first = max(sheet.find_column(title) or 0 for title in ("Section", "ID")) + 1
        return [
            Column(index, match[1] if match else title, points[index])
            for index, title in enumerate(sheet.header)
            if ((match := _COLUMN_TITLE.fullmatch(title)) or (index >= first and title))
            and not _COMPUTED_COLUMN.search(title)
            and normalize_heading(points[index]) != "readonly"
        ]

    def pack_feedback(self, attempt: Attempt, files: FeedbackFiles) -> tuple[str, bytes] | None:
        path = attempt.return_path
        if is_code_file(path):
            return path, _annotate_upload(path, files.read_upload(), files.render_text())
        if not path.lower().endswith(".zip"):
            return (f"{path}.html", files.html) if path else None
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("feedback.html", files.html)
        return path, buffer.getvalue()
