"""Preparing a student's stored files for a page."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from flask import url_for
from markupsafe import Markup

from autograder.grading.grade import Grade
from autograder.model.attempts import Attempt
from autograder.reports.documents import NotebookCell, detect_inline_type, list_notebook_cells
from autograder.reports.listings import highlight_lines, list_listings
from autograder.reports.markup import render_markdown
from autograder.storage.intake import is_document
from autograder.storage.workspace import Snapshot
from autograder.submissions.sources import is_notebook

_DOCUMENT_LIMIT = 8
_LINE_LIMIT = 3000
"""Of one listing. The whole file can be downloaded."""
_TEXT_LIMIT = 50_000


@dataclass
class Block:
    """A piece of work. `kind` is code, markdown, text, image, pdf or download."""

    kind: str
    name: str = ""
    content: Markup | str = ""
    """HTML, text, or an address."""
    lines: list[Markup] = field(default_factory=list)


def get_file_url(attempt: Attempt, index: int) -> str:
    return url_for("students.send_student_file", attempt=attempt.key, index=index)


def _make_code_block(name: str, code: str) -> Block:
    return Block("code", name, lines=highlight_lines("\n".join(code.split("\n")[:_LINE_LIMIT])))


def _list_cell_blocks(name: str, cells: list[NotebookCell], with_code: bool) -> Iterator[Block]:
    for cell in cells:
        if cell.kind != "code":
            yield Block("markdown", content=render_markdown(cell.source[:_TEXT_LIMIT]))
        elif with_code and cell.source.strip():
            yield _make_code_block(f"{name}, cell {cell.number}", cell.source)
            yield from (Block("text", content=text) for text in cell.texts)
        yield from (
            Block("image", f"An image in cell {cell.number}", image) for image in cell.images
        )


def _list_document_blocks(path: str, data: bytes, url: str) -> Iterator[Block]:
    if kind := detect_inline_type(data):
        yield Block("pdf" if kind == "application/pdf" else "image", path, url)
    elif path.lower().endswith((".md", ".txt", ".tex")):
        text = data[:_TEXT_LIMIT].decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        yield (
            Block("markdown", path, render_markdown(text))
            if path.lower().endswith(".md")
            else Block("text", path, text)
        )
    elif is_notebook(path):
        with suppress(ValueError):
            yield from _list_cell_blocks(path, list_notebook_cells(data), with_code=False)


def list_documents(
    snapshot: Snapshot, grade: Grade, skips_graded: bool
) -> list[tuple[str, str, list[Block]]]:
    """Return the path, the address and the content of written work, the latest attempt first."""
    documents: list[tuple[str, str, list[Block]]] = []
    seen: set[str] = set()
    for attempt in reversed(grade.student.attempts):
        files = enumerate(snapshot.store.list_attempt_files(attempt.key))
        # Data files and a handout's own text come after what is most likely an answer.
        ordered = sorted(
            files,
            key=lambda each: (
                not each[1].path.lower().endswith((".pdf", ".ipynb")),
                each[1].path.count("/"),
            ),
        )
        for index, file in ordered:
            is_graded = (
                grade.work
                and grade.work.attempt is attempt
                and grade.work.candidate.path == file.path
            )
            if (
                is_document(file.path)
                and seen.isdisjoint((file.hash, file.path))
                and len(documents) < _DOCUMENT_LIMIT
            ):
                seen.update((file.hash, file.path))
                if not (is_graded and skips_graded):
                    url = get_file_url(attempt, index)
                    documents.append(
                        (
                            file.path,
                            url,
                            list(
                                _list_document_blocks(
                                    file.path, snapshot.store.read_file(file.hash), url
                                )
                            ),
                        )
                    )
    return documents


def list_code_blocks(snapshot: Snapshot, grade: Grade, with_prose: bool) -> list[Block]:
    """Return the graded code. `with_prose` adds a notebook's other cells and its outputs."""
    if not (work := grade.work):
        return []
    store, blocks = snapshot.store, list[Block]()
    submission = store.read_submission(work.candidate.submission)
    listings = list_listings(submission)
    originals = [
        each
        for each in store.list_attempt_files(work.attempt.key)
        if each.path == work.candidate.path
    ]
    if with_prose and is_notebook(submission.main) and originals:
        cells = list_notebook_cells(store.read_file(originals[0].hash))
        blocks += _list_cell_blocks(submission.main, cells, with_code=True)
    shown = {block.name for block in blocks}
    return blocks + [
        _make_code_block(*listing) for listing in listings if listing.name not in shown
    ]
