"""What a monitor tells triage: a conversation's material changes, and its end."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rumourwatch.inference.assessments import Assessment, Stance
from rumourwatch.inference.posts import Post
from rumourwatch.stream.monitor.timeline import Moment

Concern = Literal["needs_review", "likely_false", "unverified", "likely_true", "unknown_language"]
"""Why a conversation that may be a rumour belongs in the queue."""


@dataclass(slots=True)
class Signal:
    """A conversation as it stands. It replaces any signal with a lower revision."""

    source: Post
    source_deleted: bool
    source_stance: Stance | None
    assessment: Assessment
    least_uncertain: Moment
    concern: Concern | None
    kind: Literal["signal"] = "signal"


@dataclass(slots=True)
class Expired:
    """The monitor has forgotten a conversation, and would not pass on its deletion."""

    conversation_id: str
    kind: Literal["lapse"] = "lapse"


class Episode(NamedTuple):
    """Where the concern about a conversation stands."""

    number: int = 0
    """Counts the concerns so far."""
    concern: Concern | None = None
    model: str | None = None
    basis: Concern | None = None
    """What `model` last called for. It differs from `concern` only after a change of model."""
