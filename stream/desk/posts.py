"""The desk's copy of the posts, kept in step with what the monitors store.

Records come from several partitions and topics, in no order. So that a late one undoes nothing,
a hidden post's `deleted` is the time of its hiding, and a restored post's `record` has a field
`restored`, the time of its return. Both are counted by `_ticks`.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from sqlite3 import Connection

from pydantic import TypeAdapter

from rumourwatch.inference.posts import Author, Post
from rumourwatch.stream.monitor.amendments import Amendment
from rumourwatch.stream.monitor.notices import Notice
from rumourwatch.stream.monitor.outcome import Entry, Stored
from rumourwatch.stream.monitor.timeline import Moment

MOMENTS = TypeAdapter(tuple[Moment, ...])

_SHOWN, _FOR_GOOD, _LONG_AGO = range(3)
"""Values of `deleted`. Any time of hiding is greater."""
_FIRST = datetime.min.replace(tzinfo=UTC)

_RECORD = "iif(:restored, json_set(:record, '$.restored', :restored), :record)"
_IS_BACK = f"deleted != {_FOR_GOOD} AND deleted <= max(:restored - 1, 0)"
# A worker that had been frozen may write an old entry late.
_PUT = f"""
    INSERT INTO posts VALUES (NULL, :conversation_id, :id, :parent_id, :created_at, :deleted,
        :progress, :moments, :words, {_RECORD})
    ON CONFLICT DO UPDATE SET
        parent_id = excluded.parent_id, created_at = excluded.created_at,
        progress = excluded.progress, moments = excluded.moments,
        deleted = iif({_IS_BACK}, excluded.deleted, deleted),
        words = iif({_IS_BACK}, excluded.words, ''), record = iif({_IS_BACK}, excluded.record, NULL)
    WHERE excluded.progress > progress
"""
_NAMED = "id = :id AND (:conversation_id IS NULL OR conversation_id = :conversation_id)"
_ERASE = f"""
    UPDATE posts SET deleted = :deleted, words = '', record = NULL
    WHERE {_NAMED} AND deleted != {_FOR_GOOD} AND (:deleted = {_FOR_GOOD}
        OR :deleted >= max(deleted, coalesce(json_extract(record, '$.restored'), 0)))
"""
_RETURNING = f"SELECT * FROM posts WHERE {_NAMED} AND deleted AND {_IS_BACK}"
_RESTORE = f"UPDATE posts SET deleted = {_SHOWN}, words = :words, record = {_RECORD} WHERE {_NAMED}"


def store(db: Connection, items: Iterable[Stored]) -> None:
    """Take in posts. A notice also reaches conversations that the monitors have forgotten."""
    for item in items:
        if isinstance(item, Notice):
            _follow(db, item)
        else:
            held, progress = item.held, item.held.messages + len(item.moments)
            _put(db, _whole(item), *_standing(held.amendment), progress, item.moments)


def store_source(db: Connection, source: Post, deleted: bool) -> None:
    """Take a source from an alert, which may be ahead of the monitor's own record or behind it."""
    _put(db, source, _LONG_AGO if deleted else _SHOWN, 0, 0, ())


def expire(db: Connection, posts: Iterable[tuple[str, str]]) -> None:
    """Drop posts, by conversation and id, unless they belong to a claim."""
    db.executemany(
        """DELETE FROM posts WHERE conversation_id = ?1 AND id = ?2
           AND NOT EXISTS (SELECT 1 FROM conversations WHERE id = ?1)""",
        posts,
    )


def _put(
    db: Connection,
    post: Post,
    deleted: int,
    restored: int,
    progress: int,
    moments: tuple[Moment, ...],
) -> None:
    row = _row(post, deleted, restored)
    db.execute(_PUT, row | {"progress": progress, "moments": MOMENTS.dump_json(moments).decode()})
    if deleted:
        db.execute(_ERASE, row)


def _follow(db: Connection, notice: Notice) -> None:
    deleted, restored = _standing(notice.amendment)
    named = {"id": notice.post_id, "conversation_id": notice.conversation_id}
    if deleted:
        db.execute(_ERASE, named | {"deleted": deleted})
    elif restored:
        for row in db.execute(_RETURNING, named | {"restored": restored}).fetchall():
            place = {name: row[name] for name in ("id", "conversation_id", "parent_id")}
            blank = Post(
                **place, text="", created_at=datetime.fromtimestamp(row["created_at"], UTC)
            )
            db.execute(_RESTORE, _row(notice.amendment.apply(blank), _SHOWN, restored))


def _standing(amendment: Amendment) -> tuple[int, int]:
    """Give the values of `deleted` and `restored`."""
    if amendment.restoration:
        return _SHOWN, _ticks(amendment.restoration.at)
    if amendment.deleted:
        return _FOR_GOOD, 0
    return _ticks(amendment.hidden_at) if amendment.hidden_at else _SHOWN, 0


def _ticks(at: datetime) -> int:
    """Count a time in microseconds, from after `_LONG_AGO`."""
    return _LONG_AGO + 1 + (at - _FIRST) // timedelta.resolution


def _row(post: Post, deleted: int, restored: int) -> dict[str, object]:
    handle = post.author.handle if post.author else None
    return {
        "conversation_id": post.conversation_id,
        "id": post.id,
        "parent_id": post.parent_id,
        "created_at": post.created_at.timestamp(),
        "deleted": deleted,
        "restored": restored,
        "words": "" if deleted or post.parent_id else f"{post.text} @{handle or ''}".casefold(),
        "record": None if deleted else post.to_json().decode(),
    }


def _whole(entry: Entry) -> Post:
    """Give a source as it came, or as much of a reply as a monitor keeps."""
    lean, (handle, permalink) = entry.held.post, entry.held.byline or (None, None)
    if entry.held.evidence:
        return entry.held.evidence.post()
    return Post(
        id=lean.id,
        conversation_id=entry.conversation_id,
        parent_id=lean.parent_id,
        text=lean.text,
        created_at=lean.created_at,
        author=Author(handle=handle, verified=lean.verified, followers=lean.followers),
        permalink=permalink,
    )
