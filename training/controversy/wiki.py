"""The links that the crawl follows out of a MediaWiki page."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode
from yarl import URL

_FOLLOWED = "see also", "references", "external links"
_NAVIGATION = (
    ".navbox, .sistersitebox, .side-box, .catlinks, .printfooter, .mw-editsection, .toc, nav"
)
_NOT_AN_ARTICLE = re.compile(r"[A-Za-z_]+:[^_]|Main_Page$|.*_\(identifier\)$")


def is_article(url: URL, wiki: URL) -> bool:
    """Say whether an address is one of a wiki's articles, and not a page about the wiki."""
    title = url.path.removeprefix("/wiki/")
    is_here = url.origin() == wiki.origin() and title != url.path and not url.query
    return is_here and not _NOT_AN_ARTICLE.match(title)


def listed(html: bytes, base: URL) -> Iterator[tuple[URL, str]]:
    """Yield the article that begins each bullet of a list, with its section as a topic."""
    for section, item in _by_section(html, "li"):
        if section and section not in _FOLLOWED and (first := item.css_first("a[href]")):
            yield from ((url, section) for url in _target(first, base) if is_article(url, base))


def onward_links(html: bytes, base: URL) -> list[URL]:
    """List the articles and outside pages under See also, References and External links."""
    links = (link for section, link in _by_section(html, "a[href]") if section in _FOLLOWED)
    urls = dict.fromkeys(url for link in links for url in _target(link, base))
    return [u for u in urls if u != base and (u.origin() != base.origin() or is_article(u, base))]


def _by_section(html: bytes, selector: str) -> Iterator[tuple[str, LexborNode]]:
    page, section = LexborHTMLParser(html), ""
    for navigation in reversed(page.css(_NAVIGATION)):
        navigation.decompose()
    for node in (page.css_first("#mw-content-text") or page).css(f"h2, {selector}"):
        if node.tag == "h2":
            section = node.text().strip().lower()
        else:
            yield section, node


def _target(link: LexborNode, base: URL) -> Iterator[URL]:
    with suppress(ValueError):
        url = base.join(URL(link.attributes.get("href") or "")).with_fragment(None)
        if url.scheme in ("http", "https") and url.host:
            yield url
