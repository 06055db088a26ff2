"""An archive in batches: at once, or on its own clock."""

import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

BATCH = 512


def paced(
    times: Sequence[datetime],
    speed: float | None,
    longest_pause: float,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[range]:
    """Yield the indices of times, which are in order, as they fall due.

    At `speed` 60 a minute of the archive takes a second; at None, no time. No pause outlasts
    `longest_pause` seconds, since an archive's events can lie months apart.
    """
    due = [0.0] * len(times)
    if speed is not None:
        for i in range(1, len(times)):
            gap = (times[i] - times[i - 1]).total_seconds()
            due[i] = due[i - 1] + min(gap / speed, longest_pause)
    began, start = clock(), 0
    while start < len(times):
        if (wait := due[start] - (clock() - began)) > 0:
            sleep(wait)
        end = bisect_right(due, clock() - began, start + 1, min(start + BATCH, len(times)))
        yield range(start, end)
        start = end
