"""Scoring the pages that alerts link to, in other processes than the one that assesses posts."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from rumourwatch.inference.controversy.bundle import load_detector
from rumourwatch.inference.errors import PageError, RecordError
from rumourwatch.stream.config.links import LinkSettings
from rumourwatch.stream.enrich.addresses import Network
from rumourwatch.stream.enrich.pool import ReadingPool
from rumourwatch.stream.stages import TriageChanges
from rumourwatch.stream.telemetry import metrics
from rumourwatch.stream.triage.alerts import OPEN, Link
from rumourwatch.stream.triage.events import Linked

_detector = cache(load_detector)


class LinkReader:
    """Fetches and scores alerts' linked pages in a process pool, if `fetch_links` is set."""

    def __init__(self, settings: LinkSettings) -> None:
        self._is_on, model = settings.fetch_links, settings.controversy_model
        self._pool = ReadingPool(partial(_read, also=settings.fetch_also, model=model))
        if self._is_on:
            load_detector(model)  # Fail now on a wrong folder.

    def exchange(self, changes: TriageChanges, *, finish: bool = False) -> list[Linked]:
        """Queue alerts' unread links, and give the results that are ready or, to finish, all."""
        for alert in changes.alerts if self._is_on else ():
            for link in alert.links:
                if alert.status in OPEN and link.is_unread and self._pool.has_room:
                    self._pool.ask(link.url, link.conversation_id)
        events: list[Linked] = []
        for url, result, conversations in self._pool.take(finish=finish):
            link = result or Link(url, "", failure="it could not be read")
            events += (Linked(replace(link, conversation_id=id)) for id in conversations)
            metrics.LINKS.labels("failed" if link.failure else "scored").inc()
        return events

    def close(self) -> None:
        """Stop the pool, and cancel the pages that it has not begun."""
        self._pool.close()


def _read(url: str, also: tuple[Network, ...], model: Path | None) -> Link:
    """Fetch and score a page."""
    from rumourwatch.stream.enrich.extraction import main_text  # Slow to import.
    from rumourwatch.stream.enrich.fetcher import fetch

    try:
        page = fetch(url, also)
        text = main_text(page.content, is_html=page.is_html, charset=page.charset)
        found = _detector(model)(text)
    except (PageError, RecordError) as error:
        return Link(url, "", failure=str(error))
    if not found.known_language:
        return Link(url, "", failure="it is in a language that the model cannot read")
    sentence = found.sentences[0].text if found.sentences and found.controversial else None
    return Link(url, "", found.score, found.controversial, sentence)
