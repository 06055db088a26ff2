"""Sorting the records of the posts topic: which partition's monitor must see each."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from aiokafka import ConsumerRecord

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Deletion, Message, message_of
from rumourwatch.inference.records import parse_json
from rumourwatch.stream.kafka.batches import value_of
from rumourwatch.stream.kafka.producer import OutgoingRecord
from rumourwatch.stream.kafka.topics import Topics, key_of
from rumourwatch.stream.monitor.outcome import Refusal
from rumourwatch.stream.sources.platforms.parser import RecordParser

FORWARDED = ("rumourwatch-forwarded", b"")
"""The header of a record that a worker has passed on."""
_PARSER = RecordParser()


@dataclass
class PartitionBatch:
    """One partition's part of a batch."""

    last: ConsumerRecord
    messages: list[Message] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    forwards: list[OutgoingRecord] = field(default_factory=list)
    misplaced: int = 0
    """How many records belong to another partition."""
    is_disordered: bool = False


def route(records: Sequence[ConsumerRecord], topics: Topics) -> dict[int, PartitionBatch]:
    """Parse records, group them by partition, and list those to forward to another."""
    last = {record.partition: record for record in records}
    routed = {number: PartitionBatch(record) for number, record in last.items()}
    for record in records:
        part = routed[record.partition]
        try:
            message = _parse(value := record.value or value_of(record))
        except RecordError as error:
            part.refusals.append(Refusal(record.offset, record.value or b"", error))
            continue
        was_forwarded = FORWARDED in (record.headers or ())
        if message.conversation_id is None or isinstance(message, Deletion):
            # Any partition may have the post, or be about to. Any may hold an edit's text.
            owners = [record.partition] if was_forwarded else [*range(topics.partitions)]
        else:
            owners = [topics.partition_of(message.conversation_id)]
            part.is_disordered |= was_forwarded or record.partition not in owners
        if record.partition in owners:
            part.messages.append(message)
            part.offsets.append(record.offset)
            owners.remove(record.partition)
        else:
            part.misplaced += 1
        for owner in owners:
            key = key_of(message).encode()
            part.forwards.append(
                OutgoingRecord(topics.posts, key, value, owner, headers=[FORWARDED])
            )
    return routed


def _parse(value: bytes) -> Message:
    """Parse a message. Refuse a platform's own payload, which could pass for a source post."""
    fields = parse_json(value)
    if found := _PARSER.recognise(fields):
        cause = f"this is {found[0]}'s own format; name its topic with --raw-topic"
        raise RecordError("invalid", cause)
    return message_of(fields)
