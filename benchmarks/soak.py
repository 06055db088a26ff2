"""Feed one worker a million invented posts, and watch its memory."""

import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import psutil
import typer

from rumourwatch.inference.posts import Post
from tests.cluster import Broker, Cluster
from tests.invented import conversation

START = datetime(2015, 1, 1, tzinfo=UTC)
SIZES = {1: 50, 2: 15, 3: 10, 10: 20, 50: 5}
"""Posts in a conversation, and how many conversations in a hundred have that many."""


def feed(posts: int, days: float) -> Iterator[Post]:
    """Yield posts with the length and the ids of long tweets, dated evenly over some days."""
    rng, made = random.Random(0), 0
    while True:
        [size] = rng.choices(list(SIZES), list(SIZES.values()))
        start = START + timedelta(days=days * made / posts)
        for post in conversation(str(10**14 + made), size, rng, start=start):
            yield post.model_copy(update={"text": post.text + " and so on" * 12})
        made += size


def main(posts: int = 1_000_000, days: float = 300, max_live_posts: int = 250_000) -> None:
    """Print a row for each tenth of the feed. With `--days 1` nothing is ever idle."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Broker(Path(scratch, "kafka"))) as broker,
        closing(Cluster(broker.address, Path(scratch))) as cluster,
        ThreadPoolExecutor(1) as publisher,
    ):
        worker = cluster.start_worker(f"--set=max_live_posts={max_live_posts}").wait_until_ready()
        memory = psutil.Process(worker.process.pid).memory_info
        empty, source = memory().rss, islice(feed(posts, days), posts)

        def publish() -> None:
            while chunk := list(islice(source, 10_000)):
                cluster.send_posts(chunk)

        publishing = publisher.submit(publish)
        print(
            f"{empty / 1e6:.0f} MB with no posts\n  Assessed       Lag      Live  Most live    MB"
        )
        most = 0.0
        for tenth in range(1, 11):
            while (done := worker.metric("rumourwatch_assessments_total")) < posts * tenth / 10:
                most = max(most, worker.metric("rumourwatch_live_posts"))
                time.sleep(0.5)
            lag, live = map(worker.metric, ("rumourwatch_consumer_lag", "rumourwatch_live_posts"))
            most = max(most, live)
            row = done, lag, live, most, memory().rss / 1e6
            print("{:>10,.0f}{:>10,.0f}{:>10,.0f}{:>11,.0f}{:>6.0f}".format(*row), flush=True)
        publishing.result()
        print(f"{(memory().rss - empty) / most:,.0f} bytes for each post at the most live")


if __name__ == "__main__":
    typer.run(main)
