"""Parsing a page's JSON-LD, which templates often leave with stray commas or quotation marks."""

import html
import json
import re
from contextlib import suppress
from typing import Any

import json_repair

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.records import MAX_PAGE_BYTES, parse_value
from rumourwatch.stream.sources.factchecks.linked_data import nodes_in

_WRAPPING = re.compile(r"(?://|/\*) ?(?:<!\[CDATA\[|\]\]>)(?: ?\*/)?|<!\[CDATA\[|\]\]>|<!--|-->")
_CONTROL = re.compile(r"[\x00-\x1f]")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[bfnrt\\]")
_NAME = re.compile(r"[@\w:/.#-]+")
_LONGEST_REPAIRED = 50_000


def parse_script(source: str) -> Any:
    """Read a script's JSON, or raise `RecordError` if mending it might lose or misplace a word."""
    text = _CONTROL.sub(" ", source).strip().removesuffix(";")
    if not text.startswith(("{", "[")):
        text = _WRAPPING.sub("", text).strip()
    if '"' not in text:
        text = html.unescape(text)
    try:
        return parse_value(text.encode(), MAX_PAGE_BYTES)
    except RecordError:
        is_closed = text.endswith(("}", "]")) and text.count("{") <= text.count("}")
        if is_closed and len(text) <= _LONGEST_REPAIRED and "claimreview" in text.lower():
            with suppress(ValueError, RecursionError, RecordError):
                mended = json.dumps(value := json_repair.loads(text))
                has_names = all(_NAME.fullmatch(key) for node in nodes_in(value) for key in node)
                if has_names and _words(mended) == _words(text):
                    return parse_value(mended.encode(), MAX_PAGE_BYTES)
        raise


def _words(text: str) -> str:
    """Give the letters and digits of a JSON text."""
    unescaped = _ESCAPE.sub(lambda found: chr(int(found[1] or "20", 16)), text)
    return "".join(filter(str.isalnum, unescaped))
