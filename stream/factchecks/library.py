"""The library's file. Several processes may read and write it at once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Literal, cast

from rumourwatch.inference.errors import LibraryError
from rumourwatch.inference.factchecks.factcheck import FactCheck, page_of
from rumourwatch.inference.factchecks.matcher import EncoderName
from rumourwatch.stream.state.sqlite import DatabaseKind, SqliteFile, read_meta, write_meta

Change = Literal["added", "replaced", "unchanged"]
_KIND = DatabaseKind("library", b"RWfc", files(__package__) / "migrations", LibraryError)


class Library(SqliteFile):
    """Fact-checks by id. Writing needs no encoder: whoever searches encodes what is new."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, _KIND)

    def __len__(self) -> int:
        with self.read() as db:
            return int(db.execute("SELECT count(record) FROM factchecks").fetchone()[0])

    def __iter__(self) -> Iterator[FactCheck]:
        with self.read() as db:
            for [record] in db.execute("SELECT record FROM factchecks WHERE record NOT NULL"):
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

    def put(self, factchecks: Iterable[FactCheck]) -> Counter[Change]:
        """Add fact-checks, each in place of any other with its id."""
        changes: Counter[Change] = Counter()
        with self.write() as db:
            for factcheck in factchecks:
                id, record = factcheck.id, factcheck.to_json()
                [old] = db.execute(
                    "SELECT max(record) FROM factchecks WHERE id = ?", (id,)
                ).fetchone()
                if old != record:
                    row = id, factcheck.url and page_of(factcheck.url), record
                    db.execute("REPLACE INTO factchecks (id, page, record) VALUES (?, ?, ?)", row)
                changes["unchanged" if old == record else "replaced" if old else "added"] += 1
        return changes

    def remove(self, ids: Iterable[str]) -> int:
        """Remove fact-checks, and count those that were there."""
        with self.write() as db:
            return db.executemany(
                "REPLACE INTO factchecks (id) "
                "SELECT id FROM factchecks WHERE id = ? AND record NOT NULL",
                ((id,) for id in ids),
            ).rowcount
