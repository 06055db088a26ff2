"""Skipping invalid records on a state topic, while refusing those of a later release."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from rumourwatch.inference.errors import BrokerError, RecordError
from rumourwatch.stream.kafka.batches import value_of
from rumourwatch.stream.kafka.topics import place_of
from rumourwatch.stream.telemetry import metrics

log = logging.getLogger(__name__)

_Parsed = TypeVar("_Parsed")


class _Versioned(BaseModel):
    format: int


def parse_or_skip(parse: Callable[[Any], _Parsed], record: Any) -> _Parsed | None:
    """Parse a state record, or log and count it as skipped. Raise if its format is a later one."""
    try:
        value_of(record)
        return parse(record)
    except (RecordError, ValueError, LookupError, TypeError) as error:
        cause = error if isinstance(error, RecordError) else "it is not state that a worker wrote"
    with suppress(ValidationError):
        if _Versioned.model_validate_json(record.value or b"").format > 1:
            raise BrokerError(f"{place_of(record)} is from a later release; upgrade to read it")
    metrics.SKIPPED.labels(record.topic).inc()
    log.error("Skipped %s: %s", place_of(record), cause)
    return None
