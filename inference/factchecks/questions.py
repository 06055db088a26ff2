"""What the matcher is asked, and what it answers."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from rumourwatch.inference.claims.features import Attitude
from rumourwatch.inference.factchecks.factcheck import FactCheck

FoundBy = Literal["wording", "link"]


@dataclass(frozen=True, slots=True)
class Question:
    """A text that may have been checked before."""

    text: str
    urls: tuple[str, ...] = ()
    """Links beside those in the text."""
    language: str | None = None
    """As a platform declares it."""
    asked_on: date | None = None
    """Fact-checks that were published after this day are left out."""


@dataclass(frozen=True, slots=True)
class Match:
    """A fact-check that is near to a question."""

    factcheck: FactCheck
    chance: float
    """The calibrated chance that both are about one claim."""
    matched: bool
    """The decision that the monitor acts on."""
    attitude: Attitude = "asserts"
    """Whether the text repeats the claim, questions it or debunks it."""
    found_by: FoundBy = "wording"
    differs: str | None = None
    """The number, place or date that tells the two apart, such as "40, not 12"."""
