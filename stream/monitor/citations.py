"""The pages that a post links to, any of which may be a fact-check."""

import re
from collections.abc import Iterable

ADDRESS = re.compile(r"""https?://[^\s<>"]*[\w/=]""")
_MOST_LINKS, _LONGEST = 5, 2000


def links_in(text: str, urls: Iterable[str]) -> tuple[str, ...]:
    """List a post's first few links: those in its `urls`, and then those in its text."""
    found = dict.fromkeys((*urls, *ADDRESS.findall(text)))
    return tuple(url for url in found if len(url) <= _LONGEST)[:_MOST_LINKS]
