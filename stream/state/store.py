"""The interface of a state store, and one in memory."""

from collections.abc import Iterable
from typing import Literal, Protocol

Part = Literal["monitor", "triage"]
Records = Iterable[tuple[bytes, bytes | None]]
"""Keys with their new values. None removes the key."""


class Store(Protocol):
    """Keeps the last value of each key, for each half of the pipeline."""

    def load(self, part: Part) -> Iterable[bytes]:
        """Give every value, in any order."""

    def save(self, part: Part, records: Records) -> None:
        """Write (key, value) pairs atomically. A value of None deletes its key."""


class MemoryStore:
    """Lets a new pipeline carry on from an earlier one in the same process."""

    def __init__(self) -> None:
        self._values: dict[Part, dict[bytes, bytes]] = {"monitor": {}, "triage": {}}

    def load(self, part: Part) -> Iterable[bytes]:
        """Give every value."""
        return self._values[part].values()

    def save(self, part: Part, records: Records) -> None:
        """Store records."""
        for key, value in records:
            if value is None:
                self._values[part].pop(key, None)
            else:
                self._values[part][key] = value
