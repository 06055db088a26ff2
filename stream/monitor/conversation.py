"""What the monitor knows of one conversation."""

from datetime import UTC, datetime

from rumourwatch.inference.posts import Post, time_order
from rumourwatch.inference.scorer import Tally, Update
from rumourwatch.inference.tree import Tree
from rumourwatch.stream.monitor.alerts import Episode
from rumourwatch.stream.monitor.timeline import Moment, Timeline

_NO_EPISODE = Episode()
_NEVER = datetime.min.replace(tzinfo=UTC)


class Conversation:
    """A set of posts. Every conflict among them has a tie-break that ignores their order."""

    def __init__(self) -> None:
        self.source: Post | None = None
        self.posts: dict[str, Post] = {}
        """The version of each post that counts."""
        self.waiting: dict[bytes, Post] = {}
        """Replies that came before any source, by digest."""
        self.revision = 0
        self.as_of = _NEVER
        self.episode = _NO_EPISODE
        self.timeline: Timeline | None = None
        self._outranked: set[bytes] = set()
        self._cache: tuple[Tree, Tally] | None = None

    def has(self, post: Post) -> bool:
        """Say whether this very version of a post has come before."""
        if self.waiting and post.digest() in self.waiting:
            return True
        known = self.posts.get(post.id)
        return known is not None and (known == post or post.digest() in self._outranked)

    def release(self) -> list[Post]:
        """Hand over the waiting replies, oldest first, if their source has come."""
        if self.source is None or not self.waiting:
            return []
        released, self.waiting = sorted(self.waiting.values(), key=time_order), {}
        return released

    def accept(self, post: Post, max_depth: int) -> Update:
        """Take in a source, or a reply once there is a source, and say what to score."""
        replaced = self.posts.get(post.id)
        self.remember(post)
        source = self.source
        assert source is not None
        if self._cache is None:
            replies = (reply for reply in self.posts.values() if reply is not source)
            tree, tally = self._cache = Tree(source, max_depth, replies), Tally()
            return tally, tree.leaves()
        tree, tally = self._cache
        return tally, tree.add(post, replaced) if self.posts[post.id] is post else {}

    def remember(self, post: Post) -> None:
        """Add a post to the set, without scoring it."""
        self.revision += 1
        self.as_of = max(self.as_of, post.created_at)
        if (rival := self.posts.get(post.id)) is not None:
            winner, loser = sorted((rival, post), key=_rank)
            self._outranked.add(loser.digest())
            if winner is rival:
                return
        self.posts[post.id] = post
        if post.parent_id is None and (self.source is None or _rank(post) < _rank(self.source)):
            self.source, self._cache = post, None

    def note(self, conversation_id: str, moment: Moment) -> Moment:
        """Extend the timeline, and give its least uncertain moment."""
        if self.timeline is None:
            self.timeline = Timeline(
                conversation_id=conversation_id, least_uncertain=moment, moments=[]
            )
        self.timeline.add(moment)
        return self.timeline.least_uncertain


def _rank(post: Post) -> tuple[bool, bool, datetime, bytes]:
    """Order rival sources, or rival versions of one post. The first wins."""
    is_reply = post.parent_id is not None
    return is_reply, post.id != post.conversation_id, post.created_at, post.digest()
