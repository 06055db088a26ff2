"""Telling whose payload a record is, from its fields alone."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from pydantic_core import to_json

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import message_of
from rumourwatch.inference.records import parse_value, require_object, require_size
from rumourwatch.stream.sources.items import MAX_PAYLOAD_BYTES, BadRecord, Item, each_of
from rumourwatch.stream.sources.platforms.bluesky import payloads as bluesky
from rumourwatch.stream.sources.platforms.mastodon.payloads import Statuses
from rumourwatch.stream.sources.platforms.reddit import payloads as reddit
from rumourwatch.stream.sources.platforms.x import compliance as x_compliance
from rumourwatch.stream.sources.platforms.x import payloads as x
from rumourwatch.stream.sources.platforms.x import tweets

_ONLY_ON_X = frozenset(
    [
        *("referenced_tweets", "edit_history_tweet_ids", "note_tweet"),
        *("referenced_posts", "edit_history_post_ids", "note_post"),
        *("public_metrics", "reply_settings", "__twarc"),
    ]
)


class Format(NamedTuple):
    """A kind of payload."""

    platform: str
    read: Callable[[dict[str, Any]], Iterator[Item]]


def format_of(fields: dict[str, Any], statuses: Statuses) -> Format | None:
    """Recognise a platform's payload. Anything else is taken for one of our own messages."""
    names = fields.keys()
    if "text" in names:
        if "parent_id" in names or "platform" in names:
            return None
        if "id_str" in names:
            return Format("X", tweets.read_tweet)
        return None if _ONLY_ON_X.isdisjoint(names) else Format("X", x.read_flat)
    if "time_us" in names or fields.get("$type") in ("message", "error"):
        return Format("Bluesky", bluesky.read_event)
    if "thread" in names:
        return Format("Bluesky", bluesky.read_thread)
    if names >= {"uri", "record"}:
        return Format("Bluesky", bluesky.read_view)
    if names >= {"kind", "data"}:
        return Format("Reddit", reddit.read_things)
    if "created_utc" in names:
        return Format("Reddit", reddit.read_bare)
    if names >= {"content", "account"}:
        return Format("Mastodon", statuses.read_status)
    if names >= {"ancestors", "descendants"}:
        return Format("Mastodon", statuses.read_context)
    if "event" in names and ("payload" in names or "stream" in names):
        return Format("Mastodon", statuses.read_event)
    if "data" in names or "meta" in names or "errors" in names:
        return Format("X", x.read_page)
    if (
        "statuses" in names
        or "id_str" in names
        or "delete" in names
        or not tweets.NOTICES.isdisjoint(names)
    ):
        return Format("X", tweets.read_tweet)
    if names >= {"action", "created_at"} and fields.get("reason") in x_compliance.REASONS:
        return None if "conversation_id" in names else Format("X", x_compliance.read_result)
    return None


def read_record(record: bytes, statuses: Statuses) -> Iterator[Item]:
    """Read one JSON text of any format."""
    try:
        value = parse_value(record, MAX_PAYLOAD_BYTES)
        if isinstance(value, list):
            yield from each_of(value, partial(read_value, statuses=statuses))
        else:
            yield from read_value(value, statuses, record)
    except RecordError as error:
        yield BadRecord(record, error)


def read_value(value: Any, statuses: Statuses, record: bytes = b"") -> Iterator[Item]:
    """Read one parsed object, or raise `RecordError`."""
    fields = require_object(value)
    if found := format_of(fields, statuses):
        yield from found.read(fields)
    else:
        require_size(record or to_json(fields))
        yield message_of(fields)
