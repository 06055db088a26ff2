"""Triage on Kafka. Its owner is the worker that has partition 0 of the posts."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from faust.types import TP
from pydantic import ValidationError

from rumourwatch.inference.errors import BrokerError, RecordError
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.kafka.batches import value_of
from rumourwatch.stream.kafka.checkpoints import StateRecord, checkpoint, read_checkpointed
from rumourwatch.stream.kafka.consumer import end_of, fetch, new_consumer, positions, timestamp_of
from rumourwatch.stream.kafka.producer import OutgoingRecord, Sender, with_retries
from rumourwatch.stream.kafka.topics import Topics, place_of
from rumourwatch.stream.messages import to_json
from rumourwatch.stream.monitor.outcome import Outcome
from rumourwatch.stream.pipeline import Step
from rumourwatch.stream.runners.worker.triage_events import BATCH, EventFeeder, reject_of
from rumourwatch.stream.sinks.metrics import count
from rumourwatch.stream.stages import Enricher, TriageStage
from rumourwatch.stream.telemetry import metrics
from rumourwatch.stream.triage.alerts import Alert
from rumourwatch.stream.triage.events import EVENT, VerdictEvent
from rumourwatch.stream.triage.rules import Rules
from rumourwatch.stream.triage.verdicts import parse_verdict

log = logging.getLogger(__name__)

_MORE_ALERTS_THAN_A_BATCH_GIVES = 1_000_000
_PAUSE_SECONDS = 0.2
"""Between small batches, so that a busy claim is stored once for many events."""


@dataclass
class _Progress:
    """Triage, and how far it has come."""

    stage: TriageStage
    offset: int
    verdicts: dict[int, int]
    """Empty until the first checkpoint."""
    state_end: int
    """Where the state topic ends, if nobody else has written to it."""


class TriageAgent:
    """Everything, even the passing of time, goes through the triage topic before it counts.

    Whoever redoes a stretch of that topic therefore sends the same alerts again.
    """

    def __init__(
        self,
        sender: Sender,
        topics: Topics,
        rules: Rules,
        enricher: Enricher,
        options: dict[str, Any],
    ) -> None:
        self._sender, self._topics, self._rules, self._options = sender, topics, rules, options
        self._enricher = enricher
        self._log = TopicPartition(topics.triage, 0)
        self._is_owner = asyncio.Event()
        self._turn = asyncio.Lock()
        self._term = 0
        """Counts rebalances, in any of which another worker may have been the owner."""
        self._progress: _Progress | None = None
        self._is_stopped = False
        self._feeder = EventFeeder()

    async def on_revoked(self, *_: object, **__: object) -> None:
        """Finish the batch, and start no other."""
        self._term += 1
        self._is_owner.clear()
        async with self._turn:
            metrics.TRIAGE_LAG.set(0)

    async def on_assigned(self, _app: object, assigned: set[TP], **_: object) -> None:
        """Take up triage, or let it go."""
        self._term += 1
        if TP(self._topics.posts, 0) in assigned and not self._is_stopped:
            self._is_owner.set()
        else:
            self._is_owner.clear()
            self._progress = None
            metrics.CLAIMS.set(0)

    async def stop(self) -> None:
        """Finish the batch, for good."""
        self._is_stopped = True
        await self.on_revoked()

    async def run(self) -> None:
        """Serve each term as the owner."""
        while True:
            await self._is_owner.wait()
            await with_retries(self._serve)

    async def _serve(self) -> None:
        term, progress = self._term, await self._restore()
        consumer = new_consumer(self._options)
        try:
            await self._seek(consumer, progress)
            while term == self._term:
                batches = await fetch(consumer, consumer.getmany(timeout_ms=500, max_records=BATCH))
                async with self._turn:
                    if term != self._term:
                        return
                    events = batches.pop(self._log, [])
                    verdicts = [record for own in batches.values() for record in own]
                    if (results := await self._feeder.feed(progress.stage, events)) is None:
                        self._progress = None
                        return
                    await self._publish(progress.stage, verdicts, *results)
                    await self._checkpoint(progress, positions(consumer))
                    end = consumer.highwater(self._log) or 0
                    metrics.TRIAGE_LAG.set(max(end - progress.offset, 0))
                if events and end <= progress.offset:
                    await asyncio.sleep(_PAUSE_SECONDS)
        finally:
            await consumer.stop()

    async def _restore(self) -> _Progress:
        try:
            progress, repairs = await self._read(len)
        except ValidationError:  # Checking every value by itself is slow, so it comes second.
            progress, repairs = await self._read(lambda value: TriageStage(self._rules, [value]))
        if progress is self._progress:
            return progress
        async with self._turn:
            if self._is_owner.is_set():
                await self._store(progress, repairs)
                self._progress = progress
        log.info("Restored triage: %d claims", len(progress.stage.triage.claim_store.claims))
        return progress

    async def _read(self, check: Callable[[bytes], object]) -> tuple[_Progress, list[StateRecord]]:
        """Read the state topic, unless memory has all of it, and list what it needs rewritten."""
        topic, progress = self._topics.triage_state, self._progress
        known_end = progress.state_end if progress else None
        if (found := await read_checkpointed(self._options, topic, known_end, check)) is None:
            assert progress is not None
            return progress, []
        state, end = found
        # In a thread, so that posts are assessed meanwhile.
        stage = await asyncio.to_thread(TriageStage, self._rules, state.values(), self._enricher)
        if state.is_of_another_edition():
            # Its last owner may have sent alerts beyond the checkpoint, and ours must outrank them.
            stage.triage.claim_store.revision += _MORE_ALERTS_THAN_A_BATCH_GIVES
        return _Progress(stage, state.at, state.verdicts(), end), state.repairs()

    async def _seek(self, consumer: AIOKafkaConsumer, progress: _Progress) -> None:
        verdicts = self._topics.verdicts
        consumer.assign([self._log, TopicPartition(verdicts, 0)])
        await consumer.start()
        if await end_of(self._options, self._log) < progress.offset:
            raise BrokerError(
                f"{self._topics.triage_state} is ahead of {self._topics.triage}; the two belong "
                "together, so start afresh with a new triage_state_topic"
            )
        numbers = consumer.partitions_for_topic(verdicts) or {0}
        offsets = {TopicPartition(verdicts, n): progress.verdicts.get(n, 0) for n in numbers}
        consumer.assign([self._log, *offsets])
        if (
            progress.offset or progress.verdicts
        ):  # For a new triage, what went before it is no loss.
            for place, offset in (offsets | {self._log: progress.offset}).items():
                consumer.seek(place, offset)

    async def _publish(
        self,
        stage: TriageStage,
        verdicts: list[ConsumerRecord],
        alerts: list[Alert],
        rejects: list[Reject],
    ) -> None:
        """Send the outputs, and pass verdicts, ticks and linked pages on to the triage topic."""
        topics, (copies, refused) = self._topics, _copies(verdicts)
        rejects = refused + rejects
        copies += map(EVENT.dump_json, stage.follow_ups(alerts, time.time()))
        outputs = [OutgoingRecord(topics.triage, None, copy, 0) for copy in copies]
        outputs += (OutgoingRecord(topics.alerts, a.claim_id.encode(), to_json(a)) for a in alerts)
        outputs += (OutgoingRecord(topics.rejects, None, to_json(reject)) for reject in rejects)
        await self._sender.send(outputs)
        count(Step(Outcome(), alerts, rejects))
        metrics.CLAIMS.set(len(stage.triage.claim_store.claims))

    async def _checkpoint(self, progress: _Progress, reached: dict[TopicPartition, int]) -> None:
        """Write the state, and then the checkpoint that makes it count."""
        before = progress.offset, progress.verdicts
        progress.offset = reached.pop(self._log, progress.offset)
        progress.verdicts = progress.verdicts | {
            place.partition: at for place, at in reached.items()
        }
        if (progress.offset, progress.verdicts) != before:
            changes = progress.stage.changes()
            await self._store(
                progress, [StateRecord(*change, progress.offset) for change in changes]
            )
            await self._store(progress, [checkpoint(progress.offset, progress.verdicts)])

    async def _store(self, progress: _Progress, records: list[StateRecord]) -> None:
        progress.state_end += len(records)
        await self._sender.send(record.to(self._topics.triage_state) for record in records)


def _copies(verdicts: list[ConsumerRecord]) -> tuple[list[bytes], list[Reject]]:
    """Check verdicts, and put the good ones as the triage topic takes them."""
    copies, rejects = [], []
    for record in verdicts:
        try:
            verdict, place = parse_verdict(value_of(record)), place_of(record)
        except RecordError as error:
            rejects.append(reject_of(record, error))
            continue
        arrived = datetime.fromtimestamp(min(timestamp_of(record) or inf, time.time()), UTC)
        copies.append(EVENT.dump_json(VerdictEvent.of(verdict, place, arrived)))
        metrics.VERDICTS.labels(verdict.verdict).inc()
    return copies, rejects
