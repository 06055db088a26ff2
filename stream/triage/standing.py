"""Which verdict stands on a claim. Triage and the desk both decide by these rules.

A verdict is given on the words of one conversation, its `conversation_id`, and stays with that
conversation through merges and splits. A later verdict with another finding replaces it.
Of a claim's uncorrected verdicts, which therefore all agree, the latest stands.
"""

from collections.abc import Container, Iterable
from typing import NamedTuple

from rumourwatch.stream.triage.verdicts import Verdict


def standing(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    """Choose the latest of a claim's uncorrected verdicts, or at a tie the first listed."""
    chosen = None
    for verdict in filter(None, verdicts):
        if chosen is None or chosen.precedes(verdict):
            chosen = verdict
    return chosen


def agree(one: Verdict | None, other: Verdict | None) -> bool:
    """Say whether two verdicts can be on one claim without either correcting the other."""
    return not (one and other) or one.verdict == other.verdict


class MergePlan(NamedTuple):
    """What a merge does, given the verdicts of its two claims."""

    is_reversed: bool
    """Only the claim that was to be merged has a verdict, so it stays and the target goes."""
    covers: bool
    """The verdict of the claim that stays extends to the conversations of the other."""


def plan_merge(verdict: Verdict | None, targets: Verdict | None) -> MergePlan | None:
    """Say how a claim merges into a target, or give None if their verdicts differ."""
    if not agree(verdict, targets):
        return None
    return MergePlan(bool(verdict and not targets), bool(verdict) != bool(targets))


class SplitPlan(NamedTuple):
    """What a split does to a claim's verdicts."""

    ticked_stay: bool
    """The ticked conversations have every verdict, so they keep the claim and the others leave."""
    kept: Verdict | None
    moved: Verdict | None
    """The one that stands on the new claim."""


def plan_split(verdicts: Iterable[Verdict | None], ticked: Container[str]) -> SplitPlan:
    """Share out a claim's uncorrected verdicts, so that a judged claim stays judged."""
    given = list(filter(None, verdicts))
    theirs = standing(each for each in given if each.conversation_id in ticked)
    others = standing(each for each in given if each.conversation_id not in ticked)
    if theirs and not others:
        return SplitPlan(True, theirs, None)
    return SplitPlan(False, others, theirs)
