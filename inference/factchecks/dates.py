"""The day on which a fact-check was published, however its publisher or a person wrote it."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

from dateutil import parser

_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)(?:$|[T ,Z+.])")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})\b")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d*)?")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)|^\d\d?[ -][^\W\d]{3,}[ -]\d\d$")
_MONTH = re.compile(r"[^\W\d]{3}|[月월]|[\u0900-\u0dff]")
_OTHER_DAYS = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)
_LANGUAGES = "en es pt fr de it nl pl tr ru uk ar hi bn id zh ja ko".split()  # noqa: SIM905
_LONGEST, _YEARS = 60, range(1900, 2200)


def day_of(value: object) -> date | None:
    """Give the day in the writer's own zone, or nothing where any part would be a guess."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    day = _parse(" ".join(text.split())) if len(text := str(value)) <= _LONGEST else None
    return day if day and day.year in _YEARS else None


@lru_cache(maxsize=16_384)
def _parse(text: str) -> date | None:
    with suppress(ValueError):
        if found := _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(int(found[1]), UTC).date()
        if (found := _YEAR_FIRST.match(text)) and (found[2] or text[:8].isdecimal()):
            return date(int(found[1]), int(found[3]), int(found[4]))
        if found := _YEAR_LAST.match(text):
            one, other, year = int(found[1]), int(found[3]), int(found[4])
            if found[2] == ".":  # Nobody who writes full stops puts the month first.
                return date(year, other, one)
            is_plain = one == other or max(one, other) > 12
            return date(year, min(one, other), max(one, other)) if is_plain else None
    return _with_named_month(text) if _YEAR.search(text) and _MONTH.search(text) else None


def _with_named_month(text: str) -> date | None:
    with suppress(ValueError, OverflowError):
        # A part that is missing would be taken from the default.
        one, other = (parser.parse(text, default=day, ignoretz=True) for day in _OTHER_DAYS)
        return one.date() if one.date() == other.date() else None
    import dateparser  # Slow, so it reads only what is not English.

    found = dateparser.parse(
        text, languages=_LANGUAGES, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    )
    return found.date() if found else None
