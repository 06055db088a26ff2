"""Triage: plain synchronous Python with one owner, driven alike by replays and by Kafka."""

from collections.abc import Iterable
from math import inf

from rumourwatch.inference.claims.learner import Learner
from rumourwatch.stream.monitor.signals import Lapse, Signal
from rumourwatch.stream.rejects import Reject
from rumourwatch.stream.triage.alerts import Alert, Link
from rumourwatch.stream.triage.decisions import Decisions
from rumourwatch.stream.triage.events import End, Event, Linked, Merge, Ruling, Split, Take
from rumourwatch.stream.triage.herald import Herald, has_surged
from rumourwatch.stream.triage.links import addresses_in
from rumourwatch.stream.triage.register import Register
from rumourwatch.stream.triage.rules import Rules
from rumourwatch.stream.triage.schedule import EarlyVerdicts
from rumourwatch.stream.triage.teacher import Teacher

MAX_QUIET = 20_000
"""Conversations in claims that have never alerted. One that is forgotten returns if it grows."""
_SWEEP = 4096


class Triage:
    """Times are in seconds since the epoch. How events fall into batches changes nothing."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.now = -inf
        self.register = Register()
        self.early = EarlyVerdicts(self.register)
        learner = Learner(rules.kernel, rules.caution)
        self.herald = Herald(self.register, learner, rules)
        self._teacher = Teacher(self.register, learner, self.herald)
        self._decisions = Decisions(self.register, self.herald, self._teacher, rules)
        self._second_looks = self._decisions.second_looks
        self._rejects: list[Reject] = []

    def resume(self) -> None:
        """Rebuild all that follows from the register, once that is restored."""
        self._teacher.restore()
        for claim in self.register.claims.values():
            self._second_looks.add(claim)
        self.herald.restore(self.now)

    @property
    def due(self) -> float:
        """When something will happen even if no event comes."""
        budgets = (budget.due for budget in self.herald.budgets.values())
        return min(*budgets, self._second_looks.due, self.herald.listings.due, self.early.due)

    def process(self, events: Iterable[tuple[float, Event]]) -> tuple[list[Alert], list[Reject]]:
        """Take each event at its time."""
        for at, event in events:
            while (due := self.due) <= at:
                self.now = max(self.now, due)
                self._do_what_is_due()
            self.now = max(self.now, at)
            match event:
                case Signal():
                    self._signal(event)
                case Lapse():
                    self._lapse(event)
                case Ruling():
                    self._rule(event)
                case Take():
                    self._decisions.take(event, self.now)
                case Merge():
                    self._decisions.merge(event, self.now)
                case Split():
                    self._decisions.split(event, self.now)
                case Linked():
                    self._link(event.link)
                case End():
                    while self.herald.listings.due < inf:
                        self._list_next()
        results = self.herald.alerts, self._rejects
        self.herald.alerts, self._rejects = [], []
        return results

    def give_up_waiting(self) -> list[Reject]:
        """Refuse the verdicts whose conversations have not come."""
        return self.early.refuse(inf)

    def _do_what_is_due(self) -> None:
        for budget in self.herald.budgets.values():
            if budget.due <= self.now:
                for claim in budget.stale(self.now):
                    budget.withdraw(claim)
                    self.register.touch(claim)
            if budget.due <= self.now:
                self.herald.review(budget.best(), self.now, notify=True)
                return
        if self._second_looks.due <= self.now:
            claim = self._second_looks.pop()
            claim.reopen("second_look", self.now)
            self.herald.review(claim, self.now)
        if self.herald.listings.due <= self.now:
            self._list_next()
        self._rejects += self.early.refuse(self.now)

    def _signal(self, signal: Signal) -> None:
        id, register = signal.assessment.conversation_id, self.register
        serial = register.serial
        if (member := register.members.get(id)) is None:
            claims, insist = register.admit(signal, self.now), False
        elif signal.assessment.revision > member.signal.assessment.revision:
            is_lead = register.claims[member.claim_id].lead is member
            insist = is_lead and signal.source != member.signal.source
            claims = [register.update(member, signal, self.now)]
        else:
            return
        for claim in claims:
            if claim.look_again_at is not None and has_surged(claim):
                claim.reopen("second_look", self.now)
            self.herald.review(claim, self.now, insist=insist, coalesce=True)
        if ruling := self.early.pop(id):
            self._rule(ruling)
        if register.serial // _SWEEP != serial // _SWEEP and len(register.members) > MAX_QUIET:
            self._forget_the_quiet()

    def _forget_the_quiet(self) -> None:
        """Keep a feed of lone chatter from filling memory."""
        claims = (claim for claim in self.register.claims.values() if claim.told is None)
        quiet = sorted((m.number, m.id) for claim in claims for m in claim.members.values())
        for _, id in quiet[:-MAX_QUIET]:
            self._lapse(Lapse(id))

    def _lapse(self, lapse: Lapse) -> None:
        """Leave the alert as it was, unless the claim goes on under another lead."""
        if member := self.register.members.get(lapse.conversation_id):
            was_lead = self.register.claims[member.claim_id].lead is member
            claim = self.register.remove(member)
            if not claim.members:
                self._decisions.retire(claim)
            elif was_lead:
                self.herald.review(claim, self.now)

    def _rule(self, ruling: Ruling) -> None:
        verdict = ruling.verdict
        if verdict.claim_id is None and verdict.conversation_id not in self.register.members:
            self._rejects += self.early.add(ruling, self.now)
        elif reject := self._decisions.rule(ruling, self.now):
            self._rejects.append(reject)

    def _link(self, link: Link) -> None:
        member = self.register.members.get(link.conversation_id)
        if member and link not in member.links and link.url in addresses_in(member.signal.source):
            member.links = [link, *(other for other in member.links if other.url != link.url)]
            claim = self.register.claims[member.claim_id]
            self.register.touch(claim, member)
            self.herald.review(claim, self.now, insist=True)

    def _list_next(self) -> None:
        self.herald.review(self.herald.listings.pop(), self.now, insist=True)
