"""Screening old conversations against entries that are new, at a microsecond or two for most."""

from collections.abc import Iterable
from typing import NamedTuple

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.inference.factchecks.pairs import CheckedClaim
from rumourwatch.inference.factchecks.text import plain
from rumourwatch.inference.factchecks.wording import LEAST_CONTENT, Wording, language_of

Entry = tuple[str, bytes, bytes]
"""An id, a fact-check's JSON and its fingerprint."""


class Terms(NamedTuple):
    """The least that has to be kept of a text to tell that it cannot match something."""

    language: str
    terms: tuple[int, ...]
    least_shared: int
    """The first stage wants more than one term's weight, unless the text is very short."""


def terms_of(text: str, declared_language: str | None) -> Terms:
    """Give a source's terms, as the matcher would find them."""
    text = plain(text)
    wording = Wording(text, language_of(text, declared_language))
    return Terms(wording.language, tuple(wording.weights), 1 if wording.total < 2 else 2)


class NewestEntries:
    """A small matcher, with a test of its own that is far quicker than its first stage."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher.empty_copy()
        self.has_pages = False
        self._terms: set[int] = set()
        self._languages: set[str] = set()

    def add(self, entries: Iterable[Entry]) -> None:
        """Hold some more."""
        self.matcher.add(listed := list(entries))
        for _, record, _ in listed:
            checked = CheckedClaim(FactCheck.model_validate_json(record))
            self._terms.update(t for t, w in checked.whole.weights.items() if w >= LEAST_CONTENT)
            self._languages.add(checked.language)
            self.has_pages |= checked.factcheck.url is not None

    def shares_enough(self, text: Terms) -> bool:
        """Say whether a text could pass the first stage, which lets other languages through."""
        if self.matcher.name == "multilingual" and self._languages != {text.language}:
            return True
        return len(self._terms.intersection(text.terms)) >= text.least_shared
