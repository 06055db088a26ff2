"""Keeping the desk's standing verdicts in the library, as fact-checks.

The desk notes what it has given a library only once the library has it, so after a crash it gives
that again. It gives nothing twice otherwise, so an entry that the user has removed stays removed.
"""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from rumourwatch.inference.errors import RecordError, RumourwatchError
from rumourwatch.inference.factchecks.factcheck import MAX_CLAIM, OWN_VERDICT, FactCheck
from rumourwatch.inference.records import validate
from rumourwatch.stream.desk import claims, verdicts
from rumourwatch.stream.desk.attitudes import attitude_of
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.triage.evidence import OUR_DESK
from rumourwatch.stream.triage.verdicts import digest_of

log = logging.getLogger(__name__)

_PAGE = 2000


class LibraryLink(NamedTuple):
    """An open library: a file, or a topic with its mirror."""

    name: str
    """Differs for a library that was deleted and made again."""
    library: Library
    store: Callable[[list[FactCheck], list[str]], object]
    """Adds or replaces some fact-checks, and removes some ids."""


class _Entry(NamedTuple):
    verdict_id: str | None
    factcheck: FactCheck

    @property
    def digest(self) -> str:
        return digest_of(self.factcheck.to_json().decode())


class VerdictPublisher:
    """Gives a library each change to the verdicts. At its start it goes through all of them."""

    def __init__(
        self,
        database: Database,
        connect: Callable[[], AbstractContextManager[LibraryLink]],
        newsroom: str | None,
        *,
        with_replays: bool,
    ) -> None:
        self._database, self._connect, self._with_replays = database, connect, with_replays
        self._publisher = newsroom or OUR_DESK
        self._serial, self._name = 0, ""
        self.trouble: str | None = None
        """What keeps verdicts from the library."""

    def publish(self) -> None:
        """Give the library what waits. A failure is reported, and the next call tries again."""
        try:
            while self._publish_page():
                pass
            self.trouble = None
        except (RumourwatchError, OSError, sqlite3.Error) as error:
            if self.trouble != str(error):
                log.warning("Verdicts are not reaching the library: %s; trying again", error)
            self.trouble = str(error)

    def _publish_page(self) -> bool:
        with self._database.read() as db:
            changed = claims.changed_since(db, self._serial, _PAGE)
            wanted = {id: self._entry(db, id) for id in changed if self._is_shared(db, id)}
            due = {id: entry for id, entry in wanted.items() if self._is_due(db, id, entry)}
        if due:
            with self._connect() as link:
                is_another, self._name = self._name not in ("", link.name), link.name
                if is_another:
                    self._serial = 0
                    return True
                self._send(link, due)
        self._serial = max(changed.values(), default=self._serial)
        return bool(changed)

    def _is_shared(self, db: sqlite3.Connection, claim_id: str) -> bool:
        query = "SELECT 1 FROM alerts WHERE claim_id = ? AND json_extract(message, '$.replay')"
        return self._with_replays or not db.execute(query, (claim_id,)).fetchone()

    def _entry(self, db: sqlite3.Connection, claim_id: str) -> _Entry | None:
        """Make the fact-check of a claim's verdict. It has no note, and names no person."""
        found = verdicts.quotable(db, claim_id)
        if not (found and found.words) or (finding := found.verdict.verdict) == "not_a_rumour":
            return None
        quote = None if found.verdict.wording else found.quote
        if quote and attitude_of(db, quote.post.conversation_id) != "asserts":
            return None
        fields = {
            "id": OWN_VERDICT + claim_id,
            "claim": found.words[:MAX_CLAIM],
            "rating": finding.capitalize(),
            "publisher": self._publisher,
            "date": found.verdict.given_at and found.verdict.given_at.date().isoformat(),
        }
        try:
            return _Entry(found.verdict.id, validate(FactCheck, fields))
        except RecordError:  # The post has no words.
            return None

    def _is_due(self, db: sqlite3.Connection, claim_id: str, entry: _Entry | None) -> bool:
        """Say, without opening the library, whether it may need a change."""
        rows = db.execute("SELECT * FROM library_entries WHERE claim_id = ?", (claim_id,))
        given = {row["library"]: (row["verdict_id"], row["digest"]) for row in rows}
        if entry is None:
            return self._name in given if self._name else bool(given)
        return given.get(self._name) != (entry.verdict_id, entry.digest)

    def _send(self, link: LibraryLink, due: dict[str, _Entry | None]) -> None:
        entries = {id: entry for id, entry in due.items() if entry}
        with self._database.write() as db:
            db.executemany(
                "INSERT OR IGNORE INTO library_entries VALUES (?, ?, NULL, NULL)",
                ((id, link.name) for id in entries),
            )
            query = "SELECT * FROM library_entries WHERE claim_id = ? AND library = ?"
            given = {id: row for id in due for row in db.execute(query, (id, link.name))}
        added = [e.factcheck for id, e in entries.items() if _is_news(link.library, e, given[id])]
        dropped = given.keys() - entries.keys()
        if added or dropped:
            link.store(added, [OWN_VERDICT + id for id in dropped])
            link.library.truncate_log()
        with self._database.write() as db:
            db.executemany(
                "REPLACE INTO library_entries VALUES (?, ?, ?, ?)",
                ((id, link.name, entry.verdict_id, entry.digest) for id, entry in entries.items()),
            )
            db.executemany(
                "DELETE FROM library_entries WHERE claim_id = ? AND library = ?",
                ((id, link.name) for id in dropped),
            )


def _is_news(library: Library, entry: _Entry, given: sqlite3.Row) -> bool:
    """Say whether to store an entry. Only another verdict brings back one that was removed."""
    if entry.verdict_id != given["verdict_id"]:
        return True
    if entry.digest == given["digest"]:
        return False
    with library.read() as db:
        query = "SELECT 1 FROM factchecks WHERE id = ? AND record IS NULL"
        return not db.execute(query, (entry.factcheck.id,)).fetchone()
