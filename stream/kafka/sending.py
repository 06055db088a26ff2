"""Sending to Kafka, and waiting out a broker that is away."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from itertools import islice
from typing import NamedTuple, TypeVar

from aiokafka.errors import KafkaError, KafkaTimeoutError
from faust.exceptions import ProducerSendError
from faust.types import ProducerT

from rumourwatch.inference.errors import BrokerError
from rumourwatch.stream.telemetry import metrics

log = logging.getLogger(__name__)

_IN_FLIGHT = 4096
_Result = TypeVar("_Result")


class Outgoing(NamedTuple):
    """A record to send, with its fields in the order of Faust's `send`."""

    topic: str
    key: bytes | None
    value: bytes | None
    partition: int | None = None
    timestamp: None = None
    headers: list[tuple[str, bytes]] | None = None


async def send(producer: ProducerT, records: Iterable[Outgoing]) -> None:
    """Return once the broker has every record."""

    async def attempt() -> None:
        # Each is awaited, since a flush would ignore sends that failed.
        await asyncio.gather(*[await producer.send(*record) for record in chunk])

    remaining = iter(records)
    while chunk := list(islice(remaining, _IN_FLIGHT)):
        await persistently(attempt)


async def persistently(attempt: Callable[[], Awaitable[_Result]]) -> _Result:
    """Try again for as long as the fault is one that passes. Meanwhile only the lag grows."""
    while True:
        try:
            return await attempt()
        except (KafkaError, ProducerSendError) as raised:
            error = raised.__cause__ if isinstance(raised, ProducerSendError) else raised
            if not (getattr(error, "retriable", False) or isinstance(error, KafkaTimeoutError)):
                raise BrokerError(f"Kafka refused the worker: {error or raised}") from None
            metrics.RETRIES.inc()
            log.warning("Kafka is not answering; trying again", extra={"cause": str(error)})
            await asyncio.sleep(1)
