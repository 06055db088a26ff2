"""Telling which of a file's new rows are edits of rows that it no longer has."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches

from rumourwatch.inference.factchecks.factcheck import FactCheck, wording_of

_ALIKE, _RESPELT = 0.8, 0.6
"""Similarities from which two claims are alike, and two words are spellings of one."""
_MOST_COMPARED, _COMPARED_LENGTH = 100_000, 500
_PUNCTUATION = ".,;:!?\"'\u2018\u2019\u201c\u201d"


def alike_rows(
    new: list[FactCheck], gone: list[FactCheck]
) -> Iterator[tuple[FactCheck, FactCheck]]:
    """Pair new rows with gone ones of like wording and no other publisher, exact wordings first."""
    by_wording = defaultdict(list)
    for old in gone:
        by_wording[_key(old)].append(old)
    others = [each for each in new if _key(each) not in by_wording]
    pairs = [(each, _key(each)) for each in new if _key(each) in by_wording]
    if len(others) * len(by_wording) <= _MOST_COMPARED:
        for each in others:
            pairs += ((each, key) for key in get_close_matches(_key(each), by_wording, 5, _ALIKE))
    for each, key in pairs:
        yield from ((each, old) for old in by_wording[key] if _may_share_publisher(each, old))


def is_edit(new: FactCheck, old: FactCheck) -> bool:
    """Say whether two alike rows differ in no name or number, and their words only as typos do."""
    # Slow to import.
    from rumourwatch.inference.factchecks.details import details_of
    from rumourwatch.inference.factchecks.wording import Wording, language_of

    if new.page and old.page and new.page != old.page and new.date != old.date:
        return False  # The claim was checked twice.
    if wording_of(new.claim) == wording_of(old.claim):
        return True
    language = language_of(new.claim, new.language)
    was, now = ([word.strip(_PUNCTUATION) for word in each.claim.split()] for each in (old, new))
    for change, start, end, new_start, new_end in SequenceMatcher(None, was, now).get_opcodes():
        lost, added = " ".join(was[start:end]), " ".join(now[new_start:new_end])
        if wording_of(lost) == wording_of(added):
            continue
        # In a script with no capitals, any word may be a name.
        changed = f"{lost} {added}"
        if not changed.islower() or any(map(str.isdigit, changed)):
            return False
        if any(each.is_figure for each in details_of(Wording(changed, language))):
            return False
        if change == "replace" and SequenceMatcher(None, lost, added).ratio() < _RESPELT:
            return False
    return True


def _key(factcheck: FactCheck) -> str:
    return wording_of(factcheck.claim)[:_COMPARED_LENGTH]


def _may_share_publisher(new: FactCheck, old: FactCheck) -> bool:
    if new.site and old.site:
        return new.site == old.site
    return not (new.publisher and old.publisher) or new.is_by(old.publisher)
