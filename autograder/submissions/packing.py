"""Building the Submission that a worker loads from the files of an upload."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from autograder.model.attempts import Submission
from autograder.submissions.notebook import build_notebook, read_code_cells
from autograder.submissions.sources import is_code_file, is_notebook, strip_copy_number

EXTRAS_LIMIT = 8 << 20
"""Bytes of helper modules and data that go to the worker with the main file."""
_DOCUMENT_SUFFIXES = (".pdf", ".docx", ".html")


def _imports_outside(code: bytes, paths: Iterable[str]) -> bool:
    """Return whether `code` edits `sys.path`, or imports from a parent or by a directory's name."""
    directories = {part.encode() for path in paths for part in path.split("/")[:-1]}
    imported = set(re.findall(rb"(?:from|import)[ \t]+(\w+|\.\.)", code))
    return b"sys.path" in code or bool(imported & {b"..", *directories})


def _strip_outputs(path: str, data: bytes) -> bytes:
    return build_notebook(read_code_cells(data)) if is_notebook(path) else data


def _add_extras(
    packed: dict[str, bytes], extras: Mapping[str, str], files: Mapping[str, bytes]
) -> list[str]:
    """Add `extras`, which maps packed paths to paths in `files`. Returns notes on omitted files."""
    notes, remaining_bytes = [], EXTRAS_LIMIT
    for inner in sorted(extras, key=lambda p: (not is_code_file(p), len(files[extras[p]]), p)):
        with suppress(ValueError):  # A helper notebook is invalid, so `%run` reports it missing.
            data = _strip_outputs(inner, files[extras[inner]])
            remaining_bytes -= len(data)
            has_original = strip_copy_number(extras[inner]) in files
            if remaining_bytes >= 0:
                packed.setdefault(inner if has_original else strip_copy_number(inner), data)
            else:
                limit = f"extra files may total {EXTRAS_LIMIT >> 20} MB"
                notes.append(f"Omitted {extras[inner]}: {limit}.")
    return notes[:5]


def pack_module(main: str, files: Mapping[str, bytes]) -> tuple[Submission, list[str]]:
    """Pack `main` with the modules and data in its directory. Also returns notes.

    If its code imports from outside that directory, every module is added under `outside/` too.
    """
    directory, name = posixpath.split(main)
    prefix = f"{directory}/" if directory else ""
    packed = {name: _strip_outputs(main, files[main])}
    others = [
        path
        for path in files
        if path != main
        and not path.lower().endswith(_DOCUMENT_SUFFIXES)
        and (not is_notebook(path) or _is_run_by(packed[name], path))
        # A handout that is uploaded whole contains the engine.
        and "autograder" not in path.removeprefix(prefix).split("/")[:-1]
    ]
    extras = {path.removeprefix(prefix): path for path in others if path.startswith(prefix)}
    modules = (files[path] for path in extras.values() if is_code_file(path))
    if prefix and _imports_outside(b"\n".join([packed[name], *modules]), files):
        extras |= {f"outside/{path}": path for path in others if is_code_file(path)}
    notes = _add_extras(packed, extras, files)
    return Submission(name, packed), notes


def _is_run_by(code: bytes, notebook_path: str) -> bool:
    stem = PurePosixPath(strip_copy_number(notebook_path)).stem
    return b"run" in code and f"{stem}.ipynb".encode() in code


def pack_package(
    directory: str, files: Mapping[str, bytes], name: str
) -> tuple[Submission, list[str]]:
    """Pack the files under `directory` as the package `name`. Also returns notes."""
    prefix = f"{directory}/" if directory else ""
    extras = {
        f"{name}/{path.removeprefix(prefix)}": path
        for path in files
        if path.startswith(prefix) and not is_notebook(path)
    }
    packed: dict[str, bytes] = {}
    notes = _add_extras(packed, extras, files)
    packed.setdefault(main := f"{name}/__init__.py", b"")
    return Submission(main, packed), notes
