"""Reading the page at a link that somebody has asked about."""

import multiprocessing
from collections.abc import Sequence

from rumourwatch.inference.errors import PageError
from rumourwatch.stream.enrich.addresses import Network
from rumourwatch.stream.enrich.processes import exit_with_parent

_MOST_SECONDS = 45


def read_page(url: str, also: Sequence[Network]) -> str:
    """Give a page's main text, or raise `PageError`. Another process parses it, and may hang."""
    with multiprocessing.get_context("spawn").Pool(1, exit_with_parent) as pool:
        try:
            return pool.apply_async(_main_text, (url, also)).get(_MOST_SECONDS)
        except multiprocessing.TimeoutError:
            raise PageError(f"it took over {_MOST_SECONDS} s") from None


def _main_text(url: str, also: Sequence[Network]) -> str:
    from rumourwatch.stream.enrich.extraction import main_text  # Slow to import.
    from rumourwatch.stream.enrich.fetcher import fetch

    try:
        page = fetch(url, also)
    except PageError as error:
        raise PageError(str(error)) from None  # A subclass may not survive pickling.
    return main_text(page.content, is_html=page.is_html, charset=page.charset)
