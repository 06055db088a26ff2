"""Everything that a monitor remembers."""

from collections.abc import Iterable

from rumourwatch.inference.compact_posts import time_order
from rumourwatch.stream.monitor.conversation import Conversation
from rumourwatch.stream.monitor.notices import ChangeIndex, PostChanges
from rumourwatch.stream.monitor.outcome import Entry, Stored
from rumourwatch.stream.monitor.versions import StoredPost


class Memory:
    """The live conversations and notices, and the way from a post's id to its conversation."""

    def __init__(self) -> None:
        self.conversations: dict[str, Conversation] = {}
        self.notices = ChangeIndex()
        self.posts = 0
        self._home: dict[str, Conversation] = {}
        self._other_homes: dict[str, dict[Conversation, None]] = {}
        """For feeds whose ids are unique only within a conversation."""

    def __len__(self) -> int:
        return self.posts + len(self.notices)

    def conversation(self, conversation_id: str) -> Conversation:
        """Give a conversation, starting it if need be."""
        if (found := self.conversations.get(conversation_id)) is None:
            found = self.conversations[conversation_id] = Conversation(conversation_id)
        return found

    def index(self, post_id: str, conversation: Conversation) -> None:
        """Note that a conversation has gained a post."""
        self.posts += 1
        if self._home.setdefault(post_id, conversation) is not conversation:
            self._other_homes.setdefault(post_id, {})[conversation] = None

    def holders(self, post_id: str, conversation_id: str | None) -> list[Conversation]:
        """List the conversations that have a post: the one that is named, or else any."""
        if conversation_id is None:
            homes = [self._home.get(post_id), *self._other_homes.get(post_id, ())]
        else:
            homes = [self.conversations.get(conversation_id)]
        return [home for home in homes if home and post_id in home.held]

    def forget(self, subject: Conversation | PostChanges) -> None:
        """Drop what has expired."""
        if isinstance(subject, PostChanges):
            self.notices.remove(subject)
            return
        del self.conversations[subject.id]
        self.posts -= len(subject.held)
        for post_id in subject.held:
            if self._home.get(post_id) is subject:
                del self._home[post_id]
            else:
                del self._other_homes[post_id][subject]
                if not self._other_homes[post_id]:
                    del self._other_homes[post_id]

    def restore(self, stored: Iterable[Stored]) -> list[tuple[Conversation, StoredPost]]:
        """Take in what was stored, and list the replies that still wait beside their source."""
        entries = []
        for item in stored:
            if isinstance(item, PostChanges):
                self.notices.add(item)
            else:
                entries.append(item)
        sourced = {entry.conversation_id for entry in entries if entry.held.evidence}
        overdue = []
        for entry in sorted(entries, key=_order_of_assessment):
            conversation, held = self.conversation(entry.conversation_id), entry.held
            conversation.arrived = max(conversation.arrived, entry.arrived)
            self.index(held.post.id, conversation)
            if conversation.id not in sourced:
                conversation.held[held.post.id] = held
            elif not entry.moments:
                overdue.append((conversation, held._replace(receipt=None)))
            else:
                conversation.remember(held)
                conversation.episode = entry.episode
                for moment in entry.moments:
                    conversation.note(moment)
        return overdue


def _order_of_assessment(entry: Entry) -> tuple[object, ...]:
    return entry.moments[-1].revision if entry.moments else 0, time_order(entry.held.post)
