"""Telling a user which fact-checks a run can match, so that no miss is silent."""

from contextlib import closing
from datetime import date

from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.factchecks.library import Library


def describe_library(settings: FactCheckSettings, first_day: date | None = None) -> list[str]:
    """Say what the library holds, and how much of it is later than an archive's first day."""
    if not (path := settings.library_path).exists():
        return []
    with closing(Library(path)) as library:
        size, is_dated = len(library), first_day and not settings.hindsight
        days = (each.date for each in library) if is_dated else ()
        later = sum(day > first_day for day in days if day and first_day)
    lines = [f"{size:,} in the library at {path}"] if size or settings.library else []
    if later:
        lines.append(
            f"{later:,} of them came out after the archive's first day, {first_day}. No post is "
            "matched to a later fact-check unless you add --hindsight"
        )
    return lines
