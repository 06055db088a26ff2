"""The numbers, dates and names in a text, each with the words around it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rumourwatch.inference.factchecks.numbers import calendar_words, number_at
from rumourwatch.inference.factchecks.wording import LEAST_CONTENT, Wording, fold

Kind = Literal["number", "code", "year", "month", "weekday", "name", "word"]
"""A code is the number in a name such as "P-700" or "5G", and counts nothing.

A word is a rare one with no capital, which may be a name that was typed in haste.
"""

_IN = "in at near outside across en em no na dans au im bei nel nella"
_THE = "the el la le l der die das dem den o il"
_LOCATIVES, _ARTICLES = frozenset(_IN.split()), frozenset(_THE.split())
_CODE = re.compile(r"(?<=[^\W\d])-?(\d+)|(\d+)[GD]\b")
_LEAST_RARE, _RARE_AS_A_NAME = 0.4, 0.8


class Detail(NamedTuple):
    """A number, date or name."""

    kind: Kind
    value: float
    """For a name or a word, its term."""
    written: str
    before: str
    after: tuple[str, ...]
    """The nearest words that have some weight, folded: one before it, and two after."""
    follows_in: bool
    """It follows a word such as "in" or "near", as a place does."""
    opens: bool
    """It is the first word and not rare, so its capital means nothing."""

    @property
    def is_figure(self) -> bool:
        """Whether it is a number or a date."""
        return self.kind not in ("name", "word")


def details_of(wording: Wording) -> list[Detail]:
    """List a text's details in order."""
    words = [fold(word) for word in wording.words]
    is_content = [wording.weights[term] >= LEAST_CONTENT for term in wording.sequence]

    def content(start: int, end: int) -> list[str]:
        return [words[n] for n in range(max(start, 0), min(end, len(words))) if is_content[n]]

    details = []
    for kind, value, start, end in _spans(wording, words):
        lead = [word for word in words[max(start - 2, 0) : start] if word not in _ARTICLES]
        before, after = content(start - 4, start)[-1:], tuple(content(end, end + 4)[:2])
        written, follows_in = " ".join(wording.words[start:end]), bool(_LOCATIVES & {*lead[-1:]})
        opens = start == 0 and wording.weights[wording.sequence[0]] < _RARE_AS_A_NAME
        details.append(Detail(kind, value, written, "".join(before), after, follows_in, opens))
    return details


def _spans(wording: Wording, words: list[str]) -> Iterator[tuple[Kind, float, int, int]]:
    end, calendar = 0, calendar_words(wording.language)
    codes = {one or other for one, other in _CODE.findall(wording.text)}
    for start, (word, term) in enumerate(zip(words, wording.sequence, strict=True)):
        if start < end:
            continue
        end, written, weight = start + 1, wording.words[start], wording.weights[term]
        if number := number_at(words, start, wording.language):
            value, end = number
            is_year = len(word) == 4 and word.isdecimal() and 1800 <= value <= 2100
            yield "year" if is_year else "code" if word in codes else "number", value, start, end
        elif word in calendar and (written.istitle() or word not in ("may", "march", "mar")):
            yield *calendar[word], start, end
        elif written[0].isupper() and weight >= LEAST_CONTENT:
            yield "name", term, start, end
        elif weight >= _LEAST_RARE:
            yield "word", term, start, end
