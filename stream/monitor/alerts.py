"""The alert: a conversation that a fact-checker should look at."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal

from pydantic import BaseModel, Field

from rumourwatch.inference.assessments import Assessment
from rumourwatch.inference.posts import Post
from rumourwatch.stream.monitor.timeline import Moment

Reason = Literal["needs_review", "likely_false", "unverified"]


class Alert(BaseModel, frozen=True):
    """One change of an alert's status. The last message for an id is its present state."""

    id: str = Field(description="Derived from conversation, reason and episode: a repeat keeps it.")
    conversation_id: str
    reason: Reason
    status: Literal["raised", "withdrawn"]
    episode: int = Field(description="Counts this conversation's alerts from 1.")
    replaces: str | None = Field(None, description="The alert withdrawn in favour of this one.")
    replaced_by: str | None = Field(None, description="The alert raised in place of this one.")
    source: Post
    assessment: Assessment = Field(description="The assessment that raised or withdrew the alert.")
    least_uncertain: Moment = Field(description="The conversation's surest prediction so far.")
    replay: bool = Field(description="Raised by an archive: nobody should be paged.")


@dataclass(frozen=True, slots=True)
class Episode:
    """Where a conversation's alerts stand."""

    number: int = 0
    reason: Reason | None = None
    """The reason of the open alert, if there is one."""

    def alert_id(self, conversation_id: str) -> str | None:
        """Derive the id of the open alert."""
        if self.reason is None:
            return None
        subject = f"{conversation_id}\n{self.reason}\n{self.number}"
        return blake2b(subject.encode(), digest_size=12).hexdigest()

    def then(self, reason: Reason | None) -> "Episode":
        """Close the open alert, and open another if there is a reason."""
        return Episode(self.number + (reason is not None), reason)


def announce(
    before: Episode, after: Episode, source: Post, assessment: Assessment, least_uncertain: Moment
) -> list[Alert]:
    """Withdraw the alert that was open, if any, and then raise the one that is, if any."""
    conversation_id = assessment.conversation_id
    old, new = before.alert_id(conversation_id), after.alert_id(conversation_id)
    shared = {
        "conversation_id": conversation_id,
        "source": source,
        "assessment": assessment,
        "least_uncertain": least_uncertain,
        "replay": assessment.replay,
    }
    changes = [
        (before, {"id": old, "status": "withdrawn", "replaced_by": new}),
        (after, {"id": new, "status": "raised", "replaces": old}),
    ]
    return [
        Alert.model_validate({"reason": episode.reason, "episode": episode.number, **own, **shared})
        for episode, own in changes
        if episode.reason is not None
    ]
