"""The posts behind a claim's matches, and its pictures that were in a judged claim."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from rumourwatch.stream.desk import cards
from rumourwatch.stream.desk.matches import ClaimMatch
from rumourwatch.stream.desk.quotes import Source, source_of


class Comparison(NamedTuple):
    """A match, with the posts to read beside it."""

    match: ClaimMatch
    source: Source
    reply: Source | None
    """The reply that links to the fact-check."""


class Picture(NamedTuple):
    """A source's picture that was also in a claim with a verdict."""

    url: str
    source: Source
    finding: str
    wording: str | None
    other: cards.Card | None
    """That claim, if the desk has it."""


def comparisons(db: Connection, own: cards.Card) -> Iterator[Comparison]:
    """Yield each match that is not dismissed."""
    for match in own.matches:
        conversation_id, reply_id = match.factcheck.conversation_id, match.factcheck.reply_id
        reply = _reply(db, conversation_id, reply_id) if reply_id else None
        yield Comparison(match, source_of(db, conversation_id), reply)


def pictures(db: Connection, own: cards.Card) -> Iterator[Picture]:
    """Yield each that its source still has, with the other claim's verdict as it now stands."""
    for seen in own.alert.get("evidence", {}).get("pictures", ()):
        source = source_of(db, seen["conversation_id"])
        is_here = db.execute(
            "SELECT 1 FROM conversations WHERE id = ? AND claim_id = ?",
            (seen["conversation_id"], own.claim["id"]),
        ).fetchone()
        other_id = cards.current_claim_id(db, seen["claim_id"])
        if is_here and source.post and seen["url"] in source.post.media:
            other = cards.card(db, other_id)
            finding = other.verdict.verdict if other and other.verdict else seen["verdict"]
            if other_id != own.claim["id"]:
                yield Picture(seen["url"], source, finding, seen["wording"], other)


def _reply(db: Connection, conversation_id: str, id: str) -> Source:
    row = db.execute(
        "SELECT number, record, deleted FROM posts WHERE conversation_id = ? AND id = ?",
        (conversation_id, id),
    ).fetchone()
    return Source.of(row) if row else Source()
