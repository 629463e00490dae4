"""Reading spreadsheets as people save them, so that one cell can change and no other byte."""

import csv
import datetime
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path

lazy import python_calamine
lazy from bs4.dammit import UnicodeDammit

from autograder.common.errors import InputError
from autograder.common.text import to_single_line

SIZE_LIMIT = 50 << 20
_DELIMITERS = ",;\t|"
_TITLE_ROW_LIMIT = 30
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"[+-]?([0-9]{1,9}([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
_GROUPED_NUMBER = re.compile(r"[0-9]{1,3}([.,])[0-9]{3}(\1[0-9]{3})*(?!\1)[.,][0-9]+")
_SUMMARY_LABELS = ("total", "totals", "average", "sum", "mean")


def normalize_heading(text: str) -> str:
    """Return a column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def parse_number(text: str) -> Decimal | None:
    """Parse a number with either decimal mark. The other mark may separate thousands."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if grouped := _GROUPED_NUMBER.fullmatch(text):
        text = text.replace(grouped[1], "")
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


@dataclass
class Row:
    line: int
    cells: list[str]
    raw: str

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""

    def is_summary(self, id_columns: Iterable[int | None]) -> bool:
        """Return whether this is a row of totals. A person called Total has an id or a name."""
        if normalize_heading(self[0]) not in _SUMMARY_LABELS:
            return False
        has_text = any(re.match(r"\s*[^\W\d]", cell) for cell in self.cells[1:])
        return not has_text and not any(self[column] for column in id_columns if column)


@dataclass
class Sheet:
    path: Path
    byte_order_mark: bytes
    encoding: str
    delimiter: str
    rows: list[Row]
    header_index: int

    @cached_property
    def header(self) -> list[str]:
        return [cell.strip() for cell in self.rows[self.header_index].cells]

    @cached_property
    def headings(self) -> list[str]:
        return list(map(normalize_heading, self.header))

    @cached_property
    def body(self) -> list[Row]:
        """The rows below the header, without empty ones and repeats of the header."""
        header, rows = self.rows[self.header_index].cells, self.rows[self.header_index + 1 :]
        return [
            row for row in rows if re.search(r"[^\W_]", "".join(row.cells)) and row.cells != header
        ]

    def find_column(self, *titles: str) -> int | None:
        """Return the column with the first of `titles` that exists. Raises InputError if two do."""
        heading = next((t for t in map(normalize_heading, titles) if t in self.headings), None)
        if heading is None:
            return None
        index = self.headings.index(heading)
        if self.headings.count(heading) > 1:
            raise InputError(
                f"{self.path} has two columns called {self.header[index]!r}. Rename one."
            )
        return index

    def make_error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")

    def set_cell(self, row: Row, column: int, text: str) -> None:
        """Replace one cell, quoted like its neighbours."""
        record, delimiter = row.raw.rstrip("\r\n"), re.escape(self.delimiter)
        field = rf'(?:^|{delimiter})( *"(?:[^"]|"")*"[^{delimiter}]*|[^{delimiter}]*)'
        fields = re.findall(field, record)
        if record.startswith(self.delimiter) and len(fields) < len(row.cells):
            fields.insert(0, "")
        fields += [""] * (column + 1 - len(fields))
        is_quoted = fields[column].startswith('"') or all(f.startswith('"') for f in fields if f)
        fields[column] = f'"{text}"' if is_quoted or self.delimiter in text else text
        row.raw = self.delimiter.join(fields) + row.raw[len(record) :]

    def to_bytes(self) -> bytes:
        return self.byte_order_mark + "".join(row.raw for row in self.rows).encode(self.encoding)


def escape_formula(cell: str) -> str:
    """Return one line of text that no spreadsheet evaluates as a formula."""
    cell = to_single_line(cell, 4000)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_csv(rows: Iterable[Sequence[str]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(rows)
    return output.getvalue()


def _format_workbook_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else str(value)


def _read_workbook(path: Path, data: bytes) -> Iterator[bytes]:
    """Yield each worksheet as CSV."""
    try:
        workbook = python_calamine.load_workbook(io.BytesIO(data))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            yield to_csv(list(map(_format_workbook_cell, row)) for row in rows).encode("utf-8-sig")
    except python_calamine.CalamineError as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it as CSV."
        ) from None


def _split_rows(lines: list[str], delimiter: str) -> list[Row]:
    rows, start = [], 0
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        rows.append(Row(start + 1, cells, "".join(lines[start : reader.line_num])))
        start = reader.line_num
    return rows


def _list_interpretations(path: Path, data: bytes) -> Iterator[Sheet]:
    """Yield the sheet under each delimiter, with each of its first rows as the header."""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save the sheet as CSV UTF-8, or as .xlsx.")
    mark, encoding = data[: len(data) - len(decoded.markup)], decoded.original_encoding or "utf-8"
    lines = io.StringIO(text, newline="").readlines()
    for delimiter in (each for each in _DELIMITERS if each == "," or each in text):
        try:
            rows = _split_rows(lines, delimiter)
        except csv.Error:
            continue
        for index in range(min(len(rows), _TITLE_ROW_LIMIT)):
            yield Sheet(path, mark, encoding, delimiter, rows, index)


def read_sheet(path: Path, is_header: Callable[[Sheet], object], expected: str) -> Sheet:
    """Read a CSV file or a workbook. `expected` describes the header. Raises InputError."""
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > SIZE_LIMIT:
        raise InputError(f"{path} exceeds the limit of {SIZE_LIMIT >> 20} MB for a sheet.")
    tables = _read_workbook(path, data) if data.startswith(_WORKBOOK_SIGNATURES) else [data]
    # A title above the header may contain one of its words, but the header has more cells.
    sheets = [
        max(matches, key=lambda each: (sum(map(bool, each.header)), -each.header_index))
        for table in tables
        if (matches := list(filter(is_header, _list_interpretations(path, table))))
    ]
    if len(sheets) != 1:
        problem = "several worksheets have a" if sheets else "it has no"
        fix = " Save the one that you mean as its own file." if sheets else ""
        raise InputError(f"{path}: {problem} header row with {expected}.{fix}")
    (sheet,) = sheets
    for row in sheet.body:
        if "".join(row.cells[len(sheet.header) :]).strip():
            fix = f"Put text that contains {sheet.delimiter!r} in quotes."
            raise sheet.make_error(row, f"it has more cells than the header. {fix}")
        if row.raw.count('"') % 2 and "\n" in row.raw.strip():
            raise sheet.make_error(row, "a quotation mark is never closed.")
    return sheet
