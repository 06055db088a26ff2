"""Reading a monitor's state back from the compacted state topic."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from aiokafka import TopicPartition

from rumourwatch.stream.kafka.consumer import read_to_end
from rumourwatch.stream.kafka.invalid_state import parse_or_skip
from rumourwatch.stream.monitor.outcome import PostState, StateItem
from rumourwatch.stream.monitor.records import parse_value

GROUP_KEY = b'["group"]'


@dataclass
class Snapshot:
    """One partition of the state topic, as far as it has been read."""

    stored: dict[bytes, StateItem] = field(default_factory=dict)
    overwritten: set[bytes] = field(default_factory=set)
    """Keys whose last record is out of date. Write them again before compaction keeps that one."""
    group: str | None = None
    end: int = 0

    def take(self, key: bytes, value: bytes | None) -> None:
        """Keep a key's last value, unless a worker that had been frozen wrote it too late."""
        if key in self.stored:
            self.overwritten.add(key)  # It stays so if the value is invalid.
        item = None if value is None else parse_value(value)
        self.overwritten.discard(key)
        if item is None:
            self.stored.pop(key, None)
        elif isinstance(item, str):
            self.group = item
        elif key in self.stored and _progress(item) < _progress(self.stored[key]):
            self.overwritten.add(key)
        else:
            self.stored[key] = item


def _progress(item: StateItem) -> tuple[int, ...]:
    """Give a version number: counts that only grow until the item expires."""
    if isinstance(item, PostState):
        return item.stored.messages, len(item.moments)
    change = item.changes
    return change.deleted, len(change.edits), change.latest_edit is None, change.restoration is None


async def read_state(options: dict[str, Any], place: TopicPartition) -> Snapshot:
    """Read one partition of the state topic to its end."""
    snapshot = Snapshot()
    handle = partial(parse_or_skip, lambda record: snapshot.take(record.key, record.value))
    snapshot.end = await read_to_end(options, place, handle)
    return snapshot
