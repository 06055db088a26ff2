"""A text made ready for matching: its plain words, its parts and its links."""

import html
import re
import textwrap
from unicodedata import normalize

MAX_CHARACTERS = 20_000
"""How much of a text is read, which bounds the time that a match takes."""

_LINK = re.compile(
    r"(?:https?://|\bwww\.|\bpic\.twitter\.com/)[^\s<>\"]+|\b[\w-]+(?:\.[a-z]{2,})+/[^\s<>\"]+",
    re.IGNORECASE,
)
_TAG = re.compile(r"[#@](\w+)")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=[A-Za-z])|_")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d*", "''\"\" ", "\u200b\u200e\u200f\u00ad\ufe0f")
_SENTENCE_END = re.compile(r"(?<=[^A-Z.][.!?\u061f\u0964])\s+|(?<=[!?])\s+|(?<=\u3002)|\n")
_LONGEST_WHOLE, _SHORTEST_SENTENCE, _LONGEST_SENTENCE = 320, 40, 240
_ARCHIVED = re.compile(r"^(?:https?://)?web\.archive\.org/web/\w+/", re.IGNORECASE)
_START = re.compile(r"^(?:https?://)?(?:(?:www|m|amp)\.)?")
_ESCAPED = re.compile(r"(?:%[0-9a-fA-F]{2})+")
_AMP = re.compile(r"/amp/?$")
_TRACKING = re.compile(r"utm_|\w*clid=|(?:amp|ref|ref_src|igshid|si|smid|mc_\w+)(?:=|$)")


def links_in(text: str) -> list[str]:
    """List the addresses in a text."""
    return [link.rstrip(".,;:!?)]'") for link in _LINK.findall(text[:MAX_CHARACTERS])]


def plain(text: str) -> str:
    """Take out links, and split hashtags and handles into words, since they often name things."""
    text = _LINK.sub(" ", normalize("NFKC", html.unescape(text[:MAX_CHARACTERS])))
    return _TAG.sub(lambda tag: " " + _WORD_START.sub(" ", tag[1]), text).translate(_QUOTES).strip()


def parts_of(text: str) -> list[str]:
    """Cut a long plain text into sentences of a useful length. A short one has no parts."""
    if len(text) <= _LONGEST_WHOLE:
        return []
    sentences = [""]
    for sentence in split_sentences(text):
        for piece in textwrap.wrap(sentence, _LONGEST_SENTENCE):
            if len(sentences[-1]) < _SHORTEST_SENTENCE:
                sentences[-1] = f"{sentences[-1]} {piece}".lstrip()
            else:
                sentences.append(piece)
    return list(dict.fromkeys(sentences))


def split_sentences(text: str) -> list[str]:
    """Split a text at the ends of its sentences and lines."""
    return [sentence for each in _SENTENCE_END.split(text) if (sentence := each.strip())]


def page_key(url: str) -> str:
    """Reduce an address to what names its page, without its scheme, `www.`, tracking or `/amp`."""
    address, _, query = _ARCHIVED.sub("", url.strip().partition("#")[0]).partition("?")
    path = _AMP.sub("", _START.sub("", _ESCAPED.sub(_unescaped, address).lower())).rstrip("/")
    kept = [each for each in html.unescape(query).split("&") if each and not _TRACKING.match(each)]
    return "?".join([path, *sorted(kept)])


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("%", "")).decode(errors="replace")
