"""Keeping a feed connected, and fetching the conversations that are due, through any outage."""

import asyncio
import logging
import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from aiohttp import ClientError

from rumourwatch.inference.errors import RecordError
from rumourwatch.stream.sources.intake.fetches import FetchSchedule
from rumourwatch.stream.sources.items import ThreadFetch
from rumourwatch.stream.sources.live.feed import Cause, Feed, InterruptionError, Page
from rumourwatch.stream.sources.live.web import RefusalError
from rumourwatch.stream.telemetry import feed_metrics

log = logging.getLogger(__name__)

_PASSING = InterruptionError, ClientError, OSError, RecordError, RefusalError
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 120
_STEADY_SECONDS = 30
"""A connection that lasts so long has ended an outage."""


class FetchResult(NamedTuple):
    """What a visit found. Whoever makes it safe sets `is_safe`."""

    page: Page | None
    fetches: Sequence[ThreadFetch]
    began: float
    is_safe: asyncio.Event


def back_off(failures: int) -> float:
    """Double the wait with each failure, and vary it so that clients do not return together."""
    return min(_FIRST_WAIT * 2.0 ** min(failures, 20), _LONGEST_WAIT) * random.uniform(0.75, 1)


class Connection:
    """Both of its tasks fill one queue. A full queue stops the reading, and loses nothing."""

    def __init__(self, feed: Feed, inbox: asyncio.Queue[Page | FetchResult]) -> None:
        self._feed, self._inbox = feed, inbox
        self._has_worked = asyncio.Event()
        self.trouble: str | None = f"connecting to {feed.name}"
        feed_metrics.CONNECTED.labels(feed.name).set_function(lambda: self.trouble is None)

    async def listen(self, cursor: float | None) -> None:
        """Reconnect for ever, from the last page that was queued."""
        name, failures = self._feed.name, 0
        while True:
            began = time.monotonic()
            try:
                async for page in self._feed.listen(cursor):
                    if self.trouble:
                        log.info("Connected to %s", name)
                        self.trouble = None
                        self._has_worked.set()
                    await self._inbox.put(page)
                    cursor = page.cursor or cursor
                raise InterruptionError("closed", "it closed the connection")
            except _PASSING as error:
                if isinstance(error, RefusalError) and not self._has_worked.is_set():
                    raise
                cause, detail = _explain(error)
                least = error.wait if isinstance(error, InterruptionError) else 0
            was_steady = self.trouble is None and time.monotonic() - began > _STEADY_SECONDS
            failures = 0 if was_steady else failures + 1
            self.trouble = f"{name} is not connected: {detail}"
            wait = max(back_off(failures), least)
            feed_metrics.RECONNECTS.labels(name, cause).inc()
            log.warning("%s; trying again in %.0f s", self.trouble, wait)
            await asyncio.sleep(wait)

    async def fetch(self, schedule: FetchSchedule) -> None:
        """Fetch conversations as they fall due, a few at a time."""
        feed, failures = self._feed, 0
        await self._has_worked.wait()
        while True:
            if not (fetches := schedule.due(feed.fetches_at_once)):
                await asyncio.sleep(0.2)
                continue
            began, page = time.time(), None
            try:
                page, failures = await feed.fetch(fetches), 0
            except _PASSING as error:
                failures += 1
                log.warning("Could not fetch a thread: %s; it stays due", _explain(error)[1])
            feed_metrics.FETCHES.labels(feed.name, "failed" if failures else "fetched").inc(
                len(fetches)
            )
            await self._inbox.put(visited := FetchResult(page, fetches, began, asyncio.Event()))
            await visited.is_safe.wait()
            if failures:
                await asyncio.sleep(back_off(failures))


def _explain(error: Exception) -> tuple[Cause, str]:
    """An error's `repr` may hold the request's headers, and so is never used."""
    if isinstance(error, InterruptionError):
        return error.cause, str(error)
    if isinstance(error, TimeoutError):
        return "silent", "it has been silent for too long"
    return "error", f"{error!s:.200}" or type(error).__name__
