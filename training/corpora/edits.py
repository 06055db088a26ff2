"""Applying edits and deletions to a corpus's posts, as the monitor would."""

from collections.abc import Sequence
from typing import NamedTuple

from rumourwatch.inference.posts import Message, Post
from rumourwatch.stream.monitor.changes import MergedChanges
from rumourwatch.stream.monitor.conversation import source_rank
from rumourwatch.stream.monitor.versions import StoredPost
from rumourwatch.stream.sources.items import LocatedMessage
from rumourwatch.training.corpora.conversations import in_order

_Changes = dict[tuple[str | None, str], MergedChanges]
"""By conversation and post. A change that names no conversation applies in all of them."""


class EditedConversation(NamedTuple):
    """One conversation, with its edits made."""

    file: str
    source_id: str | None
    posts: list[Post]
    """The source first. Deleted posts are left out."""
    deleted: set[str]


def apply_changes(messages: Sequence[LocatedMessage[Message]]) -> dict[str, EditedConversation]:
    """Merge repeats, conflicting versions, edits and deletions, whatever their order."""
    versions: dict[str, dict[str, Post]] = {}
    files: dict[str, str] = {}
    changes: _Changes = {}
    for message, file, _ in messages:
        if isinstance(message, Post):
            files.setdefault(message.conversation_id, file)
            posts = versions.setdefault(message.conversation_id, {})
            known = posts.get(message.id)
            posts[message.id] = _winner(known, message) if known else message
        else:
            key = message.conversation_id, message.id
            merged = changes.get(key, MergedChanges()).merge(MergedChanges.of(message))
            # Only a live monitor needs the digests, and copying them is quadratic.
            changes[key] = merged._replace(edits=frozenset())
    return {name: _edited(name, posts, changes, files[name]) for name, posts in versions.items()}


def _winner(known: Post, other: Post) -> Post:
    stored = StoredPost.of(known)
    winner = stored.merge_version(StoredPost.of(other))
    return (
        known
        if (winner.post, winner.packed_source) == (stored.post, stored.packed_source)
        else other
    )


def _edited(name: str, posts: dict[str, Post], changes: _Changes, file: str) -> EditedConversation:
    kept, deleted = [], set()
    for post in posts.values():
        here, anywhere = (changes.get((scope, post.id), MergedChanges()) for scope in (name, None))
        merged = here.merge(anywhere)
        if merged.is_gone:
            deleted.add(post.id)
        else:
            kept.append(merged.apply(post) if merged.latest_edit else post)
    ranks = [source_rank(name, p.id, p.created_at) for p in posts.values() if p.parent_id is None]
    source_id = min(ranks)[-1] if ranks else None
    return EditedConversation(file, source_id, in_order(kept, source_id or ""), deleted)
