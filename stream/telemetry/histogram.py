"""A Prometheus histogram that takes a whole batch at once."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from prometheus_client import REGISTRY
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString


class BatchHistogram(Collector):
    """A histogram of arrays of values.

    Observed one by one, a post's seven values would cost a third as much as assessing it.
    """

    def __init__(self, name: str, purpose: str, bounds: Sequence[float]) -> None:
        self._name, self._purpose = name, purpose
        self._bounds = np.array([*bounds, np.inf])
        self._state = np.zeros(len(self._bounds), np.int64), 0.0
        REGISTRY.register(self)

    def observe(self, values: ArrayLike) -> None:
        """Count values. The state is replaced whole, since another thread reads it."""
        counts, total = self._state
        found = np.bincount(self._bounds.searchsorted(np.asarray(values)), minlength=len(counts))
        self._state = counts + found, total + float(np.sum(np.asarray(values)))

    def collect(self) -> Iterator[HistogramMetricFamily]:
        """Give the cumulative buckets."""
        counts, total = self._state
        buckets = zip(map(floatToGoString, self._bounds), counts.cumsum().tolist(), strict=True)
        yield HistogramMetricFamily(self._name, self._purpose, list(buckets), total)
