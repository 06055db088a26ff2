"""The fields of a fact-check, from schema.org's ClaimReview and from Google's Fact Check Tools."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from rumourwatch.stream.sources.factchecks.linked_data import (
    Graph,
    Node,
    is_a,
    listed,
    raw_text,
    text_of,
)

_BYLINE = re.compile(r"/(?:authors?|autor(?:es)?|auteurs?|staff)/")
_HOME_PAGE = re.compile(r"(?:https?://[^/?#]+)?/?")
_RELATIVE = re.compile(r"[/#.]|[\w-]+/")
_NUMBER = re.compile(r"-?[\d.,]+")


class PageFacts(NamedTuple):
    """What a page says of itself, for the fields that its markup lacks."""

    url: str | None = None
    title: str | None = None
    site: str | None = None
    language: str | None = None
    date: str | None = None


def is_review(node: Node) -> bool:
    """Say whether a node is a ClaimReview, and not a reference to one."""
    if "claimreviewed" in node:
        return True
    return is_a(node, "claimreview") and node.keys() != {"@type", "@id"}


def review_fields(review: Node, graph: Graph, page: PageFacts) -> Iterator[dict[str, Any]]:
    """Yield the fields for each claim that a ClaimReview names."""
    [rating, *_] = [*graph.nodes(review.get("reviewrating") or review.get("rating")), {}]
    url = _address(review, graph, page)
    explanations = review.get("description"), rating.get("ratingexplanation")
    texts = map(text_of, (*explanations, review.get("reviewbody")))
    language = graph.nodes(review.get("inlanguage"))
    fields = {
        "title": text_of([review.get("headline"), *listed(review.get("name"))]) or page.title,
        "summary": next((text for text in texts if text and not _NUMBER.fullmatch(text)), None),
        "rating": _rating(rating),
        "url": url,
        "publisher": _publisher(review, graph, page, url),
        "date": raw_text(review.get("datepublished") or review.get("datecreated")) or page.date,
        "language": raw_text([each.get("alternatename", each) for each in language])
        or page.language,
    }
    claims = graph.nodes(review.get("claimreviewed")) or [
        {"text": item.get("text")}  # Its name may be that of the post or the speech.
        for item in graph.nodes(review.get("itemreviewed"))
        if is_a(item, "claim")
    ]
    said = [text_of([claim.get(key) for key in ("@value", "text", "name")]) for claim in claims]
    for claim in [text for text in said if text] or [""]:
        yield fields | {"claim": claim}


def is_search_result(node: Node) -> bool:
    """Say whether a node is a claim that Google's search found, with the reviews of it."""
    return any(isinstance(r, dict) and not is_review(r) for r in listed(node.get("claimreview")))


def search_fields(claim: Node) -> Iterator[dict[str, Any]]:
    """Yield the fields for each review of a claim that Google's search found."""
    graph = Graph()
    for review in graph.nodes(claim["claimreview"]):
        [publisher, *_] = [*graph.nodes(review.get("publisher")), {}]
        yield {
            "claim": text_of(claim.get("text")),
            "title": text_of(review.get("title")),
            "rating": text_of(review.get("textualrating")),
            "url": raw_text(review.get("url")),
            "publisher": text_of(publisher.get("name") or publisher.get("site")),
            "date": raw_text(review.get("reviewdate")),
            "language": raw_text(review.get("languagecode")),
        }


def _rating(rating: Node) -> str | None:
    for name in "alternatename", "textualrating", "name", "@value":
        if words := text_of(rating.get(name)):
            return words
    value, best = text_of(rating.get("ratingvalue")), text_of(rating.get("bestrating"))
    if value == "-1":  # It stands for no number.
        return None
    return f"{value}/{best}" if value and best and _NUMBER.fullmatch(value) else value


def _address(review: Node, graph: Graph, page: PageFacts) -> str | None:
    pages = graph.nodes(review.get("mainentityofpage"))
    others = [each.get(key) for each in (*pages, review) for key in ("url", "@id", "name")]
    whole = (url for url in map(raw_text, others) if url and url.startswith(("http:", "https:")))
    own = raw_text([each.get("@id", each) for each in graph.nodes(review.get("url"))])
    base = page.url or next(whole, None)
    if page.url and _HOME_PAGE.fullmatch(own or ""):
        return page.url
    with suppress(ValueError):
        if own and _RELATIVE.match(own):
            sites = graph.nodes(review.get("publisher")) + graph.nodes(review.get("author"))
            own = urljoin(base or raw_text([site.get("url") for site in sites]) or "", own)
    return own.replace("&amp;", "&") if own else base and base.partition("#")[0]


def _publisher(review: Node, graph: Graph, page: PageFacts, url: str | None) -> str | None:
    """An editor knows the outlet, and not the writer, whom many give as the author."""
    authors = graph.nodes(review.get("author"))
    outlets = [
        author
        for author in authors
        if not is_a(author, "person") and not _BYLINE.search(raw_text(author.get("url")) or "")
    ]
    outlets += graph.nodes(review.get("publisher"))
    outlets += [each for author in authors for each in graph.nodes(author.get("worksfor"))]
    host = None
    with suppress(ValueError):
        host = (urlsplit(url or "").hostname or "").removeprefix("www.")
    names = [*(each.get("name") for each in outlets), page.site, host]
    return next(filter(None, map(text_of, names + [each.get("name") for each in authors])), None)
