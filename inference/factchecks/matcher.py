"""The matcher: finds the fact-checks whose claim a text repeats."""

import re
from collections.abc import Iterable
from typing import Literal

import numpy as np

from rumourwatch.inference.factchecks.encoder import SentenceEncoder
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.questions import Match, Question

EncoderName = Literal["english", "multilingual", "none"]


class Matcher:
    """Holds some fact-checks in memory, and finds those nearest to a text. One thread at a time."""

    def __init__(self, name: EncoderName, encoder: SentenceEncoder | None) -> None:
        self.name, self._encoder = name, encoder
        self.version = f"{name}/0"
        """Names the encoder and the method. `fingerprint` gives the same while this is the same."""
        self._held: dict[str, tuple[FactCheck, bytes]] = {}

    def __len__(self) -> int:
        return len(self._held)

    def empty_copy(self) -> "Matcher":
        """Make a matcher that holds nothing, and shares this one's encoder and its cache."""
        return Matcher(self.name, self._encoder)

    def fingerprint(self, factcheck: FactCheck) -> bytes:
        """Encode a fact-check, which is slow. Several threads may call this at once."""
        return self._encoder(factcheck.claim).tobytes() if self._encoder else b""

    def add(self, entries: Iterable[tuple[str, bytes, bytes]]) -> None:
        """Hold fact-checks, each as its id, JSON and fingerprint, in place of any with that id."""
        for id, record, fingerprint in entries:
            self._held[id] = FactCheck.model_validate_json(record), fingerprint

    def remove(self, ids: Iterable[str]) -> None:
        """Forget any fact-checks that have these ids."""
        for id in ids:
            self._held.pop(id, None)

    def linked(self, url: str) -> list[FactCheck]:
        """List the fact-checks that an address leads to, however it is spelt."""
        return [each for each, _ in self._held.values() if each.url == url]

    def may_match(self, question: Question, *, thorough: bool = False) -> bool:
        """Say, with no encoder, whether `match` is worth its cost. `thorough` misses fewer."""
        words = _words(question.text)
        return any(len(words & _words(each.claim)) >= 2 for each, _ in self._held.values())

    def match(self, question: Question, count: int = 5) -> list[Match]:
        """List the nearest fact-checks, the best first. Those that it links to come first."""
        urls = [*question.urls, *re.findall(r"https?://\S+", question.text)]
        found = [Match(f, 1, True, "denies", "link") for url in urls for f in self.linked(url)]
        words = _words(question.text)
        vector = self._encoder(question.text) if self._encoder and self._held else None
        for each, print_ in self._held.values():
            if question.asked_on and each.date and each.date > question.asked_on:
                continue
            own = _words(each.claim)
            score = len(words & own) / max(len(own), 1)
            if vector is not None:
                score = max(float(vector @ np.frombuffer(print_, "f4")), 0)
            if all(each.id != other.factcheck.id for other in found[: len(urls)]):
                found.append(Match(each, round(score, 3), score >= 0.7))
        return sorted(found, key=lambda match: -match.chance)[:count]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
