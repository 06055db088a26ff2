"""An archive in batches: at once, or on its own clock."""

import time
from collections.abc import Callable, Iterable, Iterator

from rumourwatch.stream.runners.replay.schedule import ScheduledMessage

BATCH = 512


def paced(
    slots: Iterable[ScheduledMessage],
    speed: float | None,
    longest_pause: float,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[list[ScheduledMessage]]:
    """Yield slots, which are in order, as they fall due.

    At `speed` 60 a minute of the archive takes a second; at None, no time. No pause outlasts
    `longest_pause` seconds, since an archive's events can lie months apart.
    """
    batch: list[ScheduledMessage] = []
    due, last = None, None
    for slot in slots:
        if speed is not None:
            gap = (slot.at - (last or slot.at)).total_seconds()
            due, last = (clock() if due is None else due) + min(gap / speed, longest_pause), slot.at
        if batch and (len(batch) == BATCH or (due is not None and due > clock())):
            yield batch
            batch = []
        if due is not None and (wait := due - clock()) > 0:
            sleep(wait)
        batch.append(slot)
    if batch:
        yield batch
