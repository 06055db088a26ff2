"""Consuming a feed's queue in batches, and moving its cursor only once they are durable.

For each batch, in order: `Intake` turns the items into messages; the sink delivers those; and the
index, any monitor's state and the cursor are committed as one transaction.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.runners.watch.connection import Connection, FetchResult
from rumourwatch.stream.runners.watch.silence import SilenceDetector
from rumourwatch.stream.runners.watch.sinks import PostDestination
from rumourwatch.stream.sources.intake.fetches import FetchSchedule
from rumourwatch.stream.sources.intake.index import PostIndex
from rumourwatch.stream.sources.intake.intake import FATES, Intake, IntakeResult, RecordFate
from rumourwatch.stream.sources.live.feed import Cause, Feed, Gap, Page
from rumourwatch.stream.state.sqlite import SqliteFile
from rumourwatch.stream.telemetry import feed_metrics
from rumourwatch.stream.telemetry.server import Health

log = logging.getLogger(__name__)

_QUEUED, _GATHER_SECONDS = 4000, 0.1
_ORPHAN_SECONDS = 3600
_TRUNCATE_SECONDS, _EXPIRE_SECONDS = 60, 3600


class FeedConsumer:
    """Takes a connection's pages, and delivers their messages to a sink."""

    def __init__(
        self, feed: Feed, sink: PostDestination, storage: SqliteFile, settings: Settings
    ) -> None:
        self._feed, self._sink, self._storage, self._settings = feed, sink, storage, settings
        self._index = PostIndex(storage.connection)
        self._fetches = fetches = FetchSchedule(
            self._index, settings.poll_seconds, repeatedly=not feed.carries_replies
        )
        self._intake = Intake(
            self._index, None, fetches.on_new_post, fetches.on_orphan, fetches.on_return
        )
        self._queue: asyncio.Queue[Page | FetchResult] = asyncio.Queue(_QUEUED)
        self._connection = Connection(feed, self._queue)
        self.silence = SilenceDetector(feed.name, settings)
        self._cursor = self._index.cursor
        self._truncated = self._expired = 0.0
        self.counts: Counter[RecordFate] = Counter()
        feed_metrics.start(feed.name, FATES, get_args(Cause))
        began = time.time()
        feed_metrics.LAG.labels(feed.name).set_function(
            lambda: time.time() - (self._cursor or began)
        )

    @property
    def trouble(self) -> str | None:
        """Why posts are not coming through, if they are not."""
        return self._sink.trouble or self._connection.trouble

    def skip_to_now(self) -> None:
        """Drop the cursor, and so skip what was posted since the last run."""
        if self._cursor:
            self._report_gap(Gap(time.time() - self._cursor, "they were skipped, as asked"))
            self._cursor = None

    async def run(self, stop: asyncio.Event, health: Health) -> None:
        """Consume until `stop` is set, or raise the error that ends the feed."""
        connection = self._connection
        jobs = connection.listen(self._cursor), connection.fetch(self._fetches)
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            while not (stop.is_set() or any(task.done() for task in tasks)):
                await self._commit(await self._next_batch(), stop, health)
                self._maintain()
        finally:
            for task in tasks:
                task.cancel()
            ends = await asyncio.gather(*tasks, return_exceptions=True)
        for end in ends:
            if isinstance(end, Exception):
                raise end

    async def _next_batch(self) -> list[Page | FetchResult]:
        """Take all that is queued, after a short wait for more: each batch costs a disk write."""
        batch = []
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                batch.append(await self._queue.get())
        await asyncio.sleep(_GATHER_SECONDS * (self._queue.qsize() < _QUEUED // 20))
        return batch + [self._queue.get_nowait() for _ in range(self._queue.qsize())]

    async def _commit(
        self, batch: list[Page | FetchResult], stop: asyncio.Event, health: Health
    ) -> None:
        cursors = (entry.cursor for entry in reversed(batch) if isinstance(entry, Page))
        cursor = next(filter(None, cursors), self._cursor)
        with self._storage.write() as db:
            results = list(self._to_messages(batch))
            while not await self._sink.deliver(results):
                health.heartbeat(self.trouble)
                if stop.is_set():
                    db.rollback()
                    return
            if cursor and cursor != self._cursor:
                self._index.cursor = cursor
        self._cursor = cursor
        health.heartbeat(self.trouble)
        feed_metrics.count(self._feed.name, self._intake.counts)
        self.counts += self._intake.counts
        self._intake.counts.clear()
        for reject in (result for result in results if isinstance(result, Reject)):
            log.warning("Rejected a record from %s: %s", reject.place, reject.cause)
        for entry in batch:
            if isinstance(entry, FetchResult):
                entry.committed.set()
            else:
                self.silence.observe(entry)
        self.silence.check(is_connected=self._connection.trouble is None)

    def _to_messages(self, batch: list[Page | FetchResult]) -> Iterator[IntakeResult]:
        intake, name = self._intake, self._feed.name
        intake.selection = self._feed.selection
        for entry in batch:
            page = (
                entry if isinstance(entry, Page) else (entry.page or Page())._replace(chosen=True)
            )
            for item in page.items:
                yield from intake.process(item, name, chosen=page.chosen)
            if page.gap:
                self._report_gap(page.gap)
            if isinstance(entry, FetchResult):
                for fetch in entry.fetches:
                    self._fetches.done(fetch, entry.began, succeeded=entry.page is not None)
        yield from intake.release_orphans(time.time() - _ORPHAN_SECONDS)

    def _report_gap(self, gap: Gap) -> None:
        name = self._feed.name
        feed_metrics.GAPS.labels(name).inc()
        feed_metrics.GAP_SECONDS.labels(name).inc(max(gap.seconds, 0))
        facts = {"platform": name, "gap_seconds": round(gap.seconds), "why": gap.why}
        log.warning("Missed %(gap_seconds)d s of %(platform)s: %(why)s", facts, extra=facts)

    def _maintain(self) -> None:
        now = time.time()
        if now > self._truncated + _TRUNCATE_SECONDS:
            self._truncated = now
            self._storage.truncate_log()
            feed_metrics.FETCHES_DUE.labels(self._feed.name).set(self._fetches.count_due())
        if now > self._expired + _EXPIRE_SECONDS:
            self._expired = now
            with self._storage.write():
                self._index.expire(now, self._settings.expire_days, self._settings.desk_keep_days)
