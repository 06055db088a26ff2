"""Building the enrichers that the settings ask for. Every runner gets its own from here."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.enrich.links import LinkReader
from rumourwatch.stream.enrich.matching.enricher import ClaimMatcher, require_library
from rumourwatch.stream.enrich.matching.messages import Setup
from rumourwatch.stream.enrich.pictures import PictureReader
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.stages import Enricher, Enrichers


@contextmanager
def enrichment(
    settings: Settings, *, library_may_be_new: bool = False, is_complete: bool = False
) -> Iterator[Enricher]:
    """Give one enricher for a triage, and stop its processes afterwards.

    A `library` that was named must exist, unless `library_may_be_new`: this command will write it.
    With `is_complete`, triage waits for matches and pictures, as a replay at full speed must.
    """
    if not library_may_be_new:
        require_library(settings)
    # The matcher's process is sent its own settings alone, and no secrets.
    own = FactCheckSettings(**settings.model_dump(include=set(FactCheckSettings.model_fields)))
    with (
        closing(LinkReader(settings)) as links,
        closing(PictureReader(settings, is_complete=is_complete)) as pictures,
        closing(ClaimMatcher(Setup(own, settings.languages, is_complete))) as claims,
    ):
        yield Enrichers([claims, pictures, links])
