"""Brightspace. A download's files are <id>-<folder id> - <name> - <time>/<file>."""

import re
from contextlib import suppress
from datetime import datetime

from autograder.lms.base import Column, FeedbackFiles, Listing, Lms
from autograder.model.attempts import Attempt, Submitter
from autograder.roster.sheets import Sheet

_PATH = re.compile(
    r"([0-9]+)-[0-9]+ - ([^/]{1,200}?) ?- "
    r"((?:(?! - )[^/]){0,20}?\d{4}(?:(?! - )[^/]){0,10}?)"
    r"\s(\d{1,2})[_:]?(\d\d)(?:\s?([AP])M)?(?:/| - )(.*)",
    re.S | re.I,
)
_DATE_FORMATS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
_COLUMN_TITLE = re.compile(r"(.+?) Points Grade(?:\s*<.*?MaxPoints:([\d.,]+).*>|\s*<.*>)?", re.I)


def _parse_time(date: str, hour: int, minute: int, meridiem: str | None) -> str:
    """Return ISO 8601, or '' if the date's language or order is unknown."""
    if meridiem:
        hour = hour % 12 + (12 if meridiem.upper() == "P" else 0)
    date = re.sub(r"[,.]", "", date).replace("Sept ", "Sep ")
    for date_format in _DATE_FORMATS:
        with suppress(ValueError):
            return (
                datetime.strptime(date, date_format).replace(hour=hour, minute=minute).isoformat()
            )
    return ""


class Brightspace(Lms):
    name = "Brightspace"

    def read_download(self, listing: Listing) -> None:
        for entry in listing.entries:
            if match := _PATH.fullmatch(entry.path):
                number, who, date, hour, minute, meridiem, file = match.groups()
                # Some sites add the student number to the name. The first number is not one.
                words = [word.strip("()") for word in who.split() if word != "-"]
                numbers = [word for word in words if re.search(r"\d{3}", word)]
                name = " ".join(word for word in words if word not in numbers)
                ids = {"brightspace": number} | ({"any": numbers[0]} if numbers else {})
                time = _parse_time(date, int(hour), int(minute), meridiem)
                directory = entry.path[: match.start(7)].rstrip("/- ")
                attempt = Attempt(
                    lms=self.name,
                    submitter=Submitter(number, name, ids),
                    submitted_at=time,
                    sort_key=time,
                    return_path=directory,
                )
                listing.add_file(directory, attempt, entry.with_path(file))
            elif entry.path != "index.html":
                listing.unmatched_files.append(entry)

    def recognizes_sheet(self, sheet: Sheet) -> bool:
        return bool(self.find_columns(sheet))

    def find_columns(self, sheet: Sheet) -> list[Column]:
        matches = enumerate(_COLUMN_TITLE.fullmatch(title[:500]) for title in sheet.header)
        return [Column(index, match[1], match[2] or "") for index, match in matches if match]

    def pack_feedback(self, attempt: Attempt, files: FeedbackFiles) -> tuple[str, bytes] | None:
        return (f"{attempt.return_path}/feedback.html", files.html) if attempt.return_path else None
