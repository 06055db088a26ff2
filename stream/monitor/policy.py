"""When a conversation alerts, and when it alerts again."""

from dataclasses import dataclass

from rumourwatch.inference.assessments import Assessment, Label
from rumourwatch.inference.rejection import TRUST_THRESHOLD
from rumourwatch.stream.monitor.alerts import Episode, Reason

_REASON_FOR: dict[Label, Reason | None] = {
    "true": None,
    "false": "likely_false",
    "unverified": "unverified",
}
_LABEL_FOR = {reason: label for label, reason in _REASON_FOR.items()}


@dataclass(frozen=True)
class Policy:
    """The first alert comes at once. After it, only a material change counts.

    A change is material when a score has gone past its threshold by more than `margin`. Between
    any two changes some score has therefore moved by at least that much.
    """

    rumour_threshold: float = 0.5
    margin: float = 0.1

    def follow(self, episode: Episode, assessment: Assessment) -> Episode:
        """Give the episode after an assessment: the same object if nothing changes."""
        reason = self.reason_for(assessment)
        if reason == episode.reason or (episode.number and self._stands(episode, assessment)):
            return episode
        return episode.then(reason)

    def reason_for(self, assessment: Assessment) -> Reason | None:
        """Give the alert that an assessment calls for by itself."""
        if assessment.rumour_probability < self.rumour_threshold:
            return None
        return "needs_review" if assessment.rejected else _REASON_FOR[assessment.label]

    def _stands(self, episode: Episode, assessment: Assessment) -> bool:
        """Say whether scores within the margin of these would call for the present state."""
        rumour = assessment.rumour_probability - self.rumour_threshold
        trust = assessment.trust - TRUST_THRESHOLD
        if episode.reason == "needs_review":
            return rumour >= -self.margin and trust < self.margin
        chances: dict[str, float] = vars(assessment.probabilities)
        behind = chances[assessment.label] - chances[_LABEL_FOR[episode.reason]]
        label_stands = trust >= -self.margin and behind <= self.margin
        if episode.reason is None:
            return rumour < self.margin or label_stands
        return rumour >= -self.margin and label_stands
