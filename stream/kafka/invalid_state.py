"""Telling a state topic's junk, which is skipped, from a later release's state, which is not."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from rumourwatch.inference.errors import BrokerError, RecordError
from rumourwatch.stream.kafka.batches import value_of
from rumourwatch.stream.kafka.topics import place_of
from rumourwatch.stream.telemetry import metrics

log = logging.getLogger(__name__)

_Parsed = TypeVar("_Parsed")


class _Formatted(TypedDict):
    format: int


_FORMATTED = TypeAdapter(_Formatted)


def parse_or_skip(parse: Callable[[Any], _Parsed], record: Any) -> _Parsed | None:
    """Parse a record of a state topic, or log and count it. Raise if it is in a later format."""
    try:
        value_of(record)
        return parse(record)
    except (RecordError, ValueError, LookupError, TypeError) as error:
        cause = error if isinstance(error, RecordError) else "it is not state that a worker wrote"
    with suppress(ValidationError):
        if _FORMATTED.validate_json(record.value or b"")["format"] > 1:
            raise BrokerError(f"{place_of(record)} is from a later release; upgrade to read it")
    metrics.SKIPPED.labels(record.topic).inc()
    log.error("Skipped %s: %s", place_of(record), cause)
    return None
