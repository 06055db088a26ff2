"""The conversations that people have judged, held so that others can be matched to them."""

from itertools import count
from typing import NamedTuple

from rumourwatch.inference.factchecks.factcheck import MAX_CLAIM, FactCheck
from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.inference.factchecks.questions import Question
from rumourwatch.stream.enrich.matching.index import Index

MAX_JUDGED = 20_000
"""Conversations. Beyond this the oldest is forgotten."""
_MOST_VERDICTS, _LEAST_CHANCE = 5, 0.01


class _Judged(NamedTuple):
    claim_id: str
    texts: tuple[str, ...]
    entry_ids: list[str]


class JudgedConversations:
    """Finds the judged claims that are nearest to a text. They stay here after they expire."""

    def __init__(self, matcher: Matcher) -> None:
        # A claim may have several entries, and those of the one that asks do not count.
        self.index = Index(matcher.empty_copy(), count=3 * _MOST_VERDICTS)
        self._judged: dict[str, _Judged] = {}
        self._conversation_of: dict[str, str] = {}
        """By the id of an entry."""
        self._numbers = count()

    def __len__(self) -> int:
        return len(self._judged)

    def claim_of(self, conversation_id: str) -> str | None:
        """Give the claim under which a conversation is held, if it is."""
        judged = self._judged.get(conversation_id)
        return judged.claim_id if judged else None

    def put(self, conversation_id: str, claim_id: str, *wordings: str | None) -> bool:
        """Hold a claim as a conversation and its verdict word it. Say whether that is news."""
        cut = (each[:MAX_CLAIM] for each in wordings if each)
        texts = tuple(text for text in cut if any(map(str.isalnum, text)))
        if (old := self._judged.get(conversation_id)) and old[:2] == (claim_id, texts):
            return False
        self.discard(conversation_id)
        if len(self._judged) >= MAX_JUDGED:
            self.discard(next(iter(self._judged)))
        matcher = self.index.matcher
        claims = [FactCheck(id=str(next(self._numbers)), claim=text) for text in texts]
        entries = [(each.id, each.to_json(), matcher.fingerprint(each)) for each in claims]
        matcher.add(entries)
        self.index.note_change(entries)
        self._judged[conversation_id] = _Judged(claim_id, texts, [each.id for each in claims])
        self._conversation_of.update((each.id, conversation_id) for each in claims)
        return True

    def discard(self, conversation_id: str) -> None:
        """Forget a conversation, if it is held."""
        if judged := self._judged.pop(conversation_id, None):
            self.index.matcher.remove(judged.entry_ids)
            self.index.note_change()
            for id in judged.entry_ids:
                del self._conversation_of[id]

    def nearest(self, conversation_id: str, question: Question, thorough: bool) -> dict[str, float]:
        """Give the nearest claims' ids and chances, the best first, by other conversations."""
        chances: dict[str, float] = {}
        for match in self.index.nearest(question, thorough) if self._judged else ():
            other = self._conversation_of[match.factcheck.id]
            is_near = other != conversation_id and match.chance >= _LEAST_CHANCE
            if is_near and len(chances) < _MOST_VERDICTS:
                chances.setdefault(self._judged[other].claim_id, match.chance)
        return chances
