"""The CSV files in which users label their own conversations and posts."""

import re
from collections.abc import Container, Iterator

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.sources.corpora.threads import CorpusReader
from rumourwatch.stream.sources.files.cells import (
    intact_id,
    is_reformatted,
    may_be_cut,
    rounded_id_error,
)
from rumourwatch.stream.sources.files.tables import WORKBOOKS, Row, read_table
from rumourwatch.stream.sources.files.walk import File

_HEADERS = [("conversation_id", "label"), ("post_id", "stance")]
# Excel saves "Unicode text" as .txt, but so many other files end that way that it needs a name.
_TABLE = re.compile(r"(?:\.[ct]sv|(?:label|stance).*\.txt)(?:\.gz)?$")


class LabelSheets(CorpusReader):
    """Reads users' label files, and keeps the rows until the posts that they label are read."""

    def __init__(self) -> None:
        self.rows: list[Row] = []

    def recognises(self, file: File) -> bool:
        """Recognise a table by its suffix."""
        name = file.parts[-1].lower()
        return bool(_TABLE.search(name)) or name.endswith(WORKBOOKS)

    def read(self, file: File) -> Iterator[Reject]:
        """Keep the rows of one table."""
        if file.parts[-1].lower().endswith(WORKBOOKS):
            error = RecordError("invalid", "a workbook cannot be read; save the labels as CSV")
            yield Reject.of(b"", Place(file=file.name), error)
            return
        for row in read_table(file, _HEADERS, ["event", "claim"]):
            if isinstance(row, Reject):
                yield row
            else:
                self.rows.append(row)


def known_id(row: Row, column: str, ids: Container[str]) -> str:
    """Give the id in a cell, or say why it is none of those that the posts have."""
    if (written := row.cells.get(column)) is None:
        raise RecordError("invalid", f"the row has no {column}")
    if written in ids or (written := intact_id(written)) in ids:
        return written
    if is_reformatted(written) or may_be_cut(written):
        raise rounded_id_error(column, written)
    raise RecordError("invalid", f"{column} {written:.60} is not among the posts that were given")
