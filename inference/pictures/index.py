"""Finding the fingerprints that match one, among many."""

from collections.abc import Hashable
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from rumourwatch.inference.pictures.fingerprint import (
    FINE_HASHES,
    FINE_SIDE,
    MAIN_VIEWS,
    VIEW_SIDE,
    WHOLE_VIEWS,
    Fingerprint,
    words,
)

Key = TypeVar("Key", bound=Hashable)

_MOST_BITS = 16
"""Of an excerpt's 64. About one unrelated photograph in 200 comes so near."""
_FINE, _VIEWS = slice(FINE_HASHES), slice(FINE_HASHES, None)
_WHOLE = slice(FINE_HASHES, FINE_HASHES + WHOLE_VIEWS)
_FINE_WORD = 6
"""Earlier words are much the same for all texts in one layout."""


class PictureIndex(Generic[Key]):
    """Fingerprints by key. A search scans short excerpts of all, and compares a few in full."""

    def __init__(self) -> None:
        self._entries: list[tuple[Key, Fingerprint]] = []
        self._places: dict[Key, int] = {}
        self._excerpts = np.empty((FINE_HASHES + MAIN_VIEWS, 64), np.uint64)
        """(excerpts, room for entries)"""

    def add(self, key: Key, fingerprint: Fingerprint) -> None:
        """Hold a fingerprint, in place of any that has its key."""
        self.discard(key)
        place = self._places[key] = len(self._entries)
        if place == self._excerpts.shape[1]:
            self._excerpts = np.tile(self._excerpts, 2)
        self._entries.append((key, fingerprint))
        self._excerpts[:, place] = _excerpts_of(fingerprint)

    def discard(self, key: Key) -> None:
        """Forget a key, if it is held."""
        if (place := self._places.pop(key, None)) is None:
            return
        last = self._entries.pop()
        if place < len(self._entries):
            self._entries[place], self._places[last[0]] = last, place
            self._excerpts[:, place] = self._excerpts[:, len(self._entries)]

    def find(self, fingerprint: Fingerprint) -> list[Key]:
        """List the keys of those that match, in no set order. What else is held changes nothing."""
        held, own = self._excerpts[:, : len(self._entries)], _excerpts_of(fingerprint)
        is_near = _is_near(held[_FINE], own[_FINE])
        if fingerprint.views:
            is_near |= _is_near(held[_WHOLE], own[_VIEWS]) | _is_near(held[_VIEWS], own[_WHOLE])
        near = (self._entries[place] for place in np.flatnonzero(is_near))
        return [key for key, other in near if fingerprint.matches(other)]


def _excerpts_of(fingerprint: Fingerprint) -> NDArray[np.uint64]:
    """Give 64 bits of each fine hash, and the 8 by 8 lowest frequencies of each main view."""
    rows = np.frombuffer(fingerprint.views, np.uint8).reshape(-1, VIEW_SIDE, VIEW_SIDE // 8)
    lowest = rows[:MAIN_VIEWS, :8, 0].tobytes() or bytes(8 * MAIN_VIEWS)
    fine = words(fingerprint.fine, FINE_SIDE)[:, _FINE_WORD]
    return np.concatenate([fine, np.frombuffer(lowest, np.uint64)])


def _is_near(held: NDArray[np.uint64], own: NDArray[np.uint64]) -> NDArray[np.bool_]:
    bits: NDArray[np.uint8] = np.bitwise_count(held[:, None] ^ own[:, None]).min(axis=(0, 1))
    return bits <= _MOST_BITS
