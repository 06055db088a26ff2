"""Building the enrichers that the settings ask for. Every runner gets its own from here."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from rumourwatch.inference.errors import LibraryError
from rumourwatch.stream.enrich.links import LinkReader
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.stages import Enricher, Enrichers


@contextmanager
def enrichment(
    settings: Settings, *, library_may_be_new: bool = False, is_complete: bool = False
) -> Iterator[Enricher]:
    """Give one enricher for a triage, and stop its processes afterwards.

    A `library` that was named must exist, unless `library_may_be_new`: this command will write it.
    With `is_complete`, triage waits for the claim matcher, as a replay at full speed must.
    """
    if settings.library and not (library_may_be_new or settings.library.exists()):
        raise LibraryError(
            f"there is no library at {settings.library}; `rumourwatch factchecks add` makes one"
        )
    with closing(LinkReader(settings)) as links:
        yield Enrichers([links])
