"""The matchers behind the desk's questions. They load at the first one, in the background."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager

from rumourwatch.inference.errors import EncoderError, LibraryError
from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.desk.asking.claim_index import ClaimIndex
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.factchecks.encoders import choose_encoder, load_matcher
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.factchecks.search import LibrarySearch, encode_new

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 4.0
"""How long a question waits for the matchers, before it is answered with what they hold."""


class NotReadyError(Exception):
    """The matchers are loading or busy. The message says which."""


class Indexes:
    """The library and the desk's claims, each in a matcher. Threads may share it."""

    def __init__(
        self, database: Database, settings: FactCheckSettings, languages: Collection[str] = ()
    ) -> None:
        self._database, self.settings, self._languages = database, settings, languages
        self._refreshing, self._matching = threading.Lock(), threading.Lock()
        self._library: Library | None = None
        self._encoded = 0
        self.factchecks: LibrarySearch | None = None
        """None until there is a library."""
        self.claims: ClaimIndex | None = None
        """None until the encoder has loaded."""
        self.encoder_trouble: str | None = None
        self.library_trouble: str | None = None
        self.mirror_trouble: Callable[[], str | None] = lambda: None
        """On Kafka, says what keeps the library's file from being current."""

    def catch_up(self) -> bool:
        """Have what has changed taken in, and say whether that was done within the patience."""
        outcome: Future[bool] = Future()

        def refresh() -> None:
            try:
                outcome.set_result(self._refresh(PATIENCE_SECONDS))
            except Exception as error:
                outcome.set_exception(error)

        # Not an executor, for whose threads Ctrl-C would wait.
        threading.Thread(target=refresh, daemon=True).start()
        return bool(wait([outcome], PATIENCE_SECONDS).done) and outcome.result()

    def keep_up(self) -> None:
        """Once a question has been asked, take in what changes, so that the next need not wait."""
        if self.claims:
            self._refresh(0)

    @contextmanager
    def reading(self) -> Iterator[ClaimIndex]:
        """Keep other threads from the matchers, or raise `NotReadyError`."""
        if self.claims is None:
            raise NotReadyError("The sentence encoder is loading. Its first use downloads it.")
        if not self._matching.acquire(timeout=PATIENCE_SECONDS):
            raise NotReadyError("The desk is loading the library, or reading a long question.")
        try:
            yield self.claims
        finally:
            self._matching.release()

    def _refresh(self, patience: float) -> bool:
        if not self._refreshing.acquire(timeout=patience):
            return False
        try:
            with self._reporting_on_library():
                if self._library is None and self.settings.library_path.exists():
                    self._library = Library(self.settings.library_path)
            claims = self.claims or self._load()
            if self._library is not None:
                with self._reporting_on_library():
                    self._refresh_library(self._library)
            claims.refresh()
            return True
        finally:
            self._refreshing.release()

    def _load(self) -> ClaimIndex:
        recorded = None if self._library is None else self._library.encoder
        name = choose_encoder(self.settings, self._languages, recorded)
        try:
            self._empty = load_matcher(name, self.settings.encoder_dir)
        except EncoderError as error:
            log.warning("Questions are matched by words alone: %s", error)
            self._empty, self.encoder_trouble = load_matcher("none"), str(error)
        self.claims = ClaimIndex(self._database, self._empty.empty_copy(), self._matching)
        return self.claims

    def _refresh_library(self, library: Library) -> None:
        search = self.factchecks or LibrarySearch(library, self._empty.empty_copy())
        if (serial := library.serial) != self._encoded:  # Slow, so not under the lock.
            encode_new(library, search.matcher, after=self._encoded, threads=1)
            with self._matching:
                search.refresh(threads=1)
        self.factchecks, self._encoded, self.library_trouble = search, serial, None

    @contextmanager
    def _reporting_on_library(self) -> Iterator[None]:
        try:
            yield
        except (LibraryError, OSError, sqlite3.Error) as error:
            self.library_trouble = str(error)
