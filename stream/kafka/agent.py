"""The Faust agent: a batch of records in, outputs and state out, and only then the offsets."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import faust
from faust.types import TP, Message

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.model.model import Model
from rumourwatch.inference.posts import Post, parse_record
from rumourwatch.stream import metrics
from rumourwatch.stream.kafka.state import encode_entry, read_entries
from rumourwatch.stream.kafka.topics import Topics
from rumourwatch.stream.monitor.monitor import Monitor
from rumourwatch.stream.monitor.policy import Policy
from rumourwatch.stream.rejects import Place, Reject

log = logging.getLogger(__name__)

BATCH = 512
BATCH_WAIT_SECONDS = 0.02


class _Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes
    partition: int | None


class Agent:
    """Keeps a monitor for each partition that this worker owns."""

    def __init__(self, app: faust.App, topics: Topics, model: Model, policy: Policy) -> None:
        self._app, self._topics, self._model, self._policy = app, topics, model, policy
        self._monitors: dict[int, Monitor] = {}

    async def consume(self, stream: faust.Stream[Any]) -> None:
        """Handle batches for ever. Faust's other ways to batch acknowledge one that failed."""
        async for events in stream.noack_take(BATCH, within=BATCH_WAIT_SECONDS):
            try:
                with metrics.BATCH_SECONDS.time():
                    await self._handle([event.message for event in events])
            except Exception as error:
                # Memory may now be ahead of Kafka. Raising would make Faust skip the batch.
                await self._app.crash(error)
                return
            for event in events:
                await stream.ack(event)

    async def on_assigned(self, _app: object, assigned: set[TP], **_: object) -> None:
        """Forget every monitor: another worker may have had any partition in the meantime."""
        self._monitors.clear()
        owned = sorted(tp.partition for tp in assigned if tp.topic == self._topics.posts)
        metrics.PARTITIONS.set(len(owned))
        metrics.CONVERSATIONS.set(0)
        log.info("Assigned partitions %s of %s", owned, self._topics.posts)

    async def _handle(self, messages: list[Message]) -> None:
        posts, outputs = self._sort(messages)
        state: list[_Outgoing] = []
        outcomes = []
        for partition, own in posts.items():
            outcome = (await self._monitor(partition)).process(own)
            outcomes.append((len(own), outcome))
            for topic, published in (
                (self._topics.assessments, outcome.assessments),
                (self._topics.alerts, outcome.alerts),
            ):
                outputs += (
                    _Outgoing(topic, m.conversation_id.encode(), m.model_dump_json().encode(), None)
                    for m in published
                )
            state += (
                _Outgoing(self._topics.state, *encode_entry(entry), partition)
                for entry in outcome.entries
            )
        # Outputs first. Were the state first, a post redelivered after a crash between the two
        # would look like a repeat, and its assessment would never be sent.
        await self._send(outputs)
        await self._send(state)
        for counted in outcomes:
            metrics.count(*counted)
        metrics.CONVERSATIONS.set(sum(map(len, self._monitors.values())))

    def _sort(self, messages: list[Message]) -> tuple[dict[int, list[Post]], list[_Outgoing]]:
        """Split records into posts by partition, and those to send on: strays and rejects."""
        posts: dict[int, list[Post]] = defaultdict(list)
        outputs = []
        for message in messages:
            record = message.value or b""
            try:
                post = parse_record(Post, record)
            except RecordError as error:
                place = Place(
                    topic=message.topic, partition=message.partition, offset=message.offset
                )
                reject = Reject.of(record, place, error).model_dump_json().encode()
                outputs.append(_Outgoing(self._topics.rejects, None, reject, None))
                metrics.RECORDS.labels("rejected").inc()
                continue
            owner = self._topics.partition_of(post.conversation_id)
            if owner == message.partition:
                posts[owner].append(post)
            else:
                outputs.append(
                    _Outgoing(message.topic, post.conversation_id.encode(), record, owner)
                )
                metrics.RECORDS.labels("forwarded").inc()
        return posts, outputs

    async def _monitor(self, partition: int) -> Monitor:
        """Give a partition's monitor, restored from the state topic when it is first needed."""
        if (monitor := self._monitors.get(partition)) is None:
            entries = await read_entries(self._topics, partition)
            monitor = self._monitors[partition] = Monitor(self._model, self._policy, entries)
            log.info("Restored %d posts of partition %d", len(entries), partition)
        return monitor

    async def _send(self, records: Iterable[_Outgoing]) -> None:
        """Return once the broker has every record. A flush would ignore sends that failed."""
        send = self._app.producer.send
        await asyncio.gather(*[await send(*record, None, None) for record in records])
