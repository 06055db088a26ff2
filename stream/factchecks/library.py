"""The library's file. Several processes may read and write it at once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path
from sqlite3 import Connection
from typing import Literal, cast

from filelock import FileLock

from rumourwatch.inference.errors import LibraryError
from rumourwatch.inference.factchecks.factcheck import DERIVED_ID, FactCheck
from rumourwatch.inference.factchecks.matcher import EncoderName
from rumourwatch.inference.factchecks.text import page_key
from rumourwatch.stream.state.sqlite import DatabaseKind, SqliteFile, read_meta, write_meta

Change = Literal["added", "replaced", "unchanged"]
_KIND = DatabaseKind("library", b"RWfc", files(__package__) / "migrations", LibraryError)
_HELD = "FROM factchecks WHERE record NOT NULL"


class Library(SqliteFile):
    """Fact-checks by id. Writing needs no encoder: whoever searches encodes what is new."""

    def __init__(self, path: Path) -> None:
        # A worker and a desk may start at once, and only one of them may make the tables.
        lock = Path(f"{path.resolve()}.lock")
        with FileLock(lock) if not path.exists() or lock.exists() else nullcontext():
            super().__init__(path, _KIND)

    def __len__(self) -> int:
        with self.read() as db:
            return int(db.execute("SELECT count(record) FROM factchecks").fetchone()[0])

    def __iter__(self) -> Iterator[FactCheck]:
        with self.read() as db:
            for [record] in db.execute(f"SELECT record {_HELD} ORDER BY serial"):
                yield FactCheck.model_validate_json(record)

    @property
    def serial(self) -> int:
        """A number that rises at each change."""
        with self.read() as db:
            return int(db.execute("SELECT ifnull(max(serial), 0) FROM factchecks").fetchone()[0])

    @property
    def encoder(self) -> EncoderName | None:
        """The encoder that `factchecks add` last used, which others then take by default."""
        with self.read() as db:
            return cast(EncoderName | None, read_meta(db, "encoder"))

    @encoder.setter
    def encoder(self, name: EncoderName) -> None:
        with self.write() as db:
            write_meta(db, "encoder", name)

    def get(self, id: str) -> FactCheck | None:
        """Give the fact-check that has an id. It waits for a write, but makes no connection."""
        with self._writing:
            record = _record(self.connection, id)
        return FactCheck.model_validate_json(record) if record else None

    def differing(self, factchecks: Iterable[FactCheck]) -> list[FactCheck]:
        """List those that `put` would add or replace."""
        with self.read() as db:
            return [each for each in factchecks if _record(db, each.id) != each.to_json()]

    def named(self, name: str) -> list[str]:
        """List the ids of the fact-checks that have this id, or else this address."""
        with self.read() as db:
            rows = db.execute(f"SELECT id {_HELD} AND id = ?", (name,)).fetchall()
            rows = (
                rows or db.execute(f"SELECT id {_HELD} AND page = ?", (page_key(name),)).fetchall()
            )
            return [id for [id] in rows]

    def put(self, factchecks: Iterable[FactCheck]) -> Counter[Change]:
        """Add fact-checks, each in place of any other with its id."""
        changes: Counter[Change] = Counter()
        with self.write() as db:
            for factcheck in factchecks:
                id, record = factcheck.id, factcheck.to_json()
                if (old := _record(db, id)) != record:
                    row = id, factcheck.page, record
                    db.execute("REPLACE INTO factchecks (id, page, record) VALUES (?, ?, ?)", row)
                changes["unchanged" if old == record else "replaced" if old else "added"] += 1
        return changes

    def remove(self, ids: Iterable[str]) -> int:
        """Remove fact-checks, and count those that were there."""
        with self.write() as db:
            return sum(remove_row(db, id) for id in ids)


def remove_row(db: Connection, id: str) -> bool:
    """Remove a fact-check within a transaction, and say whether it was there."""
    if record := _record(db, id):
        is_derived = id.startswith(DERIVED_ID)
        row = id, FactCheck.model_validate_json(record).derived_id if is_derived else None
        db.execute("REPLACE INTO factchecks (id, derived_id) VALUES (?, ?)", row)
    return bool(record)


def _record(db: Connection, id: str) -> bytes | None:
    row = db.execute("SELECT record FROM factchecks WHERE id = ?", (id,)).fetchone()
    return cast(bytes | None, row and row[0])


def no_library_at(path: Path) -> LibraryError:
    """Make the error for a library that has to be there, and is not."""
    return LibraryError(f"there is no library at {path}; `rumourwatch factchecks add` makes one")
