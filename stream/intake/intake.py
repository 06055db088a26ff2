"""From a platform's items to messages: each chosen post once, in its conversation."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import Literal

from pydantic_core import to_json

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Deletion, Edit, Message, Post
from rumourwatch.stream.feeds.found import Found
from rumourwatch.stream.feeds.platforms.items import (
    Departure,
    Faulty,
    Item,
    Removal,
    Sighting,
    Skip,
)
from rumourwatch.stream.intake.admission import Admission
from rumourwatch.stream.intake.hiding import Hiding
from rumourwatch.stream.intake.ledger import Ledger, Waiting
from rumourwatch.stream.intake.selection import Selection
from rumourwatch.stream.rejects import Place, Reject

Fate = Literal["post", "edit", "deletion", "rejected", Skip]
Result = Found[Message] | Reject
_FATE_OF: dict[type, Fate] = {Post: "post", Edit: "edit", Deletion: "deletion"}


class Intake:
    """Every item is counted under exactly one fate, though a waiting reply only once it is placed.

    A chosen post's whole conversation is followed. `on_news` hears of each conversation that has
    gained a post, and `on_orphan` of each parent that a reply has to wait for. `Hiding` explains
    `on_return`. Hiding a post counts as a deletion, and restoring it as an edit.
    """

    def __init__(
        self,
        ledger: Ledger,
        selection: Selection | None = None,
        on_news: Callable[[str], None] = lambda conversation_id: None,
        on_orphan: Callable[[str], None] = lambda parent_id: None,
        on_return: Callable[[str], None] = lambda conversation_id: None,
    ) -> None:
        self.ledger, self.selection = ledger, selection or Selection()
        self._on_news, self._on_orphan = on_news, on_orphan
        self._hiding = Hiding(ledger, on_return)
        self._admission = Admission(ledger, self._hiding)
        self.counts: Counter[Fate] = Counter()

    def take(
        self, item: Item, file: str, line: int | None = None, *, chosen: bool = False
    ) -> Iterable[Result]:
        """Give what an item leads to. It is `chosen` if the platform was asked for it."""
        if isinstance(item, Sighting):
            conversation_id = self.ledger.followed(item.conversation_id or item.parent_id or "")
            if conversation_id or chosen or self._matches(item):
                return list(self._place(Waiting(item, file, line), conversation_id))
            item = "not_chosen"
        if isinstance(item, str):
            self.counts[item] += 1
            return ()
        if isinstance(item, Faulty):
            self.counts["rejected"] += 1
            return [Reject.of(item.record, Place(file=file, line=line), item.error)]
        messages = self._messages(item)
        is_account = isinstance(item, Departure) or (isinstance(item, Removal) and item.is_account)
        no_news: Fate = "account" if is_account else "not_chosen"
        self.counts[_fate_of(messages) if messages else no_news] += 1
        return [Found(message, file, line) for message in messages]

    def recall(self, message: Message) -> None:
        """Note a message that was passed on before this ledger began."""
        self._admission.recall(message)

    def give_up(self, before: float = inf) -> Iterator[Result]:
        """Take each parent that has not come for a source. If it is none, a monitor will say so."""
        for parent_id in self.ledger.missing_parents(before):
            for reply in self.ledger.release(parent_id):
                yield from self._place(reply, parent_id)

    def _messages(self, item: Message | Departure | Removal) -> Sequence[Message]:
        takes_all = self.selection.is_everything
        if isinstance(item, Removal):
            return self._hiding.take(item, even_if_unknown=takes_all)
        if isinstance(item, Departure):
            return self._admission.depart(item)
        if isinstance(item, Deletion) and not item.reversible:
            return self._admission.delete(item, even_if_unknown=takes_all)
        return [item]

    def _matches(self, post: Sighting) -> bool:
        quotes = bool(post.quoted_id and self.ledger.followed(post.quoted_id))
        return self.selection.matches(post, quotes_a_chosen_one=quotes)

    def _place(self, first: Waiting, conversation_id: str | None) -> Iterator[Result]:
        """Admit a post, and then all that waited for it."""
        conversation_id = conversation_id or first.sighting.conversation_id
        if conversation_id is None:
            self.ledger.hold(first, time.time())
            self._on_orphan(first.sighting.parent_id or "")
            return
        ready = deque([first])
        while ready:
            post, file, line = ready.popleft()
            try:
                messages = self._admission.admit(post, conversation_id)
            except RecordError as error:
                yield from self.take(Faulty(to_json(post._asdict()), error), file, line)
                continue
            self.counts[_fate_of(messages) if messages else "repeat"] += 1
            if messages and isinstance(messages[0], Post):
                self._on_news(conversation_id)
            yield from (Found(message, file, line) for message in messages)
            for id in filter(None, (post.id, post.alias)):
                ready += self.ledger.release(id)


def _fate_of(messages: Sequence[Message]) -> Fate:
    """A post that is gone at first sight counts as a deletion."""
    return "deletion" if isinstance(messages[-1], Deletion) else _FATE_OF[type(messages[0])]
