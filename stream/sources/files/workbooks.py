"""The sheets of an Excel or OpenDocument workbook, as the lines of CSV files."""

import csv
import io
from collections.abc import Iterator
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook

from rumourwatch.inference.errors import InputError

SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
"""How .xlsx and .ods files begin, and how .xls files do."""


def sheets_of(content: IO[bytes], file: str) -> Iterator[tuple[str, Iterator[str]]]:
    """Yield each sheet's name, after its file's, and a line for each of its rows."""
    try:
        workbook = CalamineWorkbook.from_filelike(content)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            yield f"{file}[{name}]", (_line([*map(_text, row)]) for row in rows)
    except CalamineError as error:
        raise InputError(f"{file} cannot be read as a workbook: {error}") from None


def _text(cell: object) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    return " ".join(str(cell).removesuffix(".0" * is_whole).splitlines())


def _line(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()
