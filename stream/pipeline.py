"""The pipeline: the one place that wires monitors, triage and enrichment in one process."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count, groupby, repeat
from math import inf
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from rumourwatch.inference.assessments import Assessment
from rumourwatch.inference.errors import InputError, explain
from rumourwatch.inference.posts import Message
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.config import checked
from rumourwatch.stream.config.pipeline import PipelineSettings
from rumourwatch.stream.messages import Input, as_records, read_input
from rumourwatch.stream.monitor.models import Models
from rumourwatch.stream.monitor.outcome import Outcome
from rumourwatch.stream.monitor.records import parse_value, state_records
from rumourwatch.stream.stages import Batch, Enricher, MonitorStage, TriageStage
from rumourwatch.stream.state.store import Store
from rumourwatch.stream.triage.alerts import Alert
from rumourwatch.stream.triage.events import End, Event, Tick, VerdictEvent
from rumourwatch.stream.triage.rules import Rules
from rumourwatch.stream.triage.verdicts import Verdict

TimedEvents = Iterable[tuple[float, Event]]
"""Each with its time, in seconds since the epoch."""


class Step(NamedTuple):
    """What one pass through the pipeline gives its sinks."""

    outcome: Outcome
    alerts: list[Alert]
    rejects: list[Reject]
    is_last: bool = False
    """Its conversations have ended only because the input has."""


Sink = Callable[[Step], None]


@dataclass
class Result:
    """What some input led to, in order."""

    assessments: list[Assessment] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)


class Pipeline:
    """Assesses posts and raises alerts, in this process. See docs/python.md.

    `settings` are those of the model, expiry and alerts in docs/commands.md, such as
    `rumour_threshold=0.3`. `clock` gives the time in seconds since the epoch. With a `store`, it
    carries on from what is there, and saves its state after each batch. Threads may share it.
    """

    def __init__(
        self,
        *,
        clock: Callable[[], float] = time.time,
        store: Store | None = None,
        models: Models | None = None,
        enricher: Enricher | None = None,
        sinks: Iterable[Sink] = (),
        **settings: Any,
    ) -> None:
        chosen = checked(PipelineSettings, settings)
        self._clock, self._store, self._sinks = clock, store, list(sinks)
        self.lock = threading.RLock()
        self.place_of: Callable[[int], Place] = lambda line: Place(file="input", line=line)
        self._lines = count(1)
        self._result: Result | None = None
        """That of the call under way, if it returns one."""
        self._moved_at = clock()
        self.models = models or Models.load(chosen)
        self.monitor_stage = MonitorStage(self.models, chosen)
        try:
            state = store.load("triage") if store else ()
            self.triage_stage = TriageStage(Rules.of(chosen), state, enricher)
            posts = [parse_value(value) for value in store.load("monitor")] if store else []
        except ValidationError as error:
            raise InputError(f"the state of {store} is damaged: {explain(error)}") from None
        if posts:
            outcome = self.monitor_stage.resume(each for each in posts if not isinstance(each, str))
            self._triage(outcome, self._at_present(outcome))

    def process(self, records: Iterable[Input]) -> Result:
        """Take posts, edits, deletions and verdicts, as models, dicts or a DataFrame's rows.

        A bad record becomes a reject, whose `place.line` counts this pipeline's records from 1.
        """
        with self._gathering() as result:
            numbered = zip(as_records(records), self._lines, strict=False)
            read = []
            for record, line in numbered:
                if isinstance(item := read_input(record, self.place_of, line), Reject):
                    result.rejects.append(item)
                else:
                    read.append((item, line))
            for is_verdict, run in groupby(read, lambda pair: isinstance(pair[0], Verdict)):
                items, lines = zip(*run, strict=True)
                if is_verdict:
                    now, places = self._clock(), map(self.place_of, lines)
                    arrived = repeat(datetime.fromtimestamp(now, UTC))
                    events = map(VerdictEvent.of, items, places, arrived)
                    self._triage(Outcome(), zip(repeat(now), events))
                else:
                    self.assess(items, lines)
            if not read:
                self.assess((), ())
                self.decide(())
            return result

    def finish(self, last: TimedEvents = ()) -> Result:
        """End the input: send the alerts that wait, and reject what still waits for a source."""
        with self._gathering() as result:
            for monitor in self.monitor_stage.monitors:
                self._triage(monitor.expire(everything=True), [*last, (-inf, End())], is_last=True)
            return result

    def assess(
        self,
        messages: Sequence[Message],
        positions: Sequence[int],
        timing: Callable[[Outcome], TimedEvents] | None = None,
    ) -> None:
        """For runners: put a batch through both halves. `timing` dates an archive's signals."""
        with self.lock:
            for outcome in self.monitor_stage.process(Batch(messages, positions, self._clock())):
                if messages or outcome.expired:
                    self._triage(outcome, (timing or self._at_present)(outcome))

    def make_room(self, ended: Sequence[str], room: int) -> None:
        """For a replay: beyond `room` posts, forget conversations that have no more to come."""
        with self.lock:
            for monitor in self.monitor_stage.monitors:
                if outcome := monitor.make_room(ended, room):
                    now = self.triage_stage.triage.now
                    self._triage(outcome, ((now, signal) for signal in outcome.signals))

    def decide(self, decisions: Sequence[Event]) -> None:
        """For runners: apply a desk's decisions, or with none whatever has become due.

        Between an archive's events, triage's clock goes on at the pace of the real one.
        """
        with self.lock:
            stage, clock = self.triage_stage, self._clock()
            now = stage.triage.now + clock - self._moved_at if stage.triage.now > -inf else clock
            if events := [*decisions, *stage.follow_ups((), now)]:
                self._triage(Outcome(), ((now, event) for event in events))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Do nothing: the state has been saved after each batch."""

    @contextmanager
    def _gathering(self) -> Iterator[Result]:
        with self.lock:
            self._result = Result()
            try:
                yield self._result
            finally:
                self._result = None

    def _at_present(self, outcome: Outcome) -> TimedEvents:
        now = self._clock()
        return [(now, Tick()), *((now, signal) for signal in outcome.signals)]

    def _triage(self, outcome: Outcome, events: TimedEvents, *, is_last: bool = False) -> None:
        """Run the second half, give the outputs to the sinks, and only then save the state."""
        stage, before = self.triage_stage, self.triage_stage.triage.now
        alerts, rejects = stage.process(events)
        if later := stage.follow_ups(alerts, finish=is_last):
            alerts += stage.process((stage.triage.now, event) for event in later)[0]
        if stage.triage.now > before:
            self._moved_at = self._clock()
        rejects += (each.reject(self.place_of(each.position)) for each in outcome.refusals)
        rejects += stage.triage.give_up_waiting() if is_last else ()
        if self._result:
            self._result.assessments += outcome.assessments
            self._result.alerts += alerts
            self._result.rejects += rejects
        for sink in self._sinks:
            sink(Step(outcome, alerts, rejects, is_last))
        changes = stage.changes()
        if self._store:
            self._store.save("triage", changes)
            if not is_last and (outcome.stored or outcome.expired):
                self._store.save("monitor", state_records(outcome))
