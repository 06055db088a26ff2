"""Asking the learner about a claim, and deciding what to suggest."""

from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.claims.learner import Forecast, Neighbour, VerdictLearner
from rumourwatch.stream.triage.alerts import Suggestion
from rumourwatch.stream.triage.claim import Claim
from rumourwatch.stream.triage.claim_store import ClaimStore

_SAME_CLAIM = 0.55
"""The likeness from which a verdict of false is reason enough to put a claim in the queue."""


class Suggester:
    """Says what earlier verdicts suggest about a claim, as its lead words it."""

    def __init__(self, store: ClaimStore, learner: VerdictLearner, least_chance: float) -> None:
        self._store, self._learner, self._least_chance = store, learner, least_chance

    def may_resemble_false(self, claim: Claim) -> bool:
        """Say, far quicker than `predict`, whether a claim found false may be like this one."""
        lead = claim.lead
        return bool(lead.similar_verdicts) or self._learner.may_know_as_false(lead.features)

    def neighbours(self, claim: Claim) -> list[Neighbour]:
        """List the checked claims that are near. Taking a claim does not lower its own priority."""
        apart = {each.number for each in claim.examples if claim.reopened}
        for other in filter(None, map(self._store.claims.get, claim.split_from)):
            apart.update(each.number for each in other.examples)
        found = self._learner.neighbours(claim.lead.features, self._matched(claim), apart)
        return [n for n in found if n.example.finding or n.example.claim_id != claim.id]

    def predict(self, claim: Claim) -> Forecast:
        """Give a claim's chances and its novelty. One with a verdict is not new, in any words."""
        rumour = claim.lead.signal.assessment.rumour_probability
        forecast = self._learner.predict(self.neighbours(claim), rumour)
        return forecast._replace(novelty=0) if _is_settled(claim) else forecast

    def suggestion(self, claim: Claim, forecast: Forecast) -> Suggestion | None:
        """Give the likeliest label if it is likely enough, and never one against a verdict.

        "Not a rumour" is never suggested: on PHEME it would be wrong half the time.
        """
        is_likely = forecast.finding in LABELS and forecast.chance >= self._least_chance
        if forecast.likeliest is None or not is_likely:
            return None
        example, pair, *_ = forecast.likeliest
        cited = claim if _is_settled(claim) else self._store.claims[example.claim_id]
        assert cited.verdict is not None
        label, verdict_id = cited.verdict.verdict, cited.verdict.id or ""
        if label != example.finding:
            return None
        return Suggestion(label, forecast.chance, verdict_id, cited.id, round(pair.likeness, 2))

    def _matched(self, claim: Claim) -> dict[int, float]:
        """Give the matcher's chance for each example of the claims that it found, by number."""
        chances: dict[int, float] = {}
        # Of two claims that have been merged since, the higher chance stands.
        for id, chance in sorted(claim.lead.similar_verdicts.items(), key=lambda each: each[1]):
            if judged := self._store.find(id):
                chances |= {each.number: chance for each in judged.examples if each.finding}
        return chances


def _is_settled(claim: Claim) -> bool:
    return claim.verdict is not None and not claim.reopened


def resembles_false(claim: Claim, suggestion: Suggestion | None) -> bool:
    """Say whether a suggestion is reason enough to put a claim in the queue."""
    is_close = suggestion and suggestion.label == "false" and suggestion.likeness >= _SAME_CLAIM
    return bool(is_close and claim.lead.signal.assessment.posts)
