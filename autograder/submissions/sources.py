"""Recognising source files, and decoding them."""

import re
from contextlib import suppress
from importlib.util import decode_source
from pathlib import PurePosixPath

from autograder.common.hashing import compute_digest
from autograder.model.attempts import Status, Submission
from autograder.submissions.notebook import read_code_cells

CODE_LIMIT = 1 << 20
"""Characters of code in one file, without a notebook's outputs."""

_COPY_SUFFIX = re.compile(r"(\s*\(\d+\)|[-_ ]\d+|[-_ ]+copy\s*\d*|\.py|\.txt)+$")
_OTHER_FORMATS = {
    "a PDF": rb"%PDF",
    "rich text": rb"\{\\rtf",
    "a web page": rb"(?i:<!doctype html|<html)",
    "a notebook, whose name must end in .ipynb": rb'\{\s*"(cells|metadata|nbformat)"',
}


class UngradableError(Exception):
    """An upload has no code that can be graded. `status` goes into grades.csv."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def is_notebook(path: str) -> bool:
    suffixes = PurePosixPath(path.lower()).suffixes
    return ".ipynb" in suffixes and suffixes[-1] != ".py"


def is_code_file(path: str) -> bool:
    return path.lower().removesuffix(".txt").endswith((".py", ".ipynb"))


def read_code(path: str, data: bytes) -> str:
    """Return a file's code, decoded as Python decodes it. Raises ValueError."""
    if is_notebook(path):
        code = "\n".join(read_code_cells(data))
    else:
        for kind, signature in _OTHER_FORMATS.items():
            if re.match(rb"(\xef\xbb\xbf)?\s*" + signature, data):
                raise ValueError(f"it is not Python source, but {kind}")
        try:
            code = decode_source(data)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise ValueError(f"Python cannot decode it ({error}); save it as UTF-8") from None
    if "\0" in code:
        raise ValueError("it contains NUL bytes, so it is not Python source; save it as UTF-8")
    if len(code) > CODE_LIMIT:
        raise ValueError(f"it exceeds the limit of {CODE_LIMIT >> 20} MB of code")
    return code


def strip_copy_number(path: str) -> str:
    """Return helper.py for helper-1.py or helper (1).py, as an LMS or a browser renames it."""
    return re.sub(r"(-\d+| ?\(\d+\))\.(py|ipynb)$", r".\2", path)


def has_expected_name(path: str, assignment_name: str) -> bool:
    """Return whether `path` is named after the assignment, ignoring case and copy suffixes."""
    stem = PurePosixPath(path).stem.lower()[:200]
    expected = assignment_name.lower().replace("_", "")
    return any(re.sub("[-_ ]", "", each) == expected for each in (stem, _COPY_SUFFIX.sub("", stem)))


def list_sources(submission: Submission) -> dict[str, str]:
    """Return the code of the main file, and of each module that it mentions, transitively."""
    sources = {submission.main: read_code(submission.main, submission.files[submission.main])}
    remaining = {path for path in submission.files if is_code_file(path)} - {submission.main}
    if not remaining:
        return sources
    words = set(re.findall(r"\w+", sources[submission.main]))
    words.update(submission.main.split("/")[:-1])
    while mentioned := sorted(p for p in remaining if words & set(re.split(r"[/.]", p)[:-1])):
        remaining.difference_update(mentioned)
        for path in mentioned:
            with suppress(ValueError):
                sources[path] = read_code(path, submission.files[path])
                words.update(re.findall(r"\w+", sources[path]))
    return sources


def compute_code_hash(submission: Submission) -> str:
    """Return a hash of the code that the submission runs, whatever its files are called."""
    return compute_digest(sorted(list_sources(submission).values()))
