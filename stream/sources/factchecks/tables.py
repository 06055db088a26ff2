"""The fact-checks in a spreadsheet. The order of day and month is judged by the whole column."""

from collections.abc import Iterable, Iterator

from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.sources.factchecks.fields import FactCheckHeader, Item, Origin, read_fields
from rumourwatch.stream.sources.files import cells
from rumourwatch.stream.sources.files.spreadsheets import TableLayout
from rumourwatch.stream.sources.files.tables import Row, rows_under_header


def read_sheets(
    sheets: Iterable[tuple[str, Iterator[str]]], file: str, layout: TableLayout
) -> Iterator[Item]:
    """Read each named sheet that has a column of claims, or raise `InputError` if none has."""
    header, has_table = FactCheckHeader(layout.mapping, file), False
    for name, lines in sheets:
        if table := rows_under_header(lines, name, header.choose):
            has_table = True
            yield from _read_rows(list(table.rows), layout)
    if not has_table:
        raise header.missing()


def _read_rows(rows: list[Row | Reject], layout: TableLayout) -> Iterator[Item]:
    orders = cells.DATE_ORDERS
    for date in {row.cells.get("date", "") for row in rows if isinstance(row, Row)}:
        orders = orders.intersection(cells.iso_by_order(date) or orders)
    # A column in two orders settles nothing.
    orders = frozenset([layout.date_order]) if layout.date_order else orders or cells.DATE_ORDERS
    for row in rows:
        if isinstance(row, Reject):
            yield row
            continue
        fields = {
            name: cell for name, cell in row.cells.items() if cell.lower() not in cells.NOTHING
        }
        if "id" in fields:
            fields["id"] = cells.intact_id(fields["id"])
        if cells.is_reformatted(id := fields.get("id", "")):
            yield row.reject(cells.rounded_id_error("id", id))
        else:
            yield from read_fields(fields, row.record, Origin(row.place, orders=orders))
