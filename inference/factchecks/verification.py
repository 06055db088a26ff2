"""Checking a likely match by entailment, since words and vectors see little but its subject."""

import re
from dataclasses import replace

from rumourwatch.inference.factchecks.attitude import has_negation
from rumourwatch.inference.factchecks.candidates import MOST_IF_DIFFERENT, Candidate
from rumourwatch.inference.factchecks.decision import MATCHED
from rumourwatch.inference.factchecks.entailment import EntailmentModel
from rumourwatch.inference.factchecks.questions import Match

_WORTH_ASKING = 0.2
_FOLLOWS, _RIGHT_IF_IT_FOLLOWS = 0.5, 0.8
"""Of the doubtful pairs whose claim followed from the text, this share were right."""
_DOES_NOT_FOLLOW, _CONTRADICTS = 0.005, 0.9
_SHORT_CLAIM, _SHORT_TEXT = 14, 20
"""Words. A longer claim has details that a post which repeats it need not give."""
_ABOUT_A_POST = re.compile(r"\b(?:photo|video|image|picture|meme|tweet|said|says|quote)", re.I)
"""A post that is the photograph, or the quotation, does not say that one exists."""


def verified(match: Match, candidate: Candidate, model: EntailmentModel) -> Match:
    """Raise a doubtful match whose claim follows from the text. Lower a short one if it cannot."""
    text, claim = candidate.part, candidate.checked.claim
    is_english = text.language == claim.language == "en"
    if not is_english or match.differs or match.chance < _WORTH_ASKING:
        return match
    is_short = len(claim.words) <= _SHORT_CLAIM and len(text.words) <= _SHORT_TEXT
    must_follow = is_short and match.attitude == "asserts" and not _ABOUT_A_POST.search(claim.text)
    if match.chance >= MATCHED and not must_follow:
        return match
    contradicts, follows, _ = model.infer(text.text, claim.text)
    is_negated = has_negation(text) != has_negation(claim)
    if follows > _FOLLOWS and match.chance < MATCHED and not is_negated:
        return replace(match, chance=_RIGHT_IF_IT_FOLLOWS, matched=True)
    if not must_follow or (follows >= _DOES_NOT_FOLLOW and contradicts < _CONTRADICTS):
        return match
    if is_negated:
        return replace(match, attitude="denies")
    chance = round(match.chance * MOST_IF_DIFFERENT, 4)
    return replace(match, chance=chance, matched=False, differs="it says something else")
