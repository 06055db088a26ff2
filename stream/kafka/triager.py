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
from rumourwatch.stream.kafka.batches import value_of
from rumourwatch.stream.kafka.checkpoints import Versioned, checkpoint, read_checkpointed
from rumourwatch.stream.kafka.events import BATCH, EventFeeder, reject_of
from rumourwatch.stream.kafka.reading import end_of, fetch, new_consumer, positions, stamp_of
from rumourwatch.stream.kafka.sending import Outgoing, Sender, persistently
from rumourwatch.stream.kafka.topics import Topics, place_of
from rumourwatch.stream.pages.links import LinkReader
from rumourwatch.stream.rejects import Reject
from rumourwatch.stream.schemas import to_json
from rumourwatch.stream.telemetry import metrics
from rumourwatch.stream.triage import stored
from rumourwatch.stream.triage.alerts import Alert
from rumourwatch.stream.triage.events import EVENT, Ruling, Tick
from rumourwatch.stream.triage.rules import Rules
from rumourwatch.stream.triage.triage import Triage
from rumourwatch.stream.triage.verdicts import parse_verdict

log = logging.getLogger(__name__)

_MORE_ALERTS_THAN_A_BATCH_GIVES = 1_000_000
_PAUSE_SECONDS = 0.2
"""Between small batches, so that a busy claim is stored once for many events."""


@dataclass
class _Held:
    """Triage, and how far it has come."""

    triage: Triage
    offset: int
    verdicts: dict[int, int]
    """Empty until the first checkpoint."""
    state_end: int
    """Where the state topic ends, if nobody else has written to it."""


class Triager:
    """Everything, even the passing of time, goes through the triage topic before it counts.

    Whoever redoes a stretch of that topic therefore sends the same alerts again.
    """

    def __init__(
        self,
        sender: Sender,
        topics: Topics,
        rules: Rules,
        links: LinkReader,
        options: dict[str, Any],
    ) -> None:
        self._sender, self._topics, self._rules, self._options = sender, topics, rules, options
        self._links = links
        self._log = TopicPartition(topics.triage, 0)
        self._is_owner = asyncio.Event()
        self._turn = asyncio.Lock()
        self._term = 0
        """Counts rebalances, in any of which another worker may have been the owner."""
        self._held: _Held | None = None
        self._ticked = -inf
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
            self._held = None
            metrics.CLAIMS.set(0)

    async def stop(self) -> None:
        """Finish the batch, for good."""
        self._is_stopped = True
        await self.on_revoked()

    async def run(self) -> None:
        """Serve each term as the owner."""
        while True:
            await self._is_owner.wait()
            await persistently(self._serve)

    async def _serve(self) -> None:
        term, held = self._term, await self._restore()
        consumer = new_consumer(self._options)
        try:
            await self._seek(consumer, held)
            while term == self._term:
                batches = await fetch(consumer, consumer.getmany(timeout_ms=500, max_records=BATCH))
                async with self._turn:
                    if term != self._term:
                        return
                    events = batches.pop(self._log, [])
                    verdicts = [record for own in batches.values() for record in own]
                    if (results := await self._feeder.feed(held.triage, events)) is None:
                        self._held = None
                        return
                    await self._publish(held.triage, verdicts, *results)
                    await self._checkpoint(held, positions(consumer))
                    end = consumer.highwater(self._log) or 0
                    metrics.TRIAGE_LAG.set(max(end - held.offset, 0))
                if events and end <= held.offset:
                    await asyncio.sleep(_PAUSE_SECONDS)
        finally:
            await consumer.stop()

    async def _restore(self) -> _Held:
        try:
            held, repairs = await self._read(len)
        except ValidationError:  # Checking every value by itself is slow, so it comes second.
            held, repairs = await self._read(lambda value: stored.restore([value], self._rules))
        if held is self._held:
            return held
        async with self._turn:
            if self._is_owner.is_set():
                await self._store(held, repairs)
                self._held = held
        log.info("Restored triage: %d claims", len(held.triage.register.claims))
        return held

    async def _read(self, check: Callable[[bytes], object]) -> tuple[_Held, list[Versioned]]:
        """Read the state topic, unless memory has all of it, and list what it needs rewritten."""
        topic, held = self._topics.triage_state, self._held
        known_end = held.state_end if held else None
        if (found := await read_checkpointed(self._options, topic, known_end, check)) is None:
            assert held is not None
            return held, []
        state, end = found
        # In a thread, so that posts are assessed meanwhile.
        triage = await asyncio.to_thread(stored.restore, state.values(), self._rules)
        if state.is_of_another_edition():
            # Its last owner may have sent alerts beyond the checkpoint, and ours must outrank them.
            triage.register.revision += _MORE_ALERTS_THAN_A_BATCH_GIVES
        return _Held(triage, state.at, state.verdicts(), end), state.repairs()

    async def _seek(self, consumer: AIOKafkaConsumer, held: _Held) -> None:
        verdicts = self._topics.verdicts
        consumer.assign([self._log, TopicPartition(verdicts, 0)])
        await consumer.start()
        if await end_of(self._options, self._log) < held.offset:
            raise BrokerError(
                f"{self._topics.triage_state} is ahead of {self._topics.triage}; the two belong "
                "together, so start afresh with a new triage_state_topic"
            )
        numbers = consumer.partitions_for_topic(verdicts) or {0}
        offsets = {TopicPartition(verdicts, n): held.verdicts.get(n, 0) for n in numbers}
        consumer.assign([self._log, *offsets])
        if held.offset or held.verdicts:  # For a new triage, what went before it is no loss.
            for place, offset in (offsets | {self._log: held.offset}).items():
                consumer.seek(place, offset)

    async def _publish(
        self,
        triage: Triage,
        verdicts: list[ConsumerRecord],
        alerts: list[Alert],
        rejects: list[Reject],
    ) -> None:
        """Send the outputs, and pass verdicts, ticks and linked pages on to the triage topic."""
        topics, (copies, refused) = self._topics, _copies(verdicts)
        rejects = refused + rejects
        if triage.due <= (now := time.time()) and now > self._ticked + 1:
            self._ticked = now
            copies.append(EVENT.dump_json(Tick()))
        copies += map(EVENT.dump_json, self._links.exchange(alerts))
        outputs = [Outgoing(topics.triage, None, copy, 0) for copy in copies]
        outputs += (Outgoing(topics.alerts, a.claim_id.encode(), to_json(a)) for a in alerts)
        outputs += (Outgoing(topics.rejects, None, to_json(reject)) for reject in rejects)
        await self._sender.send(outputs)
        metrics.count_triage(alerts, rejects)
        metrics.CLAIMS.set(len(triage.register.claims))

    async def _checkpoint(self, held: _Held, reached: dict[TopicPartition, int]) -> None:
        """Write the state, and then the checkpoint that makes it count."""
        before = held.offset, held.verdicts
        held.offset = reached.pop(self._log, held.offset)
        held.verdicts = held.verdicts | {place.partition: at for place, at in reached.items()}
        if (held.offset, held.verdicts) != before:
            changes = stored.changes(held.triage)
            await self._store(held, [Versioned(*change, held.offset) for change in changes])
            await self._store(held, [checkpoint(held.offset, held.verdicts)])

    async def _store(self, held: _Held, records: list[Versioned]) -> None:
        held.state_end += len(records)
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
        arrived = datetime.fromtimestamp(min(stamp_of(record) or inf, time.time()), UTC)
        copies.append(EVENT.dump_json(Ruling(verdict.received(place, arrived), place)))
        metrics.VERDICTS.labels(verdict.verdict).inc()
    return copies, rejects
