"""A matcher whose entries change while conversations are being matched against it."""

from collections.abc import Sequence
from functools import lru_cache, partial

from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.inference.factchecks.questions import Match, Question
from rumourwatch.stream.enrich.matching.newest import Entry, NewestEntries, Terms
from rumourwatch.stream.enrich.matching.queries import CompactQuery
from rumourwatch.stream.monitor.citations import links_in

_MOST_CACHED = 10_000
_LEAST_NEW_CHANCE = 0.005
"""Of a new entry by itself. Under this, it would change no answer."""


class Index:
    """Asks a matcher only what is worth its cost, and each text once.

    It keeps the newest entries in a second matcher as well, so that old conversations can be
    screened against those alone.
    """

    def __init__(self, matcher: Matcher, count: int = 5) -> None:
        self.matcher = matcher
        self._newest: NewestEntries | None = None
        self._screen = lru_cache(_MOST_CACHED)(partial(_is_worth_matching, matcher))
        self._match = lru_cache(_MOST_CACHED)(lambda question: matcher.match(question, count))

    def nearest(self, question: Question, thorough: bool) -> Sequence[Match]:
        """List the entries that are nearest to a text, or none if the first stage finds none."""
        is_worth_it = len(self.matcher) and self._screen(question, thorough)
        return self._match(question) if is_worth_it else ()

    def note_change(self, added: Sequence[Entry] = ()) -> None:
        """Take note that the matcher has gained these entries, or lost some."""
        self._screen.cache_clear()
        self._match.cache_clear()
        if added:
            self._newest = self._newest or NewestEntries(self.matcher)
            self._newest.add(added)

    def may_match_newest(self, query: CompactQuery, terms: Terms, thorough: bool) -> bool:
        """Say whether a new entry may match a source, or be at an address that it links to."""
        if (newest := self._newest) is None:
            return False
        if newest.shares_enough(terms):
            question = query.question(hindsight=True)  # `nearest` will mind the dates.
            if newest.matcher.may_match(question, thorough=thorough) and any(
                match.chance >= _LEAST_NEW_CHANCE for match in newest.matcher.match(question, 1)
            ):
                return True
        urls = (*links_in(query.text, query.urls), *query.cited) if newest.has_pages else ()
        return any(map(newest.matcher.linked, urls))

    def forget_newest(self) -> None:
        """Take note that every conversation has been screened."""
        self._newest = None


def _is_worth_matching(matcher: Matcher, question: Question, thorough: bool) -> bool:
    return matcher.may_match(question, thorough=thorough) or any(
        map(matcher.linked, links_in(question.text, question.urls))
    )
