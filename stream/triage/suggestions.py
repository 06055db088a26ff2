"""Asking the learner about a claim, and deciding what to suggest."""

from dataclasses import replace

from rumourwatch.inference.claims.learner import CLOSE, Forecast, VerdictLearner
from rumourwatch.stream.triage.alerts import Suggestion
from rumourwatch.stream.triage.claim import Claim
from rumourwatch.stream.triage.claim_store import ClaimStore


class Suggester:
    """Says what earlier verdicts suggest about a claim."""

    def __init__(self, store: ClaimStore, learner: VerdictLearner) -> None:
        self._store, self._learner = store, learner

    def may_resemble_false(self, claim: Claim) -> bool:
        """Say, far quicker than `predict`, whether a claim found false may be like this one."""
        return self._learner.may_know_as_false(claim.lead.features)

    def predict(self, claim: Claim) -> Forecast:
        """Judge by the newest wording. Taking a claim does not lower its own priority."""
        ignored = [x for x in claim.examples if x.finding is None or claim.reopened]
        for other in filter(None, map(self._store.claims.get, claim.split_from)):
            ignored += other.examples
        member = claim.newest if claim.newest.attitude == "asserts" else claim.lead
        case = replace(member.case, rumour=claim.lead.signal.assessment.rumour_probability)
        return self._learner.predict(case, frozenset(example.number for example in ignored))

    def suggestion(self, claim: Claim, forecast: Forecast) -> Suggestion | None:
        """Give the claim's own verdict, or else the one that a forecast cites."""
        if claim.verdict and not claim.reopened:
            cited, similarity = claim, 1.0
        elif forecast.cited:
            cited, similarity = self._store.claims[forecast.cited.claim_id], forecast.similarity
        else:
            return None
        assert cited.verdict is not None
        label, verdict_id = cited.verdict.verdict, cited.verdict.id or ""
        return Suggestion(label, forecast.chances[label], verdict_id, cited.id, similarity)


def resembles_false(claim: Claim, suggestion: Suggestion | None) -> bool:
    """Say whether a suggestion is reason enough to put a claim in the queue."""
    is_close = suggestion and suggestion.label == "false" and suggestion.likeness >= CLOSE
    return bool(is_close and claim.lead.signal.assessment.posts)
