"""Scoring the pages that alerts link to, in other processes than the one that assesses posts."""

import logging
import multiprocessing
import signal
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cache
from pathlib import Path

from cachetools.func import ttl_cache

from rumourwatch.inference.controversy.bundle import load_detector
from rumourwatch.inference.errors import PageError, RecordError
from rumourwatch.stream.config.links import LinkSettings
from rumourwatch.stream.enrich.addresses import Network
from rumourwatch.stream.enrich.processes import exit_with_parent
from rumourwatch.stream.stages import TriageChanges
from rumourwatch.stream.telemetry import metrics
from rumourwatch.stream.triage.alerts import OPEN, Link
from rumourwatch.stream.triage.events import Linked

log = logging.getLogger(__name__)

_PROCESSES, _MOST_WAITING, _MOST_CACHED = 2, 1000, 10_000
_CACHE_SECONDS = 6 * 3600
_detector = cache(load_detector)


class LinkReader:
    """Fetches and scores alerts' linked pages in a process pool, if `fetch_links` is set."""

    def __init__(self, settings: LinkSettings) -> None:
        self._settings = settings
        self._pool: ProcessPoolExecutor | None = None
        self._result_for = ttl_cache(_MOST_CACHED, _CACHE_SECONDS)(self._submit)
        self._waiting: dict[str, tuple[Future[Link], dict[str, None]]] = {}
        """By address: the pending result, and the conversations that link there."""
        if settings.fetch_links:
            load_detector(settings.controversy_model)  # Fail now on a wrong folder.

    def exchange(self, changes: TriageChanges, *, finish: bool = False) -> list[Linked]:
        """Queue alerts' unread links, and give the results that are ready or, to finish, all."""
        for alert in changes.alerts if self._settings.fetch_links else ():
            for link in alert.links:
                if alert.status in OPEN and link.is_unread and len(self._waiting) < _MOST_WAITING:
                    entry = self._waiting.setdefault(link.url, (self._result_for(link.url), {}))
                    entry[1][link.conversation_id] = None
        if finish:
            wait([result for result, _ in self._waiting.values()])
        events: list[Linked] = []
        for url in [url for url, (result, _) in self._waiting.items() if result.done()]:
            result, conversations = self._waiting.pop(url)
            failed = Link(url, "", failure="it could not be read")
            link = failed if result.exception() else result.result()
            events += (Linked(replace(link, conversation_id=id)) for id in conversations)
            metrics.LINKS.labels("failed" if link.failure else "scored").inc()
        return events

    def close(self) -> None:
        """Stop the pool, and cancel the pages that it has not begun."""
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def _submit(self, url: str) -> Future[Link]:
        settings = self._settings
        if self._pool is None:
            spawn = multiprocessing.get_context("spawn")  # A fork would copy the threads' locks.
            self._pool = ProcessPoolExecutor(_PROCESSES, spawn, exit_with_parent)
        try:
            return self._pool.submit(_read, url, settings.fetch_also, settings.controversy_model)
        except BrokenProcessPool:
            log.warning("A process that reads linked pages was killed; starting another")
            self._pool = None
            return self._submit(url)


def _read(url: str, also: tuple[Network, ...], model: Path | None) -> Link:
    """Fetch and score a page. If parsing it hangs, an alarm ends this process alone."""
    from rumourwatch.stream.enrich.extraction import main_text  # Slow to import.
    from rumourwatch.stream.enrich.fetcher import MAX_SECONDS, fetch

    signal.alarm(4 * MAX_SECONDS)
    try:
        page = fetch(url, also)
        text = main_text(page.content, is_html=page.is_html, charset=page.charset)
        found = _detector(model)(text)
    except (PageError, RecordError) as error:
        return Link(url, "", failure=str(error))
    finally:
        signal.alarm(0)
    if not found.known_language:
        return Link(url, "", failure="it is in a language that the model cannot read")
    sentence = found.sentences[0].text if found.sentences and found.controversial else None
    return Link(url, "", found.score, found.controversial, sentence)
