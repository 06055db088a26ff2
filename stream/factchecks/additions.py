"""Fact-checks on their way into a library: which are repeats, and which correct a held one."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import count, groupby, islice
from operator import itemgetter
from sqlite3 import Connection
from typing import Literal, NamedTuple

from rumourwatch.inference.factchecks.factcheck import (
    DERIVED_ID,
    OWN_VERDICT,
    FactCheck,
    wording_of,
)
from rumourwatch.inference.rejects import Place
from rumourwatch.stream.factchecks.edits import alike_rows, is_edit
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.state.sqlite import temporary_database

Coverage = Literal["whole", "part", "unknown", "row"]
"""How many of a page's fact-checks a source holds: the page has all, and a search only some.

A row is one of a table or a plain list, which people edit.
"""
BATCH = 5000
"""Fact-checks in one transaction, which a running desk's verdicts must wait for."""

_REWORDED, _UNRELATED = 0.7, 0.5
"""Similarities of two claims: from which one corrects the other, and under which it cannot."""
_MOST_COMPARED, _COMPARED_LENGTH = 100, 500
_TABLE = """CREATE TABLE incoming (
    id TEXT PRIMARY KEY, page TEXT, coverage TEXT, revised TEXT, record BLOB, target TEXT,
    file TEXT, place TEXT)"""


class Found(NamedTuple):
    """A fact-check as a reader found it."""

    factcheck: FactCheck
    place: Place
    coverage: Coverage = "unknown"
    revised: str = ""
    """An ISO time. Of two versions the later counts, and else the last that was read."""
    file: str | None = None
    """For a row, what identifies its file or sheet."""


class Additions:
    """All that one addition has read, kept on disk. Call `add`, then `place`, then iterate."""

    def __init__(self, library: Library | None) -> None:
        self._library, self._db = library, temporary_database(_TABLE)
        self.repeats = self.kept_out = 0
        self.withdrawn: list[str] = []
        """The ids of held fact-checks that their own page no longer has, or that were edited."""
        self.edited = 0
        self.doubts: list[tuple[Place, str]] = []
        """What to say of each new row that may correct a held one, but does not replace it."""
        self._verdicts = {} if library is None else _own_verdicts(library)

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(target) FROM incoming").fetchone()[0])

    def __iter__(self) -> Iterator[FactCheck]:
        query = "SELECT target, record FROM incoming WHERE target NOT NULL ORDER BY rowid"
        for id, record in self._db.execute(query):
            factcheck = FactCheck.model_validate_json(record)
            yield factcheck if factcheck.id == id else factcheck.model_copy(update={"id": id})

    def batches(self) -> Iterator[list[FactCheck]]:
        """Yield the fact-checks some thousands at a time."""
        waiting = iter(self)
        return iter(lambda: list(islice(waiting, BATCH)), [])

    def add(self, found: Found) -> str | None:
        """Keep a fact-check. If an unrelated one has its id, say what became of that."""
        factcheck, said = found.factcheck, None
        if found.coverage == "unknown" and not factcheck.url:  # It may be the desk's own export.
            factcheck = self._verdicts.get(_verdict_key(factcheck), factcheck)
        if (id := factcheck.id) != (derived_id := factcheck.derived_id):
            old = self._get(id) or (None if self._library is None else self._library.get(id))
            if old and old.claim != factcheck.claim and _similarity(old, factcheck) < _UNRELATED:
                said = f"it replaces another claim with the id {id!r}: {old.claim[:80]!r}"
                if _are_from_two_places(old, factcheck):  # Both may number their rows from 1.
                    said = f"another fact-check has the id {id!r}, so this one has {derived_id}"
                    factcheck = factcheck.model_copy(update={"id": derived_id})
        query = "SELECT revised FROM incoming WHERE id = ?"
        earlier = self._db.execute(query, (factcheck.id,)).fetchone()
        self.repeats += bool(earlier)
        if not (earlier and found.revised and found.revised < earlier[0]):
            page = factcheck.page if factcheck.id == derived_id else None
            row = factcheck.id, page, found.coverage, found.revised, factcheck.to_json()
            query = "REPLACE INTO incoming VALUES (?1, ?2, ?3, ?4, ?5, ?1, ?6, ?7)"
            self._db.execute(
                query, (*row, found.file, found.file and found.place.model_dump_json())
            )
        return said

    def place(self, *, keep_removed_out: bool = False) -> None:
        """Give each fact-check that came with no id the id of the held one that it corrects."""
        if self._library is None:
            return
        with self._library.read() as held:
            query = "SELECT page, id, coverage FROM incoming WHERE page NOT NULL ORDER BY page"
            for page, rows in groupby(self._db.execute(query).fetchall(), itemgetter(0)):
                self._place_page(held, page, {id: coverage for _, id, coverage in rows})
            if keep_removed_out:
                for removed in held.execute(
                    "SELECT id, derived_id FROM factchecks WHERE record IS NULL"
                ):
                    query = "UPDATE incoming SET target = NULL WHERE id IN (?, ?) AND target = id"
                    self.kept_out += self._db.execute(query, tuple(removed)).rowcount
            placed = {id for [id] in self._db.execute("SELECT target FROM incoming")}
            placed.update(self.withdrawn)
            query = "SELECT DISTINCT file FROM incoming WHERE file NOT NULL"
            for [file] in self._db.execute(query).fetchall():
                self._withdraw_edited(held, file, placed)

    def remember_files(self, library: Library) -> None:
        """Note which file each row came from, once the rows are stored."""
        query = "SELECT file, target FROM incoming WHERE file NOT NULL AND target GLOB ?"
        with library.write() as db:
            rows = self._db.execute(query, (f"{DERIVED_ID}*",))
            db.executemany("INSERT OR IGNORE INTO file_rows VALUES (?, ?)", rows)

    def close(self) -> None:
        """Delete what was kept."""
        self._db.close()

    def _withdraw_edited(self, db: Connection, file: str, placed: set[str]) -> None:
        query = "SELECT id, record FROM file_rows JOIN factchecks USING (id) WHERE file = ?"
        held = {id: record for id, record in db.execute(query, (file,)) if record}
        if not (gone := [id for id in held if id not in placed]):
            return
        query = "SELECT target, record FROM incoming WHERE file = ? AND target NOT NULL"
        new = [record for id, record in self._db.execute(query, (file,)) if id not in held]
        read = FactCheck.model_validate_json
        pairs = list(alike_rows([*map(read, new)], [read(held[id]) for id in gone]))
        paired: set[str] = set()
        for row, old in pairs:
            if paired.isdisjoint((row.id, old.id)) and is_edit(row, old):
                paired.update((row.id, old.id))
                self.withdrawn.append(old.id)
                self.edited += 1
        for row, old in pairs:
            if paired.isdisjoint((row.id, old.id)):
                said = f"it is kept beside the file's earlier row {old.claim[:80]!r}"
                query = "SELECT place FROM incoming WHERE id = ?"
                place = Place.model_validate_json(self._db.execute(query, (row.id,)).fetchone()[0])
                self.doubts.append((place, f"{said}; if that was wrong, remove {old.id}"))

    def _place_page(self, db: Connection, page: str, incoming: dict[str, Coverage]) -> None:
        query = "SELECT id, record FROM factchecks WHERE page = ? AND id GLOB ?"
        held = dict(db.execute(query, (page, f"{DERIVED_ID}*")).fetchall())
        left = {
            id: FactCheck.model_validate_json(record)
            for id, record in held.items()
            if id in incoming or not self._get(id)  # Else it comes with that id, as in a listing.
        }
        by_wording = {factcheck.derived_id: id for id, factcheck in left.items()}
        targets = {id: by_wording[id] for id in incoming.keys() & by_wording.keys()}
        for target in targets.values():
            del left[target]
        if left and "/" in page:  # Some publishers give their home page for every fact-check.
            is_whole = "whole" in incoming.values()
            new = [id for id in incoming if id not in targets and incoming[id] != "part"]
            targets |= self._take_reworded(new, left, 0 if is_whole else _REWORDED)
            self.withdrawn += left if is_whole else ()
        for id in (incoming.keys() & held.keys()) - targets.keys():  # A first wording is back.
            targets[id] = next(other for n in count(2) if (other := f"{id}-{n}") not in held)
        moved = ((target, id) for id, target in targets.items() if target != id)
        self._db.executemany("UPDATE incoming SET target = ? WHERE id = ?", moved)

    def _take_reworded(
        self, ids: list[str], left: dict[str, FactCheck], least: float
    ) -> dict[str, str]:
        """Pair new fact-checks with held ones, the most alike first, and take those from `left`."""
        pairs = [
            (_similarity(new, old), id, old.id)
            for id in (ids if len(ids) * len(left) <= _MOST_COMPARED else ())
            if (new := self._get(id))
            for old in left.values()
        ]
        targets: dict[str, str] = {}
        for similarity, id, target in sorted(pairs, reverse=True):
            if similarity >= least and id not in targets and target in left:
                targets[id] = left.pop(target).id
        return targets

    def _get(self, id: str) -> FactCheck | None:
        row = self._db.execute("SELECT record FROM incoming WHERE id = ?", (id,)).fetchone()
        return FactCheck.model_validate_json(row[0]) if row else None


def _own_verdicts(library: Library) -> dict[object, FactCheck]:
    with library.read() as db:
        query = "SELECT record FROM factchecks WHERE id GLOB ? AND record NOT NULL"
        rows = db.execute(query, (f"{OWN_VERDICT}*",)).fetchall()
    verdicts = (FactCheck.model_validate_json(record) for [record] in rows)
    return {_verdict_key(each): each for each in verdicts}


def _verdict_key(factcheck: FactCheck) -> object:
    return wording_of(factcheck.claim), factcheck.rating, factcheck.date


def _are_from_two_places(one: FactCheck, other: FactCheck) -> bool:
    places = (one.page, other.page) if one.page and other.page else (one.publisher, other.publisher)
    return all(places) and places[0] != places[1]


def _similarity(one: FactCheck, other: FactCheck) -> float:
    first, second = (wording_of(each.claim)[:_COMPARED_LENGTH] for each in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()
