"""Keeping a matcher in step with the library, and storing the fingerprints that it makes."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.stream.factchecks.library import Library

_PAGE = 500
_UNENCODED = """FROM factchecks f WHERE serial > ?1 AND record NOT NULL
    AND NOT EXISTS (SELECT 1 FROM fingerprints WHERE version = ?2 AND serial = f.serial)"""


class Refreshed(NamedTuple):
    """What one refresh found."""

    added: list[tuple[str, bytes, bytes]]
    """New or corrected, as `Matcher.add` takes them. Empty at the first, which loads them all."""
    removed: list[str]


def count_unencoded(library: Library, matcher: Matcher) -> int:
    """Count the fact-checks that `encode_new` would encode."""
    with library.read() as db:
        return int(db.execute(f"SELECT count(*) {_UNENCODED}", (0, matcher.version)).fetchone()[0])


def encode_new(
    library: Library,
    matcher: Matcher,
    advance: Callable[[int], object] = lambda _: None,
    *,
    after: int = 0,
    threads: int | None = None,
) -> None:
    """Store a fingerprint for each fact-check that lacks one, by default on every core."""
    with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
        while True:
            with library.read() as db:
                query = f"SELECT serial, record {_UNENCODED} ORDER BY serial LIMIT {_PAGE}"
                if not (rows := db.execute(query, (after, matcher.version)).fetchall()):
                    return
            factchecks = [FactCheck.model_validate_json(record) for _, record in rows]
            made = list(zip(rows, pool.map(matcher.fingerprint, factchecks), strict=True))
            with library.write() as db:
                db.executemany(
                    "REPLACE INTO fingerprints "
                    "SELECT serial, ?, ? FROM factchecks WHERE serial = ?",
                    ((matcher.version, fingerprint, row[0]) for row, fingerprint in made),
                )
            after = rows[-1][0]
            advance(len(rows))


class LibrarySearch:
    """A matcher that holds a library's fact-checks. Call `refresh` before asking `matcher`."""

    def __init__(self, library: Library, matcher: Matcher) -> None:
        self.library, self.matcher = library, matcher
        self._serial: int | None = None

    def refresh(self, *, threads: int | None = None) -> Refreshed:
        """Take in what has changed in the library. With no change, this costs one query."""
        found, after, last = Refreshed([], []), self._serial or 0, self.library.serial
        if last > after:
            encode_new(self.library, self.matcher, after=after, threads=threads)
            with self.library.read() as db:
                rows = db.execute(
                    """SELECT id, record, fingerprint FROM factchecks f LEFT JOIN fingerprints p
                    ON p.serial = f.serial AND version = ? WHERE f.serial > ? AND f.serial <= ?""",
                    (self.matcher.version, after, last),
                )
                while page := rows.fetchmany(20 * _PAGE):
                    added = [tuple(row) for row in page if row["record"]]
                    removed = [row["id"] for row in page if not row["record"]]
                    self.matcher.add(added)
                    self.matcher.remove(removed)
                    if self._serial is not None:
                        found.added.extend(added)
                        found.removed.extend(removed)
        self._serial = last
        return found
