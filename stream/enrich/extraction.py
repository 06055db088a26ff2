"""The main text of a page."""

import logging
import re
import warnings
from itertools import islice

from w3lib.encoding import html_to_unicode

from rumourwatch.inference.errors import PageError

with warnings.catch_warnings(action="ignore"):  # Its own downloader would like PySocks.
    import trafilatura

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # It quotes addresses.

_WRAP = re.compile(r"(?<=[\w,;]) ?\r?\n(?=\w)")
_ELEMENT = re.compile(r"<[a-zA-Z]")
_MOST_ELEMENTS = 120_000
"""Each takes up to two kilobytes while the main text is found."""


def main_text(content: bytes, *, is_html: bool, charset: str | None) -> str:
    """Extract a page's text without menus, comments or tables, or raise `PageError`."""
    declared = charset or (None if is_html else "utf-8")
    text = html_to_unicode(declared and f"charset={declared}", content)[1]
    if "\0" in text or content.startswith(b"%PDF"):
        raise PageError("it is neither HTML nor text")
    if text.count("\ufffd") > content.count("\ufffd".encode()) and not (is_html or charset):
        raise PageError("it is not UTF-8; save the text as UTF-8")
    if not is_html:
        return _WRAP.sub(" ", text)
    if next(islice(_ELEMENT.finditer(text), _MOST_ELEMENTS, None), None):
        raise PageError(f"it has over {_MOST_ELEMENTS:,} elements")
    if main := trafilatura.extract(text, include_comments=False, include_tables=False, fast=True):
        return main
    raise PageError("it has no main text; it may be a fragment, or built by a script")
