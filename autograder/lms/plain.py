"""No LMS: <student>.py, <student>.ipynb, <student>.zip or <student>/, such as a git clone."""

import re
from collections import Counter

from msgspec.structs import replace

from autograder.lms.base import Listing, Lms
from autograder.model.attempts import Attempt, Submitter
from autograder.submissions.sources import is_code_file

_SUFFIX = re.compile(r"(\.(py|ipynb)\.txt|\.tar\.\w{2,4}|\.\w{1,8})$", re.I)
_COPY_NUMBER = re.compile(r"(.+?)( ?\(\d+\)| - Copy| copy( \d+)?)", re.S)
_STAFF_SUFFIXES = (".csv", ".tsv", ".xlsx", ".md", ".toml", ".yml", ".yaml", ".json", ".log")


def _find_clone_prefix(labels: set[str], assignment_name: str) -> str:
    """Return the longest prefix of clones called <slug>-<login>. Both may contain hyphens."""
    counts = Counter(label[: dash.end()] for label in labels for dash in re.finditer("-", label))
    slug = re.compile(rf"(.*-)?{assignment_name.replace('_', '[-_]?')}-", re.I)
    shared = [prefix for prefix, count in counts.items() if count > max(1, len(labels) / 2)]
    prefixes = shared or list(filter(slug.fullmatch, counts))
    return max(prefixes, key=lambda prefix: (counts[prefix], len(prefix)), default="")


class Plain(Lms):
    name = "plain"

    def read_download(self, listing: Listing) -> None:
        for entry in listing.entries:
            top, is_directory, path = entry.path.partition("/")
            if top in ("", "..") or (not is_directory and top.lower().endswith(_STAFF_SUFFIXES)):
                listing.unmatched_files.append(entry)
                continue
            stem = top if is_directory else _SUFFIX.sub("", top)
            if not is_directory:  # The file's name is the student's id, so it cannot be wrong.
                suffix = top[len(stem) :].lower().removesuffix(".txt")
                path = listing.assignment.name + suffix if is_code_file(top) else top
            # A browser numbers the second download of a file.
            label = copy[1] if (copy := _COPY_NUMBER.fullmatch(stem)) else stem
            attempt = Attempt(
                lms=self.name, submitter=Submitter(label, ids={"any": label}), return_path=top
            )
            listing.add_file(stem, attempt, entry.with_path(path))

        attempts = [
            each.attempt for each in listing.attempts.values() if each.attempt.lms == self.name
        ]
        prefix = _find_clone_prefix(
            {each.submitter.label for each in attempts}, listing.assignment.name
        )
        for attempt in attempts if prefix else ():
            if (label := attempt.submitter.label).startswith(prefix):
                suffixes = tuple(label[dash.end() :] for dash in re.finditer("-", prefix))
                attempt.submitter = replace(attempt.submitter, suffixes=suffixes)
