"""Keeping a feed connected, and fetching the conversations that are due, through any outage."""

import asyncio
import logging
import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from aiohttp import ClientError
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from rumourwatch.inference.errors import RecordError
from rumourwatch.stream.sources.intake.fetches import FetchSchedule
from rumourwatch.stream.sources.items import ThreadFetch
from rumourwatch.stream.sources.live.feed import Cause, Feed, InterruptionError, Page
from rumourwatch.stream.sources.live.web import RefusalError
from rumourwatch.stream.telemetry import feed_metrics

log = logging.getLogger(__name__)

_TRANSIENT = InterruptionError, ClientError, OSError, RecordError, RefusalError
_DOUBLING = wait_exponential(max=120)
_STEADY_SECONDS = 30
"""A connection that lasts so long has ended an outage."""


class FetchResult(NamedTuple):
    """The outcome of fetching some threads. The consumer sets `committed` once it is stored."""

    page: Page | None
    """None if the fetch failed."""
    fetches: Sequence[ThreadFetch]
    began: float
    committed: asyncio.Event


class Connection:
    """Puts a feed's pages and fetched threads on one queue. A full queue pauses the reading."""

    def __init__(self, feed: Feed, queue: asyncio.Queue[Page | FetchResult]) -> None:
        self._feed, self._queue = feed, queue
        self._has_connected, self._began = asyncio.Event(), 0.0
        self.trouble: str | None = f"connecting to {feed.name}"
        feed_metrics.CONNECTED.labels(feed.name).set_function(lambda: self.trouble is None)

    async def listen(self, cursor: float | None) -> None:
        """Queue the feed's pages, and after any failure reconnect from the last that was queued."""
        retrying = AsyncRetrying(retry=retry_if_exception_type(_TRANSIENT), wait=self._on_drop)
        async for attempt in retrying:
            self._began = time.monotonic()
            with attempt:
                async for page in self._feed.listen(cursor):
                    if self.trouble:
                        log.info("Connected to %s", self._feed.name)
                        self.trouble = None
                        self._has_connected.set()
                    await self._queue.put(page)
                    cursor = page.cursor or cursor
                raise InterruptionError("closed", "it closed the connection")

    async def fetch(self, schedule: FetchSchedule) -> None:
        """Fetch conversations as they fall due, a few at a time, and back off after failures."""
        await self._has_connected.wait()
        retrying = AsyncRetrying(retry=retry_if_exception_type(_TRANSIENT), wait=_back_off)
        while True:
            await retrying(self._fetch_due, schedule)

    async def _fetch_due(self, schedule: FetchSchedule) -> None:
        while not (fetches := schedule.due(self._feed.fetches_at_once)):
            await asyncio.sleep(0.2)
        result = FetchResult(None, fetches, time.time(), asyncio.Event())
        try:
            page = await self._feed.fetch(fetches)
        except _TRANSIENT as error:
            log.warning("Could not fetch a thread: %s; it stays due", _explain(error)[1])
            await self._commit(result, "failed")
            raise
        await self._commit(result._replace(page=page), "fetched")

    async def _commit(self, result: FetchResult, outcome: str) -> None:
        feed_metrics.FETCHES.labels(self._feed.name, outcome).inc(len(result.fetches))
        await self._queue.put(result)
        await result.committed.wait()

    def _on_drop(self, state: RetryCallState) -> float:
        """Report a failed connection, and give the wait. A refusal of the very first is fatal."""
        assert state.outcome
        error, name = state.outcome.exception(), self._feed.name
        if isinstance(error, RefusalError) and not self._has_connected.is_set():
            raise error
        if self.trouble is None and time.monotonic() - self._began > _STEADY_SECONDS:
            state.attempt_number = 0  # A new outage starts from the shortest wait.
        cause, detail = _explain(error)
        wait = max(_back_off(state), error.wait if isinstance(error, InterruptionError) else 0)
        self.trouble = f"{name} is not connected: {detail}"
        feed_metrics.RECONNECTS.labels(name, cause).inc()
        log.warning("%s; trying again in %.0f s", self.trouble, wait)
        return wait


def _back_off(state: RetryCallState) -> float:
    """Double the wait with each failure, and vary it so that clients do not return together."""
    return _DOUBLING(state) * random.uniform(0.75, 1)


def _explain(error: BaseException | None) -> tuple[Cause, str]:
    """Give an error's cause and text. Its `repr` may hold a token, and so is never used."""
    if isinstance(error, InterruptionError):
        return error.cause, str(error)
    if isinstance(error, TimeoutError):
        return "silent", "it has been silent for too long"
    return "error", f"{error!s:.200}" or type(error).__name__
