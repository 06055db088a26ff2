"""The words of a post."""

import re

MAX_CHARACTERS = 2000
"""How much of a text the model reads, which bounds the cost of a post."""

# Links and handles say who and where, never what is claimed.
_LINK_OR_HANDLE = re.compile(r"https?://\S+|@[\w.]*\w")
_WORD = re.compile(r"\w+(?:'\w+)?|[?!]")


def clean(text: str) -> str:
    """Keep the start of a text, without its links and handles."""
    return _LINK_OR_HANDLE.sub("", text[:MAX_CHARACTERS]).replace("\u2019", "'")


def split_words(cleaned: str) -> list[str]:
    """Split a cleaned text into lower-case words, question marks and exclamation marks."""
    return _WORD.findall(cleaned.lower())
