"""The words of a post."""

import re
from unicodedata import normalize

# Links and handles say who and where, never what is claimed.
_LINK_OR_HANDLE = re.compile(r"https?://\S+|@[\w.]*\w")
# Naming a-z changes nothing but the speed: those are then found without asking Unicode.
_WORD = re.compile(r"[a-z\w]+(?:'\w+|)|[?!]")


def clean(text: str) -> str:
    """Take out links and handles, and spell alike what looks alike."""
    return _LINK_OR_HANDLE.sub("", normalize("NFKC", text)).replace("\u2019", "'")


def split_words(cleaned: str) -> list[str]:
    """Split a cleaned text into lower-case words, question marks and exclamation marks."""
    return _WORD.findall(cleaned.lower())
