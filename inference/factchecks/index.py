"""The first stage: every fact-check's vector and terms, searched for a few candidates."""

from array import array
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from rumourwatch.inference.arrays import Flags, Floats, Integers
from rumourwatch.inference.factchecks.encoder import WIDTH
from rumourwatch.inference.factchecks.wording import LEAST_CONTENT, Wording

_SCALE = 400
"""A unit vector's elements are under 0.32, so this makes a signed byte of each."""
_BLOCK, _MOST_ON_A_PAGE = 1024, 200
_HEAD = np.dtype(
    [("vector", "i1", WIDTH), ("total", "<f4"), ("day", "<i4"), ("language", "S4"), ("page", "<u8")]
)
_REMOVED = 2**31 - 1
"""The day of a row that was removed, which is after any question."""


def pack(vector: Floats | None, wording: Wording, day: int, page: str) -> bytes:
    """Make a fingerprint: a fact-check's vector, date, language, page and terms."""
    head = np.zeros((), _HEAD)
    head["total"], head["day"], head["language"] = wording.total, day, wording.language.encode()
    head["page"] = _hashed(page)
    if vector is not None:
        head["vector"] = (vector * _SCALE).round().clip(-127, 127)
    terms = [term for term, weight in wording.weights.items() if weight >= LEAST_CONTENT]
    return head.tobytes() + np.array(terms, "<u4").tobytes()


class FactCheckIndex:
    """Fingerprints by row. A row that is removed stays, and is never found."""

    def __init__(self) -> None:
        self._size = 0
        self._vectors = np.zeros((0, WIDTH), np.int8)
        self.totals = np.zeros(0, "f4")
        """Of each row's words' weights."""
        self._days = np.zeros(0, np.int32)
        self._rows_of: dict[int, array[int]] = {}
        self._rows_at: dict[int, tuple[int, ...]] = {}
        self.languages: set[str] = set()

    def add(self, fingerprints: Sequence[bytes]) -> range:
        """Append fingerprints, and give their rows."""
        rows, split = range(self._size, self._size + len(fingerprints)), _HEAD.itemsize
        heads = np.frombuffer(b"".join(each[:split] for each in fingerprints), _HEAD)
        if rows.stop > len(self.totals):
            room = rows.stop * 5 // 4
            self._vectors.resize((room, WIDTH), refcheck=False)
            self.totals.resize(room, refcheck=False)
            self._days.resize(room, refcheck=False)
        new = slice(rows.start, rows.stop)
        self._vectors[new], self.totals[new] = heads["vector"], heads["total"]
        self._days[new], self._size = heads["day"], rows.stop
        self.languages.update(each.decode() for each in np.unique(heads["language"]))
        for row, page in zip(rows, heads["page"].tolist(), strict=True):
            if page and len(others := self._rows_at.get(page, ())) < _MOST_ON_A_PAGE:
                self._rows_at[page] = (*others, row)
        terms = np.frombuffer(b"".join(each[split:] for each in fingerprints), "<u4")
        owners = np.array(rows, np.intc).repeat([(len(each) - split) // 4 for each in fingerprints])
        order = terms.argsort(kind="stable")
        distinct, starts = np.unique(terms[order], return_index=True)
        for term, own in zip(distinct.tolist(), np.split(owners[order], starts)[1:], strict=True):
            self._rows_of.setdefault(term, array("i")).frombytes(own.tobytes())
        return rows

    def remove(self, row: int) -> None:
        """Leave a row out of every search."""
        self._days[row], self._vectors[row] = _REMOVED, 0

    def published_by(self, day: int) -> Flags:
        """Say which rows are there, and no later than a day: [rows]."""
        return self._days[: self._size] <= day

    def vectors(self, rows: Sequence[int]) -> Floats:
        """Give some rows' vectors: [rows, WIDTH]."""
        return np.asarray(self._vectors[rows] / _SCALE, "f4")

    def cosines(self, vectors: Floats) -> Floats:
        """Compare vectors with every row: [vectors, rows]."""
        cosines, scaled = np.empty((self._size, len(vectors)), "f4"), vectors.T / _SCALE
        for start in range(0, self._size, _BLOCK):
            block = slice(start, min(start + _BLOCK, self._size))
            np.matmul(self._vectors[block].astype("f4"), scaled, out=cosines[block])
        return cosines.T

    def sharing(self, text: Wording, day: int, least: float = 1) -> tuple[Integers, Floats]:
        """List the rows up to a day that share over `least` weight with a text, and how much."""
        found = [(own, w) for t, w in text.weights.items() if (own := self._rows_of.get(t))]
        owners = np.frombuffer(b"".join([own for own, _ in found]), np.intc)
        weights = np.repeat([weight for _, weight in found], [len(own) for own, _ in found])
        shared = np.bincount(owners, weights)
        rows = np.flatnonzero(shared > min(least, text.total / 2))
        rows = rows[self._days[rows] <= day]
        return rows, shared[rows].astype("f4")

    def at(self, page: str) -> list[int]:
        """List the rows whose fact-checks are on a page."""
        return [row for row in self._rows_at.get(_hashed(page), ()) if self._days[row] != _REMOVED]


def _hashed(page: str) -> int:
    """Give 0 for a site's front page, which names no one fact-check."""
    is_page = "/" in page or "?" in page
    return int.from_bytes(blake2b(page.encode(), digest_size=8).digest()) if is_page else 0
