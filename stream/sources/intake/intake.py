"""From a platform's items to messages: each chosen post once, in its conversation."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import Literal, get_args

from pydantic_core import to_json

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Deletion, Edit, Message, Post
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.sources.intake.changes import ChangeDetector
from rumourwatch.stream.sources.intake.index import PostIndex, WaitingReply
from rumourwatch.stream.sources.intake.removals import RemovalTracker
from rumourwatch.stream.sources.items import (
    AccountDeletion,
    BadRecord,
    Item,
    PlatformPost,
    Removal,
    Skip,
)
from rumourwatch.stream.sources.located import LocatedMessage
from rumourwatch.stream.sources.selection import Selection

RecordFate = Literal["post", "edit", "deletion", "rejected", Skip]
FATES: tuple[RecordFate, ...] = get_args(RecordFate)
IntakeResult = LocatedMessage[Message] | Reject
_FATE_OF: dict[type, RecordFate] = {Post: "post", Edit: "edit", Deletion: "deletion"}


class Intake:
    """Every item is counted under exactly one fate, though a waiting reply only once it is placed.

    A chosen post's whole conversation is followed. `on_new_post` gets each conversation that has
    gained a post, and `on_orphan` of each parent that a reply has to wait for. `on_return` is
    for `RemovalTracker`. Hiding a post counts as a deletion, and restoring it as an edit.
    """

    def __init__(
        self,
        index: PostIndex,
        selection: Selection | None = None,
        on_new_post: Callable[[str], None] = lambda conversation_id: None,
        on_orphan: Callable[[str], None] = lambda parent_id: None,
        on_return: Callable[[str], None] = lambda conversation_id: None,
    ) -> None:
        self.index, self.selection = index, selection or Selection()
        self._on_new_post, self._on_orphan = on_new_post, on_orphan
        self._removals = RemovalTracker(index, on_return)
        self._detector = ChangeDetector(index, self._removals)
        self.counts: Counter[RecordFate] = Counter()

    def process(
        self, item: Item, file: str, line: int | None = None, *, chosen: bool = False
    ) -> Iterable[IntakeResult]:
        """Give what an item leads to. It is `chosen` if the platform was asked for it."""
        if isinstance(item, PlatformPost):
            conversation_id = self.index.followed(item.conversation_id or item.parent_id or "")
            if conversation_id or chosen or self._matches(item):
                return list(self._place(WaitingReply(item, file, line), conversation_id))
            item = "not_chosen"
        if isinstance(item, str):
            self.counts[item] += 1
            return ()
        if isinstance(item, BadRecord):
            self.counts["rejected"] += 1
            return [Reject.of(item.record, Place(file=file, line=line), item.error)]
        messages = self._messages(item)
        is_account = isinstance(item, AccountDeletion) or (
            isinstance(item, Removal) and item.is_account
        )
        no_news: RecordFate = "account" if is_account else "not_chosen"
        self.counts[_fate_of(messages) if messages else no_news] += 1
        return [LocatedMessage(message, file, line) for message in messages]

    def record_sent(self, message: Message) -> None:
        """Note a message that was passed on before this ledger began."""
        self._detector.record_sent(message)

    def release_orphans(self, before: float = inf) -> Iterator[IntakeResult]:
        """Take each parent that has not come for a source. If it is none, a monitor will say so."""
        for parent_id in self.index.missing_parents(before):
            for reply in self.index.release(parent_id):
                yield from self._place(reply, parent_id)

    def _messages(self, item: Message | AccountDeletion | Removal) -> Sequence[Message]:
        takes_all = self.selection.is_everything
        if isinstance(item, Removal):
            return self._removals.process(item, even_if_unknown=takes_all)
        if isinstance(item, AccountDeletion):
            return self._detector.delete_account(item)
        if isinstance(item, Deletion) and not item.reversible:
            return self._detector.delete(item, even_if_unknown=takes_all)
        return [item]

    def _matches(self, post: PlatformPost) -> bool:
        quotes = bool(post.quoted_id and self.index.followed(post.quoted_id))
        return self.selection.matches(post, quotes_a_chosen_one=quotes)

    def _place(self, first: WaitingReply, conversation_id: str | None) -> Iterator[IntakeResult]:
        """Admit a post, and then all that waited for it."""
        conversation_id = conversation_id or first.post.conversation_id
        if conversation_id is None:
            self.index.add_waiting(first, time.time())
            self._on_orphan(first.post.parent_id or "")
            return
        ready = deque([first])
        while ready:
            post, file, line = ready.popleft()
            try:
                messages = self._detector.messages_for(post, conversation_id)
            except RecordError as error:
                yield from self.process(BadRecord(to_json(post._asdict()), error), file, line)
                continue
            self.counts[_fate_of(messages) if messages else "repeat"] += 1
            if messages and isinstance(messages[0], Post):
                self._on_new_post(conversation_id)
            yield from (LocatedMessage(message, file, line) for message in messages)
            for id in filter(None, (post.id, post.alias)):
                ready += self.index.release(id)


def _fate_of(messages: Sequence[Message]) -> RecordFate:
    """A post that is gone at first sight counts as a deletion."""
    return "deletion" if isinstance(messages[-1], Deletion) else _FATE_OF[type(messages[0])]
