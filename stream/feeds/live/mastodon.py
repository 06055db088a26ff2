"""Mastodon: one server's public timeline. That leaves replies out, so threads are visited."""

import random
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from aiohttp import ClientSession
from pydantic import AliasPath, BaseModel, Field
from yarl import URL

from rumourwatch.inference.errors import FeedError, RecordError, SettingsError
from rumourwatch.inference.records import require_object, validate
from rumourwatch.stream.feeds.live.feed import Feed, Gap, Page, with_cursors
from rumourwatch.stream.feeds.live.web import Api, RefusalError
from rumourwatch.stream.feeds.platforms.items import Removal, Sighting, each_of, seen_now
from rumourwatch.stream.feeds.platforms.mastodon import Statuses
from rumourwatch.stream.feeds.platforms.payloads import read_record
from rumourwatch.stream.intake.visits import Visit
from rumourwatch.stream.settings import Settings

_OVERLAP_SECONDS = 60
"""A status from another server is dated before it arrives."""
_LONGEST_FILL_SECONDS = 3 * 3600
"""At 40 a request, a busy timeline is read only a few times as quickly as it grows."""
_MOST_CHECKED = 10


class _Server(BaseModel):
    domain: str = ""
    streaming: str | None = Field(
        None, validation_alias=AliasPath("configuration", "urls", "streaming")
    )


class Mastodon(Feed):
    """An id is a time in milliseconds and 16 bits more, so a time serves as the cursor."""

    name = "mastodon"

    def __init__(self, session: ClientSession, settings: Settings) -> None:
        super().__init__(session, settings)
        if not (settings.mastodon_url and settings.mastodon_token):
            raise SettingsError(
                "Mastodon needs --server https://HOST and RUMOURWATCH_MASTODON_TOKEN, an access "
                "token with read:statuses from that server's Preferences, Development"
            )
        self._base, token = URL(settings.mastodon_url), settings.mastodon_token.get_secret_value()
        self._api = Api(session, self.name, str(self._base), settings.silence_seconds, token)
        self._statuses = Statuses(settings.mastodon_server)

    async def listen(self, cursor: float | None) -> AsyncIterator[Page]:
        """Fill most of a gap before connecting, so that the stream does not lie unread."""
        address, now = await self._meet_server(), time.time()
        if cursor and (lost := now - _LONGEST_FILL_SECONDS - cursor) > 0:
            cursor += lost
            yield Page(cursor=cursor, gap=Gap(lost, "only three hours of a timeline are fetched"))
        if cursor:
            async for page in self._fill(cursor):
                cursor = page.cursor
                yield page
        async with self._api.socket(address) as frames:
            connected = time.time()
            async for page in self._fill(cursor or now):
                yield page
            pages = (Page(list(read_record(frame, self._statuses))) async for frame in frames)
            async for page in with_cursors(pages, connected):
                yield page

    async def visit(self, visits: Sequence[Visit]) -> Page:
        """Fetch a status with all above and below it, and ask after known ones that are missing."""
        id, prefix = visits[0].conversation_id, self._statuses.prefix
        if (status := await self._status(id)) is None:
            return Page([_absence(id)])
        fields = require_object(await self._api.get(f"{self._path(id)}/context"))
        above = fields.get("ancestors") or []
        whole = fields | {"ancestors": [*above, status] if isinstance(above, list) else above}
        items = seen_now(self._statuses.read_context(whole))
        shown = {item.id for item in items if isinstance(item, Sighting)}
        missing = [known for known in visits[0].post_ids - shown if known.startswith(prefix)]
        for known in random.sample(missing, min(len(missing), _MOST_CHECKED)):
            if await self._status(known) is None:
                items.append(_absence(known))
        return Page(items)

    async def _fill(self, since: float) -> AsyncIterator[Page]:
        after = str(int((since - _OVERLAP_SECONDS) * 1000) << 16)
        while True:
            asked = time.time()
            found = await self._api.get("/api/v1/timelines/public", min_id=after, limit=40)
            if not isinstance(found, list):
                raise RecordError("invalid", "the timeline is not a list")
            items = list(each_of(reversed(found), self._statuses.read_status))
            ids = [str(status.get("id")) for status in found if isinstance(status, dict)]
            newest = max([int(after), *(int(id) for id in ids if id.isdecimal())])
            if newest == int(after):
                yield Page(items, asked)
                return
            after = str(newest)
            yield Page(items, max(since, min((newest >> 16) / 1000, asked)))

    async def _meet_server(self) -> URL:
        """Learn its domain, which it leaves off its own accounts, and where it streams from."""
        server = validate(_Server, await self._api.get("/api/v2/instance"))
        names = (name.removesuffix(f"@{server.domain}") for name in self.selection.accounts)
        self.selection = replace(self.selection, accounts=frozenset(names))
        url = URL(server.streaming) if server.streaming else self._base
        if url.scheme not in ("wss", "https") and self._base.scheme == "https":
            raise FeedError(f"{self._base.host} streams without TLS, which would expose the token")
        return url.with_path("/api/v1/streaming").with_query(stream="public")

    async def _status(self, id: str) -> Any:
        try:
            return await self._api.get(self._path(id))
        except RefusalError as error:
            if error.status not in (404, 410):
                raise
            return None

    def _path(self, id: str) -> str:
        return f"/api/v1/statuses/{quote(id.removeprefix(self._statuses.prefix), safe='')}"


def _absence(id: str) -> Removal:
    """A server answers alike for a deleted status and for one whose author is suspended."""
    return Removal(id, "not found", datetime.now(UTC))
