"""The filter that chooses which conversations to follow."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from rumourwatch.inference.errors import SettingsError
from rumourwatch.inference.languages import is_foreign, primary_language
from rumourwatch.stream.config.feeds import FeedSettings
from rumourwatch.stream.sources.items import PlatformPost

_UNSPACED = "\u0e00"
"""From Thai upwards, most scripts have no spaces between words, or attach particles to them."""


@dataclass(frozen=True)
class Selection:
    """A filter for posts: any of the keywords or accounts, in one of the languages.

    With neither keywords nor accounts, only the language counts.
    """

    keywords: tuple[str, ...] = ()
    accounts: frozenset[str] = frozenset()
    """Ids, or handles as `account_name` spells them."""
    languages: frozenset[str] = frozenset()

    @staticmethod
    def of(settings: FeedSettings) -> "Selection":
        """Build the filter from `track`, `accounts` and `languages`."""
        accounts = frozenset(map(account_name, settings.accounts))
        return Selection(settings.track, accounts, frozenset(settings.languages))

    @property
    def is_everything(self) -> bool:
        """Whether nothing is left out."""
        return not (self.keywords or self.accounts or self.languages)

    def matches(self, post: PlatformPost, *, quotes_a_chosen_one: bool = False) -> bool:
        """Say whether a post is chosen."""
        if (self.keywords or self.accounts) and not quotes_a_chosen_one:
            is_named = self.accounts and (
                post.author_id in self.accounts or account_name(post.handle or "") in self.accounts
            )
            words = _folded(f"{post.text}\n.{post.headline}")
            if not (is_named or (self.keywords and self._pattern.search(words))):
                return False
        return not is_foreign(post.text, primary_language(post.language), self.languages)

    def quoted_keywords(self, searcher: str) -> list[str]:
        """Spell the keywords for a platform's own search, so that none is read as an operator."""
        if any(keyword.endswith("*") for keyword in self.keywords):
            raise SettingsError(f"track: {searcher} takes no *; list each form of the word")
        bare = (re.sub(r'["\\]', " ", keyword) for keyword in self.keywords)
        return [word if re.fullmatch(r"#\w+", word) else f'"{word}"' for word in bare]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(_whole_words(map(_folded, self.keywords))))


def account_name(handle: str) -> str:
    """Normalise a handle: lower case, with no @ or u/."""
    return handle.casefold().removeprefix("@").removeprefix("/").removeprefix("u/")


def alternatives(terms: Iterable[str], room: int) -> Iterator[str]:
    """Join terms with OR, into as many queries as it takes for each to fit."""
    query = ""
    for term in terms:
        if len(term) > room:
            raise SettingsError(f"track: {term:.40}... is too long to search for; shorten it")
        if len(longer := f"{query} OR {term}" if query else term) > room:
            yield query
            longer = term
        query = longer
    yield query


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold().replace("\u2019", "'")


def _whole_words(keywords: Iterable[str]) -> Iterable[str]:
    """Match `flood` in "#Flood!" and not in "floodlight". A last * matches any ending."""
    for keyword in keywords:
        words = keyword.removesuffix("*")
        first, *rest = map(re.escape, words.split())
        # The search is much quicker for a pattern that starts with a literal.
        start = rf"(?<!\w{first})" if words[0] < _UNSPACED and words[0].isalnum() else ""
        end = r"(?!\w)" if keyword[-1] < _UNSPACED and keyword[-1].isalnum() else ""
        yield r"\s+".join([first + start, *rest]) + end
