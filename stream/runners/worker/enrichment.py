"""What the owner of triage runs beside it: the enrichers, and the followed feeds of fact-checks."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.kafka.factchecks import (
    mirror_path,
    mirroring,
    publish_factchecks,
    remove_factchecks,
)
from rumourwatch.stream.kafka.mirror import Mirror
from rumourwatch.stream.runners.enrichment import enrichment
from rumourwatch.stream.runners.factchecks.upkeep import following_feeds
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.stages import Enricher, TriageChanges
from rumourwatch.stream.triage.events import Event
from rumourwatch.stream.triage.matches import Query

log = logging.getLogger(__name__)

_REJECTS_AT_ONCE = 500


class OwnerEnrichment:
    """An enricher that starts when triage first calls it, and runs until `stop`. Its calls block.

    It holds queries back while the library or triage is catching up: an answer given then could
    withdraw a match that stands, or leave one that has gone.
    """

    def __init__(self, settings: Settings, library: Library, mirror: Mirror) -> None:
        self._settings = settings.model_copy(update={"library": library.path})
        self._library, self._mirror = library, mirror
        self._running = ExitStack()
        self._enricher: Enricher | None = None
        self._held: dict[str, Query | None] | None = None
        self.is_triage_current = False
        """Triage has had all that an earlier owner sent."""

    def exchange(self, changes: TriageChanges, *, finish: bool = False) -> Sequence[Event]:
        """Pass on what has changed, and give the results that are ready."""
        if self._enricher is None:
            self._enricher = self._running.enter_context(enrichment(self._settings))
            self._running.enter_context(following_feeds(self._settings, self._publish))
        if changes.is_first:
            self._held = {}
        if self._held is not None:
            self._held.update(changes.queries)
            if self.is_triage_current and self._mirror.is_ready:
                held = {id: query for id, query in self._held.items() if query}
                changes, self._held = changes._replace(queries=held, is_first=True), None
            else:
                changes = changes._replace(queries={})
        return self._enricher.exchange(changes, finish=finish)

    def bad_factchecks(self, offsets: dict[str, int]) -> tuple[list[Reject], dict[str, int]]:
        """List the topic's bad records from some offsets on, and give the offsets after them."""
        if not self._mirror.is_ready:
            return [], offsets
        return self._mirror.file.rejects_from(offsets, _REJECTS_AT_ONCE)

    def stop(self) -> None:
        """End the enrichers' processes, which frees the matcher's memory."""
        self._enricher = self._held = None
        self._running.close()

    def _publish(self, factchecks: list[FactCheck], removed: list[str]) -> None:
        publish_factchecks(self._settings, self._library, factchecks)
        remove_factchecks(self._settings, self._library, removed)


@contextmanager
def worker_enrichment(settings: Settings, scratch: Path) -> Iterator[OwnerEnrichment]:
    """Mirror the fact-checks for as long as a worker runs, so that it is ready to own triage."""
    with (
        closing(_open_mirror(settings, scratch)) as library,
        mirroring(settings, library) as mirror,
    ):
        log.info("Mirroring fact-checks in %s", library.path)
        yield OwnerEnrichment(settings, library, mirror)


def _open_mirror(settings: Settings, scratch: Path) -> Library:
    try:
        return Library(mirror_path(settings))
    except OSError:
        if settings.library or settings.data_dir:
            raise
        return Library(scratch / "factchecks.sqlite")  # A container may have no home to write to.
