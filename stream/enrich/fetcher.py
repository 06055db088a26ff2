"""Fetching what a stranger linked to, within limits of size, time, redirects and address."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from io import BytesIO
from typing import IO, Any, NamedTuple, Self

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from rumourwatch.inference.errors import PageError
from rumourwatch.inference.records import MAX_PAGE_BYTES
from rumourwatch.stream.enrich.addresses import Network, may_reach

MAX_SECONDS, MAX_REDIRECTS = 15, 5
AGENT = f"rumourwatch/{version('rumourwatch')}"

_PAGE_TYPES = "text/html", "application/xhtml+xml", "text/plain", "application/octet-stream"
_REDIRECTS = 301, 302, 303, 307, 308
_QUERY = re.compile(r"\?\S+")

Permit = Callable[[URL], Awaitable[None]]
"""Waits until an address may be asked for, or raises `PageError`."""


class Limits(NamedTuple):
    """What a caller will take. Anything else is refused, from its headers where they tell."""

    max_bytes: int
    """Counted after unpacking a `Content-Encoding`."""
    max_seconds: float
    types: Sequence[str] = ()
    """The content types. Empty means any."""
    wanted: str = "a page"
    """What to call those types in an error."""


class Download(NamedTuple):
    """Where a download's redirects ended, and what the server called it."""

    url: URL
    content_type: str
    charset: str | None


class Fetched(NamedTuple):
    """A page, and where its redirects ended."""

    url: URL
    content: bytes
    is_html: bool
    charset: str | None

    @classmethod
    def of(cls, download: Download, content: BytesIO) -> Self:
        """Join a download to what it wrote."""
        url, content_type, charset = download
        return cls(url, content.getvalue(), content_type != "text/plain", charset)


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
            headers={"User-Agent": agent},
            timeout=aiohttp.ClientTimeout(),  # Each download has its own limit.
        )

    async def get(self, address: str, permit: Permit | None = None) -> Fetched:
        """Fetch a page, or raise `PageError` with the cause."""
        content = BytesIO()
        return Fetched.of(await self.download(address, content, _page_limits(), permit), content)

    async def download(
        self, address: str, into: IO[bytes], limits: Limits, permit: Permit | None = None
    ) -> Download:
        """Write what is at an address to a file object. Waiting for a permit is not timed.

        A `PageError` gives the cause, and never a query string, which may hold a key.
        """
        loop, left = asyncio.get_running_loop(), limits.max_seconds
        try:
            url = URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                if url.scheme not in ("http", "https") or not url.host:
                    raise PageError("it does not lead to an http or https address")
                url = url.with_user(None).with_fragment(None)
                if permit:
                    await permit(url)
                async with asyncio.timeout_at(deadline := loop.time() + left):
                    answer = await self._request(url, into, limits)
                if isinstance(answer, Download):
                    return answer
                url, left = answer, deadline - loop.time()
        except TimeoutError:
            raise PageError(f"it took over {limits.max_seconds:g} s", passes=True) from None
        except ValueError:
            raise PageError("it does not lead to a well-formed address") from None
        except (aiohttp.ClientError, OSError) as error:
            if isinstance(getattr(error, "os_error", None), _ForbiddenError):
                raise PageError("it leads to an address that is not public") from None
            cause = _QUERY.sub("", str(error))[:200] or type(error).__name__
            raise PageError(cause, passes=True) from None
        raise PageError(f"it redirects more than {MAX_REDIRECTS} times")

    async def _request(self, url: URL, into: IO[bytes], limits: Limits) -> Download | URL:
        headers = {"Accept": ",".join(limits.types) or "*/*"}
        async with self._session.get(url, allow_redirects=False, headers=headers) as response:
            if response.status in _REDIRECTS and "Location" in response.headers:
                return url.join(URL(response.headers["Location"]))
            if response.status != 200:
                raise StatusError(response.status, response.headers.get("Retry-After"))
            if limits.types and response.content_type not in limits.types:
                raise PageError(f"it is {response.content_type:.60}, not {limits.wanted}")
            _check_size(response.content_length or 0, limits)
            size = 0
            async for chunk in response.content.iter_chunked(2**16):
                _check_size(size := size + len(chunk), limits)
                into.write(chunk)
            return Download(url, response.content_type, response.charset)

    def _socket(self, candidate: tuple[Any, ...]) -> socket.socket:
        family, kind, protocol, _, (address, *_) = candidate
        if not may_reach(address, self._also):
            raise _ForbiddenError
        return socket.socket(family, kind, protocol)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()


def fetch_bytes(
    address: str, into: IO[bytes], limits: Limits, also: Sequence[Network] = ()
) -> Download:
    """Do one `Fetcher.download`, for a caller with no event loop.

    After a `PageError`, the file object may hold a part of the content.
    """

    async def download() -> Download:
        async with Fetcher(also) as fetcher:
            return await fetcher.download(address, into, limits)

    return asyncio.run(download())


def fetch(address: str, also: Sequence[Network] = ()) -> Fetched:
    """Fetch one page, for a caller with no event loop."""
    content = BytesIO()
    return Fetched.of(fetch_bytes(address, content, _page_limits(), also), content)


def _page_limits() -> Limits:
    return Limits(MAX_PAGE_BYTES, MAX_SECONDS, _PAGE_TYPES)


def _check_size(size: int, limits: Limits) -> None:
    if size > limits.max_bytes:
        raise PageError(f"it is over {limits.max_bytes / 2**20:g} MB")
