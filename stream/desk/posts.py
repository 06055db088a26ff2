"""The desk's copy of the posts, kept in step with what the monitors store."""

from collections.abc import Iterable
from sqlite3 import Connection

from pydantic import TypeAdapter

from rumourwatch.inference.posts import Author, Post
from rumourwatch.stream.monitor.notices import Notice
from rumourwatch.stream.monitor.outcome import Entry, Stored
from rumourwatch.stream.monitor.timeline import Moment

MOMENTS = TypeAdapter(tuple[Moment, ...])

# A deletion is for good, and a worker that had been frozen may write an old entry late.
_PUT = """
    INSERT INTO posts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        parent_id = excluded.parent_id, created_at = excluded.created_at,
        progress = excluded.progress, moments = excluded.moments,
        deleted = deleted OR excluded.deleted,
        words = iif(deleted, '', excluded.words), record = iif(deleted, NULL, excluded.record)
    WHERE excluded.progress > progress
"""
_ERASE = """
    UPDATE posts SET deleted = 1, words = '', record = NULL
    WHERE id = ?1 AND (?2 IS NULL OR conversation_id = ?2) AND NOT deleted
"""


def store(db: Connection, items: Iterable[Stored]) -> None:
    """Take in posts. A deletion also reaches conversations that the monitors have forgotten."""
    for item in items:
        if isinstance(item, Notice):
            if item.amendment.deleted:
                db.execute(_ERASE, (item.post_id, item.conversation_id))
        else:
            held, progress = item.held, item.held.messages + len(item.moments)
            _put(db, _whole(item), held.amendment.deleted, progress, item.moments)


def store_source(db: Connection, source: Post, deleted: bool) -> None:
    """Take a source from an alert, which may have overtaken the monitor's own record."""
    _put(db, source, deleted, 0, ())
    if deleted:
        db.execute(_ERASE, (source.id, source.conversation_id))


def expire(db: Connection, posts: Iterable[tuple[str, str]]) -> None:
    """Drop posts, by conversation and id, unless they belong to a claim."""
    db.executemany(
        """DELETE FROM posts WHERE conversation_id = ?1 AND id = ?2
           AND NOT EXISTS (SELECT 1 FROM conversations WHERE id = ?1)""",
        posts,
    )


def _put(
    db: Connection, post: Post, deleted: bool, progress: int, moments: tuple[Moment, ...]
) -> None:
    handle = post.author.handle if post.author else None
    words = "" if deleted or post.parent_id else f"{post.text} @{handle or ''}".casefold()
    place = post.conversation_id, post.id, post.parent_id, post.created_at.timestamp()
    record = None if deleted else post.to_json().decode()
    db.execute(
        _PUT, (*place, deleted, progress, MOMENTS.dump_json(moments).decode(), words, record)
    )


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
