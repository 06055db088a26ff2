"""The fact-check: a claim that a publisher, or the newsroom's own desk, has looked into."""

import datetime
from typing import Literal

from rumourwatch.inference.records import InputModel

RatingClass = Literal["true", "false", "mixed", "unknown"]
OWN_VERDICT = "verdict:"
"""The id of one of the desk's own verdicts is this, and then its claim's id."""


class FactCheck(InputModel):
    """A published finding about a claim."""

    id: str
    claim: str
    title: str | None = None
    summary: str | None = None
    rating: str | None = None
    url: str | None = None
    publisher: str | None = None
    date: datetime.date | None = None
    language: str | None = None
    finding: RatingClass = "unknown"
