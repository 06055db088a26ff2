"""What passes between triage's process and the claim matcher's."""

from typing import NamedTuple

from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.enrich.matching.queries import CompactQuery
from rumourwatch.stream.triage.events import Matched


class Setup(NamedTuple):
    """The first message to the matcher."""

    settings: FactCheckSettings
    languages: tuple[str, ...] = ()
    is_complete: bool = False
    """It finishes each request before it replies, so its answers never depend on timing."""


class Request(NamedTuple):
    """Conversations that have come, changed or gone."""

    queries: dict[str, CompactQuery | None]
    is_first: bool
    """These are all that there are."""
    must_finish: bool
    """The reply has to hold every answer, by the library as it is now."""


class Reply(NamedTuple):
    """What the matcher has found since its last reply. It sends one for each request, and more."""

    answers: list[Matched]
    is_to_request: bool
    backlog: int
    warnings: list[str]
    trouble: str | None
    """Why the library cannot be read, if that is so."""
    is_outdated: bool
    """The library now names another encoder, so the matcher has to be started afresh."""
