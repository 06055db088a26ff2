"""From a platform's items to messages: each chosen post once, in its conversation."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import Literal
from zlib import crc32

from pydantic_core import to_json

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Author, Deletion, Edit, Message, Post
from rumourwatch.inference.records import require_size
from rumourwatch.stream.feeds.found import Found
from rumourwatch.stream.feeds.platforms.items import (
    Departure,
    Faulty,
    Item,
    Removal,
    Sighting,
    Skip,
)
from rumourwatch.stream.intake.hiding import Hiding
from rumourwatch.stream.intake.ledger import Known, Ledger, Waiting
from rumourwatch.stream.intake.selection import Selection
from rumourwatch.stream.rejects import Place, Reject

Fate = Literal["post", "edit", "deletion", "rejected", Skip]
Result = Found[Message] | Reject
_PREFIXES = "at://", "mastodon:", "reddit:", "x:"
_TELL_OF_ACCOUNTS = "bluesky", "twitter"
"""The platforms that say when an account goes."""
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
        self.counts[_FATE_OF[type(messages[0])] if messages else no_news] += 1
        return [Found(message, file, line) for message in messages]

    def recall(self, message: Message) -> None:
        """Note a message that was passed on before this ledger began."""
        if isinstance(message, Post):
            now, author = time.time(), message.author or Author()
            author_id = author.id if message.platform in _TELL_OF_ACCOUNTS else None
            known = Known(message.conversation_id, False, _digest(message.text), None, author_id)
            self.ledger.follow(message.conversation_id, now)
            self.ledger.note(message.id, known._replace(copy=message.to_json()), now)
        else:
            self._hiding.recall(message)

    def give_up(self, before: float = inf) -> Iterator[Result]:
        """Take each parent that has not come for a source. If it is none, a monitor will say so."""
        for parent_id in self.ledger.missing_parents(before):
            for reply in self.ledger.release(parent_id):
                yield from self._place(reply, parent_id)

    def _messages(self, item: Message | Departure | Removal) -> Sequence[Message]:
        if isinstance(item, Removal):
            return self._hiding.take(item, even_if_unknown=self.selection.is_everything)
        if isinstance(item, Departure):
            # This hides any of its posts that are read later.
            self.ledger.note_removal(Removal(item.author_id, "deleted", item.at), time.time())
            gone = [Deletion.of(id, item.at) for id in self.ledger.posts_by(item.author_id)]
            return [message for deletion in gone for message in self._delete(deletion)]
        return self._delete(item) if isinstance(item, Deletion) and not item.reversible else [item]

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
                fate, messages = self._admit(post, conversation_id)
            except RecordError as error:
                yield from self.take(Faulty(to_json(post._asdict()), error), file, line)
                continue
            self.counts[fate] += 1
            yield from (Found(message, file, line) for message in messages)
            for id in filter(None, (post.id, post.alias)):
                ready += self.ledger.release(id)

    def _admit(self, post: Sighting, conversation_id: str) -> tuple[Fate, Sequence[Message]]:
        ledger, now = self.ledger, time.time()
        known = ledger.known(post.id) or Known(None)
        if post.alias:
            ledger.note(post.alias, Known(conversation_id, first_id=post.id), now)
        seen_at = post.seen_at or post.created_at
        if post.is_hidden:
            ledger.note_removal(Removal(post.id, "removed", seen_at), now)
        if known.digest is not None:
            changes = self._changes(post, known)
            return _FATE_OF[type(changes[0])] if changes else "repeat", changes
        is_deleted = post.is_deleted or known.is_deleted
        message = (post.blank() if is_deleted or post.is_hidden else post).to_post(conversation_id)
        require_size(copy := message.to_json())
        ledger.follow(conversation_id, now, has_replies=post.parent_id is not None)
        messages: list[Message] = [message]
        if is_deleted:
            ledger.note(post.id, Known(conversation_id, True, _digest(post.text)), now)
            messages.append(Deletion.of(post.id, None, conversation_id))
        elif not post.stands_in:
            known = _updated(known, post, copy)._replace(conversation_id=conversation_id)
            if ledger.is_removed(post.id, known):
                messages = [post.blank().to_post(conversation_id)]
                known = known._replace(visibility="shown")  # So that the blank is hidden too.
            messages += self._hiding.settle(post.id, known, post.created_at.timestamp())
        self._on_news(conversation_id)
        return "deletion" if isinstance(messages[-1], Deletion) else "post", messages

    def _changes(self, post: Sighting, known: Known) -> Sequence[Message]:
        """A later look has other counts of followers, and would pass for a rival version."""
        if known.is_deleted or post.is_deleted:
            return self._delete(Deletion.of(post.id))
        if post.stands_in:
            return []
        created_at, is_reworded = post.created_at.timestamp(), _digest(post.text) != known.digest
        if is_reworded and post.is_typed:
            raise RecordError("invalid", f"another row has the id {post.id} and another text")
        if post.is_hidden:
            return self._hiding.settle(post.id, known, created_at)
        edited_at = post.edited_at.timestamp() if post.edited_at else -inf
        is_edit = is_reworded and edited_at > (known.edited_at or -inf)
        shown_at = max(known.shown_at, (post.seen_at or post.created_at).timestamp())
        if known.visibility != "shown":
            if is_edit or not known.copy:
                require_size(copy := post.to_post(known.conversation_id or "").to_json())
                known = _updated(known, post, copy)
            return self._hiding.settle(post.id, known._replace(shown_at=shown_at), created_at)
        if not is_edit:
            if shown_at > known.shown_at:
                self.ledger.note(post.id, known._replace(shown_at=shown_at), time.time())
            return []
        require_size(copy := post.to_post(known.conversation_id or "").to_json())
        return [self._hiding.edit(post, _updated(known, post, copy))]

    def _delete(self, deletion: Deletion) -> list[Deletion]:
        """Pass a deletion on if its post was. A firehose has very many that concern nobody here."""
        known = self.ledger.known(deletion.id)
        if known is None or known.conversation_id is None:
            if self.selection.is_everything or not deletion.id.startswith(_PREFIXES):
                return [deletion]
            self.ledger.note(deletion.id, Known(None, is_deleted=True), time.time())
            return []
        if known.first_id:  # Deleting one version deletes them all.
            return self._delete(deletion.model_copy(update={"id": known.first_id}))
        if known.is_deleted:
            return []
        gone = Known(known.conversation_id, True, known.digest)
        self.ledger.note(deletion.id, gone, time.time())
        return [deletion.model_copy(update={"conversation_id": known.conversation_id})]


def _updated(known: Known, post: Sighting, copy: bytes) -> Known:
    """Make the record of a post agree with a look at it."""
    seen_at = 0 if post.is_hidden else (post.seen_at or post.created_at).timestamp()
    return known._replace(
        digest=_digest(post.text),
        edited_at=post.edited_at.timestamp() if post.edited_at else None,
        author_id=post.author_id if post.platform in _TELL_OF_ACCOUNTS else None,
        shown_at=max(known.shown_at, seen_at),
        copy=None if post.is_hidden else copy,
    )


def _digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))
