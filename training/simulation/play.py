"""One run: every story through its own triage, with checkers who read the alerts."""

from collections import deque
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from math import inf, nan

import numpy as np

from rumourwatch.inference.arrays import Arrays
from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.claims.learner import FINDINGS
from rumourwatch.inference.rejects import Place
from rumourwatch.stream.stages import TriageStage
from rumourwatch.stream.triage.alerts import Alert
from rumourwatch.stream.triage.claim import claim_id_for
from rumourwatch.stream.triage.events import End, Event, Split, Take, VerdictEvent
from rumourwatch.stream.triage.rules import Rules
from rumourwatch.stream.triage.schedule import HOUR
from rumourwatch.stream.triage.verdicts import Verdict
from rumourwatch.training.simulation.checkers import Checkers, Queue, Scenario
from rumourwatch.training.simulation.stories import Story

_NON_RUMOUR = len(LABELS)


def play(stories: Sequence[Story], rules: Mapping[str, Rules], scenario: Scenario) -> Arrays:
    """Simulate the stories. Give a row for each conversation, and the times of the alerts.

    `on_arrival`, `after_an_hour`, `at_the_end`  the class that the queue showed for it then
    `confidence`                                 the chance shown beside the first of those
    `suggested`                                  whether that came from a verdict
    `latest`                                     the latest verdict at its arrival
    `began`, `queued`, `reviewed`                times, or NaN
    `group`                                      its claim in triage, at the end
    """
    checkers, runs = Checkers(scenario), []
    for story in stories:
        checkers.change_story()
        runs.append(_Run(story, rules[story.event], checkers, scenario.delay_minutes * 60))
        runs[-1].play()
    rows = [run.rows[id] for run in runs for id in run.story.gold]
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    for name in "raised", "notified":
        columns[name] = np.array([(n, t) for n, r in enumerate(runs) for t in r.times[name]])
    return columns


class _Run:
    def __init__(self, story: Story, rules: Rules, checkers: Checkers, delay: float) -> None:
        self.story, self._checkers, self._delay = story, checkers, delay
        self._stage, self._queue = TriageStage(rules), Queue()
        self._members = self._stage.triage.claim_store.members
        self._reviews: deque[tuple[float, Alert]] = deque()
        self._follow_ups: deque[tuple[float, str]] = deque()
        self._latest: int | None = None
        self.rows: dict[str, dict[str, object]] = {}
        self.times: dict[str, list[float]] = {"raised": [], "notified": []}

    def play(self) -> None:
        now = -inf
        for signal in self.story.signals:
            now, id = max(now, signal.assessment.as_of.timestamp()), signal.source.conversation_id
            self._catch_up(now)
            is_new = id not in self.rows
            if is_new:
                self.rows[id] = {"began": now, "queued": nan, "reviewed": nan}
            self._send(now, signal)
            if is_new:
                self._send(now, End())  # A large claim would list it some seconds later.
                self._note_arrival(id, LABELS.index(signal.assessment.label), now)
            if alert := self._checkers.choose(self._queue, id if is_new else None, now):
                self.rows[alert.conversation_id]["reviewed"] = now
                self._queue.in_hand.add(alert.claim_id)
                self._reviews.append((now + self._delay, alert))
                if self._delay:
                    self._send(now, Take(alert.claim_id, taken=True))
        self._catch_up(inf)
        for id, member in self._members.items():
            self.rows[id] |= {"at_the_end": self._shown(id)[0], "group": member.claim_id}

    def _catch_up(self, now: float) -> None:
        """Give the verdicts that have fallen due, and look at what is an hour old, in turn."""
        while waiting := [q for q in (self._reviews, self._follow_ups) if q and q[0][0] <= now]:
            if min(waiting, key=lambda queue: queue[0][0]) is self._reviews:
                self._give_verdict(*self._reviews.popleft())
            else:
                id = self._follow_ups.popleft()[1]
                self.rows[id]["after_an_hour"] = self._shown(id)[0]

    def _give_verdict(self, now: float, alert: Alert) -> None:
        """Give the lead's gold label to its claim, or split it off if that has another verdict."""
        id, claim_id, revision = alert.conversation_id, alert.claim_id, alert.revision
        self._latest = self.story.gold[id]
        self._queue.in_hand.discard(claim_id)
        if alert.verdict and alert.verdict.verdict != FINDINGS[self._latest]:
            claim_id, revision = claim_id_for(f"split {revision}"), 2**62
            self._send(now, Take(alert.claim_id, taken=False))
            self._send(now, Split(alert.claim_id, [id], claim_id))
        verdict = Verdict(
            claim_id=claim_id, conversation_id=id, verdict=FINDINGS[self._latest], revision=revision
        )
        self._send(now, VerdictEvent.of(verdict, Place(file=id), datetime.fromtimestamp(now, UTC)))

    def _send(self, now: float, event: Event) -> None:
        for alert in self._stage.process([(now, event)])[0]:
            for listed in alert.conversations:
                if listed.id not in self._queue.claim_of:
                    self.rows[listed.id]["queued"] = now
            self._queue.add(alert)
            self.times["raised"] += [now] * (alert.status == "raised")
            self.times["notified"] += [alert.at.timestamp()] * alert.notify

    def _note_arrival(self, id: str, estimate: int, now: float) -> None:
        shown, confidence, suggested = self._shown(id)
        latest = estimate if self._latest is None else self._latest
        self.rows[id] |= {
            "on_arrival": shown,
            "confidence": confidence,
            "suggested": suggested,
            "latest": latest,
        }
        self._follow_ups.append((now + HOUR, id))

    def _shown(self, id: str) -> tuple[int, float, bool]:
        """Read the queue as an editor would: the verdict, or the suggestion, or the estimate."""
        alert = self._queue.alert_for(id)
        if alert is None or alert.status == "withdrawn":
            rumour = self._members[id].signal.assessment.rumour_probability
            return _NON_RUMOUR, 1 - rumour, False
        if alert.suggestion:
            return FINDINGS.index(alert.suggestion.label), alert.suggestion.chance, True
        if alert.verdict and alert.status == "resolved":
            return FINDINGS.index(alert.verdict.verdict), 1, True
        return LABELS.index(alert.assessment.label), alert.assessment.confidence, False
