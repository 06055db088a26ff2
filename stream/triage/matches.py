"""Triage's side of matching: what it asks of the matcher, and what it does with the answers."""

from bisect import bisect
from dataclasses import dataclass, replace
from itertools import accumulate

from rumourwatch.inference.factchecks.factcheck import OWN_VERDICT
from rumourwatch.inference.posts import Post
from rumourwatch.stream.monitor.signals import Cited
from rumourwatch.stream.triage.claim import Claim, Member
from rumourwatch.stream.triage.claim_store import ClaimStore
from rumourwatch.stream.triage.emitter import AlertEmitter
from rumourwatch.stream.triage.events import Matched, MatchReview
from rumourwatch.stream.triage.evidence import MatchedFactCheck
from rumourwatch.stream.triage.verdicts import digest_of

MAX_CITED_CHARACTERS = 30_000
"""Of a conversation's links: some hundreds, so that the matcher sees each before it goes."""


@dataclass(slots=True)
class Query:
    """A conversation for the matcher to read. It replaces any earlier one of that conversation."""

    source: Post
    cited: dict[str, str]
    """From each address that a reply gives to that reply's id."""
    traction: int
    """0 until it has enough to alert, and then how much."""
    judged_claim: str | None
    """Its claim, if that claim's verdict was given on these words."""
    has_matches: bool
    """Triage holds an earlier answer, so even an empty one is news."""
    judged_wording: str | None = None
    """The judged claim in the fact-checker's words, if they gave any."""
    fingerprinted: tuple[str, ...] = ()
    """The addresses of its pictures that triage holds, which a restart need not fetch again."""


class Matches:
    """Lists the conversations to match, and applies the results and people's reviews of them."""

    def __init__(self, store: ClaimStore, emitter: AlertEmitter, traction: int) -> None:
        self._store, self._emitter, self._traction = store, emitter, traction
        self._pending: dict[str, None] | None = None

    def ask_about_all(self) -> None:
        """Begin to list queries, starting with every conversation that is held."""
        self._pending = dict.fromkeys(self._store.members)

    def ask_about(self, conversation_id: str | None) -> None:
        """Note that a conversation has come, gone or changed, if anybody is matching."""
        if self._pending is not None and conversation_id:
            self._pending[conversation_id] = None

    def take_queries(self) -> dict[str, Query | None]:
        """Give what has changed since the last call, by conversation. None is one that has gone."""
        if not self._pending:
            return {}
        ids, self._pending, members = self._pending, {}, self._store.members
        return {id: self._query(members[id]) if id in members else None for id in ids}

    def cite(self, cited: Cited) -> None:
        """Keep a reply's links, since a fact-check at one of them may yet be added."""
        if member := self._store.members.get(cited.conversation_id):
            kept = {url: id for url, id in member.cited.items() if id != cited.post_id}
            links = dict.fromkeys(cited.urls, cited.post_id) | kept
            matched = {each.reply_id for each in member.factchecks}
            by_age = sorted(links.items(), key=lambda link: link[1] not in matched)
            sizes = list(accumulate(len(url) + len(id) for url, id in by_age))
            if (links := dict(by_age[: bisect(sizes, MAX_CITED_CHARACTERS)])) != member.cited:
                member.cited = links
                self._store.mark_changed(self._store.claims[member.claim_id], member)
                self.ask_about(member.id)

    def apply(self, matched: Matched, now: float) -> None:
        """Replace a conversation's matches, unless its source has changed since it was read."""
        member = self._store.members.get(matched.conversation_id)
        if member is None or member.signal.source_deleted:
            return
        if digest_of(member.signal.source.text) != matched.digest:
            return
        claim = self._store.claims[member.claim_id]
        factchecks = [each for each in matched.factchecks if not self._is_live_verdict(each, claim)]
        if (factchecks, matched.verdicts) == (member.factchecks, member.similar_verdicts):
            return
        before = claim.factchecks
        claim.count(member, -1)
        member.factchecks, member.similar_verdicts = factchecks, matched.verdicts
        claim.count(member)
        self._store.mark_changed(claim, member)
        self._review(claim, before, now)

    def review(self, review: MatchReview, now: float) -> None:
        """Record that a person has confirmed or dismissed a match, or taken that back."""
        if claim := self._store.find(review.claim_id):
            before = claim.factchecks
            claim.note_review(review.factcheck_id, review.confirmed)
            self._review(claim, before, now)

    def _review(self, claim: Claim, before: list[MatchedFactCheck], now: float) -> None:
        after, known = claim.factchecks, {each.id: each.finding for each in before}
        news = [each for each in after if known.get(each.id) != each.finding]
        if not claim.reopened and claim.is_upset_by(news):
            claim.reopened = "fact_checked"  # Any second look stays due, should it be dismissed.
        if news:
            claim.active_at = now  # Or a new fact-check of an old claim would be far down a queue.
        self._emitter.review(claim, now, force=_shown(after) != _shown(before))

    def _is_live_verdict(self, match: MatchedFactCheck, claim: Claim) -> bool:
        """Say whether a match is the verdict on a claim here, which suggestions already cover."""
        is_own = match.id.startswith(OWN_VERDICT)
        judged = self._store.find(match.id.removeprefix(OWN_VERDICT)) if is_own else None
        return bool(judged and judged.members and judged.replay == claim.replay)

    def _query(self, member: Member) -> Query:
        claim, source = self._store.claims[member.claim_id], member.signal.source
        traction = claim.traction if claim.lead is member else member.signal.assessment.posts - 1
        is_shown, verdict = not member.signal.source_deleted, claim.verdict
        if not (verdict and verdict.conversation_id == member.id and member.checked and is_shown):
            verdict = None
        return Query(
            source,
            member.cited if is_shown else {},
            max(traction, 1) if traction >= self._traction else 0,
            claim.id if verdict else None,
            bool(member.factchecks or member.similar_verdicts),
            verdict.wording if verdict else None,
            tuple(member.pictures),
        )


def _shown(factchecks: list[MatchedFactCheck]) -> list[MatchedFactCheck]:
    """Leave out what changes with each new copy of a claim, and is not worth an alert."""
    return [replace(each, chance=0, conversation_id="") for each in factchecks]
