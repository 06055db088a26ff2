"""Parsing a JSON record that may be any platform's payload, or one of our own messages."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import message_of
from rumourwatch.inference.records import parse_value, require_object, require_size
from rumourwatch.stream.config.feeds import FeedSettings
from rumourwatch.stream.sources.items import MAX_PAYLOAD_BYTES, BadRecord, Item, each_of
from rumourwatch.stream.sources.platforms import NAMES, load
from rumourwatch.stream.sources.platforms.reader import PayloadReader, Read
from rumourwatch.stream.sources.platforms.settings import PlatformSettings

READERS = [load(name, "payloads", PayloadReader) for name in NAMES]  # type: ignore[type-abstract]


class RecordParser:
    """Hands each record to the reader of the platform that wrote it."""

    def __init__(self, settings: FeedSettings | None = None) -> None:
        self._readers = [reader(settings or PlatformSettings()) for reader in READERS]
        self._text_readers = [reader for reader in self._readers if reader.has_text_field]

    def recognise(self, fields: dict[str, Any]) -> tuple[str, Read] | None:
        """Give a payload's platform and the function that reads it, or None for our own message."""
        if (has_text := "text" in fields) and ("parent_id" in fields or "platform" in fields):
            return None
        for reader in self._text_readers if has_text else self._readers:
            if read := reader.recognise(fields):
                return reader.title, read
        return None

    def parse(self, record: bytes) -> Iterator[Item]:
        """Read one JSON text: an object, or an array of them."""
        try:
            value = parse_value(record, MAX_PAYLOAD_BYTES)
            if isinstance(value, list):
                yield from each_of(value, self._read)
            else:
                yield from self._read(value, record)
        except RecordError as error:
            yield BadRecord(record, error)

    def _read(self, value: Any, record: bytes = b"") -> Iterator[Item]:
        fields = require_object(value)
        if found := self.recognise(fields):
            yield from found[1](fields)
        else:
            require_size(record or to_json(fields))
            yield message_of(fields)
