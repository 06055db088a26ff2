"""Fetching a page that a stranger linked to, within limits of size, time, redirects and address."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple, Self

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from rumourwatch.inference.errors import PageError
from rumourwatch.inference.records import MAX_PAGE_BYTES
from rumourwatch.stream.enrich.addresses import Network, may_reach

MAX_SECONDS, MAX_REDIRECTS = 15, 5
AGENT = f"rumourwatch/{version('rumourwatch')}"

_ACCEPTED_TYPES = "text/html", "application/xhtml+xml", "text/plain", "application/octet-stream"
_REDIRECTS = 301, 302, 303, 307, 308

Permit = Callable[[URL], Awaitable[None]]
"""Waits until an address may be asked for, or raises `PageError`."""


class Fetched(NamedTuple):
    """A page, and where its redirects ended."""

    url: URL
    content: bytes
    is_html: bool
    charset: str | None


class StatusError(PageError):
    """The server has answered with an error."""

    def __init__(self, status: int, retry_after: str | None) -> None:
        super().__init__(
            f"the server answered {status}", passes=status in (408, 429) or status >= 500
        )
        self.status, self.retry_after = status, retry_after


class _ForbiddenError(OSError):
    pass


class Fetcher:
    """An HTTP client that reaches only public addresses, and those in `also`.

    Each address is checked as its socket is made, so no redirect or DNS answer gets round that.
    For the same reason it uses no proxy. It sends no cookie and no login.
    """

    def __init__(
        self,
        also: Sequence[Network] = (),
        resolver: AbstractResolver | None = None,
        agent: str = AGENT,
    ) -> None:
        self._also = also
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=resolver, socket_factory=self._socket, happy_eyeballs_delay=None
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": agent, "Accept": "text/html,text/plain;q=0.9"},
        )

    async def get(self, address: str, permit: Permit | None = None) -> Fetched:
        """Fetch a page, or raise `PageError` with the cause. Waiting for a permit is not timed."""
        loop, left = asyncio.get_running_loop(), float(MAX_SECONDS)
        try:
            url = URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                if url.scheme not in ("http", "https") or not url.host:
                    raise PageError("it does not lead to an http or https address")
                url = url.with_user(None).with_fragment(None)
                if permit:
                    await permit(url)
                async with asyncio.timeout_at(deadline := loop.time() + left):
                    answer = await self._request(url)
                if isinstance(answer, Fetched):
                    return answer
                url, left = answer, deadline - loop.time()
        except TimeoutError:
            raise PageError(f"it took over {MAX_SECONDS} s", passes=True) from None
        except ValueError:
            raise PageError("it does not lead to a well-formed address") from None
        except (aiohttp.ClientError, OSError) as error:
            if isinstance(getattr(error, "os_error", None), _ForbiddenError):
                raise PageError("it leads to an address that is not public") from None
            raise PageError(f"{error!s:.200}" or type(error).__name__, passes=True) from None
        raise PageError(f"it redirects more than {MAX_REDIRECTS} times")

    async def _request(self, url: URL) -> Fetched | URL:
        async with self._session.get(url, allow_redirects=False) as response:
            if response.status in _REDIRECTS and "Location" in response.headers:
                return url.join(URL(response.headers["Location"]))
            if response.status != 200:
                raise StatusError(response.status, response.headers.get("Retry-After"))
            if response.content_type not in _ACCEPTED_TYPES:
                raise PageError(f"it is {response.content_type:.60}, not a page")
            content = bytearray()
            async for chunk in response.content.iter_chunked(2**16):
                content += chunk
                if len(content) > MAX_PAGE_BYTES:
                    raise PageError(f"it is over {MAX_PAGE_BYTES // 2**20} MB")
            is_html = response.content_type != "text/plain"
            return Fetched(url, bytes(content), is_html, response.charset)

    def _socket(self, candidate: tuple[Any, ...]) -> socket.socket:
        family, kind, protocol, _, (address, *_) = candidate
        if not may_reach(address, self._also):
            raise _ForbiddenError
        return socket.socket(family, kind, protocol)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()


def fetch(address: str, also: Sequence[Network] = ()) -> Fetched:
    """Fetch one page, for a caller with no event loop."""

    async def get() -> Fetched:
        async with Fetcher(also) as fetcher:
            return await fetcher.get(address)

    return asyncio.run(get())
