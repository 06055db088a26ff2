"""The rows of a CSV file, as a person or a spreadsheet saved it."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Self
from unicodedata import normalize

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.records import MAX_RECORD_BYTES, decode
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.sources.files.lines import as_record, read_lines
from rumourwatch.stream.sources.files.walk import File

WORKBOOKS = ".xlsx", ".xls", ".ods", ".numbers"
_DELIMITERS = ",;\t|"
_LAST_HEADER_LINE = 50
_NOT_A_LETTER = re.compile(r"[\W_]")


class Row(NamedTuple):
    """One row of a table: its wanted cells that are not blank, and its place."""

    cells: dict[str, str]
    file: str
    line: int
    record: bytes

    @property
    def place(self) -> Place:
        """Where the row begins."""
        return Place(file=self.file, line=self.line)

    def reject(self, error: RecordError) -> Reject:
        """Make a reject of the row."""
        return Reject.of(self.record, self.place, error)


class Table(NamedTuple):
    """The name of each column that is read, and the rows."""

    columns: list[str | None]
    rows: Iterator[Row | Reject]


def fold(text: str) -> str:
    """Normalise a heading or label: lower case, with no spaces or punctuation."""
    return _NOT_A_LETTER.sub("", normalize("NFKC", text).lower())


def read_table(
    file: File, headers: Sequence[Sequence[str]], optional: Collection[str] = ()
) -> Iterator[Row | Reject]:
    """Yield the rows under the first line that has all the columns of one of the headers."""
    names = {fold(name): name for group in (*headers, optional) for name in group}

    def choose(headings: list[str]) -> list[str | None] | None:
        columns = [names.get(fold(heading)) for heading in headings]
        return columns if any(set(header) <= set(columns) for header in headers) else None

    if table := rows_under_header(read_lines(file), file.name, choose):
        yield from table.rows
    else:
        wanted = ", or ".join(" and ".join(header) for header in headers)
        error = RecordError("invalid", f"found no header row with the columns {wanted}")
        yield Reject.of(b"", Place(file=file.name), error)


def rows_under_header(
    lines: Iterator[str], file: str, choose: Callable[[list[str]], list[str | None] | None]
) -> Table | None:
    """Find the first line, and its separator, for whose cells `choose` names the columns."""
    for number, line in enumerate(islice(lines, _LAST_HEADER_LINE), start=1):
        for delimiter in _DELIMITERS:
            if (columns := choose(headings := _split(line, delimiter))) is None:
                continue
            if twice := [name for name, count in Counter(columns).items() if name and count > 1]:
                error = RecordError("invalid", f"two columns are named {twice[0]}; keep one")
                return Table(columns, iter([Row({}, file, number, as_record(line)).reject(error)]))
            header = {name: fold(h) for name, h in zip(columns, headings, strict=True) if name}
            rows = _rows(lines, delimiter, columns, file, number)
            return Table(columns, (row for row in rows if not _repeats(row, header)))
    return None


def _repeats(row: Row | Reject, header: dict[str, str]) -> bool:
    """Say whether a row is empty, or is the header again, as in files that were joined."""
    return isinstance(row, Row) and all(fold(c) == header[name] for name, c in row.cells.items())


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []


class _LimitedLines:
    """Lines for the CSV reader, with a limit on a row's length. Its own is only on a cell's."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.count = self._length = self._quotes = 0

    def begin_row(self) -> None:
        self._length = self._quotes = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        line = self._note(next(self._lines))
        if self._length <= MAX_RECORD_BYTES:
            return line
        while self._quotes % 2 and line.endswith("\n"):  # What is left of a cell is no row.
            line = self._note(next(self._lines, ""))
        raise csv.Error(f"the row is over {MAX_RECORD_BYTES:,} characters")

    def _note(self, line: str) -> str:
        self.count += bool(line)
        self._length += len(line)
        self._quotes += line.count('"')
        return line


def _rows(
    lines: Iterator[str], delimiter: str, columns: list[str | None], file: str, header_line: int
) -> Iterator[Row | Reject]:
    source = _LimitedLines(lines)
    # Without `strict`, one stray quotation mark would silently swallow the rows below it.
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header_line + source.count + 1
        source.begin_row()
        try:
            values = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            end = header_line + source.count
            cause = f"cannot read from here to line {end} ({error}); check the quotation marks"
            yield Row({}, file, line, b"").reject(RecordError("invalid", cause))
            continue
        row = Row({}, file, line, as_record(delimiter.join(values)))
        try:
            row.cells.update(_cells(values, columns, delimiter))
        except RecordError as error:
            yield row.reject(error)
        else:
            yield row


def _cells(values: list[str], columns: list[str | None], delimiter: str) -> dict[str, str]:
    if any(value.strip() for value in values[len(columns) :]):
        cause = f"the row has more cells than the header; quote any that holds {delimiter!r}"
        raise RecordError("invalid", cause)
    if delimiter == "\t" and any("\n" in v and v.count("\t") >= len(columns) - 1 for v in values):
        cause = 'a cell that starts with " runs on into the rows below; double its quotation marks'
        raise RecordError("invalid", cause)
    cells = {name: value.strip() for name, value in zip(columns, values, strict=False) if name}
    return {name: _text(name, cell) for name, cell in cells.items() if cell}


def _text(column: str, cell: str) -> str:
    try:
        return decode(as_record(cell)).strip()
    except RecordError as error:
        if error.fault != "not_utf8":
            raise
        raise RecordError(
            "not_utf8", f'{column} is not UTF-8; save the file as "CSV UTF-8"'
        ) from None
