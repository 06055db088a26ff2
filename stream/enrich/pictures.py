"""Fingerprinting the pictures of claims that have traction or a verdict. No picture is kept."""

import logging
import re
from functools import partial
from io import BytesIO

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_fixed

from rumourwatch.inference.errors import PageError, PictureError
from rumourwatch.inference.pictures.fingerprint import Fingerprint
from rumourwatch.stream.config.links import LinkSettings
from rumourwatch.stream.enrich.addresses import Network
from rumourwatch.stream.enrich.pool import ReadingPool
from rumourwatch.stream.stages import TriageChanges
from rumourwatch.stream.telemetry import metrics
from rumourwatch.stream.triage.events import Fingerprinted
from rumourwatch.stream.triage.matches import Query
from rumourwatch.stream.triage.verdicts import is_web_address

log = logging.getLogger(__name__)

_MOST_OF_A_POST, _LONGEST, _MOST_BYTES = 4, 2000, 16 * 2**20
_MOST_SOURCES = 20
"""In a larger claim, only the conversations that have traction or a verdict are read."""
_TYPES = (
    *("image/jpeg", "image/jpg", "image/png", "image/webp", "image/gif", "image/avif"),
    "application/octet-stream",
)
_VIDEO_OR_SOUND = re.compile(
    r"[^?#]*\.(?:mp4|m4v|mov|webm|mkv|m3u8|mpd|mp3|m4a|og[agv]|wav)(?:[?#]|$)", re.IGNORECASE
)


class PictureReader:
    """Fetches and fingerprints sources' pictures in a process pool, if the settings allow it.

    With `is_complete`, it waits for them whenever triage can, so that none expires unread.
    """

    def __init__(self, settings: LinkSettings, *, is_complete: bool = False) -> None:
        self._is_on, self._is_complete = settings.fetches_pictures, is_complete
        self._pool = ReadingPool(partial(_read, also=settings.fetch_also))
        self._unread: dict[str, dict[str, bool]] = {}
        """By conversation and address, whether a picture has yet to be asked for."""
        self._wanted: dict[str, None] = {}
        """The conversations that wait for room in the pool."""

    def exchange(self, changes: TriageChanges, *, finish: bool = False) -> list[Fingerprinted]:
        """Queue the pictures that now matter, and give the results that are ready or all."""
        if not self._is_on:
            return []
        if changes.is_first:
            self._unread, self._wanted = {}, {}
        for id, query in changes.queries.items():
            self._note(id, query)
        for alert in changes.alerts:
            if alert.spread.conversations <= _MOST_SOURCES:
                for listed in alert.conversations:
                    self._want(listed.id)
        finish |= self._is_complete and changes.wait != "never"
        events = self._advance(finish)
        while finish and self._wanted:
            events += self._advance(finish)
        return events

    def close(self) -> None:
        """Stop the pool, and cancel the pictures that it has not begun."""
        self._pool.close()

    def _note(self, id: str, query: Query | None) -> None:
        before = self._unread.pop(id, {})
        if query and (urls := list(filter(_may_be_picture, query.source.media))):
            before |= dict.fromkeys(query.fingerprinted, False)
            self._unread[id] = {url: before.get(url, True) for url in urls[:_MOST_OF_A_POST]}
            if query.traction or query.judged_claim:
                self._want(id)
        else:
            self._wanted.pop(id, None)

    def _want(self, id: str) -> None:
        if any(self._unread.get(id, {}).values()):
            self._wanted[id] = None

    def _advance(self, finish: bool) -> list[Fingerprinted]:
        while self._wanted and self._pool.has_room:
            id, _ = self._wanted.popitem()  # When it is behind, the newest matter most.
            for url in [url for url, is_unread in self._unread[id].items() if is_unread]:
                self._unread[id][url] = False
                self._pool.ask(url, id)
        events: list[Fingerprinted] = []
        for url, result, conversations in self._pool.take(finish=finish):
            if isinstance(result, Fingerprint):
                events += (Fingerprinted(id, url, result) for id in conversations)
                metrics.PICTURES.labels("fingerprinted").inc()
            else:
                cause = result or "it could not be read"
                log.debug("A picture of %s has no fingerprint: %s", conversations[0], cause)
                metrics.PICTURES.labels("failed").inc()
        return events


def _may_be_picture(url: str) -> bool:
    return len(url) <= _LONGEST and is_web_address(url) and not _VIDEO_OR_SOUND.match(url)


def _read(url: str, also: tuple[Network, ...]) -> Fingerprint | str:
    """Give a picture's fingerprint, or the reason why it has none."""
    from rumourwatch.inference.pictures.hashing import fingerprint_of  # Slow to import.

    try:
        return fingerprint_of(_download(url, also))
    except (PageError, PictureError) as error:
        return str(error)


@retry(
    retry=retry_if_exception(lambda error: isinstance(error, PageError) and error.passes),
    stop=stop_after_attempt(2),
    wait=wait_fixed(1),
    reraise=True,
)
def _download(url: str, also: tuple[Network, ...]) -> bytes:
    from rumourwatch.stream.enrich.fetcher import MAX_SECONDS, Limits, fetch_bytes

    content = BytesIO()
    fetch_bytes(url, content, Limits(_MOST_BYTES, MAX_SECONDS, _TYPES, "a picture"), also)
    return content.getvalue()
