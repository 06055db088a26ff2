"""Which conversations have a picture that was in a judged claim."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rumourwatch.inference.pictures.fingerprint import Fingerprint
from rumourwatch.inference.pictures.index import PictureIndex
from rumourwatch.stream.triage.claim import Claim
from rumourwatch.stream.triage.claim_store import ClaimStore
from rumourwatch.stream.triage.emitter import AlertEmitter
from rumourwatch.stream.triage.events import Fingerprinted
from rumourwatch.stream.triage.evidence import SeenPicture, false_first
from rumourwatch.stream.triage.member import Member

_MOST_OF_A_CLAIM, _MOST_SEEN = 12, 20
_Before = dict[str, list[SeenPicture]]
"""By claim, its evidence before a change."""


@dataclass(slots=True)
class JudgedPicture:
    """A picture that a claim's verdict covers."""

    claim_id: str
    fingerprint: Fingerprint
    conversation_id: str | None
    """None once that conversation has gone. The picture then stays with the claim."""


class Pictures:
    """Keeps each member's `seen_pictures` true, whether the picture or the verdict comes first."""

    def __init__(self, store: ClaimStore, emitter: AlertEmitter) -> None:
        self._store, self._emitter = store, emitter
        self.judged: dict[str, list[JudgedPicture]] = {}
        """By claim. They are stored apart from it, since they are large and seldom change."""
        self._judged_index: PictureIndex[tuple[str, int]] = PictureIndex()
        self._member_index: PictureIndex[tuple[str, str]] = PictureIndex()

    def restore(self, judged: Iterable[list[JudgedPicture]]) -> None:
        """Index the stored pictures, once the claim store is restored."""
        for pictures in judged:
            claim = self._store.claims.get(pictures[0].claim_id)
            if claim and claim.verdict:
                self._index(claim.id, pictures)
        for member in self._store.members.values():
            for url, fingerprint in member.pictures.items():
                self._member_index.add((member.id, url), fingerprint)

    def add(self, event: Fingerprinted, now: float) -> None:
        """Keep a picture's fingerprint with its conversation, if the source still has it."""
        member, url = self._store.members.get(event.conversation_id), event.url
        if not member or url not in member.signal.source.media or url in member.pictures:
            return
        claim = self._store.claims[member.claim_id]
        before = {claim.id: claim.seen_pictures}
        member.pictures[url], claim.pictured[member.id] = event.fingerprint, member
        self._member_index.add((member.id, url), event.fingerprint)
        for id in {id for id, _ in self._judged_index.find(event.fingerprint)}:
            _note(member, url, self._store.claims[id], is_in=True)
        self._store.mark_changed(claim, member)
        if (covered := self._covered(claim)) != self.judged.get(claim.id, []):
            self._replace(claim, covered, before)
        self._review(before, now)

    def drop_removed(self, member: Member, now: float) -> None:
        """Forget the pictures that a source has lost, but for those that were judged false."""
        removed = member.pictures.keys() - member.signal.source.media
        if not removed:
            return
        claim = self._store.claims[member.claim_id]
        if claim.verdict and claim.verdict.verdict == "false":
            self._leave_with_claim(member)
        for url in removed:
            del member.pictures[url]
            self._member_index.discard((member.id, url))
        member.seen_pictures = [each for each in member.seen_pictures if each.url not in removed]
        self.update([claim], now)

    def expire(self, member: Member) -> None:
        """Forget a conversation's pictures, but for those that a verdict covers."""
        self._leave_with_claim(member)
        for url in member.pictures:
            self._member_index.discard((member.id, url))

    def update(self, claims: list[Claim], now: float) -> None:
        """Follow a change to some claims' verdicts or members, and review the others it affects."""
        before: _Before = {}
        for claim in claims:
            self._replace(claim, self._covered(claim), before)
        for claim in claims:
            before.pop(claim.id, None)
        self._review(before, now)

    def merge(self, claim: Claim, target: Claim, now: float) -> None:
        """Give a merged claim's pictures to its target."""
        if moved := [replace(each, claim_id=target.id) for each in self.judged.get(claim.id, ())]:
            self._keep(target, [*self.judged.get(target.id, ()), *moved])
        self.update([claim, target], now)

    def forget(self, claim: Claim) -> None:
        """Drop the pictures of a claim that is no longer kept."""
        self._keep(claim, [])

    def _covered(self, claim: Claim) -> list[JudgedPicture]:
        """List a claim's different pictures, first those that its verdicts' authors saw."""
        if not claim.verdict:
            return []
        members = sorted(claim.pictured.values(), key=lambda member: member.number)
        read = [member for member in members if member.verdict]
        # A denial may show how things really are.
        others = [m for m in members if m.checked and not m.verdict and m.attitude != "denies"]
        left = [each for each in self.judged.get(claim.id, ()) if each.conversation_id is None]
        kept: list[JudgedPicture] = []
        for each in (*_pictures_of(read), *left, *_pictures_of(others)):
            if len(kept) == _MOST_OF_A_CLAIM:
                break
            if each in left or not any(each.fingerprint.is_copy(k.fingerprint) for k in kept):
                kept.append(each)
        return kept

    def _replace(self, claim: Claim, pictures: list[JudgedPicture], before: _Before) -> None:
        """Set a claim's pictures, and tell the members that have one of the old or the new."""
        new = {each.fingerprint for each in pictures}
        old = {each.fingerprint for each in self.judged.get(claim.id, ())} - new
        self._keep(claim, pictures)
        is_in = {key: each in new for each in (*old, *new) for key in self._member_index.find(each)}
        for id, url in sorted(is_in):
            member = self._store.members[id]
            holder = self._store.claims[member.claim_id]
            if holder.id not in before:
                before[holder.id] = holder.seen_pictures
            _note(member, url, claim, is_in=is_in[id, url])
            self._store.mark_changed(holder, member)

    def _leave_with_claim(self, member: Member) -> None:
        for each in self.judged.get(member.claim_id, ()):
            if each.conversation_id == member.id:
                each.conversation_id = None
                self._store.changed["pictures", member.claim_id] = None

    def _keep(self, claim: Claim, pictures: list[JudgedPicture]) -> None:
        if pictures != self.judged.get(claim.id, []):
            self._index(claim.id, pictures)
            self._store.changed["pictures", claim.id] = None

    def _index(self, claim_id: str, pictures: list[JudgedPicture]) -> None:
        for number, _ in enumerate(self.judged.pop(claim_id, ())):
            self._judged_index.discard((claim_id, number))
        for number, each in enumerate(pictures):
            self._judged_index.add((claim_id, number), each.fingerprint)
        if pictures:
            self.judged[claim_id] = pictures

    def _review(self, before: _Before, now: float) -> None:
        for id, shown in before.items():
            claim = self._store.claims[id]
            if (after := claim.seen_pictures) != shown:
                if {each.claim_id for each in after} - {each.claim_id for each in shown}:
                    claim.active_at = now  # Or new evidence would be far down a queue.
                self._emitter.review(claim, now, force=True)


def _pictures_of(members: list[Member]) -> list[JudgedPicture]:
    return [JudgedPicture(m.claim_id, each, m.id) for m in members for each in m.pictures.values()]


def _note(member: Member, url: str, judged: Claim, *, is_in: bool) -> None:
    """Record whether one of a member's pictures was in a claim, with its present verdict."""
    seen = [each for each in member.seen_pictures if (each.url, each.claim_id) != (url, judged.id)]
    if is_in and (verdict := judged.verdict):
        finding = verdict.verdict, verdict.id or "", verdict.wording
        seen.append(SeenPicture(url, member.id, judged.id, *finding))
    member.seen_pictures = sorted(seen, key=false_first)[:_MOST_SEEN]
