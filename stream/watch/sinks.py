"""Where a live feed's posts go: to a monitor in this process, or to Kafka."""

import asyncio
import logging
import time
from contextlib import ExitStack
from typing import Protocol

from pydantic import ValidationError

from rumourwatch.inference.errors import BrokerError, FeedError, explain
from rumourwatch.inference.posts import Message
from rumourwatch.stream.desk.local import LocalLink
from rumourwatch.stream.desk.server import Desk
from rumourwatch.stream.intake.intake import Result
from rumourwatch.stream.intake.ledger import Ledger
from rumourwatch.stream.kafka.publisher import Publisher
from rumourwatch.stream.monitor.monitor import Monitor
from rumourwatch.stream.monitor.outcome import Outcome
from rumourwatch.stream.monitor.records import parse_value, state_records
from rumourwatch.stream.outputs.files import Outputs
from rumourwatch.stream.pages.links import LinkReader
from rumourwatch.stream.rejects import Place, Reject
from rumourwatch.stream.settings import Settings
from rumourwatch.stream.storage import keep_records
from rumourwatch.stream.telemetry import metrics
from rumourwatch.stream.triage.events import End, Event, Linked, Tick

log = logging.getLogger(__name__)


class Sink(Protocol):
    """It is called inside the transaction that moves the cursor."""

    trouble: str | None

    async def deliver(self, results: list[Result], ledger: Ledger) -> bool:
        """Make messages and rejects durable, or say that it has to be tried again."""


class LocalSink:
    """Does what a worker does, in the same order: the outputs first, and then the state."""

    trouble: str | None = None

    def __init__(
        self, monitor: Monitor, desk: Desk, outputs: Outputs, links: LinkReader, platform: str
    ) -> None:
        assert isinstance(desk.link, LocalLink)
        self._monitor, self._desk, self._link, self._outputs = monitor, desk, desk.link, outputs
        self._links, self._place = links, Place(file=platform)
        self._linked: list[Linked] = []

    def resume(self, ledger: Ledger) -> None:
        """Start from what the last run stored."""
        try:
            rows = ledger.db.execute("SELECT value FROM state")
            stored = [parse_value(row[0]) for row in rows]
        except ValidationError as error:
            raise FeedError(f"the watch's database is damaged: {explain(error)}") from None
        self._keep(
            self._monitor.resume(each for each in stored if not isinstance(each, str)), [], ledger
        )

    async def deliver(self, results: list[Result], ledger: Ledger) -> bool:
        """Assess a batch, and forget what is idle."""
        messages, rejects = _sorted(results)
        if results:
            self._keep(self._monitor.process(messages), rejects, ledger)
        if self._monitor.expiry_is_due():
            self._keep(self._monitor.expire(), [], ledger)
        self._desk.check()
        self._linked += self._links.exchange()
        if self._linked or self._link.has_unreported:
            self._keep(Outcome(), [], ledger)
        return True

    def finish(self) -> None:
        """Send the alerts that were waiting for more conversations."""
        self._outputs.record(Outcome(), *self._link.process([(time.time(), End())]))

    def _keep(self, outcome: Outcome, rejects: list[Reject], ledger: Ledger) -> None:
        self._link.follow(outcome)
        events: list[Event] = [Tick(), *outcome.signals, *self._linked]
        alerts, refused = self._link.process((time.time(), event) for event in events)
        self._linked = self._links.exchange(alerts)
        refusals = (Reject.of(each.record, self._place, each.error) for each in outcome.refusals)
        self._outputs.record(outcome, alerts, [*rejects, *refused, *refusals])
        metrics.count(outcome)
        metrics.count_triage(alerts, [*rejects, *refused])
        metrics.CONVERSATIONS.set(len(self._monitor.memory.conversations))
        metrics.LIVE_POSTS.set(len(self._monitor.memory))
        keep_records(ledger.db, "state", state_records(outcome))
        for conversation in outcome.ended:
            ledger.unfollow(conversation.id)


class KafkaSink:
    """Publishes to the posts topic, and outlasts any outage."""

    trouble: str | None = None

    def __init__(self, settings: Settings) -> None:
        self._settings, self._client = settings, ExitStack()
        self._publisher: Publisher | None = self._connect()

    async def deliver(self, results: list[Result], ledger: Ledger) -> bool:
        """Wait for the broker in a thread, so that the feed's connection stays alive."""
        try:
            if results:
                await asyncio.to_thread(self._publish, *_sorted(results))
        except BrokerError as error:
            self.trouble = str(error)
            log.warning("%s; trying again", error)
            await asyncio.sleep(2)
            return False
        self.trouble = None
        return True

    def close(self) -> None:
        """Disconnect."""
        self._client.close()

    def _connect(self) -> Publisher:
        return self._client.enter_context(Publisher(self._settings, ("posts", "rejects")))

    def _publish(self, messages: list[Message], rejects: list[Reject]) -> None:
        publisher, self._publisher = self._publisher, None
        if publisher is None:
            self.close()
            publisher = self._connect()
        publisher.send_messages(messages)
        publisher.send_rejects(rejects)
        self._publisher = publisher


def _sorted(results: list[Result]) -> tuple[list[Message], list[Reject]]:
    rejects = [result for result in results if isinstance(result, Reject)]
    return [result.message for result in results if not isinstance(result, Reject)], rejects
