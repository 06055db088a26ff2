"""When each message of an archive is played."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from rumourwatch.inference.posts import Deletion, Edit, Message, Post
from rumourwatch.stream.feeds.found import Found
from rumourwatch.stream.monitor.expiry import is_real_date

_FIRST = datetime.min.replace(tzinfo=UTC)


class Slot(NamedTuple):
    """A message and its time."""

    at: datetime
    found: Found[Message]


def schedule(messages: Sequence[Found[Message]]) -> list[Slot]:
    """Put messages in time order, but keep a post with a wrong date near its conversation.

    Played in 1970 or 2099, it would find that conversation expired.
    """
    now = datetime.now(UTC)
    posts = [found.message for found in messages if isinstance(found.message, Post)]
    dated = [post for post in posts if is_real_date(post.created_at, now)]
    # A conversation begins with its oldest source or, if no source has a real date, oldest post.
    dated.sort(key=lambda post: (post.parent_id is not None, post.created_at), reverse=True)
    begins = {post.conversation_id: post.created_at for post in dated}

    def time_of(message: Message) -> datetime:
        if isinstance(message, Deletion):
            return message.deleted_at or _FIRST
        if isinstance(message, Edit):
            return message.edited_at
        start = begins.get(message.conversation_id, message.created_at)
        return max(start, message.created_at) if is_real_date(message.created_at, now) else start

    return sorted((Slot(time_of(found.message), found) for found in messages), key=_order)


def _order(slot: Slot) -> tuple[datetime, bool, bool, int, str]:
    """Within one instant: sources, then replies, then changes; each by id, numbers as numbers."""
    message = slot.found.message
    is_source = isinstance(message, Post) and message.parent_id is None
    return slot.at, not isinstance(message, Post), not is_source, len(message.id), message.id
