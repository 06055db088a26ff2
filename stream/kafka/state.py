"""The compacted state topic: one record for each version of each post."""

import json
from typing import Literal

from aiokafka import AIOKafkaConsumer, TopicPartition
from pydantic import BaseModel, ValidationError

from rumourwatch.inference.errors import BrokerError, explain
from rumourwatch.inference.posts import Post
from rumourwatch.stream.kafka.topics import Topics
from rumourwatch.stream.monitor.alerts import Episode
from rumourwatch.stream.monitor.monitor import Entry
from rumourwatch.stream.monitor.timeline import Moment


class _Record(BaseModel):
    format: Literal[1]
    post: Post
    moment: Moment | None = None
    episode: Episode = Episode()


def encode_entry(entry: Entry) -> tuple[bytes, bytes]:
    """Give an entry's key and value. Assessing a waiting post overwrites its record."""
    post = entry.post
    key = json.dumps([post.conversation_id, post.id, post.digest().hex()])
    record = _Record(format=1, post=post, moment=entry.moment, episode=entry.episode)
    return key.encode(), record.model_dump_json(exclude_defaults=True).encode()


def decode_entry(value: bytes) -> Entry:
    """Read an entry back."""
    record = _Record.model_validate_json(value)
    return Entry(record.post, record.moment, record.episode)


async def read_entries(topics: Topics, partition: int) -> list[Entry]:
    """Read one partition of the state topic to its end, keeping the last value of each key."""
    place = TopicPartition(topics.state, partition)
    entries: dict[bytes, Entry] = {}
    consumer = AIOKafkaConsumer(
        bootstrap_servers=topics.servers, auto_offset_reset="earliest", fetch_max_wait_ms=50
    )
    async with consumer:
        consumer.assign([place])
        end = (await consumer.end_offsets([place]))[place]
        while await consumer.position(place) < end:
            for record in (await consumer.getmany(timeout_ms=500)).get(place, ()):
                if record.value is None:
                    entries.pop(record.key, None)
                    continue
                try:
                    entries[record.key] = decode_entry(record.value)
                except ValidationError as error:
                    raise BrokerError(
                        f"{topics.state}[{partition}]@{record.offset} is not state that this "
                        f"release can read: {explain(error)}"
                    ) from None
    return list(entries.values())
