"""Reading the values of JSON-LD as publishers write it, which is often not as schema.org says."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

Node = dict[str, Any]
"""An object, under the names that `local_name` gives."""

_MOST_NODES = 200_000
_PREFIX = re.compile(r".*[/:#]")
_ENTITY = re.compile(r"&#?\w{1,32};")
_BREAK = re.compile(r"</?(?:br|p|div|li|ul|ol|h[1-6]|blockquote)(?:\s[^<>]*)?/?>", re.IGNORECASE)
_INLINE = re.compile(
    r"</?(?:a|b|i|u|q|em|strong|span|font|sup|sub|mark|img)(?:\s+[\w-]+=[^<>]*)?\s*/?>",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def local_name(name: str) -> str:
    """Spell http://schema.org/ClaimReview, schema:ClaimReview and ClaimReview alike."""
    return _PREFIX.sub("", name[-200:].strip().rstrip("/"), count=1).lower()


def normalised(value: Any) -> Any:
    """Respell every key, at any depth, and drop the values that are blank."""
    if isinstance(value, dict):
        return {local_name(k): normalised(v) for k, v in value.items() if v not in (None, "", [])}
    return [*map(normalised, value)] if isinstance(value, list) else value


def listed(value: Any) -> list[Any]:
    """Give the values of a property, which may have one, many or none."""
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes_in(value: Any) -> Iterator[Node]:
    """Yield every object at any depth, each before those that it holds."""
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else listed(value):
        if isinstance(each, dict | list):
            yield from nodes_in(each)


def is_a(node: Node, kind: str) -> bool:
    """Say whether one of a node's types ends in a name, as NewsMediaOrganization does."""
    kinds = listed(node.get("@type") or node.get("type"))
    return any(local_name(each).endswith(kind) for each in kinds if isinstance(each, str))


def raw_text(value: Any) -> str | None:
    """Give a property's first text as it is written."""
    for each in listed(value):
        if isinstance(each, dict):
            each = raw_text([each.get(key) for key in ("@value", "text", "name", "url")])
        if isinstance(each, str | int | float) and (text := str(each).strip()):
            return text
    return None


def text_of(value: Any) -> str | None:
    """Give a property's first text on one line, without HTML's formatting and entities."""
    text = raw_text(value) or ""
    for _ in range(2 * ("&" in text)):  # A template often escapes what was escaped already.
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text:
        text = _INLINE.sub("", _BREAK.sub(" ", text))
    return " ".join(text.split()) or None


class Graph:
    """The nodes of one file that have an `@id`, by which others may refer to them."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}

    def learn(self, node: Node) -> None:
        """Keep a node, if it has an `@id` and says more than that."""
        if isinstance(id := node.get("@id"), str) and len(self._nodes) < _MOST_NODES:
            self._nodes[id] = self._nodes.get(id, {}) | node

    def nodes(self, value: Any) -> list[Node]:
        """Give a property's values as nodes, each filled in from its `@id`. A text is a name."""
        found = []
        for each in listed(value):
            if isinstance(each, dict):
                found.append(self._nodes.get(str(each.get("@id")), {}) | each)
            else:
                found.append(self._nodes.get(str(each), {"name": each}))
        return found

    def lacks(self, value: Any) -> bool:
        """Say whether a property refers to a node that has not been seen yet."""
        return any(node.keys() - {"@type"} == {"@id"} for node in self.nodes(value))
