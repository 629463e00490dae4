"""A student's notebooks, written work and diffs, in forms that a page can show as inert content."""

import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from autograder.model.attempts import Submission
from autograder.reports.listings import join_listings, list_listings
from autograder.submissions.notebook import join_text, read_cells

CELL_LIMIT = 300
_OUTPUT_LIMIT = 10
_TEXT_LIMIT = 4000
_IMAGE_BYTES_LIMIT = 20 << 20
_DIFF_LINE_LIMIT = 1500
_SIGNATURES = {b"%PDF-": "application/pdf", b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}


@dataclass
class NotebookCell:
    number: int
    kind: str
    source: str
    texts: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    """Data URLs of PNG and JPEG files. HTML, SVG and scripts are left out."""


def detect_inline_type(data: bytes) -> str | None:
    """Return the media type of a PDF, PNG or JPEG file, which can run no script in our origin."""
    return next(
        (kind for signature, kind in _SIGNATURES.items() if data.startswith(signature)), None
    )


def _add_output(cell: NotebookCell, output: Any) -> None:
    """`output` is an output of format 3 or 4, or an attachment."""
    data = output.get("data", output)
    for kind in ("png", "jpeg"):
        encoded = "".join(join_text(data.get(f"image/{kind}") or data.get(kind) or "").split())
        if re.fullmatch(r"[A-Za-z0-9+/=]+", encoded):
            cell.images.append(f"data:image/{kind};base64,{encoded}")
            return
    error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
    if text := join_text(data.get("text/plain") or data.get("text") or error):
        cell.texts.append(re.sub(r"\x1b\[[\d;]*m", "", text[:_TEXT_LIMIT]))


def list_notebook_cells(data: bytes) -> list[NotebookCell]:
    """Return the first CELL_LIMIT cells with their outputs. Raises ValueError."""
    cells, image_bytes = [], 0
    for number, (kind, source, outputs, attachments) in enumerate(read_cells(data)[:CELL_LIMIT], 1):
        cells.append(cell := NotebookCell(number, kind, source))
        with suppress(TypeError, AttributeError):  # Outputs that are malformed are left out.
            for output in [*outputs, *attachments.values()][:_OUTPUT_LIMIT]:
                _add_output(cell, output)
        if (image_bytes := image_bytes + sum(map(len, cell.images))) > _IMAGE_BYTES_LIMIT:
            cell.images.clear()
    return cells


def list_diff_lines(first: Submission, second: Submission) -> Iterator[str]:
    """Yield a unified diff without its header: of the main files, or of all if those are equal."""
    if first.files[first.main] != second.files[second.main]:
        first, second = (
            Submission(each.main, {each.main: each.files[each.main]}) for each in (first, second)
        )
    old, new = (
        join_listings(list_listings(each)).splitlines()[:_DIFF_LINE_LIMIT]
        for each in (first, second)
    )
    lines = difflib.unified_diff(old, new, lineterm="", n=2)
    yield from (line for index, line in enumerate(lines) if index >= 2)
