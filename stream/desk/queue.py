"""The queue: claims by view, filter and search, a page at a time."""

import time
from sqlite3 import Connection, Row
from typing import Literal, get_args

from pydantic import BaseModel, Field

from rumourwatch.inference.claims.learner import Finding
from rumourwatch.stream.desk.cards import Card, card
from rumourwatch.stream.desk.counts import POSTS
from rumourwatch.stream.triage.alerts import Reason

PAGE = 40
_MOST_WORDS = 8

View = Literal["open", "mine", "snoozed", "checked", "withdrawn", "all"]
_VIEWS: dict[View, str] = {
    "open": "is_open = 1 AND snoozed_until <= :now",
    "mine": "taken_by = :who",
    "snoozed": "is_open = 1 AND snoozed_until > :now",
    "checked": "verdict_id IS NOT NULL AND merged_into IS NULL",
    "withdrawn": "status = 'withdrawn' AND verdict_id IS NULL AND merged_into IS NULL",
    "all": "merged_into IS NULL",
}
Order = Literal["worth", "priority", "newest", "largest"]
_ORDERS: dict[Order, str] = {
    "worth": "is_open DESC, rank DESC",
    "priority": "priority DESC",
    "newest": "active_at DESC",
    "largest": f"{POSTS} DESC",
}
Matching = Literal["matched", "unreviewed", "confirmed", "dismissed"]
_MATCHES = "matches LEFT JOIN match_reviews USING (claim_id, factcheck_id)"
_MATCHING: dict[Matching, str] = {
    "matched": f"{_MATCHES} WHERE confirmed IS NOT 0",
    "unreviewed": f"{_MATCHES} WHERE confirmed IS NULL",
    "confirmed": f"{_MATCHES} WHERE confirmed",
    "dismissed": "match_reviews WHERE NOT confirmed",
}
_SOURCES = "posts INDEXED BY sources CROSS JOIN conversations c ON c.id = conversation_id"


class Filters(BaseModel):
    """The queue's view, search, filters, order and page, from its query string."""

    view: View = "open"
    q: str = Field("", max_length=500)
    reason: Reason | None = None
    finding: Finding | None = None
    """The verdict, or else the suggestion."""
    factchecks: Matching | None = None
    order: Order = "worth"
    page: int = Field(1, ge=1, le=10**6)


def counts(db: Connection, who: str) -> tuple[dict[str, int], float]:
    """Count the claims in each view, and give the time of the newest activity in the queue."""
    sums = ", ".join(f"count(*) FILTER (WHERE {condition})" for condition in _VIEWS.values())
    query = f"SELECT {sums}, max(active_at) FILTER (WHERE is_open) FROM claims"
    *found, latest = db.execute(query, {"now": time.time(), "who": who}).fetchone()
    return dict(zip(get_args(View), found, strict=True)), latest or 0


def search(db: Connection, filters: Filters, who: str) -> tuple[list[Card], bool]:
    """Give a page of claims, and whether there is another."""
    values = filters.model_dump() | {"now": time.time(), "who": who} | _words(filters.q.split())
    conditions = [_VIEWS[filters.view]]
    if filters.reason:
        conditions.append("reason = :reason")
    if filters.finding:
        verdict = "SELECT finding FROM verdicts WHERE verdicts.id = verdict_id"
        conditions.append(f"coalesce(({verdict}), suggestion) = :finding")
    if filters.factchecks:
        conditions.append(f"id IN (SELECT claim_id FROM {_MATCHING[filters.factchecks]})")
    if has_all := " AND ".join(f"instr(words, :{name})" for name in _words(filters.q.split())):
        conditions.append(
            f"""id IN (SELECT claim_id FROM {_SOURCES} WHERE parent_id IS NULL AND {has_all}
                UNION ALL SELECT claim_id FROM verdicts WHERE {has_all}
                UNION ALL SELECT claim_id FROM conversations WHERE id = trim(:q)
                UNION ALL SELECT trim(:q))"""
        )
    order = _ORDERS[filters.order]
    if (filters.view, filters.order) == ("checked", "worth"):
        order = "(SELECT given_at FROM verdicts WHERE verdicts.id = verdict_id) DESC"
    rows = db.execute(
        f"""SELECT id FROM claims WHERE {" AND ".join(conditions)} ORDER BY {order}
            LIMIT {PAGE + 1} OFFSET (:page - 1) * {PAGE}""",
        values,
    ).fetchall()
    return _cards(db, rows[:PAGE]), len(rows) > PAGE


def resembling(db: Connection, own: Card, count: int = 10) -> list[Card]:
    """List the claims that have most of the longer words of one, as candidates for a merge."""
    text = own.source.post.text if own.source.post else ""
    plain = {word.strip(".,:;!?#\"'") for word in text.split() if "://" not in word}
    words = _words(sorted(plain, key=lambda word: (-len(word), word)))
    shared = " + ".join(f"(instr(words, :{name}) > 0)" for name in words) or "0"
    rows = db.execute(
        f"""SELECT claim_id AS id FROM {_SOURCES}
            WHERE parent_id IS NULL AND {shared} > 0 AND claim_id != :id
            GROUP BY claim_id ORDER BY max({shared}) DESC, max(revision) DESC LIMIT {count}""",
        words | {"id": own.claim["id"]},
    )
    return _cards(db, rows.fetchall())


def _words(words: list[str]) -> dict[str, str]:
    return {f"word{n}": word.casefold() for n, word in enumerate(words[:_MOST_WORDS]) if word}


def _cards(db: Connection, rows: list[Row]) -> list[Card]:
    return [found for row in rows if (found := card(db, row["id"]))]
