"""A submission's code for staff to read, with the file and cell names that the feedback uses."""

import html
import keyword
import re
from typing import NamedTuple

lazy import markupsafe

from autograder.common.text import escape_controls
from autograder.model.attempts import Submission
from autograder.submissions.notebook import read_code_cells
from autograder.submissions.sources import is_notebook, list_sources

_MAGIC_LINE = re.compile(r"^([ \t]*)([%!][%a-zA-Z].*)$", re.M)
_TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"|(?P<string>(?P<triple>'''|\"\"\")(?:\\.|[\s\S])*?(?:(?P=triple)|\Z)"
    r"|(?P<quote>['\"])(?:\\.|[^\\\n])*?(?:(?P=quote)|\\?$))"
    r"|\b(?:(?P<definition>(?:(?<=def )|(?<=class ))\w+)"
    rf"|(?P<keyword>(?:{'|'.join(keyword.kwlist)})\b)"
    r"|(?P<literal>\d[\w.]*))",
    re.M,
)
"""A lexer library takes longer on a file than grading one question does."""


class Listing(NamedTuple):
    name: str
    code: str


def list_listings(submission: Submission) -> list[Listing]:
    """Return the main file, or each of its cells, and then the modules that it mentions."""
    listings = []
    for path, code in list_sources(submission).items():
        if is_notebook(path):
            cells = enumerate(read_code_cells(submission.files[path]), 1)
            listings += [
                Listing(f"{path}, cell {number}", cell) for number, cell in cells if cell.strip()
            ]
        else:
            listings.append(Listing(path, code))
    return listings


def join_listings(listings: list[Listing]) -> str:
    """Return one Python file, since similarity tools pair either files or directories."""
    parts = (
        _MAGIC_LINE.sub(r"\1pass  # \2", code) if ", cell " in name else code
        for name, code in listings
    )
    return "\n\n".join(code.rstrip("\n") for code in parts) + "\n"


def _wrap_token(match: re.Match[str]) -> str:
    start = f'<span class="{match.lastgroup}">'
    return start + match[0].replace("\n", f"</span>\n{start}") + "</span>"


def highlight_lines(code: str) -> list[markupsafe.Markup]:
    """Return each line of Python `code` as escaped HTML. It need not be valid."""
    escaped = html.escape(escape_controls(code.rstrip("\n"), 1 << 21), quote=False)
    return list(map(markupsafe.Markup, _TOKEN.sub(_wrap_token, escaped).split("\n")))


def render_code(code: str) -> markupsafe.Markup:
    """Return `code` as the content of a `<pre class="source">`, with one element for each line."""
    return markupsafe.Markup("".join(f"<i>{line}\n</i>" for line in highlight_lines(code)))
