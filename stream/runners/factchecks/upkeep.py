"""Reading a library's followed feeds in the background, while a watch, worker or desk runs."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.factchecks.additions import Additions
from rumourwatch.stream.factchecks.feeds import Feed, Feeds, without_secrets
from rumourwatch.stream.factchecks.library import Library

Put = Callable[[list[FactCheck], list[str]], object]
"""Stores some new or corrected fact-checks, and removes some ids. It raises if it cannot."""

POLL_SECONDS = 60.0
_log = logging.getLogger(__name__)


@contextmanager
def following_feeds(settings: FactCheckSettings, put: Put | None = None) -> Iterator[None]:
    """Read each followed feed when it is due, into the library or else through `put`.

    `put` is called from another thread. A failure is logged, and tried again later.
    """
    stop = threading.Event()
    thread = threading.Thread(target=_follow, args=(settings, put, stop), name="feeds", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(1)  # A download may take minutes, and is safe to abandon.


def _follow(settings: FactCheckSettings, put: Put | None, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            if settings.library_path.is_file():
                with closing(Library(settings.library_path)) as library:
                    feeds = Feeds(library)
                    for feed in feeds.all():
                        if not stop.is_set() and feeds.take(feed):
                            _refresh(library, feed, put)
        except Exception as error:
            _log.warning("The feeds of fact-checks cannot be refreshed: %s", error)
        stop.wait(POLL_SECONDS)


def _refresh(library: Library, feed: Feed, put: Put | None) -> None:
    # Slow to import.
    from rumourwatch.stream.runners.factchecks.reading import Reading, layout_of

    reading, count = Reading(may_be_empty=True), 0
    with closing(Additions(library)) as additions:
        reading.read(feed.url, layout_of(feed), additions)
        additions.place(keep_removed_out=True)
        withdrawn = additions.withdrawn
        for batch in additions.batches():
            if (changed := library.differing(batch)) or withdrawn:
                if put:
                    put(changed, withdrawn)
                else:
                    library.put(changed)
                    library.remove(withdrawn)
            count, withdrawn = count + len(changed), []
        additions.remember_files(library)
    name, result = without_secrets(feed.url), reading.result
    if cause := result.failures.get(name):
        _log.warning("A feed of fact-checks has failed: %s", cause)
    else:
        _log.info("%s: %d fact-checks changed, %d rejected", name, count, result.rejected)
    Feeds(library).record(feed, cause)
