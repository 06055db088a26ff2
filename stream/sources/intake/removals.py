"""Turning reversible removals into the messages that hide and restore posts."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

from rumourwatch.inference.posts import Change, Deletion, Edit, Post
from rumourwatch.inference.records import validate
from rumourwatch.stream.monitor.changes import MergedChanges
from rumourwatch.stream.sources.intake.index import IndexedPost, PostIndex
from rumourwatch.stream.sources.items import PlatformPost, Removal

_STEP_SECONDS = 0.001
_LAST = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


class RemovalTracker:
    """Hides a post while any removal of it or its account stands, and then restores it.

    `on_return` is called with each conversation that must be fetched to restore a post.
    """

    def __init__(self, index: PostIndex, on_return: Callable[[str], None]) -> None:
        self._index, self._on_return = index, on_return

    def process(self, removal: Removal, *, even_if_unknown: bool) -> list[Change]:
        """List what a removal, or its lifting, changes."""
        index, now = self._index, time.time()
        if (named := index.get(removal.subject)) and named.first_id:
            removal = removal._replace(subject=named.first_id)
        index.put_removal(removal, now)
        at, changes = removal.at.timestamp() if removal.at else None, []
        for id in index.posts_by(removal.subject) if removal.is_account else [removal.subject]:
            if known := index.get(id):
                changes += self.sync_visibility(id, known, at or 0)
            elif even_if_unknown:  # A monitor may have it from elsewhere.
                changes += self.sync_visibility(id, IndexedPost(None), at or now)
        return changes

    def sync_visibility(self, id: str, known: IndexedPost, at: float) -> list[Change]:
        """Index a post, and list any change that hides or restores it, dated `at` or later."""
        if known.is_deleted:
            return []
        at = _after(known, at)
        when, changes = datetime.fromtimestamp(at, UTC), list[Change]()
        if self._index.is_removed(id, known):
            if known.visibility == "shown":
                changes.append(Deletion.of(id, when, known.conversation_id, reversible=True))
            known = known._replace(visibility="hidden")
        elif known.visibility != "shown" and known.copy:
            changes.append(Edit.restoring(Post.model_validate_json(known.copy), when))
            known = known._replace(visibility="shown")
        elif known.visibility == "hidden" and known.conversation_id:
            self._on_return(known.conversation_id)
            known = known._replace(visibility="returning")
        self._index.put(id, known._replace(changed_at=at) if changes else known, time.time())
        return changes

    def edit(self, post: PlatformPost, known: IndexedPost) -> Edit:
        """Index an edit and give its message, dated after any restoration so that it wins."""
        fields = post._asdict() | {"action": "edit", "conversation_id": known.conversation_id}
        if known.changed_at:
            known = known._replace(changed_at=_after(known, 0))
            fields["edited_at"] = datetime.fromtimestamp(known.changed_at, UTC)
        self._index.put(post.id, known, time.time())
        return validate(Edit, fields)

    def record_sent(self, change: Change) -> None:
        """Index a change that was sent before this index was created."""
        if (known := self._index.get(change.id)) is None or known.is_deleted:
            return
        amendment = MergedChanges.of(change)
        if known.copy and amendment.latest_edit:
            copy = amendment.apply(Post.model_validate_json(known.copy)).to_json()
            known = known._replace(copy=copy)
        if amendment.deleted:
            known = IndexedPost(known.conversation_id, True, known.digest)
        elif amendment.hidden_at:
            known = known._replace(visibility="hidden", changed_at=amendment.hidden_at.timestamp())
        elif amendment.restoration:
            at = amendment.restoration.at.timestamp()
            known = known._replace(visibility="shown", changed_at=at)
        self._index.put(change.id, known, time.time())


def _after(known: IndexedPost, at: float) -> float:
    """Date a change after a post's last, so that monitors end up agreeing with the index."""
    return min(max(at, max(known.changed_at, known.edited_at or 0) + _STEP_SECONDS), _LAST)
