"""Telling a claim from one that is worded alike, but has another number, date, place or name."""

from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product

from rumourwatch.inference.factchecks.details import Detail, details_of
from rumourwatch.inference.factchecks.pairs import CheckedClaim, share_meant
from rumourwatch.inference.factchecks.places import overlap, places_in
from rumourwatch.inference.factchecks.wording import Wording, fold, word_vector

_ALIKE, _SAME = 0.3, 0.7
"""Cosines of word vectors: two people, or two words for a death, are alike; two spellings, same."""
_CLOSE = 0.5
"""The share of each other's words from which a text restates a claim, and adds little."""
_SHORT_CLAIM = 14
_VERBATIM, _MOST_YEARS_APART = 0.75, 15
_details = lru_cache(maxsize=128)(details_of)
_places = lru_cache(maxsize=128)(places_in)


def difference(text: Wording, checked: CheckedClaim) -> str | None:
    """Say what a text has in place of one of the claim's details, such as "40, not 12".

    A detail that is only added or left out is no difference, but for the count in a short claim.
    """
    claim, ours = checked.claim, _details(checked.claim)
    missing = [each for each in ours if each.kind != "word" and not _is_in(each, text)]
    added = [d for d in _details(text) if not (_is_in(d, claim) or _is_in(d, checked.title))]
    is_translated = text.language != claim.language
    if is_translated:
        is_close = len(text.words) <= 2 * len(claim.words)
    else:
        restated = max(share_meant(claim, text), share_meant(checked.title, text))
        is_close = min(share_meant(text, checked.whole), restated) >= _CLOSE
    for lost, new in product(missing, added):
        if lost.is_figure and lost.kind == new.kind:
            is_only = not any(each.kind == lost.kind and each not in missing for each in ours)
            is_swap = _is_other_figure(lost, new, is_only, is_close)
        elif lost.is_figure or new.is_figure or new.value in checked.whole.weights:
            continue
        else:
            is_swap = _is_other_name(lost, new, is_close) and not (
                is_translated or _are_known_places(lost, new, text, claim)
            )
        if is_swap:
            return f"{new.written}, not {lost.written}"
    return (
        _other_place(text, checked, is_close)
        or _other_subject(text, checked, missing, added)
        or _count_left_out(claim, missing, ours)
    )


def _count_left_out(claim: Wording, missing: list[Detail], ours: list[Detail]) -> str | None:
    """The point of "12 died at the docks" is its number. Without one, a text is about the docks."""
    counts = [each for each in ours if each.kind == "number"]
    if counts and len(claim.words) <= _SHORT_CLAIM and all(each in missing for each in counts):
        return f"no mention of {counts[0].written}"
    return None


def _is_other_figure(lost: Detail, new: Detail, is_only: bool, is_close: bool) -> bool:
    """Say whether two figures count or date one thing. `is_only`: the texts share no other."""
    if lost.kind == "code":
        return lost.before == new.before
    if lost.kind != "number":
        apart = abs(lost.value - new.value)
        # A fact-check often comes in the month after a post, or names a year of its own.
        is_near = apart <= _MOST_YEARS_APART if lost.kind == "year" else apart not in (1, 11)
        return _shared_neighbours(lost, new) > 0 or (is_only and (is_near or is_close))
    counted = product(lost.after[:1], new.after[:1])
    return (
        (is_only and is_close)
        or "" != lost.before == new.before
        or any(_similarity(one, other) >= _ALIKE for one, other in counted)
    )


def _is_other_name(lost: Detail, new: Detail, is_close: bool) -> bool:
    """Say whether one name stands where the other did, though no list may know either."""
    similarity, are_places = (
        _similarity(lost.written, new.written),
        lost.follows_in and new.follows_in,
    )
    if similarity >= _SAME or not lost.written.istitle():
        return False
    in_its_place = _shared_neighbours(lost, new) + are_places
    signs = in_its_place and in_its_place + (similarity >= _ALIKE) + is_close
    are_names = new.written.istitle() and not (lost.opens or new.opens)
    return signs + (are_names and are_places) >= 3 and (are_names or are_places)


def _other_subject(
    text: Wording, checked: CheckedClaim, missing: list[Detail], added: list[Detail]
) -> str | None:
    """Find names that are all that is changed, in a text that else has the claim's own words."""
    claim = checked.claim
    lost, new = (
        [d for d in details if d.kind == "name" and d.written.istitle() and not d.opens]
        for details in (missing, added)
    )
    new = [each for each in new if each.value not in checked.whole.weights]
    if not (0 < len(lost) <= 2 and 0 < len(new) <= 2):
        return None
    rest = claim.total - sum(claim.weights[int(each.value)] for each in lost)
    if claim.shared(text) < _VERBATIM * rest or _are_known_places(lost[0], new[0], text, claim):
        return None
    if _shared_neighbours(lost[0], new[0]) or _shared_neighbours(lost[-1], new[-1]):
        return ", not ".join(" ".join(each.written for each in names) for names in (new, lost))
    return None


def _are_known_places(lost: Detail, new: Detail, text: Wording, claim: Wording) -> bool:
    return any(lost.written in name for name in _places(claim)) and any(
        new.written in name for name in _places(text)
    )


def _other_place(text: Wording, checked: CheckedClaim, is_close: bool) -> str | None:
    """Find a place of the claim's that the text lacks, and one of the text's that is elsewhere."""
    ours = _places(checked.claim)
    theirs = _places(text) if ours else {}
    added = {name: place for name, place in theirs.items() if place not in ours.values()}
    if len(added) < len(theirs) and not is_close:
        return None
    words = " ".join(map(fold, text.words))
    known = [place for place in _places(checked.whole).values() if place not in theirs.values()]
    lost = [
        name
        for name, place in ours.items()
        if place in known
        and not (len(name) > 5 and fold(name) in words)  # As in "Londoners".
        and not any(overlap(place, each) for each in added.values())
    ]
    for name, place in added.items() if lost else ():
        if not (any(overlap(place, each) for each in known) or name in _places(checked.whole)):
            return f"{name}, not {lost[0]}"
    return None


def _shared_neighbours(one: Detail, other: Detail) -> int:
    pairs = (one.before, other.before), ("".join(one.after[:1]), "".join(other.after[:1]))
    return sum(bool(a) and a[:5] == b[:5] for a, b in pairs)


def _similarity(one: str, other: str) -> float:
    return float(word_vector(one.title()) @ word_vector(other.title()))


def _is_in(detail: Detail, wording: Wording) -> bool:
    if detail.is_figure:
        return any(_are_equal(detail, each) for each in _details(wording) if each.is_figure)
    name = fold(detail.written)
    return detail.value in wording.weights or (
        detail.kind == "name"
        and any(_are_one_name(name, fold(each.written)) for each in _details(wording))
    )


def _are_one_name(one: str, other: str) -> bool:
    """Allow for a name that is shortened, as "Sen", or misspelt."""
    short, long = sorted((one, other), key=len)
    if len(short) < 3 or long.startswith(short):
        return len(short) >= 3
    is_near = len(long) - len(short) <= 1 and len(set(one) ^ set(other)) <= 2
    return is_near and SequenceMatcher(None, one, other).ratio() > 0.8


def _are_equal(one: Detail, other: Detail) -> bool:
    """Take a large round number for any that is within a tenth of it."""
    if one.kind != other.kind:
        return {one.kind, other.kind} <= {"number", "code", "year"} and one.value == other.value
    low, high = sorted((one.value, other.value))
    is_round = any(len(f"{each:.0f}".rstrip("0")) <= 2 and each >= 100 for each in (low, high))
    return low == high or (one.kind == "number" and is_round and high <= 1.1 * low)
