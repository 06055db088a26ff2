"""The monitor's own matcher, as the simulation drives it."""

from collections import deque
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rumourwatch.inference.factchecks.matcher import EncoderName, Matcher
from rumourwatch.stream.enrich.matching.conversations import ConversationMatcher
from rumourwatch.stream.factchecks.encoders import load_matcher
from rumourwatch.stream.stages import TriageChanges
from rumourwatch.stream.triage.events import Matched
from rumourwatch.stream.triage.matches import Query
from rumourwatch.stream.triage.schedule import HOUR


class Matching(NamedTuple):
    """Which matcher a run has, with an empty library."""

    encoder: EncoderName
    folder: Path | None = None
    seconds: float = HOUR
    """For how long each conversation is matched again after every verdict, which is slow."""

    def load(self) -> Matcher:
        """Load the encoder, once in each process, or raise `EncoderError`."""
        return _loaded(self.encoder, self.folder)


_loaded = cache(load_matcher)


class RecentMatcher:
    """Answers triage's queries at once, about new conversations and those just judged."""

    def __init__(self, matching: Matching) -> None:
        self._matcher, self._seconds = ConversationMatcher(matching.load()), matching.seconds
        self._followed_until: dict[str, float] = {}
        self._followed: deque[str] = deque()

    def answer(self, queries: Mapping[str, Query | None], now: float) -> list[Matched]:
        """Give the answers that have changed."""
        wanted: dict[str, Query | None] = {}
        while self._followed and self._followed_until[self._followed[0]] < now:
            wanted[self._followed.popleft()] = None
        for id, query in queries.items():
            if id not in self._followed_until:
                self._followed_until[id] = now + self._seconds
                self._followed.append(id)
            if now <= self._followed_until[id]:
                wanted[id] = query
            elif query and query.judged_claim:
                wanted[id] = query
                self._followed.appendleft(id)
        return self._matcher.exchange(TriageChanges((), wanted))
