"""Numbers, months and weekdays as people write them. Words here are folded."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

from babel import Locale
from babel.localedata import exists

from rumourwatch.inference.factchecks.wording import fold


def _counted(words: str, start: int = 1, step: int = 1) -> dict[str, int]:
    """Number the words of a list. A slash parts two spellings."""
    return {
        word: start + step * n
        for n, spellings in enumerate(words.split())
        for word in spellings.split("/")
    }


# "One" is left out, since it is mostly an article or a pronoun.
_SMALL = {
    "en": "two three four five six seven eight nine ten eleven twelve/dozen thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    "es": "dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince",
    "pt": "dois/duas tres quatro cinco seis sete oito nove dez onze doze treze catorze quinze",
    "fr": "deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze",
    "de": "zwei drei vier funf sechs sieben acht neun zehn elf zwolf",
    "it": "due tre quattro cinque sei sette otto nove dieci undici dodici",
}
_TENS = {
    "en": "twenty thirty forty fifty sixty seventy eighty ninety",
    "es": "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
    "pt": "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
    "fr": "vingt trente quarante cinquante soixante",
    "de": "zwanzig dreissig vierzig funfzig sechzig siebzig achtzig neunzig",
    "it": "venti trenta quaranta cinquanta sessanta settanta ottanta novanta",
}
_SPELT = {
    language: _counted(small, start=2) | _counted(_TENS[language], start=20, step=10)
    for language, small in _SMALL.items()
}
_MULTIPLES = {"hundred": 100} | {
    word: 1000**power
    for word, power in _counted(
        "k/thousand/mil/mille/tausend/mila "
        "m/million/millions/millon/millones/milhao/milhoes/millionen/milione/milioni "
        "b/bn/billion/bilhao/bilhoes/milliard/milliards/milliarde/milliarden/miliardi trillion"
    ).items()
}
_GROUP_MARK = re.compile(r"[.,](?=\d{3}(?!\d))")
_DECIMAL = re.compile(r"\d{1,15}(?:\.\d+)?")


def number_at(words: Sequence[str], start: int, language: str) -> tuple[float, int] | None:
    """Read the number that begins at a word, if one does, and say where it ends."""
    word, end, spelt = words[start], start + 1, _SPELT.get(language, {})
    if word in spelt:
        value: float = spelt[word]
        unit = (spelt | {"one": 1}).get(words[end], 10) if end < len(words) else 10
        if value >= 20 and unit < 10:
            value, end = value + unit, end + 1
    elif word[:1].isdecimal():
        if not _DECIMAL.fullmatch(digits := _GROUP_MARK.sub("", word).replace(",", ".")):
            return None
        value = float(digits)
    else:
        return None
    for following in words[end : end + 2]:
        if following == "000":
            value *= 1000
        elif following in _MULTIPLES and not (following == "hundred" and value >= 100):
            value *= 10**6 if (following, language) == ("mil", "en") else _MULTIPLES[following]
        else:
            break
        end += 1
    return value, end


@cache
def calendar_words(language: str) -> dict[str, tuple[Literal["month", "weekday"], int]]:
    """Give a language's months and weekdays, with their numbers."""
    if not exists(language):
        return {}
    locale, widths = Locale(language), ("wide", "abbreviated") if language == "en" else ("wide",)
    months = (each for width in widths for each in locale.months["format"][width].items())
    days = locale.days["format"]["wide"].items()
    return {fold(name): ("month", n) for n, name in months} | {
        fold(name): ("weekday", n) for n, name in days
    }
