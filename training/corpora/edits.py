"""Conversations as the monitor would hold them after the last of some messages."""

from collections.abc import Sequence
from typing import NamedTuple

from rumourwatch.inference.posts import Message, Post
from rumourwatch.stream.monitor.changes import MergedChanges
from rumourwatch.stream.monitor.conversation import source_rank
from rumourwatch.stream.monitor.versions import StoredPost
from rumourwatch.stream.sources.located import LocatedMessage
from rumourwatch.training.corpora.conversations import in_order

_Amendments = dict[tuple[str | None, str], MergedChanges]
"""By conversation and post. A change that names no conversation applies in all of them."""


class EditedConversation(NamedTuple):
    """One conversation, with its edits made."""

    file: str
    source_id: str | None
    posts: list[Post]
    """The source first. Deleted posts are left out."""
    deleted: set[str]


def settle(messages: Sequence[LocatedMessage[Message]]) -> dict[str, EditedConversation]:
    """Merge repeats, rival versions, edits and deletions, whatever their order."""
    versions: dict[str, dict[str, Post]] = {}
    files: dict[str, str] = {}
    amendments: _Amendments = {}
    for message, file, _ in messages:
        if isinstance(message, Post):
            files.setdefault(message.conversation_id, file)
            posts = versions.setdefault(message.conversation_id, {})
            known = posts.get(message.id)
            posts[message.id] = _winner(known, message) if known else message
        else:
            key = message.conversation_id, message.id
            merged = amendments.get(key, MergedChanges()).merge(MergedChanges.of(message))
            # The digests only tell a live monitor of repeats, and copying them is quadratic.
            amendments[key] = merged._replace(edits=frozenset())
    return {name: _settle(name, posts, amendments, files[name]) for name, posts in versions.items()}


def _winner(known: Post, rival: Post) -> Post:
    held = StoredPost.of(known)
    winner = held.merge_version(StoredPost.of(rival))
    return (
        known if (winner.post, winner.packed_source) == (held.post, held.packed_source) else rival
    )


def _settle(
    name: str, posts: dict[str, Post], amendments: _Amendments, file: str
) -> EditedConversation:
    kept, deleted = [], set()
    for post in posts.values():
        here, anywhere = (
            amendments.get((scope, post.id), MergedChanges()) for scope in (name, None)
        )
        amendment = here.merge(anywhere)
        if amendment.is_gone:
            deleted.add(post.id)
        else:
            kept.append(amendment.apply(post) if amendment.latest_edit else post)
    ranks = [source_rank(name, p.id, p.created_at) for p in posts.values() if p.parent_id is None]
    source_id = min(ranks)[-1] if ranks else None
    return EditedConversation(file, source_id, in_order(kept, source_id or ""), deleted)
