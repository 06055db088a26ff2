"""The pages that a post links to, any of which may be a fact-check."""

import re
from collections.abc import Iterable

from rumourwatch.inference.posts import Post
from rumourwatch.stream.monitor.versions import StoredPost

ADDRESS = re.compile(r"""https?://[^\s<>"]*[\w/=]""")
_MOST_LINKS, _LONGEST = 5, 2000


def links_in(text: str, urls: Iterable[str]) -> tuple[str, ...]:
    """List a post's first few links: those in its `urls`, and then those in its text."""
    found = dict.fromkeys((*urls, *ADDRESS.findall(text)))
    return tuple(url for url in found if len(url) <= _LONGEST)[:_MOST_LINKS]


def has_links(stored: StoredPost) -> bool:
    """Say, at next to no cost, whether a post may have links."""
    return stored.post.has_urls or "://" in stored.post.text


def links_of_reply(stored: StoredPost, urls: tuple[str, ...] | None) -> tuple[str, ...] | None:
    """List a reply's links as it now reads, or give None if they cannot have changed.

    A reply's `urls` are not stored, so they are given if this version of it has just arrived.
    """
    if stored.changes.is_gone:
        return ()
    if stored.changes.latest_edit:
        urls = stored.changes.latest_edit.urls
    elif stored.raw_record:
        urls = Post.model_validate_json(stored.raw_record.record).urls
    return None if urls is None else links_in(stored.post.text, urls)
