"""Posts in batches: at once, or on the archive's own clock."""

import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from rumourwatch.inference.posts import Post

BATCH = 512


def paced(
    posts: Sequence[Post],
    speed: float | None,
    longest_pause: float,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[list[Post]]:
    """Yield posts, which are in time order, as they fall due, each marked as a replay.

    At `speed` 60 a minute of the archive takes a second; at None, no time. No pause outlasts
    `longest_pause` seconds, since an archive's events can lie months apart.
    """
    due = [0.0] * len(posts)
    if speed is not None:
        for i in range(1, len(posts)):
            gap = (posts[i].created_at - posts[i - 1].created_at).total_seconds()
            due[i] = due[i - 1] + min(gap / speed, longest_pause)
    began, start = clock(), 0
    while start < len(posts):
        if (wait := due[start] - (clock() - began)) > 0:
            sleep(wait)
        end = bisect_right(due, clock() - began, start + 1, min(start + BATCH, len(posts)))
        yield [post.model_copy(update={"replay": True}) for post in posts[start:end]]
        start = end
