"""Reading what strangers link to, in other processes than the one that assesses posts."""

import logging
import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Generic, TypeVar

from cachetools import TTLCache

from rumourwatch.stream.enrich.processes import exit_with_parent

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_PROCESSES, _MOST_WAITING, _MOST_CACHED = 2, 1000, 10_000
_CACHE_SECONDS, _MOST_SECONDS = 6 * 3600, 60


class ReadingPool(Generic[Result]):
    """Calls `read`, which must pickle, once for each address. Its processes start at first use."""

    def __init__(self, read: Callable[[str], Result]) -> None:
        self._read = read
        self._pool: ProcessPoolExecutor | None = None
        self._cache: TTLCache[str, Future[Result]] = TTLCache(_MOST_CACHED, _CACHE_SECONDS)
        self._waiting: dict[str, tuple[Future[Result], dict[str, None]]] = {}
        """By address: the pending result, and the conversations that wait for it."""

    @property
    def has_room(self) -> bool:
        """Whether more may be asked for."""
        return len(self._waiting) < _MOST_WAITING

    def ask(self, url: str, conversation_id: str) -> None:
        """Queue an address for a conversation, unless its result is known or on its way."""
        if url not in self._waiting:
            self._waiting[url] = self._cache.get(url) or self._submit(url), {}
        self._waiting[url][1][conversation_id] = None

    def take(self, *, finish: bool) -> list[tuple[str, Result | None, list[str]]]:
        """Give each address that is ready or, to finish, all, with its result and conversations.

        The result is None if reading it raised an error or ended a process.
        """
        taken: list[tuple[str, Result | None, list[str]]] = []
        while True:
            if finish:
                wait([result for result, _ in self._waiting.values()])
            ready = {url: each for url, each in self._waiting.items() if each[0].done()}
            lost = [url for url, (result, _) in ready.items() if _is_lost(result)]
            # The first were being read, so one of them is to blame. The rest had not begun.
            for url in lost[_PROCESSES:]:
                self._waiting[url] = self._submit(url), ready.pop(url)[1]
            for url, (result, conversations) in ready.items():
                del self._waiting[url]
                taken.append(
                    (url, None if result.exception() else result.result(), [*conversations])
                )
            if not (finish and self._waiting):
                return taken

    def close(self) -> None:
        """Stop the pool, and cancel what it has not begun."""
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def _submit(self, url: str) -> Future[Result]:
        if self._pool is None:
            spawn = multiprocessing.get_context("spawn")  # A fork would copy the threads' locks.
            self._pool = ProcessPoolExecutor(_PROCESSES, spawn, exit_with_parent)
        try:
            result = self._cache[url] = self._pool.submit(_in_time, self._read, url)
        except BrokenProcessPool:
            log.warning("A process that reads pages or pictures was killed; starting another")
            self._pool = None
            return self._submit(url)
        return result


def _is_lost(result: Future[Result]) -> bool:
    return isinstance(result.exception(), BrokenProcessPool)


def _in_time(read: Callable[[str], Result], url: str) -> Result:
    """If a parser hangs, an alarm ends this process and not the monitor."""
    signal.alarm(_MOST_SECONDS)
    try:
        return read(url)
    finally:
        signal.alarm(0)
