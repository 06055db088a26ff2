"""Edits and deletions by post id, kept in case their post comes later, or comes again."""

from collections.abc import Iterator
from typing import NamedTuple

from rumourwatch.stream.monitor.changes import MergedChanges
from rumourwatch.stream.monitor.versions import StoredPost


class PostChanges(NamedTuple):
    """The changes to one post. With no `conversation_id`, they apply wherever the id is found."""

    post_id: str
    conversation_id: str | None
    changes: MergedChanges
    arrived: float


class ChangeIndex:
    """Every `PostChanges` that a monitor remembers, by post id."""

    def __init__(self) -> None:
        self._by_post: dict[str, dict[str | None, PostChanges]] = {}
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[PostChanges]:
        return (record for own in self._by_post.values() for record in own.values())

    def changes(self, post_id: str, conversation_id: str | None) -> MergedChanges:
        """Give the changes recorded for exactly this post id and conversation id."""
        known = self._by_post.get(post_id, {}).get(conversation_id)
        return known.changes if known else MergedChanges()

    def add(self, record: PostChanges) -> list[PostChanges]:
        """Merge in a record, and list the records that this changed."""
        post_id, scope = record.post_id, record.conversation_id
        before = self.changes(post_id, scope)
        merged = before.merge(record.changes)
        own = self._by_post.setdefault(post_id, {})
        # A deletion also takes the text from the other records that may concern the same post.
        related = [n for n in (own.values() if scope is None else [own.get(None)]) if n]
        changed = []
        for other in related:
            merged, left = merged.erased_by(other.changes), other.changes.erased_by(merged)
            if left != other.changes and other.conversation_id != scope:
                changed.append(other._replace(changes=left))
        if merged != before:
            changed.append(record._replace(changes=merged))
        self._count += scope not in own
        own.update((each.conversation_id, each) for each in changed)
        return changed

    def apply(self, stored: StoredPost, conversation_id: str) -> StoredPost:
        """Apply the recorded changes to a post that has just arrived."""
        if own := self._by_post.get(stored.post.id):
            for record in filter(None, (own.get(None), own.get(conversation_id))):
                stored = stored.apply_changes(record.changes)
        return stored

    def remove(self, record: PostChanges) -> None:
        """Drop a record that has expired."""
        own = self._by_post[record.post_id]
        del own[record.conversation_id]
        self._count -= 1
        if not own:
            del self._by_post[record.post_id]
