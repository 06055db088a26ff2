"""From a platform's items to messages: each chosen post once, in its conversation."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from math import inf
from typing import Literal
from zlib import crc32

from pydantic_core import to_json

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Author, Deletion, Edit, Message, Post
from rumourwatch.inference.records import require_size, validate
from rumourwatch.stream.feeds.found import Found
from rumourwatch.stream.feeds.platforms.items import Departure, Faulty, Item, Sighting, Skip
from rumourwatch.stream.intake.ledger import Known, Ledger, Waiting
from rumourwatch.stream.intake.selection import Selection
from rumourwatch.stream.rejects import Place, Reject

Fate = Literal["post", "edit", "deletion", "rejected", Skip]
Result = Found[Message] | Reject
_PREFIXES = "at://", "mastodon:", "reddit:", "x:"
_FATE_OF: dict[type, Fate] = {Post: "post", Edit: "edit", Deletion: "deletion"}


class Intake:
    """Every item is counted under exactly one fate, though a waiting reply only once it is placed.

    A chosen post's whole conversation is followed. `on_news` hears of each conversation that has
    gained a post, and `on_orphan` of each parent that a reply has to wait for.
    """

    def __init__(
        self,
        ledger: Ledger,
        selection: Selection | None = None,
        on_news: Callable[[str], None] = lambda conversation_id: None,
        on_orphan: Callable[[str], None] = lambda parent_id: None,
    ) -> None:
        self.ledger, self.selection = ledger, selection or Selection()
        self._on_news, self._on_orphan = on_news, on_orphan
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
        if isinstance(item, Departure):
            gone = [Deletion.of(id, item.at) for id in self.ledger.posts_by(item.author_id)]
            messages: list[Message] = [m for deletion in gone for m in self._delete(deletion)]
            self.counts["deletion" if messages else "account"] += 1
        else:
            messages = [*self._delete(item)] if isinstance(item, Deletion) else [item]
            self.counts[_FATE_OF[type(item)] if messages else "not_chosen"] += 1
        return [Found(message, file, line) for message in messages]

    def recall(self, message: Message) -> None:
        """Note a message that was passed on before this ledger began."""
        if isinstance(message, Post):
            now, author = time.time(), message.author or Author()
            author_id = author.id if message.platform == "bluesky" else None
            known = Known(message.conversation_id, False, _digest(message.text), None, author_id)
            self.ledger.follow(message.conversation_id, now)
            self.ledger.note(message.id, known, now)

    def give_up(self, before: float = inf) -> Iterator[Result]:
        """Take each parent that has not come for a source. If it is none, a monitor will say so."""
        for parent_id in self.ledger.missing_parents(before):
            for reply in self.ledger.release(parent_id):
                yield from self._place(reply, parent_id)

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

    def _admit(self, post: Sighting, conversation_id: str) -> tuple[Fate, list[Message]]:
        """A later look has other counts of followers, and would pass for a rival version."""
        ledger, now = self.ledger, time.time()
        known = ledger.known(post.id) or Known(None)
        digest = _digest(post.text)
        edited_at = post.edited_at.timestamp() if post.edited_at else None
        if post.alias:
            ledger.note(post.alias, Known(conversation_id, first_id=post.id), now)
        if known.digest is not None:
            if known.is_deleted:
                return "repeat", []
            if post.is_deleted:
                return "deletion", [*self._delete(Deletion.of(post.id))]
            if digest != known.digest and post.is_typed:
                raise RecordError("invalid", f"another row has the id {post.id} and another text")
            if digest == known.digest or (edited_at or -inf) <= (known.edited_at or -inf):
                return "repeat", []
            fields = {"action": "edit", "conversation_id": known.conversation_id}
            edit = validate(Edit, post._asdict() | fields)
            require_size(edit.to_json())
            ledger.note(post.id, known._replace(digest=digest, edited_at=edited_at), now)
            return "edit", [edit]
        is_gone = post.is_deleted or known.is_deleted
        message = (post.blank() if is_gone else post).to_post(conversation_id)
        require_size(message.to_json())
        ledger.follow(conversation_id, now, has_replies=post.parent_id is not None)
        # Only Bluesky says when an account goes.
        author_id = post.author_id if post.platform == "bluesky" and not is_gone else None
        if not post.stands_in:
            ledger.note(post.id, Known(conversation_id, is_gone, digest, edited_at, author_id), now)
        self._on_news(conversation_id)
        if is_gone:
            return "deletion", [message, Deletion.of(post.id, None, conversation_id)]
        return "post", [message]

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


def _digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))
