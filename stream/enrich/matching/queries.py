"""A query as the matcher holds it: only what it reads, and quick to send to another process."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple, Self

from rumourwatch.inference.factchecks.questions import Question
from rumourwatch.stream.triage.matches import Query


class CompactQuery(NamedTuple):
    """A `Query`, with its source taken apart."""

    text: str
    urls: tuple[str, ...]
    language: str | None
    archived_on: date | None
    """The source's day, if it comes from an archive."""
    cited: dict[str, tuple[str, ...]]
    traction: int
    judged_claim: str | None
    judged_wording: str | None
    has_matches: bool

    @classmethod
    def of(cls, query: Query) -> Self:
        """Take from a query what the matcher reads."""
        source = query.source
        return cls(
            source.text,
            source.urls,
            source.language,
            source.created_at.date() if source.replay else None,
            query.cited,
            query.traction,
            query.judged_claim,
            query.judged_wording,
            query.has_matches,
        )

    @property
    def content(self) -> tuple[object, ...]:
        """All of it that a match depends on."""
        return self.text, self.urls, self.language, self.archived_on, self.cited

    @property
    def is_replay(self) -> bool:
        """Whether it comes from an archive."""
        return self.archived_on is not None

    def question(self, *, hindsight: bool) -> Question:
        """Put its source to a matcher. Without `hindsight`, it is asked on the source's day."""
        return Question(
            self.text, self.urls, self.language, None if hindsight else self.archived_on
        )


def compact(queries: Mapping[str, Query | None]) -> dict[str, CompactQuery | None]:
    """Convert triage's queries. None, for a conversation that has gone, stays None."""
    return {id: CompactQuery.of(query) if query else None for id, query in queries.items()}
