"""The compacted state topic: one record for each post, and one for each notice.

A value is `{"format": 1, "entry": [...]}` or `{"format": 1, "notice": [...]}`, with the fields of
each named tuple in order. A new field goes last and has a default; other changes need a new format.
"""

from collections.abc import Iterator
from typing import Any, Literal, NotRequired

from aiokafka import AIOKafkaConsumer, TopicPartition
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from typing_extensions import TypedDict

from rumourwatch.inference.errors import BrokerError, explain
from rumourwatch.stream.monitor.conversation import Conversation
from rumourwatch.stream.monitor.notices import Notice
from rumourwatch.stream.monitor.outcome import Entry, Outcome, Stored


class _Value(TypedDict):
    format: Literal[1]
    entry: NotRequired[Entry]
    notice: NotRequired[Notice]


_VALUE = TypeAdapter(_Value)


def state_records(outcome: Outcome) -> Iterator[tuple[bytes, bytes | None]]:
    """Yield a key and value for all that is to be stored, and a tombstone for all that expired."""
    for item in outcome.stored:
        if isinstance(item, Notice):
            yield _notice_key(item), _VALUE.dump_json({"format": 1, "notice": item})
        else:
            key = _post_key(item.conversation_id, item.held.post.id)
            yield key, _VALUE.dump_json({"format": 1, "entry": item})
    for subject in outcome.expired:
        if isinstance(subject, Conversation):
            # The source goes first: a crash midway then leaves only replies, which expire unseen.
            ids = sorted(subject.held, key=lambda id: subject.held[id].evidence is None)
            yield from ((_post_key(subject.id, post_id), None) for post_id in ids)
        else:
            yield _notice_key(subject), None


def decode(value: bytes) -> Stored:
    """Read a value back."""
    fields = _VALUE.validate_json(value)
    return fields["entry"] if "entry" in fields else fields["notice"]


def _post_key(conversation_id: str, post_id: str) -> bytes:
    return to_json(("post", conversation_id, post_id))


def _notice_key(notice: Notice) -> bytes:
    return to_json(("notice", notice.conversation_id, notice.post_id))


async def read_state(
    options: dict[str, Any], topic: str, partition: int, unless_ends_at: int | None
) -> tuple[list[Stored] | None, int]:
    """Read a partition's last value of each key, unless nobody has written, and give its end."""
    place = TopicPartition(topic, partition)
    stored: dict[bytes, Stored] = {}
    consumer = AIOKafkaConsumer(**options, auto_offset_reset="earliest", fetch_max_wait_ms=50)
    try:
        await consumer.start()
        end = (await consumer.end_offsets([place]))[place]
        if end == unless_ends_at:
            return None, end
        consumer.assign([place])
        while await consumer.position(place) < end:
            for record in (await consumer.getmany(timeout_ms=500)).get(place, ()):
                try:
                    if record.value is None:
                        stored.pop(record.key, None)
                    else:
                        stored[record.key] = decode(record.value)
                except ValidationError as error:
                    raise BrokerError(
                        f"{topic}[{partition}]@{record.offset} is not state that this release "
                        f"can read: {explain(error)}"
                    ) from None
        return list(stored.values()), await consumer.position(place)
    finally:
        await consumer.stop()
