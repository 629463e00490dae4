"""Blackboard Original. Files are <title>_<username>_attempt_<time>_<file>, with a receipt each."""

import re
from collections import Counter

from autograder.lms.base import Column, Listing, Lms, PendingAttempt
from autograder.model.attempts import Attempt, Submitter
from autograder.roster.identifiers import normalize_id, split_words
from autograder.roster.sheets import Sheet, normalize_heading
from autograder.submissions.archives import READ_ERRORS, FileEntry

_PATH = re.compile(r"([^/]+?)_attempt_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))", re.S)
# The labels depend on the language, so a receipt is parsed by its layout.
_RECEIPT_NAME = re.compile(r"[^:：\n]*[:：](.*)\(([^()\n]+)\)\s*")
_RECEIPT_FILE = re.compile(r"^[\t ]+[^:\n]+:(.+)\n[\t ]+[^:\n]+:(.+)$", re.M)
_RECEIPT_LIMIT = 1 << 20
_COLUMN_TITLE = re.compile(r"(.+?)\s*\[[^\]\d]*([\d.,]+)([^\]]*)\]\s*\|\d+", re.S)
_POINTS_DISPLAYS = ("", "score", "punktzahl", "note", "puntuación", "punteggio", "pontuação")

type _AttemptKey = tuple[str, str]


def _read_receipt(entry: FileEntry) -> str:
    try:
        data = entry.read() if entry.size < _RECEIPT_LIMIT else b""
    except READ_ERRORS:
        return ""
    return data.decode(errors="replace").replace("\r", "")


def _create_attempt(submitter: Submitter, stamp: str) -> Attempt:
    time = f"{stamp[:10]}T{stamp[11:].replace('-', ':')}"
    return Attempt(lms=Blackboard.name, submitter=submitter, submitted_at=time, sort_key=time)


def _list_possible_titles(labels: set[str], listing: Listing) -> list[str]:
    """Return the prefixes that could be the title with its underscore, the likeliest first."""
    first, last = min(labels), max(labels)  # What these two start with, every label does.
    prefixes = [first[: match.end()] for match in re.finditer("_", first)]
    prefixes = list(filter(last.startswith, prefixes)) or [""]
    known = Counter(
        prefix
        for prefix in prefixes
        for label in labels
        if normalize_id(label[len(prefix) :]) in listing.known_ids
    )
    assignment = listing.assignment
    words = set(split_words(f"{assignment.name} {assignment.title}"))

    def rank_prefix(prefix: str) -> tuple[int, int]:
        """A last word in lower case that is not the assignment's is likelier a username's."""
        word = prefix[:-1].rpartition("_")[2]
        is_title = prefix == prefixes[0] or word in words or not word.islower() or " " in word
        return known[prefix], len(prefix) if is_title else 0

    return sorted(prefixes, key=rank_prefix, reverse=True)


class Blackboard(Lms):
    name = "Blackboard"
    id_kind = "login"

    def _read_receipts(
        self, listing: Listing
    ) -> tuple[str, dict[str, list[tuple[_AttemptKey, str]]]]:
        """Add each receipt's attempt. Returns the title, and the owners of each stored name."""
        owners: dict[str, list[tuple[_AttemptKey, str]]] = {}
        title = ""
        for entry in listing.entries:
            if not (match := _PATH.fullmatch(entry.path)) or match[3]:
                continue
            text = _read_receipt(entry)
            if name := _RECEIPT_NAME.fullmatch(text.lstrip().partition("\n")[0][:500]):
                key, user = (match[1], match[2]), name[2].strip()
                submitter = Submitter(user, name[1].strip(), {"login": user})
                listing.attempts[key] = PendingAttempt(_create_attempt(submitter, match[2]))
                title = match[1].removesuffix(user) if match[1].endswith(f"_{user}") else title
                # Only the last block, since a student writes the comments above it.
                last_block = re.split(r"\n(?=\S)", text.strip())[-1]
                for original, stored in _RECEIPT_FILE.findall(last_block):
                    owners.setdefault(stored.strip(), []).append((key, original.strip()))
        return title, owners

    def read_download(self, listing: Listing) -> None:
        matches = [_PATH.fullmatch(entry.path) for entry in listing.entries]
        if not any(matches):
            return
        title, owners = self._read_receipts(listing)
        titles = [title] if title else _list_possible_titles({m[1] for m in matches if m}, listing)
        for entry, match in zip(listing.entries, matches, strict=True):
            key = (match[1], match[2]) if match else ("", "")
            if key not in listing.attempts and len(owners.get(entry.path, ())) == 1:
                key, original = owners[entry.path][0]
                listing.attempts[key].entries.append(
                    entry.with_path(re.split(r"[/\\]", original)[-1])
                )
            elif match:
                user = match[1].removeprefix(titles[0])
                suffixes = tuple(match[1].removeprefix(each) for each in sorted(titles))
                submitter = Submitter(
                    user, "", {"login": user}, suffixes if len(titles) > 1 else ()
                )
                listing.add_file(
                    key, _create_attempt(submitter, match[2]), entry.with_path(match[3] or "")
                )
            else:
                listing.unmatched_files.append(entry)

    def recognizes_sheet(self, sheet: Sheet) -> bool:
        return any(_COLUMN_TITLE.fullmatch(title[:500]) for title in sheet.header)

    def find_columns(self, sheet: Sheet) -> list[Column]:
        columns = []
        for index, title in enumerate(sheet.header):
            match = _COLUMN_TITLE.fullmatch(title[:500])
            if match and normalize_heading(match[1]) not in ("total", "weightedtotal"):
                columns.append(column := Column(index, match[1], match[2]))
                if normalize_heading(match[3]) not in _POINTS_DISPLAYS:
                    column.refusal = (
                        f"its display is {match[3].strip()}, not Score. Set its primary display to "
                        "Score in Blackboard, and download the gradebook again"
                    )
        return columns
