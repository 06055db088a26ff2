"""The alert: a claim that a fact-checker should look at."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from rumourwatch.inference.assessments import Assessment
from rumourwatch.inference.claims.features import Attitude
from rumourwatch.inference.claims.learner import Finding
from rumourwatch.inference.model_methods import ModelMethods
from rumourwatch.inference.posts import Post
from rumourwatch.stream.monitor.signals import Concern
from rumourwatch.stream.monitor.timeline import Moment
from rumourwatch.stream.triage.verdicts import Verdict

Reopening = Literal["second_look", "contradicted", "edited"]
"""Why a verdict is in doubt."""
Reason = Literal[Concern, Reopening, "resembles_false", "repeated", "split_off"]
Status = Literal["raised", "updated", "merged", "resolved", "withdrawn"]
OPEN: tuple[Status, ...] = "raised", "updated"


@dataclass(slots=True)
class Listed:
    """One of a claim's conversations."""

    id: str
    attitude: Attitude
    """What its source seems to do with the claim."""
    checked: bool
    """The claim's verdict covers it."""
    since: int | None = None
    """A verdict covers it, as it now reads, if the verdict's `revision` is this or higher."""


@dataclass(slots=True)
class Spread:
    """How far a claim has gone. A conversation is counted again each time that it doubles."""

    conversations: int = 0
    posts: int = 0
    reposts: int = 0
    quotes: int = 0
    """Sources that quote one of the claim's."""
    denials: int = 0
    """Posts that seem to deny it."""
    posts_an_hour: int = 0
    """At its newest post."""


@dataclass(slots=True)
class Suggestion:
    """What verdicts elsewhere suggest. It is no verdict."""

    label: Finding
    chance: float
    """Not calibrated."""
    verdict_id: str
    """The verdict that informed it most."""
    claim_id: str
    """The claim which that verdict is about."""
    likeness: float
    """How alike the two are worded, up to 1. Under 0.4 they share little but the story."""


@dataclass(slots=True)
class Link:
    """A page that a source links to. It is read only if the operator has turned fetching on."""

    url: str
    conversation_id: str
    score: float | None = None
    """The calibrated chance that it is about something contested."""
    controversial: bool | None = None
    sentence: str | None = None
    """Of a controversial page, the one that weighed most."""
    failure: str | None = None
    """Why it could not be scored."""

    @property
    def is_unread(self) -> bool:
        """Whether nobody has tried it yet."""
        return self.score is None and self.failure is None


@dataclass(slots=True)
class Alert(ModelMethods):
    """An alert's whole state. Of those with one `claim_id`, the highest `revision` is current."""

    id: str
    """The claim's id and the episode. A repeat keeps it."""
    claim_id: str
    episode: int
    """Counts the claim's alerts from 1."""
    revision: int
    """Counts all alert messages."""
    at: datetime
    """When triage made this message. In one process, a replay runs on the archive's clock."""
    status: Status
    reason: Reason
    why: list[str]
    """The same, and the priority, in plain words."""
    priority: float
    """What a review is worth, from 0 to 100."""
    active_at: datetime
    """When the claim last grew. A queue halves `priority` for each hour since."""
    notify: bool
    """This message is one of the hour's notifications."""
    conversation_id: str
    """The lead: the conversation to read first."""
    source: Post
    source_deleted: bool
    """`source` is blank; remove any copy of it."""
    assessment: Assessment
    """The lead's, at its last material change."""
    least_uncertain: Moment
    """The lead's surest prediction until then."""
    conversations: list[Listed]
    """The newest 20, and any others that have joined or changed since the last message."""
    spread: Spread
    links: list[Link]
    """Up to five, of the lead's source and then of the earliest others."""
    suggestion: Suggestion | None
    verdict: Verdict | None
    """A person's. While the alert is open, it does not cover the lead or is due another look."""
    merged_into: str | None
    """The claim that now has this one's conversations."""
    replay: bool
    """Raised by an archive: nobody should be paged."""
