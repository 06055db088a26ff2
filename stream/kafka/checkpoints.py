"""Triage's compacted state topic, in which a batch of records counts only once it is whole.

Each record has a header, `at`: the offset of the triage topic up to which it reflects events. A
batch ends with a checkpoint, `{"format": 1, "edition": 2, "verdicts": {PARTITION: OFFSET}}`.
Triage is deterministic, so every record is true of its offset, whoever wrote it and however late.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from aiokafka import ConsumerRecord, TopicPartition
from pydantic import BaseModel

from rumourwatch.stream.kafka.consumer import read_to_end
from rumourwatch.stream.kafka.invalid_state import parse_or_skip
from rumourwatch.stream.kafka.producer import OutgoingRecord

_CHECKPOINT = b'["checkpoint",""]'
_AT = "at"
_EDITION = 2
"""Raise it when a release makes triage give other alerts for the same events."""


class _Checkpoint(BaseModel):
    format: Literal[1] = 1
    edition: int = 1
    verdicts: dict[int, int] = {}
    """How far each partition of the verdicts topic has been copied to the triage topic."""


class StateRecord(NamedTuple):
    """One record."""

    key: bytes
    value: bytes | None
    at: int

    @staticmethod
    def of(key: bytes, value: bytes | None, headers: Iterable[tuple[str, bytes]]) -> "StateRecord":
        """Read a record of the topic, or raise `ValueError` if no worker wrote it."""
        if key == _CHECKPOINT:
            _Checkpoint.model_validate_json(value or b"")
        return StateRecord(key, value, int(dict(headers).get(_AT) or b""))

    def to(self, topic: str) -> OutgoingRecord:
        """Address the record."""
        return OutgoingRecord(topic, self.key, self.value, 0, headers=[(_AT, b"%d" % self.at)])


def checkpoint(at: int, verdicts: dict[int, int]) -> StateRecord:
    """Give the record that makes the others up to an offset count."""
    value = _Checkpoint(edition=_EDITION, verdicts=verdicts)
    return StateRecord(_CHECKPOINT, value.model_dump_json().encode(), at)


@dataclass
class CheckpointedState:
    """The topic, as far as it has been read."""

    at: int = 0
    _whole: dict[bytes, StateRecord] = field(default_factory=dict)
    _ahead: list[StateRecord] = field(default_factory=list)
    _last_at: dict[bytes, int] = field(default_factory=dict)

    def take(self, record: StateRecord) -> None:
        """Keep each key's latest record that a checkpoint has reached."""
        self._last_at[record.key] = record.at
        ready = [record]
        if record.key == _CHECKPOINT and record.at > self.at:
            self.at, ready, self._ahead = record.at, [*self._ahead, record], []
        for each in ready:
            if each.at > self.at:
                self._ahead.append(each)
            elif each.at >= self._whole.get(each.key, each).at:
                self._whole[each.key] = each

    def mark_invalid(self, key: bytes) -> None:
        """Note that a key's last record is junk, which compaction would keep."""
        if key in self._last_at:
            self._last_at[key] = -1

    def values(self) -> Iterator[bytes]:
        """Yield the state at the last checkpoint."""
        return (r.value for r in self._whole.values() if r.value and r.key != _CHECKPOINT)

    def verdicts(self) -> dict[int, int]:
        """Say where to go on copying verdicts from."""
        return self._checkpoint().verdicts

    def is_of_another_edition(self) -> bool:
        """Say whether redoing its writer's unfinished batch would give other alerts."""
        return self._checkpoint().edition != _EDITION

    def _checkpoint(self) -> _Checkpoint:
        if last := self._whole.get(_CHECKPOINT):
            return _Checkpoint.model_validate_json(last.value or b"")
        return _Checkpoint(edition=_EDITION)

    def repairs(self) -> list[StateRecord]:
        """List what to write again, before compaction keeps a stale or unfinished record."""
        wanted = (self._whole.get(key, StateRecord(key, None, self.at)) for key in self._last_at)
        return [record for record in wanted if record.at != self._last_at[record.key]]


async def read_checkpointed(
    options: dict[str, Any],
    topic: str,
    unless_ends_at: int | None,
    check: Callable[[bytes], object] = len,
) -> tuple[CheckpointedState, int] | None:
    """Give the topic's content and its end, unless that is where it was known to end.

    A value for which `check` raises `ValueError` is junk.
    """
    state = CheckpointedState()

    def parse(record: ConsumerRecord) -> StateRecord:
        if record.value and record.key != _CHECKPOINT:
            check(record.value)
        return StateRecord.of(record.key, record.value, record.headers)

    def take(record: ConsumerRecord) -> None:
        if versioned := parse_or_skip(parse, record):
            state.take(versioned)
        else:
            state.mark_invalid(record.key)

    end = await read_to_end(options, TopicPartition(topic, 0), unless_ends_at, take)
    return None if end is None else (state, end)
