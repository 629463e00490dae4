"""Reading a Jupyter notebook as data."""

import json
import re
from typing import Any, NamedTuple

_CONFLICT_MARKER = re.compile(r"^(<{7}|>{7}) ", re.M)


class Cell(NamedTuple):
    kind: str
    source: str
    outputs: list[Any]
    attachments: Any


def join_text(lines: Any) -> str:
    """Return a notebook's multi-line string with Unix newlines and no lone surrogates."""
    text = "".join(lines).replace("\r\n", "\n").replace("\r", "\n")
    return text.encode(errors="replace").decode()


def read_cells(data: bytes) -> list[Cell]:
    """Return every cell of a notebook of format 3 or 4. Raises ValueError."""
    text = data.decode("utf-8-sig", errors="replace")
    try:
        # Unlike a strict parser, `json` accepts the NaN and lone surrogates that outputs contain.
        document = json.loads(text, strict=False)
        worksheets = document.get("worksheets") or [document]
        return [
            Cell(
                cell["cell_type"],
                join_text(cell.get("source") or cell.get("input") or ""),
                cell.get("outputs") or [],
                cell.get("attachments") or {},
            )
            for worksheet in worksheets
            for cell in worksheet["cells"]
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        if marker := _CONFLICT_MARKER.search(text):
            line_number = text.count("\n", 0, marker.start()) + 1
            raise ValueError(
                f"it has git conflict markers ({marker[1]}) from line {line_number}. "
                "Resolve the merge conflict, and save the notebook again"
            ) from None
        raise ValueError(f"it is not a Jupyter notebook ({error})") from None


def read_code_cells(data: bytes) -> list[str]:
    """Return the source of every cell, with '' for one that is not code. Raises ValueError."""
    return [cell.source if cell.kind == "code" else "" for cell in read_cells(data)]


def build_notebook(sources: list[str]) -> bytes:
    """Return a minimal notebook with one code cell for each of `sources`."""
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps({"cells": cells}, ensure_ascii=False, separators=(",", ":")).encode()
