"""What an alert rests on, beside the model: fact-checks, and pictures that were seen before."""

import datetime
from dataclasses import dataclass, field

from rumourwatch.inference.claims.features import Attitude
from rumourwatch.inference.claims.learner import Finding
from rumourwatch.inference.factchecks.factcheck import RatingClass
from rumourwatch.inference.factchecks.questions import FoundBy


@dataclass(slots=True)
class MatchedFactCheck:
    """A fact-check that seems to be about a claim. It is not a verdict."""

    id: str
    claim: str
    """In the publisher's words."""
    title: str | None
    rating: str | None
    """The publisher's own word."""
    finding: RatingClass
    """What the rating means, where that is plain."""
    publisher: str | None
    url: str | None
    date: datetime.date | None
    chance: float
    """The calibrated chance that both are about one claim."""
    conversation_id: str
    """The conversation that matched."""
    attitude: Attitude = "asserts"
    """Whether its source repeats the claim, questions it or debunks it."""
    found_by: FoundBy = "wording"
    reply_id: str | None = None
    """The reply that links to the fact-check, if that is how it was found."""
    confirmed: bool = False
    """A person agrees that both are about one claim."""


@dataclass(slots=True)
class SeenPicture:
    """A source's picture that was also in another claim, which has a verdict."""

    url: str
    conversation_id: str
    claim_id: str
    """The other claim. Its verdict may not hold for this one."""
    verdict: Finding
    verdict_id: str
    wording: str | None = None
    """The other claim in the fact-checker's words, if they gave any."""


@dataclass(slots=True)
class Evidence:
    """What an editor can open and read, beside fact-checks."""

    pictures: list[SeenPicture] = field(default_factory=list)
