"""A Gradescope export: submission_<id>/<file>, with the submitters in submission_metadata.yml."""

import base64
import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec
lazy import yaml

from autograder.common.errors import InputError
from autograder.lms.base import Listing, Lms, PendingAttempt
from autograder.model.attempts import Attempt, Submitter
from autograder.submissions.archives import READ_ERRORS, FileEntry

_METADATA_FILE = "submission_metadata.yml"
_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?:\.\d+)? ?(?:Z|UTC|([+-]\d\d:\d\d))?"
)


class _Submitter(msgspec.Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Record(msgspec.Struct, rename=lambda name: f":{name}"):
    submitters: list[_Submitter] = []
    created_at: str = ""


def _read_records(entry: FileEntry) -> dict[str, _Record]:
    # The base loader keeps every value as text, and so an id's leading zeros.
    loader: Any = type("Loader", (getattr(yaml, "CBaseLoader", yaml.BaseLoader),), {})
    for tag in ("!binary", "tag:yaml.org,2002:binary"):
        loader.add_constructor(tag, lambda _, n: base64.b64decode(n.value).decode(errors="replace"))
    try:
        return msgspec.convert(yaml.load(entry.read(), loader), dict[str, _Record])
    except (yaml.YAMLError, msgspec.ValidationError, *READ_ERRORS) as error:
        raise InputError(f"{_METADATA_FILE} cannot be read: {error}") from None


def _parse_time(text: str) -> datetime | None:
    with suppress(ValueError):
        if match := _TIMESTAMP.fullmatch(text):
            return datetime.fromisoformat(f"{match[1]}T{match[2]}{match[3] or '+00:00'}")
    return None


class Gradescope(Lms):
    name = "Gradescope"
    id_kind = "sis"

    def read_download(self, listing: Listing) -> None:
        metadata = next((each for each in listing.entries if each.path == _METADATA_FILE), None)
        if metadata is None:
            return
        files: dict[str, list[FileEntry]] = {}
        for entry in listing.entries:
            directory, separator, path = entry.path.partition("/")
            files.setdefault(directory, []).append(entry.with_path(path) if separator else entry)
        del files[_METADATA_FILE]
        records = _read_records(metadata)
        for directory in files.keys() - records.keys():
            if directory.startswith("submission_"):
                records[directory] = _Record()
            else:
                listing.unmatched_files += (
                    e for e in listing.entries if e.path.partition("/")[0] == directory
                )
        for directory, record in records.items():
            time = _parse_time(record.created_at)
            for index, who in enumerate(record.submitters or [_Submitter()]):
                given = {"sis": who.sid, "email": who.email}
                ids = {kind: text for kind, text in given.items() if text not in ("", "~", "null")}
                label = next(iter(ids.values()), directory.removeprefix("submission_"))
                # No sort key: an export has the active submission, which need not be the newest.
                attempt = Attempt(
                    lms=self.name,
                    submitter=Submitter(label, who.name, ids),
                    submitted_at=time.isoformat() if time else "",
                    modified_at=time.timestamp() if time else 0,
                    team=directory if len(record.submitters) > 1 else "",
                    notes=[] if record.submitters else [f"{_METADATA_FILE} names no submitter."],
                )
                listing.attempts[directory, index] = PendingAttempt(
                    attempt, files.get(directory, [])
                )
