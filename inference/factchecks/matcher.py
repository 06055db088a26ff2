"""The matcher: finds the fact-checks whose claim a text repeats. docs/matching.md explains it."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from rumourwatch.inference.arrays import Doubles, Flags, Floats
from rumourwatch.inference.claims.features import Attitude
from rumourwatch.inference.factchecks import index
from rumourwatch.inference.factchecks.attitude import attitude_to
from rumourwatch.inference.factchecks.decision import (
    MATCHED,
    Comparison,
    Decision,
    rivalry_features,
    shipped_decisions,
)
from rumourwatch.inference.factchecks.differences import difference
from rumourwatch.inference.factchecks.encoder import SentenceEncoder
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.pairs import CheckedClaim, pair_features
from rumourwatch.inference.factchecks.questions import Match, Question
from rumourwatch.inference.factchecks.text import links_in, page_key, parts_of, plain
from rumourwatch.inference.factchecks.wording import Wording, language_of

EncoderName = Literal["english", "multilingual", "none"]

_METHOD = 1
"""Raise it whenever a fingerprint would come out differently."""
_CANDIDATES, _BY_MEANING_ALONE, _MOST_PARTS, _MOST_PARTS_ACROSS = 10, 3, 6, 24
_WORDS_WEIGHT = 1.2
_SAME_CLAIM = 0.75
"""The cosine from which two fact-checks are taken for one claim, and so are not rivals."""
_WORTH_MATCHING, _WORTH_IF_THOROUGH = 0.7, 0.5
_WORTH_A_CLOSE_LOOK = {"words": 0.2, "english": 0.7, "multilingual": 0.7, "across_languages": 0.5}
"""The nearness under which a pair is no match anyway, so its details are not compared."""
_LONGEST_TOTAL = 12
_CACHED = 2048


class Candidate(NamedTuple):
    """A fact-check that the first stage found, with the part of the text that is nearest to it."""

    checked: CheckedClaim
    part: Wording
    comparison: Comparison
    features: list[float]
    differs: str | None


class Candidates(NamedTuple):
    """All that the decision about one text rests on."""

    whole: Wording
    each: list[Candidate]
    are_rivals: Flags
    """Whether one [candidates] has the other [candidates] as a rival."""
    library_size: int

    def chances(self, decisions: dict[Comparison, Decision]) -> Doubles:
        """Give each candidate's calibrated chance."""
        own = [decisions[each.comparison] for each in self.each]
        pairs = list(zip(own, self.each, strict=True))
        scores = np.array([decision.score(np.array(each.features)) for decision, each in pairs])
        rivalry = rivalry_features(scores, self.are_rivals, self.library_size)
        return np.array(
            [
                d.chance(row, np.array(bool(c.differs)))
                for (d, c), row in zip(pairs, rivalry, strict=True)
            ]
        )


class Matcher:
    """Holds some fact-checks in memory, and finds those nearest to a text. One thread at a time."""

    def __init__(self, name: EncoderName, encoder: SentenceEncoder | None) -> None:
        self.name, self._encoder = name, encoder
        self.version = f"{encoder.name if encoder else name}/{_METHOD}"
        """Names the encoder and the method. `fingerprint` gives the same while this is the same."""
        self._index = index.FactCheckIndex()
        self._records: list[bytes] = []
        self._row_of: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._row_of)

    def empty_copy(self) -> "Matcher":
        """Make a matcher that holds nothing, and shares this one's encoder and its cache."""
        return Matcher(self.name, self._encoder)

    def fingerprint(self, factcheck: FactCheck) -> bytes:
        """Encode a fact-check, which is slow. Several threads may call this at once."""
        checked = CheckedClaim(factcheck)
        vector = self._encoder(checked.headline) if self._encoder else None
        day = factcheck.date.toordinal() if factcheck.date else 0
        return index.pack(vector, checked.whole, day, page_key(factcheck.url or ""))

    def add(self, entries: Iterable[tuple[str, bytes, bytes]]) -> None:
        """Hold fact-checks, each as its id, JSON and fingerprint, in place of any with that id."""
        listed = list(entries)
        rows = self._index.add([fingerprint for *_, fingerprint in listed])
        for row, (id, record, _) in zip(rows, listed, strict=True):
            self.remove([id])
            self._row_of[id] = row
            self._records.append(record)

    def remove(self, ids: Iterable[str]) -> None:
        """Forget any fact-checks that have these ids."""
        for id in ids:
            if (row := self._row_of.pop(id, None)) is not None:
                self._index.remove(row)
                self._records[row] = b""

    def linked(self, url: str) -> list[FactCheck]:
        """List the fact-checks that an address leads to, however it is spelt."""
        return [_checked(self._records[row]).factcheck for row in self._index.at(page_key(url))]

    def may_match(self, question: Question, *, thorough: bool = False) -> bool:
        """Say, with no encoder, whether `match` is worth its cost. `thorough` misses fewer."""
        if not self._row_of:
            return False
        whole = _wording(question.text, question.language)
        if self._crosses_languages(whole):
            return True
        least = _WORTH_IF_THOROUGH if thorough else _WORTH_MATCHING
        return self._overlap(whole, _day(question)) >= least

    def match(self, question: Question, count: int = 5) -> list[Match]:
        """List the nearest fact-checks, the best first. Those that it links to come first."""
        found: dict[str, Match] = {}
        for url in dict.fromkeys([*question.urls, *links_in(question.text)]):
            for each in self.linked(url):
                attitude: Attitude = "asserts" if each.finding == "true" else "denies"
                found[each.id] = Match(each, 1.0, True, attitude, "link")
        candidates = self.candidates(question, max(count, _CANDIDATES))
        chances = candidates.chances(shipped_decisions())
        for n in np.argsort(-chances, kind="stable")[:count]:
            checked, part, _, _, differs = candidates.each[n]
            if checked.factcheck.id not in found:
                chance = round(float(chances[n]), 4)
                attitude = attitude_to(part, candidates.whole, checked)
                found[checked.factcheck.id] = Match(
                    checked.factcheck, chance, chance >= MATCHED, attitude, differs=differs
                )
        return list(found.values())[:count]

    def candidates(self, question: Question, count: int = _CANDIDATES) -> Candidates:
        """Run the first stage, and compare the text with each fact-check that it finds."""
        whole, day = _wording(question.text, question.language), _day(question)
        allowed = np.flatnonzero(self._index.published_by(day))
        if not (whole.words and len(allowed)):
            return Candidates(whole, [], np.zeros((0, 0), bool), len(allowed))
        cut = [Wording(each, whole.language) for each in parts_of(whole.text)]
        parts = [whole, *self._best_parts(cut, whole, day)]
        cosines = self._cosines(parts)
        nearness = cosines + _WORDS_WEIGHT * np.array([self._lexical(each) for each in parts])
        rows = _highest(nearness.max(0), allowed, count)
        if self._crosses_languages(whole):
            rows = list(dict.fromkeys(rows + _highest(cosines.max(0), allowed, _BY_MEANING_ALONE)))
        each = []
        for row, n in zip(rows, nearness[:, rows].argmax(0), strict=True):
            checked, part = _checked(self._records[row]), parts[n]
            comparison = self._comparison(part, checked)
            is_near = nearness[n, row] >= _WORTH_A_CLOSE_LOOK[comparison]
            differs = difference(part, checked) if is_near else None
            features = pair_features(part, checked, float(cosines[n, row]), len(cut))
            each.append(Candidate(checked, part, comparison, features, differs))
        return Candidates(whole, each, self._rivals(rows, each), len(allowed))

    def _crosses_languages(self, text: Wording) -> bool:
        return self.name == "multilingual" and bool(self._index.languages - {text.language})

    def _comparison(self, text: Wording, checked: CheckedClaim) -> Comparison:
        if self.name == "multilingual":
            return "multilingual" if text.language == checked.language else "across_languages"
        # To the English encoder, any two texts in another language are alike.
        is_english = self.name == "english" and text.language == checked.language == "en"
        return "english" if is_english else "words"

    def _best_parts(self, parts: list[Wording], whole: Wording, day: int) -> list[Wording]:
        most = _MOST_PARTS_ACROSS if self._crosses_languages(whole) else _MOST_PARTS
        return sorted(parts, key=lambda part: -self._overlap(part, day))[:most]

    def _overlap(self, text: Wording, day: int) -> float:
        """Score the fact-check that shares most with a text. Its length counts only a little."""
        rows, shared = self._index.sharing(text, day)
        lengths = (self._index.totals[rows] + 1) * (min(text.total, _LONGEST_TOTAL) + 1)
        return float((shared / np.sqrt(np.sqrt(lengths))).max(initial=0))

    def _lexical(self, text: Wording) -> Floats:
        """Give the cosine of a text's words with each fact-check's: [rows]."""
        cosines = np.zeros(len(self._records), "f4")
        rows, shared = self._index.sharing(text, date.max.toordinal(), least=0)
        cosines[rows] = shared / np.sqrt(self._index.totals[rows] * text.total + 1e-6)
        return cosines

    def _cosines(self, parts: Sequence[Wording]) -> Floats:
        """Compare each part's meaning with each fact-check's: [parts, rows]."""
        if self._encoder is None or (self.name == "english" and parts[0].language != "en"):
            return np.zeros((len(parts), len(self._records)), "f4")
        return self._index.cosines(np.array([_encoded(self._encoder, each.text) for each in parts]))

    def _rivals(self, rows: list[int], candidates: list[Candidate]) -> Flags:
        vectors = self._index.vectors(rows)
        are_rivals = (vectors @ vectors.T < _SAME_CLAIM) & [not c.differs for c in candidates]
        np.fill_diagonal(are_rivals, False)
        return np.asarray(are_rivals)


def _day(question: Question) -> int:
    return (question.asked_on or date.max).toordinal()


def _highest(scores: Floats, rows: np.ndarray, count: int) -> list[int]:
    if len(rows) > count:
        rows = rows[np.argpartition(-scores[rows], count)[:count]]
    return sorted(rows.tolist(), key=lambda row: (-scores[row], row))


@lru_cache(maxsize=16)
def _wording(text: str, declared: str | None) -> Wording:
    text = plain(text)
    return Wording(text, language_of(text, declared))


@lru_cache(maxsize=_CACHED)
def _checked(record: bytes) -> CheckedClaim:
    return CheckedClaim(FactCheck.model_validate_json(record))


@lru_cache(maxsize=8 * _CACHED)
def _encoded(encoder: SentenceEncoder, text: str) -> Floats:
    return encoder(text)
