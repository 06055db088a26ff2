"""The desk's claims and verdicts in a matcher, kept in step with the database."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from sqlite3 import Connection
from typing import NamedTuple

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.inference.factchecks.questions import Match, Question
from rumourwatch.inference.records import validate
from rumourwatch.stream.desk import cards, claims, verdicts
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.desk.quotes import source_of
from rumourwatch.stream.triage.verdicts import digest_of

_PAGE, _MOST_SOURCES, _LONGEST = 100, 3, 2000


class _Wording(NamedTuple):
    claim_id: str
    digest: str
    factcheck: FactCheck
    """The matcher holds fact-checks, so each wording of a claim stands in as one."""


class ClaimIndex:
    """Finds claims by meaning. It encodes each wording once, and stores the result on the desk."""

    def __init__(
        self, database: Database, matcher: Matcher, lock: AbstractContextManager[object]
    ) -> None:
        """`lock` is held while the matcher is changed, and must be held to call `match`."""
        self._database, self._matcher, self._lock = database, matcher, lock
        self._serial = 0
        self._held: dict[str, set[str]] = {}
        """By claim, the ids of its wordings in the matcher."""

    @property
    def waiting(self) -> int:
        """How many claims `refresh` has yet to look at."""
        with self._database.read() as db:
            query = "SELECT count(*) FROM claim_changes WHERE serial > ?"
            return int(db.execute(query, (self._serial,)).fetchone()[0])

    def refresh(self) -> None:
        """Take in the claims that have changed. One thread at a time."""
        while True:
            with self._database.read() as db:
                changed = claims.changed_since(db, self._serial, _PAGE)
                wordings = [each for id in changed for each in self._wordings(db, id)]
                stored = {id: _stored(db, id) for id in changed}
            if changed:
                self._update(wordings, stored)
                self._serial = max(changed.values())
            if len(changed) < _PAGE:
                return

    def match(self, question: Question, count: int) -> list[Match]:
        """List the nearest wordings, each under its claim's id. A claim may come up again."""
        found = self._matcher.match(question, count * _MOST_SOURCES)
        return [replace(each, factcheck=_under_its_claim(each.factcheck)) for each in found]

    def _wordings(self, db: Connection, claim_id: str) -> Iterator[_Wording]:
        for text in dict.fromkeys(text[:_LONGEST] for text in _texts(db, claim_id)):
            digest = digest_of(f"{self._matcher.version} {text}")
            with suppress(RecordError):  # It has no words.
                fields = {"id": f"{claim_id} {digest}", "claim": text}
                yield _Wording(claim_id, digest, validate(FactCheck, fields))

    def _update(self, wordings: list[_Wording], stored: dict[str, dict[str, bytes]]) -> None:
        held: dict[str, set[str]] = {id: set() for id in stored}
        added, rows = [], []
        for claim_id, digest, factcheck in wordings:
            held[claim_id].add(factcheck.id)
            if (fingerprint := stored[claim_id].pop(digest, None)) is None:
                fingerprint = self._matcher.fingerprint(factcheck)
                rows.append((claim_id, digest, fingerprint))
            if factcheck.id not in self._held.get(claim_id, ()):
                added.append((factcheck.id, factcheck.to_json(), fingerprint))
        gone = [id for claim_id in held for id in self._held.get(claim_id, set()) - held[claim_id]]
        with self._lock:
            self._matcher.add(added)
            self._matcher.remove(gone)
        self._held.update(held)
        unused = [(id, digest) for id, digests in stored.items() for digest in digests]
        if rows or unused:
            with self._database.write() as db:
                db.executemany("DELETE FROM fingerprints WHERE claim_id = ? AND digest = ?", unused)
                db.executemany(
                    "REPLACE INTO fingerprints SELECT id, ?2, ?3 FROM claims WHERE id = ?1", rows
                )


def _texts(db: Connection, claim_id: str) -> Iterator[str]:
    """Yield a claim as it was judged, as it is shown, and as its first and last sources put it."""
    query = "SELECT 1 FROM claims WHERE id = ? AND merged_into IS NULL"
    if not db.execute(query, (claim_id,)).fetchone():
        return
    if (judged := verdicts.quotable(db, claim_id)) and judged.words:
        yield judged.words
    rows = db.execute(
        """SELECT id FROM conversations WHERE claim_id = ? AND attitude != 'denies'
           ORDER BY since, id""",
        (claim_id,),
    ).fetchall()
    others = (source_of(db, id) for [id] in rows[:1] + rows[1:][-1:])
    for source in cards.headline_of(db, claim_id).source, *others:
        if source.post:
            yield source.post.text


def _stored(db: Connection, claim_id: str) -> dict[str, bytes]:
    query = "SELECT digest, fingerprint FROM fingerprints WHERE claim_id = ?"
    return dict(db.execute(query, (claim_id,)).fetchall())


def _under_its_claim(wording: FactCheck) -> FactCheck:
    return wording.model_copy(update={"id": wording.id.rpartition(" ")[0]})
