"""Learning from verdicts with no retraining: a Gaussian process over the few that are nearest.

With K the covariance among the training examples and k that between them and a claim:

    mean     = prior + k' (K + noise I)^-1 (verdicts - their priors)
    variance = k(claim, claim) - k' (K + noise I)^-1 k
"""

from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, Literal, NamedTuple, get_args

import numpy as np
from pydantic import Field
from scipy.linalg.lapack import dpotrf, dtrtrs

from rumourwatch.inference.arrays import Doubles, Floats
from rumourwatch.inference.assessments import LABELS, Assessment
from rumourwatch.inference.claims.features import ClaimFeatures, Similarity
from rumourwatch.inference.claims.index import ClaimIndex

Finding = Literal["true", "false", "unverified", "not_a_rumour"]
FINDINGS: tuple[Finding, ...] = get_args(Finding)

_NEAREST, _LATEST = 16, 12
_RELATED, _SAME_STORY = 0.03, 0.25
"""A verdict counts from this correlation, if it shares a term or this much meaning."""
CLOSE = 0.4
"""The similarity from which two sources are worded alike."""


class Kernel(NamedTuple):
    """The Gaussian process's covariance function. Its defaults were fitted on all of PHEME.

    Its methods take torch's tensors too, which is how `simulate` fits it.
    """

    moment: float = 0.32
    moment_hours: float = 1.1
    """Each `_hours` is the half-life of the weight before it."""
    story: float = 0.38
    story_hours: float = 470
    wording: float = 0.94
    wording_hours: float = 160
    numbers: float = 1.0
    numbers_hours: float = 2.1
    paraphrase: float = 0.1
    """It never fades, since a hoax can come back after years."""
    noise: float = 0.073
    model: float = 0.16
    """The weight of the model's own estimate."""
    sharpness: float = 5.1

    def covariance(self, among: Similarity) -> Any:
        """Give the covariance between each pair of claims."""
        fade = 0.5 ** (among.hours / self.moment_hours) * self.moment
        fade = fade + 0.5 ** (among.hours / self.story_hours) * self.story
        fade = fade + 0.5 ** (among.hours / self.numbers_hours) * self.numbers * among.numbers
        fade = fade + among.meaning * among.meaning * self.paraphrase
        worded = 0.5 ** (among.hours / self.wording_hours) * self.wording * among.wording
        return among.meaning * fade + worded

    def prior(self, estimates: Any) -> Any:
        """Give the mean before any verdict, from the model's probabilities: [..., labels]."""
        return (estimates - 1 / len(LABELS)) * self.model


@dataclass(frozen=True, slots=True)
class Case:
    """The learner's input: a source's features, and the model's estimate for its conversation."""

    features: Annotated[ClaimFeatures, Field(alias="gist")]
    estimate: tuple[float, float, float]
    rumour: float

    @staticmethod
    def of(features: ClaimFeatures, assessment: Assessment) -> "Case":
        """Take the part of an assessment that the learner starts from."""
        chances = assessment.probabilities
        estimate = chances.true, chances.false, chances.unverified
        return Case(features, estimate, assessment.rumour_probability)


@dataclass(frozen=True, slots=True)
class TrainingExample:
    """A case that a person has judged or, with no finding, is looking into."""

    number: int
    claim_id: str
    case: Case
    finding: Finding | None = None


class Forecast(NamedTuple):
    """The learner's prediction for a case."""

    chances: dict[Finding, float]
    """Those of the three labels are conditional on its being a rumour."""
    novelty: float
    """The share of the prior variance that no verdict, given or awaited, explains."""
    cited: TrainingExample | None = None
    """The closest example with the suggested finding, or None if nothing is suggested."""
    similarity: float = 0


class VerdictLearner:
    """Predicts a claim's verdict from the verdicts on similar claims.

    "True" is suggested only if it is `caution` times as likely as "false".
    """

    def __init__(self, kernel: Kernel, caution: float) -> None:
        self._kernel, self._caution = kernel, caution
        self._examples: dict[int, TrainingExample] = {}
        self._index: ClaimIndex[int] = ClaimIndex()

    def add(self, example: TrainingExample) -> None:
        """Add an example, whose number is higher than any before."""
        self._examples[example.number] = example
        self._index.add(example.number, example.case.features)

    def remove(self, example: TrainingExample) -> None:
        """Remove an example."""
        del self._examples[example.number]
        self._index.discard(example.number)

    def may_know_as_false(self, features: ClaimFeatures) -> bool:
        """Say, far quicker than `predict`, whether a claim found false has much the same terms."""
        return any(
            self._examples[n].finding == "false" for n in self._index.near(features, 4, 0.25)
        )

    def predict(self, case: Case, ignoring: frozenset[int] = frozenset()) -> Forecast:
        """Predict from the nearest and latest examples, but for the numbers in `ignoring`."""
        numbers = {
            *self._index.near(case.features, _NEAREST),
            *islice(reversed(self._examples), _LATEST),
        }
        examples = [self._examples[number] for number in sorted(numbers - ignoring)]
        # With verdicts first, one factorisation serves the mean, and the variance given all.
        examples.sort(key=lambda example: example.finding is None)
        mean = self._kernel.prior(np.array(case.estimate))
        if not examples:
            return Forecast(self._chances(mean, case.rumour), 1)
        among = Similarity.among([*(example.case.features for example in examples), case.features])
        covariance, similarity = self._kernel.covariance(among).astype("f8"), among.to_last()
        variances = covariance.diagonal() + self._kernel.noise + 1e-3
        correlation = covariance[-1, :-1] / np.sqrt(variances[-1] * variances[:-1])
        is_same_story = (among.wording[-1, :-1] > 0) | (among.meaning[-1, :-1] >= _SAME_STORY)
        is_related = is_same_story & (correlation >= _RELATED)
        ruled_out: set[Finding | None] = set()
        comparable = np.flatnonzero(is_related & (similarity >= CLOSE))
        is_settled = False  # By a closer verdict, which the case does not contradict.
        for n in sorted(comparable, key=lambda n: -similarity[n]):
            if excluded := _ruled_out(examples[n], case.features):
                is_related[n] = False
                ruled_out |= set() if is_settled else excluded
            else:
                is_settled |= examples[n].finding is not None
        related = np.flatnonzero(is_related).tolist()
        if not related:
            return Forecast(self._chances(mean, case.rumour), 1)
        examples = [examples[n] for n in related]
        known = covariance[related][:, related]
        np.fill_diagonal(known, variances[related])
        sides = np.column_stack([self._residuals(examples), covariance[-1, related]])
        solved = dtrtrs(dpotrf(known, lower=True)[0], sides, lower=True)[0]
        judged = [example for example in examples if example.finding]
        mean += solved[: len(judged), -1] @ solved[: len(judged), :-1]
        novelty = 1 - solved[:, -1] @ solved[:, -1] / variances[-1]
        similarity, correlation = similarity[related][: len(judged)], correlation[related]
        chances = self._chances(mean, _rumour(case, judged, similarity))
        finding = self._suggest(chances, {example.finding for example in judged} - ruled_out)
        candidates = [n for n, example in enumerate(judged) if example.finding == finding]
        if not candidates:
            return Forecast(chances, round(novelty, 4))
        best = max(candidates, key=correlation.__getitem__)
        return Forecast(chances, round(novelty, 4), judged[best], round(float(similarity[best]), 2))

    def _residuals(self, examples: list[TrainingExample]) -> Doubles:
        """Give how far each verdict is from its prior: [examples, labels]."""
        found = np.array([[example.finding == label for label in LABELS] for example in examples])
        priors = self._kernel.prior(np.array([example.case.estimate for example in examples]))
        return np.asarray((found - 1 / len(LABELS) - priors) * found.any(1, keepdims=True))

    def _chances(self, mean: Doubles, rumour: float) -> dict[Finding, float]:
        odds = np.exp(mean * self._kernel.sharpness)
        chances = [*(odds / odds.sum()).round(4).tolist(), round(1 - rumour, 4)]
        return dict(zip(FINDINGS, chances, strict=True))

    def _suggest(self, chances: dict[Finding, float], found: set[Finding | None]) -> Finding | None:
        """Choose among the findings that some related verdict has."""
        if "not_a_rumour" in found and chances["not_a_rumour"] > 0.5:
            return "not_a_rumour"
        if chances["true"] < self._caution * chances["false"]:
            found = found - {"true"}
        likely = (x for x in LABELS if x in found and chances[x] > 1 / len(LABELS))
        return max(likely, key=chances.__getitem__, default=None)


def _ruled_out(example: TrainingExample, features: ClaimFeatures) -> set[Finding | None]:
    """List what must not be suggested for a source that contradicts a verdict in like words."""
    judged = example.case.features
    if example.finding and (judged.negates(features) or features.negates(judged)):
        return set(LABELS)  # "Nobody has died" and "people have died" do not share a verdict.
    return {"true"} if example.finding == "true" and features.differs_in_a_detail(judged) else set()


def _rumour(case: Case, judged: list[TrainingExample], similarity: Floats) -> float:
    """Move the chance of a rumour by close verdicts alone: people mostly check real rumours."""
    weights = (similarity.clip(min=0) / CLOSE) ** 4
    rumours = np.array([example.finding != "not_a_rumour" for example in judged])
    return float((case.rumour + weights @ rumours) / (1 + weights.sum()))
