"""What a library's file holds as a mirror: which fact-checks are the topic's, and how far it read.

The file's own fact-checks stay. One whose id the topic has too is hidden until the topic drops it.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from sqlite3 import Connection

from pydantic import BaseModel

from rumourwatch.inference.factchecks.text import page_key
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.factchecks.library import Library, remove_row
from rumourwatch.stream.messages import to_json
from rumourwatch.stream.state.sqlite import read_meta, write_meta

_TABLES = (
    # `serial` is that of the row that the mirror wrote, and `hidden` the file's own record.
    "mirrored (id TEXT PRIMARY KEY, serial INTEGER NOT NULL, hidden BLOB)",
    "mirrored_rejects (partition INTEGER, at INTEGER, reject BLOB, PRIMARY KEY (partition, at))",
)
_META = "mirror"


class Position(BaseModel):
    """Which topic a file mirrors, and the next offset of each partition."""

    broker: str
    topic: str
    topic_id: str
    """Kafka's own, which is new when a topic is deleted and made again."""
    offsets: dict[int, int]
    read_at: float


@dataclass
class Update:
    """A stretch of the topic."""

    is_whole: bool
    """It begins at the topic's start, so whatever it lacks has been removed."""
    records: dict[str, bytes | None] = field(default_factory=dict)
    rejects: list[Reject] = field(default_factory=list)


class MirrorFile:
    """Applies the topic's records to a library. Several processes may do so at once."""

    def __init__(self, library: Library) -> None:
        self._library = library
        with library.write() as db:
            for table in _TABLES:
                db.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    @property
    def position(self) -> Position | None:
        """How far the file has come, if it has ever been a mirror."""
        with self._library.read() as db:
            return _position(db)

    def apply(self, update: Update, before: Position | None, after: Position) -> bool:
        """Store an update with its offsets, unless another process has moved on from `before`."""
        with self._library.write() as db:
            if _position(db) != before:
                return False
            records = update.records
            if update.is_whole:
                records = {id: None for [id] in db.execute("SELECT id FROM mirrored")} | records
                db.execute("DELETE FROM mirrored_rejects")
            for id, record in records.items():
                _store(db, id, record)
            db.executemany(
                "REPLACE INTO mirrored_rejects VALUES (?, ?, ?)",
                ((r.place.partition, r.place.offset, to_json(r)) for r in update.rejects),
            )
            write_meta(db, _META, after.model_dump_json())
        return True

    def published(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        """Give the topic's record for each of these ids that it has. None is one changed here."""
        with self._library.read() as db:
            query = """SELECT iif(f.serial = m.serial, record, NULL)
                FROM mirrored m LEFT JOIN factchecks f USING (id) WHERE id = ?"""
            return {id: record for id in ids for [record] in db.execute(query, (id,))}

    def rejects_from(
        self, offsets: Mapping[str, int], limit: int
    ) -> tuple[list[Reject], dict[str, int]]:
        """List bad records, and give the offsets with which to ask for those that follow."""
        rejects: list[Reject] = []
        with self._library.read() as db:
            if (position := _position(db)) is None:
                return [], dict(offsets)
            reached = {}
            for number in position.offsets:
                name = f"{position.topic_id}:{number}"
                rows = db.execute(
                    "SELECT at, reject FROM mirrored_rejects WHERE partition = ? AND at >= ? "
                    "ORDER BY at LIMIT ?",
                    (number, start := offsets.get(name, 0), limit),
                ).fetchall()
                rejects += (Reject.model_validate_json(row["reject"]) for row in rows)
                if offset := rows[-1]["at"] + 1 if rows else start:
                    reached[name] = offset
        return rejects, reached


def _position(db: Connection) -> Position | None:
    stored = read_meta(db, _META)
    return Position.model_validate_json(stored) if stored else None


def _store(db: Connection, id: str, record: bytes | None) -> None:
    """Make the topic's record the library's, or with None bring back the file's own."""
    shown, own = db.execute(
        """SELECT record, iif(f.serial = m.serial, hidden, record)
        FROM factchecks f LEFT JOIN mirrored m USING (id) WHERE id = ?""",
        (id,),
    ).fetchone() or (None, None)
    if (new := record or own) is None:
        remove_row(db, id)
        # Even one that this file never had must not come back from a followed feed.
        db.execute("INSERT OR IGNORE INTO factchecks (id) VALUES (?)", (id,))
    elif new != shown:
        url = json.loads(new).get("url")
        row = id, url and page_key(url), new
        db.execute("REPLACE INTO factchecks (id, page, record) VALUES (?, ?, ?)", row)
    if record:
        db.execute(
            "REPLACE INTO mirrored SELECT id, serial, ? FROM factchecks WHERE id = ?", (own, id)
        )
    else:
        db.execute("DELETE FROM mirrored WHERE id = ?", (id,))
