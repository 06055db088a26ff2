"""The fact-checks that one conversation matches, by its source or by its replies' links."""

from collections.abc import Mapping

from rumourwatch.inference.factchecks.questions import Match, Question
from rumourwatch.stream.enrich.matching.index import Index
from rumourwatch.stream.triage.evidence import MatchedFactCheck

_MOST_FACTCHECKS = 5


def matched_factchecks(
    library: Index,
    conversation_id: str,
    question: Question,
    thorough: bool,
    cited: Mapping[str, str],
) -> list[MatchedFactCheck]:
    """List what a source matches, and then the other fact-checks that its replies link to."""
    linked = [(each, reply) for url, reply in cited.items() for each in library.matcher.linked(url)]
    near = {m.factcheck.id: m for m in library.nearest(question, thorough or bool(linked))}
    found = {id: _evidence(m, conversation_id) for id, m in near.items() if m.matched}
    for factcheck, reply_id in linked:
        attitude = near[factcheck.id].attitude if factcheck.id in near else "asserts"
        match = Match(factcheck, 1, True, attitude, "link")
        found.setdefault(factcheck.id, _evidence(match, conversation_id, reply_id))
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
