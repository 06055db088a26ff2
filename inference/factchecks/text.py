"""A text made ready for matching: its plain words, and its parts."""

import html
import re
from unicodedata import normalize

MAX_CHARACTERS = 20_000
"""How much of a text is read: five times what a WhatsApp chain letter has."""

_LINK = re.compile(
    r"(?:https?://|\bwww\.|\bpic\.twitter\.com/)[^\s<>\"]+|\b[\w-]+(?:\.[a-z]{2,})+/[^\s<>\"]+",
    re.IGNORECASE,
)
_TAG = re.compile(r"[#@](\w+)")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=[A-Za-z])|_")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d*", "''\"\" ", "\u200b\u200e\u200f\u00ad\ufe0f")


def links_in(text: str) -> list[str]:
    """List the addresses in a text."""
    return [link.rstrip(".,;:!?)]'") for link in _LINK.findall(text[:MAX_CHARACTERS])]


def plain(text: str) -> str:
    """Take out links, and split hashtags and handles into words, since they often name things."""
    text = _LINK.sub(" ", normalize("NFKC", html.unescape(text[:MAX_CHARACTERS])))
    return _TAG.sub(lambda tag: " " + _WORD_START.sub(" ", tag[1]), text).translate(_QUOTES).strip()
