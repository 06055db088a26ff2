"""The fact-checks that claims match, and people's reviews of those matches.

A review shows at once, whatever the latest alert says. Merges and splits follow triage's rules.
"""

from collections.abc import Iterable
from dataclasses import replace
from sqlite3 import Connection
from typing import NamedTuple

from pydantic import TypeAdapter

from rumourwatch.inference.factchecks.factcheck import OWN_VERDICT
from rumourwatch.stream.desk import outbox, verdicts
from rumourwatch.stream.triage.events import MatchReview
from rumourwatch.stream.triage.evidence import MatchedFactCheck
from rumourwatch.stream.triage.verdicts import digest_of, is_web_address

VERBS = {"asserts": "repeat", "questions": "question", "denies": "debunk"}
_RECORD = TypeAdapter(MatchedFactCheck)
_ALL = """
    SELECT m.record, confirmed, who, m.rowid AS place FROM matches m
    LEFT JOIN match_reviews USING (claim_id, factcheck_id)
    WHERE claim_id = ?1 AND confirmed IS NOT 0
    UNION ALL SELECT record, 0, who, rowid FROM match_reviews WHERE claim_id = ?1 AND NOT confirmed
    ORDER BY place
"""


class ClaimMatch(NamedTuple):
    """A claim's match to a fact-check, and what a person has made of it."""

    factcheck: MatchedFactCheck
    confirmed: bool | None
    """False if it was dismissed, and None until it is reviewed."""
    reviewed_by: str | None
    judged_claim: str | None
    """The claim on this desk, if the fact-check is the desk's own verdict on it."""

    @property
    def key(self) -> str:
        """A short code by which a form names it."""
        return digest_of(self.factcheck.id)

    @property
    def link(self) -> str | None:
        """The fact-check's address, if that is safe to link to."""
        return self.factcheck.url if is_web_address(self.factcheck.url or "") else None

    @property
    def summary(self) -> str:
        """Its publisher, rating and link, on one line."""
        rating = self.factcheck.rating and f"rated \u201c{self.factcheck.rating}\u201d"
        parts = self.factcheck.publisher, rating, self.link or self.factcheck.id
        return ", ".join(filter(None, parts))

    def relation(self, shown_conversation_id: str) -> str:
        """Say how a post bears on the fact-check, in words that judge neither it nor its author."""
        is_shown = self.factcheck.conversation_id == shown_conversation_id
        post = "The post" if is_shown else "Another post"
        if self.factcheck.found_by == "link":
            return f"{'A reply' if self.factcheck.reply_id else post} links to it"
        return f"{post} seems to {VERBS[self.factcheck.attitude]} this claim"


def of_claim(db: Connection, claim_id: str) -> list[ClaimMatch]:
    """List a claim's matches, the dismissed too. The confirmed come first, then the best."""
    found = []
    for record, reviewed, who, _ in db.execute(_ALL, (claim_id,)).fetchall():
        factcheck = _RECORD.validate_json(record)
        if judged := judged_claim(db, factcheck.id):
            verdict_record = verdicts.quotable(db, judged)
            factcheck.claim = (verdict_record and verdict_record.words) or ""
        confirmed = (factcheck.confirmed or None) if reviewed is None else bool(reviewed)
        found.append(ClaimMatch(factcheck, confirmed, who, judged))
    return sorted(found, key=lambda match: not match.confirmed)


def judged_claim(db: Connection, factcheck_id: str) -> str | None:
    """Give the id of the claim on this desk whose verdict a fact-check is, if there is one."""
    if not factcheck_id.startswith(OWN_VERDICT):
        return None
    claim_id = factcheck_id.removeprefix(OWN_VERDICT)
    is_here = db.execute("SELECT 1 FROM claims WHERE id = ?", (claim_id,)).fetchone()
    return claim_id if is_here else None


def store(db: Connection, claim_id: str, factchecks: Iterable[MatchedFactCheck]) -> None:
    """Take an alert's matches, and dismiss again any that triage has forgotten was dismissed."""
    db.execute("DELETE FROM matches WHERE claim_id = ?", (claim_id,))
    for factcheck in factchecks:
        row = claim_id, factcheck.id, _record(db, factcheck)
        db.execute("REPLACE INTO matches VALUES (?, ?, ?)", row)
        if db.execute(
            "SELECT 1 FROM match_reviews WHERE claim_id = ? AND factcheck_id = ? AND NOT confirmed",
            row[:2],
        ).fetchone():
            outbox.send(db, MatchReview(claim_id, factcheck.id, confirmed=False))


def review(
    db: Connection, claim_id: str, factcheck: MatchedFactCheck, confirmed: bool | None, who: str
) -> None:
    """Confirm or dismiss a match or, with None, take that back."""
    row = claim_id, factcheck.id, _record(db, replace(factcheck, confirmed=False))
    db.execute("INSERT INTO matches VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET record = ?3", row)
    db.execute("DELETE FROM match_reviews WHERE claim_id = ? AND factcheck_id = ?", row[:2])
    if confirmed is not None:
        db.execute("INSERT INTO match_reviews VALUES (?, ?, ?, ?, ?)", (*row, confirmed, who))
    outbox.send(db, MatchReview(claim_id, factcheck.id, confirmed))


def follow_merge(db: Connection, claim_id: str, into: str) -> None:
    """Hand one claim's matches and reviews to another, whose own come first."""
    for table in "matches", "match_reviews":
        db.execute(
            f"UPDATE OR IGNORE {table} SET claim_id = ? WHERE claim_id = ?", (into, claim_id)
        )
        db.execute(f"DELETE FROM {table} WHERE claim_id = ?", (claim_id,))


def follow_split(db: Connection, claim_id: str, new_id: str) -> None:
    """Give a new claim its conversations' matches, unconfirmed, and every dismissal."""
    db.execute(
        """UPDATE matches SET claim_id = ?2, record = json_set(record, '$.confirmed', json('false'))
           WHERE claim_id = ?1 AND json_extract(record, '$.conversation_id') IN (
               SELECT id FROM conversations WHERE claim_id = ?2)""",
        (claim_id, new_id),
    )
    db.execute(
        """INSERT INTO match_reviews SELECT ?2, factcheck_id, record, confirmed, who
           FROM match_reviews WHERE claim_id = ?1 AND NOT confirmed""",
        (claim_id, new_id),
    )


def _record(db: Connection, factcheck: MatchedFactCheck) -> str:
    """Leave out the words of the desk's own verdict, which go if their post is deleted."""
    kept = replace(factcheck, claim="") if judged_claim(db, factcheck.id) else factcheck
    return _RECORD.dump_json(kept).decode()
