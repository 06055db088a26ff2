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
    bad_factchecks: dict[str, int] = {}
    """How far the bad records of the fact-checks topic have been sent to rejects."""


class StateRecord(NamedTuple):
    """A record of triage's state, with the offset of the triage topic that it reflects."""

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
        """Make the record to send to a topic."""
        return OutgoingRecord(topic, self.key, self.value, 0, headers=[(_AT, b"%d" % self.at)])


def checkpoint(at: int, verdicts: dict[int, int], bad_factchecks: dict[str, int]) -> StateRecord:
    """Make the checkpoint record, which commits the state up to an offset."""
    value = _Checkpoint(edition=_EDITION, verdicts=verdicts, bad_factchecks=bad_factchecks)
    return StateRecord(_CHECKPOINT, value.model_dump_json().encode(), at)


@dataclass
class CheckpointedState:
    """Triage's state at the last checkpoint that has been read."""

    at: int = 0
    _committed: dict[bytes, StateRecord] = field(default_factory=dict)
    _uncommitted: list[StateRecord] = field(default_factory=list)
    _last_at: dict[bytes, int] = field(default_factory=dict)

    def take(self, record: StateRecord) -> None:
        """Keep each key's latest record that a checkpoint has reached."""
        self._last_at[record.key] = record.at
        ready = [record]
        if record.key == _CHECKPOINT and record.at > self.at:
            self.at, ready, self._uncommitted = record.at, [*self._uncommitted, record], []
        for each in ready:
            if each.at > self.at:
                self._uncommitted.append(each)
            elif each.at >= self._committed.get(each.key, each).at:
                self._committed[each.key] = each

    def mark_invalid(self, key: bytes) -> None:
        """Note that a key's last record is invalid, so that `repairs` overwrites it."""
        if key in self._last_at:
            self._last_at[key] = -1

    def values(self) -> Iterator[bytes]:
        """Yield the state at the last checkpoint."""
        return (r.value for r in self._committed.values() if r.value and r.key != _CHECKPOINT)

    def verdicts(self) -> dict[int, int]:
        """Give the next offset to copy from each partition of the verdicts topic."""
        return self._checkpoint().verdicts

    def bad_factchecks(self) -> dict[str, int]:
        """Give the offsets from which bad fact-checks have yet to be sent to rejects."""
        return self._checkpoint().bad_factchecks

    def is_of_another_edition(self) -> bool:
        """Say whether it was written by a release that gives other alerts for the same events."""
        return self._checkpoint().edition != _EDITION

    def _checkpoint(self) -> _Checkpoint:
        if last := self._committed.get(_CHECKPOINT):
            return _Checkpoint.model_validate_json(last.value or b"")
        return _Checkpoint(edition=_EDITION)

    def repairs(self) -> list[StateRecord]:
        """List the records to write again, or compaction would keep stale or uncommitted ones."""
        wanted = (
            self._committed.get(key, StateRecord(key, None, self.at)) for key in self._last_at
        )
        return [record for record in wanted if record.at != self._last_at[record.key]]


async def read_checkpointed(
    options: dict[str, Any], topic: str, check: Callable[[bytes], object] = len
) -> tuple[CheckpointedState, int]:
    """Give the topic's state and end offset. Skip values for which `check` raises `ValueError`."""
    state = CheckpointedState()

    def parse(record: ConsumerRecord) -> StateRecord:
        if record.value and record.key != _CHECKPOINT:
            check(record.value)
        return StateRecord.of(record.key, record.value, record.headers)

    def take(record: ConsumerRecord) -> None:
        if parsed := parse_or_skip(parse, record):
            state.take(parsed)
        else:
            state.mark_invalid(record.key)

    return state, await read_to_end(options, TopicPartition(topic, 0), take)
