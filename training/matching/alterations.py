"""Changing one detail of a post, so that its fact-check is no longer about it."""

import random
import re
from collections.abc import Callable, Iterator

_CHOICES = {
    "place": "Texas Florida California Ohio Michigan Georgia Virginia Alaska Oregon Arizona "
    "Chicago London Paris Boston Houston Seattle Germany France Canada Mexico Australia China "
    "Russia Japan Sweden India Brazil Iran Italy Egypt",
    "date": "January February April June July August September October November December",
}


def altered(text: str, claim: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    """Yield a text with another number, place and date in turn, where its claim has one too."""

    def swap(pattern: str, other: Callable[[str], str]) -> str | None:
        for found in re.findall(rf"(?<![\w.,])(?:{pattern})(?![\w]|[.,]\d)", claim):
            whole = re.compile(rf"(?<![\w.,]){found}(?![\w]|[.,]\d)")
            if whole.search(text):
                return whole.sub(other(found), text)
        return None

    def another(kind: str) -> str:
        return chance.choice([each for each in _CHOICES[kind].split() if each not in claim + text])

    swaps = {
        "number": swap(r"\d{1,3}(?:,\d{3})*", lambda n: f"{3 * int(n.replace(',', '')) + 1:,}"),
        "place": swap("|".join(_CHOICES["place"].split()), lambda _: another("place")),
        "date": swap("|".join(_CHOICES["date"].split()), lambda _: another("date"))
        or swap(r"(?:19|20)\d\d", lambda year: str(int(year) - 3)),
    }
    return ((kind, changed) for kind, changed in swaps.items() if changed)
