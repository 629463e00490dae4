"""Parsing a file that has syntax errors, so that each error costs only its own statement."""

import ast
import bisect
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from autograder.loader.magics import translate_line
from autograder.submissions.definitions import parse_quietly

ERROR_LIMIT = 100
"""Syntax errors in one file or cell, after which the rest of it is skipped."""

_STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINITION_START = re.compile(r"(def|class|import|from)\s|@|[\w, ]+(:.*)?=")
_TRIPLE_QUOTE = re.compile(r"r?(\"{3}|'{3})")
_DEFINITION_HEADER = re.compile(r"(?:def|class)\s+(\w+)")
_INDENTED_DEFINITION = re.compile(r"\s+((def|class)\s|@)")
_OUTSIDE_FUNCTION = re.compile(r" {0,3}\S|\s+(def |if __name__)")


class InvalidBlock(NamedTuple):
    start: int
    """The index of its first line."""
    error: SyntaxError
    defines: str = ""


def _find_statement_starts(lines: list[str]) -> list[int]:
    return [
        index
        for index, line in enumerate(lines)
        if _STATEMENT_START.match(line) and not (index and lines[index - 1].startswith("@"))
    ]


def _find_next_definition(lines: list[str], invalid_start: int) -> int:
    """Return where parsing resumes. An opening triple quote counts, so that its text stays text."""
    starts, quote_counts = set(_find_statement_starts(lines)), Counter[str]()
    for index, line in enumerate(lines[invalid_start:], invalid_start):
        opens_string = (quote := _TRIPLE_QUOTE.match(line)) and quote_counts[quote[1]] % 2 == 0
        is_candidate = index > invalid_start and index in starts
        if is_candidate and (opens_string or _DEFINITION_START.match(line)):
            return index
        quote_counts.update(_TRIPLE_QUOTE.findall(line))
    return len(lines)


def _find_unrelated_line(lines: list[str], start: int, index: int, message: str) -> int | None:
    """Return the error's line, or its `def`, if that is no part of the statement at `start`."""
    if header := re.search(r"function definition on line (\d+)", message):
        index = int(header[1]) - 1
    if (above := parse_quietly("".join(lines[start:index]))) is None:
        return None
    match above.body:
        case [ast.FunctionDef(body=[*_, ast.Return()])] if _OUTSIDE_FUNCTION.match(lines[index]):
            return index
        case [ast.FunctionDef() | ast.ClassDef()] if message.startswith("unindent"):
            return index if _INDENTED_DEFINITION.match(lines[index]) else None
        case [
            *_,
            ast.Import() | ast.ImportFrom() | ast.Assign() | ast.AnnAssign() | ast.Expr(),
        ] | []:
            return index if message == "unexpected indent" else None
    return None


def _parse_prefix(
    filename: str, lines: list[str], start: int
) -> tuple[list[ast.stmt], int, SyntaxError | None]:
    """Return the statements from `start` to the first invalid one, its start, and its error."""
    end, first_error = len(lines), None
    while True:
        try:
            # Given a real file's name, Python would quote that file in its errors.
            tree = ast.parse("\n" * start + "".join(lines[start:end]), f"<{filename}>")
            return tree.body, end, first_error
        except SyntaxError as error:
            index = max(start, min(error.lineno or end, end) - 1)
            if translated := translate_line(lines[index]):
                lines[index] = translated
                continue
            first_error = error
        except RecursionError, MemoryError:
            index, first_error = end - 1, SyntaxError("it is nested too deeply")
        starts = _find_statement_starts(lines)
        preceding = bisect.bisect_right(starts, index)
        end = max(start, starts[preceding - 1]) if preceding else start
        if (unrelated := _find_unrelated_line(lines, end, index, first_error.msg)) is None:
            continue
        if re.match(r"\s+(import|from)\s", lines[unrelated]):
            lines[unrelated], end, first_error = lines[unrelated].lstrip(), len(lines), None
        else:
            end = unrelated


def _parse_in_order(filename: str, lines: list[str]) -> Iterator[ast.stmt | InvalidBlock]:
    start = 0
    for _ in range(ERROR_LIMIT):
        nodes, end, error = _parse_prefix(filename, lines, start)
        yield from nodes
        if error is None:
            return
        start = _find_next_definition(lines, end)
        headers = map(_DEFINITION_HEADER.match, [lines[end].lstrip(), *lines[end:start]])
        yield InvalidBlock(end, error, next((header[1] for header in headers if header), ""))
    yield InvalidBlock(start, SyntaxError("there are too many errors to continue"))


def _parse_swallowed_definitions(lines: list[str], defined: set[str]) -> Iterator[ast.stmt]:
    """Yield the definitions that an unbalanced triple quote turned into text."""
    headers = [index for index, line in enumerate(lines) if _DEFINITION_HEADER.match(line)]
    for start, end in zip(headers[:ERROR_LIMIT], [*headers[1:], len(lines)], strict=False):
        header = _DEFINITION_HEADER.match(lines[start])
        if header and header[1] not in defined:
            nodes = _parse_prefix("", lines[:end], start)[0]
            yield from nodes[:1]


def parse_leniently(filename: str, lines: list[str]) -> list[ast.stmt | InvalidBlock]:
    """Return the valid statements and the invalid blocks, in order.

    Translates magics in `lines`.
    """
    blocks = list(_parse_in_order(filename, lines))
    if any(isinstance(block, InvalidBlock) for block in blocks):
        defined = {getattr(block, "name", "") for block in blocks}
        blocks += _parse_swallowed_definitions(lines, defined)
        blocks.sort(key=lambda b: b.start if isinstance(b, InvalidBlock) else b.lineno - 1)
    return blocks
