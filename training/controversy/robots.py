"""Polite crawling: obeying each site's robots.txt (RFC 9309), and pausing between requests."""

import asyncio
import time
from dataclasses import dataclass, field

from protego import Protego
from yarl import URL

from rumourwatch.inference.errors import PageError
from rumourwatch.stream.enrich.fetcher import Fetched, Fetcher, StatusError
from rumourwatch.stream.sources.live.limits import seconds_until

_NAME = "rumourwatch"
_LONGEST_PAUSE, _UNSTATED_PAUSE = 120, 60


class DisallowedError(PageError):
    """A site's robots.txt closes a page."""


@dataclass
class _Site:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    rules: Protego | PageError | None = None
    next_at: float = 0


class PoliteFetcher:
    """Fetches pages within each site's robots.txt and delay, at each step of a redirect too."""

    def __init__(self, fetcher: Fetcher, delay: float) -> None:
        self._fetcher, self._delay = fetcher, delay
        self._sites: dict[URL, _Site] = {}

    async def get(self, url: URL) -> Fetched:
        """Fetch a page, or raise `PageError`."""
        asked = [url]

        async def permit(step: URL) -> None:
            asked.append(step)
            await self._permit(step)

        try:
            return await self._fetcher.get(str(url), permit)
        except StatusError as error:
            if error.status in (429, 503):
                pause = seconds_until(error.retry_after) or _UNSTATED_PAUSE * (error.status == 429)
                self._sites[asked[-1].origin()].next_at = time.monotonic() + pause
            raise

    async def _permit(self, url: URL) -> None:
        site = self._sites.setdefault(url.origin(), _Site())
        async with site.turn:
            if site.rules is None:
                site.rules = await self._rules(url.origin())
                site.next_at = time.monotonic() + self._pause(site)
            if isinstance(site.rules, PageError):
                raise PageError(
                    f"its robots.txt cannot be read: {site.rules}", passes=site.rules.passes
                )
            if not site.rules.can_fetch(str(url), _NAME):
                raise DisallowedError("robots.txt closes it")
            while (wait := site.next_at - time.monotonic()) > 0:
                if wait > _LONGEST_PAUSE:
                    raise PageError("its site asks for a long pause", passes=True)
                await asyncio.sleep(wait)
            site.next_at = time.monotonic() + self._pause(site)

    def _pause(self, site: _Site) -> float:
        asked = site.rules.crawl_delay(_NAME) if isinstance(site.rules, Protego) else None
        return max(self._delay, asked or 0)

    async def _rules(self, origin: URL) -> Protego | PageError:
        """Fetch a site's robots.txt. If there is none all is allowed, and on an error nothing."""
        try:
            found = await self._fetcher.get(str(origin / "robots.txt"))
        except PageError as error:
            is_absent = isinstance(error, StatusError) and not error.passes
            return Protego.parse("") if is_absent else error
        return Protego.parse(found.content.decode("utf-8-sig", "replace"))
