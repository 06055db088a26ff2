"""The fact-checks in a web page's markup, be it JSON-LD or microdata."""

from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rumourwatch.inference.errors import RecordError
from rumourwatch.stream.factchecks.additions import Found
from rumourwatch.stream.sources.factchecks.claim_review import PageFacts, is_review, review_fields
from rumourwatch.stream.sources.factchecks.fields import Item, Origin, read_fields
from rumourwatch.stream.sources.factchecks.linked_data import (
    Graph,
    is_a,
    nodes_in,
    normalised,
    text_of,
)
from rumourwatch.stream.sources.factchecks.scripts import parse_script

_DEEPEST_ITEM = 4


def read_page(text: str, origin: Origin, address: str | None = None) -> Iterator[Item]:
    """Yield a page's fact-checks. `address` is where it was fetched from."""
    page, graph, values, is_whole = LexborHTMLParser(text), Graph(), [], True
    for script in page.css('script[type*="ld+json" i]'):
        try:
            values.append(parse_script(source := script.text()))
        except RecordError as error:
            if "claimreview" in source.lower():
                is_whole = False
                yield origin.reject(source.encode(), error)
    nodes = list(nodes_in(normalised(values)))
    if not any(map(is_review, nodes)):
        scopes = page.css('[itemtype*="ClaimReview" i]')
        nodes += normalised([_microdata(scope) for scope in scopes])
    for node in nodes:
        graph.learn(node)
    reviews = [*filter(is_review, nodes)]
    facts = _facts(page, address)
    headline = text_of([node.get("headline") for node in nodes if is_a(node, "article")])
    # The title of a page with several may be about any of them.
    facts = facts._replace(title=facts.title or headline if len(reviews) == 1 else None)
    items = [
        item
        for number, review in enumerate(reviews, start=1)
        for fields in review_fields(review, graph, facts)
        for item in read_fields(fields, review, origin._replace(number=number * (len(reviews) > 1)))
    ]
    # A page that lists others' fact-checks may show only some of each one's.
    pages = [item.factcheck.page for item in items if isinstance(item, Found)]
    is_whole = is_whole and len(set(pages)) == 1 and len(pages) >= len(reviews)
    for item in items:
        yield item._replace(coverage="whole") if is_whole and isinstance(item, Found) else item


def _facts(page: LexborHTMLParser, address: str | None) -> PageFacts:
    def attribute(selector: str, name: str = "content") -> str | None:
        found = page.css_first(selector)
        return text_of(found.attributes.get(name)) if found else None

    links = attribute('link[rel="canonical" i]', "href"), attribute('meta[property="og:url"]')
    return PageFacts(
        url=next((url for url in links if url and url.startswith(("http:", "https:"))), address),
        title=attribute('meta[property="og:title"]'),
        site=attribute('meta[property="og:site_name"]'),
        language=attribute("html", "lang"),
        date=attribute('meta[property="article:published_time"]'),
    )


def _microdata(scope: LexborNode, depth: int = 0) -> dict[str, Any]:
    """Give an element's item as JSON-LD would."""
    item: dict[str, Any] = {"@type": (scope.attributes.get("itemtype") or "").split()}
    waiting = [*scope.iter()][::-1] if depth < _DEEPEST_ITEM else []
    while waiting:
        attributes = (element := waiting.pop()).attributes
        if not (is_item := "itemscope" in attributes or "itemtype" in attributes):
            waiting += [*element.iter()][::-1]
        if names := (attributes.get("itemprop") or "").split():
            value = _microdata(element, depth + 1) if is_item else _value(element, names)
            for name in names:
                item.setdefault(name, []).append(value)
    return item


def _value(element: LexborNode, names: list[str]) -> str:
    wanted = ["content", "datetime", *["href"] * ("url" in names)]
    return next(filter(None, map(element.attributes.get, wanted)), None) or element.text()
