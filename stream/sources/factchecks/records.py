"""Finding the fact-checks in the JSON values of one file, whatever their format."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from rumourwatch.inference.errors import RecordError
from rumourwatch.stream.sources.factchecks import claim_review
from rumourwatch.stream.sources.factchecks.claim_review import PageFacts
from rumourwatch.stream.sources.factchecks.fields import Item, Origin, read_fields, respelt
from rumourwatch.stream.sources.factchecks.linked_data import (
    Graph,
    Node,
    listed,
    nodes_in,
    normalised,
    raw_text,
)

LISTS = "@graph", "dataFeedElement", "claims", "results", "factchecks", "items", "data"
"""The names under which feeds and APIs list their records."""
_REFERRING = "reviewrating", "itemreviewed", "claimreviewed", "author", "publisher"
_MOST_WAITING = 20_000


class RecordReader:
    """Reads the values of one file. Call `finish` after the last."""

    def __init__(self) -> None:
        self._graph = Graph()
        self._waiting: list[tuple[Node, Origin]] = []
        self.next_page: str | None = None
        """The token for the next page of a search."""

    def read(self, value: Any, origin: Origin, record: bytes = b"") -> Iterator[Item]:
        """Yield a value's fact-checks. Markup about other things is passed over."""
        if isinstance(value, list):
            for number, entry in enumerate(value, start=1):
                yield from self.read(entry, origin._replace(number=number))
        elif not isinstance(value, dict):
            error = RecordError("invalid", "it is not a JSON object; write one for each fact-check")
            yield origin.reject(record or to_json(value, fallback=repr), error)
        elif _is_plain(value):
            yield from read_fields(respelt(value), record or value, origin, "row")
        else:
            yield from self._read_other(value, origin, record)

    def finish(self) -> Iterator[Item]:
        """Yield the reviews that refer to something further down the file."""
        for review, origin in self._waiting:
            yield from self._read_review(review, origin, "")

    def _read_other(self, value: dict[str, Any], origin: Origin, record: bytes) -> Iterator[Item]:
        self.next_page = raw_text(value.get("nextPageToken")) or self.next_page
        lists = [value[name] for name in LISTS if isinstance(value.get(name), list)]
        if lists and "claimReviewed" not in value:
            for entries in lists:
                yield from self.read(entries, origin)
            return
        nodes = list(nodes_in(top := normalised(value)))
        reviews = [node for node in nodes if claim_review.is_review(node)]
        results = [node for node in nodes if claim_review.is_search_result(node)]
        for node in nodes:
            if not claim_review.is_review(node):  # A large feed has too many to keep.
                self._graph.learn(node)
            for markup in listed(node.get("claimreviewmarkups")):  # Google's markup tool.
                if isinstance(markup, dict):
                    page = {"url": node.get("pageurl"), "datepublished": node.get("publishdate")}
                    markup |= page | {"author": node.get("claimreviewauthor")}
        for review in reviews:
            is_early = any(self._graph.lacks(review.get(name)) for name in _REFERRING)
            if is_early and len(self._waiting) < _MOST_WAITING:
                self._waiting.append((review, origin))
            else:
                yield from self._read_review(review, origin, raw_text(top.get("datecreated")) or "")
        for result in results:
            for fields in claim_review.search_fields(result):
                yield from read_fields(fields, record or value, origin, "part")
        is_markup = any(key.startswith("@") for key in top) or top.keys() <= {"nextpagetoken"}
        if not (reviews or results or (is_markup and (top or not origin.place.line))):
            yield from read_fields(respelt(value), record or value, origin)

    def _read_review(self, review: Node, origin: Origin, listed_at: str) -> Iterator[Item]:
        revised = raw_text(review.get("datemodified")) or listed_at
        for fields in claim_review.review_fields(review, self._graph, PageFacts()):
            yield from read_fields(fields, review, origin, revised=revised)


def _is_plain(record: dict[str, Any]) -> bool:
    """Say whether an object is a fact-check with a field for each column, as our own are."""
    if isinstance(record.get("claim"), str):
        return True
    is_markup = "@type" in record or isinstance(record.get("reviewRating"), dict | list)
    return not is_markup and isinstance(respelt(record).get("claim"), str)
