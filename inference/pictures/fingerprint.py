"""A picture's fingerprint, and the rule by which two are of one picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, with_config

FINE_SIDE, VIEW_SIDE = 32, 16
"""A perceptual hash has the square of its side in bits."""
FINE_HASHES, WHOLE_VIEWS, MAIN_VIEWS = 2, 2, 10
_MOST_FINE_BITS, _MOST_VIEW_BITS = 92, 50
"""How far two hashes of one picture may differ. Chosen with `python -m benchmarks.pictures`."""


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True, slots=True)
class Fingerprint:
    """Perceptual hashes of one picture. They are stored, so their layout is a format."""

    fine: bytes
    """With its margins and without. They tell two texts apart, and bear no crop."""
    views: bytes
    """Of the whole, of its mirror image, of the commonest crops, and then of other crops.

    A nearly empty picture has none.
    """
    is_text: bool
    """Views see only a text's layout, so those of two texts are not compared."""

    def __post_init__(self) -> None:
        views, rest = divmod(8 * len(self.views), VIEW_SIDE**2)
        if rest or 0 < views < MAIN_VIEWS or 8 * len(self.fine) != FINE_HASHES * FINE_SIDE**2:
            raise ValueError("fingerprint: a hash has the wrong length")

    def matches(self, other: "Fingerprint") -> bool:
        """Say whether both are of one picture, or one is of a light crop of the other."""
        if self.is_text and other.is_text:
            return self.is_copy(other)
        ours, theirs = words(self.views, VIEW_SIDE), words(other.views, VIEW_SIDE)
        return (
            _are_near(ours[:WHOLE_VIEWS], theirs, _MOST_VIEW_BITS)
            or _are_near(theirs[:WHOLE_VIEWS], ours, _MOST_VIEW_BITS)
            or self.is_copy(other)
        )

    def is_copy(self, other: "Fingerprint") -> bool:
        """Say whether both are of one picture, and neither is cropped."""
        return _are_near(words(self.fine, FINE_SIDE), words(other.fine, FINE_SIDE), _MOST_FINE_BITS)


def words(hashes: bytes, side: int) -> NDArray[np.uint64]:
    """Read each hash as a row of 64-bit words."""
    return np.frombuffer(hashes, np.uint64).reshape(-1, side**2 // 64)


def _are_near(ours: NDArray[np.uint64], theirs: NDArray[np.uint64], most_bits: int) -> bool:
    return bool((np.bitwise_count(ours[:, None] ^ theirs).sum(axis=-1) <= most_bits).any())
