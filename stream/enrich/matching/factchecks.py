"""The fact-checks that one conversation matches, by its source or by its replies' links."""

from collections.abc import Mapping

from rumourwatch.inference.factchecks.questions import Match, Question
from rumourwatch.stream.enrich.matching.index import Index
from rumourwatch.stream.triage.evidence import MatchedFactCheck

_MOST_FACTCHECKS = 5
_LEAST_NEAR = 0.05
"""The chance by wording from which a source bears out a reply's link."""


def matched_factchecks(
    library: Index,
    conversation_id: str,
    question: Question,
    thorough: bool,
    cited: Mapping[str, tuple[str, ...]],
) -> list[MatchedFactCheck]:
    """List what a source matches, and then the other fact-checks that its replies link to."""
    linked = [(each, ids) for url, ids in cited.items() for each in library.matcher.linked(url)]
    near = {m.factcheck.id: m for m in library.nearest(question, thorough or bool(linked))}
    found = {id: _evidence(m, conversation_id) for id, m in near.items() if m.matched}
    for factcheck, reply_ids in linked:
        by_words = near.get(factcheck.id) or Match(factcheck, 0, False)
        is_near = by_words.chance >= _LEAST_NEAR
        replies = {id for each, ids in linked if each.id == factcheck.id for id in ids}
        chance = 1 if is_near or len(replies) > 1 else by_words.chance
        match = Match(factcheck, chance, True, by_words.attitude if is_near else "asserts", "link")
        found.setdefault(factcheck.id, _evidence(match, conversation_id, reply_ids[0]))
    return list(found.values())[:_MOST_FACTCHECKS]


def _evidence(match: Match, conversation_id: str, reply_id: str | None = None) -> MatchedFactCheck:
    return MatchedFactCheck(
        **match.factcheck.model_dump(exclude={"summary", "language"}),
        chance=match.chance,
        conversation_id=conversation_id,
        attitude=match.attitude,
        found_by=match.found_by,
        reply_id=reply_id,
    )
