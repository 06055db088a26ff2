"""Time workers on a real broker, beside applications that only copy."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from aiokafka import TopicPartition

from benchmarks import consumers, inputs
from benchmarks.consumers import PARTITIONS, Consumer
from benchmarks.tables import row, table
from rumourwatch.inference.posts import Post
from rumourwatch.stream.kafka.connection import client_options
from rumourwatch.stream.kafka.consumer import read_to_end
from tests.cluster import Broker, Cluster

Start = Callable[..., AbstractContextManager[Consumer]]
KEEP_ALL = "--expire-days=3650"
LOAD_SECONDS = 15
TOO_BRIEF = "Lone sources, few", "A viral thread, small", "A deep chain, short"


def throughput(feeds: dict[str, list[Post]], workers: Start, faust: Start, quix: Start) -> dict:
    """Print each consumer's rate on each feed, and give the worker's and Faust's."""
    headings = "Feed", "A worker", "Faust, copying", "Ratio", "Quix Streams, copying", "Ratio"
    table("Kafka, in posts for each CPU-second", *headings)
    rates = {}
    with faust() as slow, quix() as quick:
        for name, posts in feeds.items():
            with workers() as worker:
                ours, by_the_clock = worker.work_through(posts)
            theirs, best = slow.work_through(posts)[0], quick.work_through(posts)[0]
            row(name, ours, theirs, ours / theirs, best, ours / best)
            rates[name] = ours, by_the_clock, theirs
    return rates


def scaling(feeds: dict[str, list[Post]], workers: Start) -> None:
    """Print what a post costs one worker, and two together."""
    table("Scaling, in CPU microseconds a post", "Feed", "One worker", "Two", "Ratio")
    for name, posts in feeds.items():
        costs = []
        for count in 1, 2:
            with workers(count) as some:
                costs.append(1e6 / some.work_through(posts)[0])
        row(name, *costs, costs[1] / costs[0])


def latency(posts: Sequence[Post], workers: Start, faust: Start, rates: dict) -> None:
    """Print the waits at a trickle, and at a quarter and a half of what each consumer can do."""
    table("From post to output, in ms", "Consumer", "Posts a second", "Median", "99th percentile")
    ours, _, theirs = rates["PHEME"]
    for name, start, most in ("A worker", workers, ours), ("Faust, copying", faust, theirs):
        for rate in 100, most / 4, most / 2:
            with start() as consumer:
                row(name, rate, *consumer.latency(posts[: int(LOAD_SECONDS * rate)], rate))


def recovery(feeds: dict[str, list[Post]], workers: Start) -> None:
    """Print how long a new worker takes from its assignment to being ready."""
    table("Recovery, in seconds", "Live posts", "A worker", "Only reading its state", "Ratio")
    for posts in feeds.values():
        with workers(1, KEEP_ALL) as first:
            first.work_through(posts)
            first.cluster.workers[0].stop()
            worker = first.cluster.start_worker(KEEP_ALL)
            worker.logged("Assigned")
            began = time.monotonic()
            worker.wait_until_ready()
            taken, least = time.monotonic() - began, _only_read_state(first.cluster)
            row(worker.metric("rumourwatch_live_posts"), taken, least, taken / least)


def _only_read_state(cluster: Cluster) -> float:
    began, options = time.monotonic(), client_options(cluster.settings)
    for number in range(PARTITIONS):
        asyncio.run(read_to_end(options, TopicPartition(cluster.topics.state, number), id))
    return time.monotonic() - began


def main(corpora: Path, quix_python: Path) -> None:
    """Print Kafka's tables. Quix Streams pins its libraries, so it has a Python of its own."""
    feeds = {name: own for name, own in inputs.feeds(corpora).items() if name not in TOO_BRIEF}
    pheme = {name: own for name, own in feeds.items() if "PHEME" in name}
    with TemporaryDirectory() as scratch, closing(Broker(Path(scratch, "kafka"))) as broker:
        workers = partial(consumers.workers, broker.address, Path(scratch))
        faust = partial(consumers.copier, broker.address, Path(scratch))
        rates = throughput(feeds, workers, faust, partial(faust, quix_python))
        print(f"\nBy the clock, the worker took {rates['PHEME'][1]:,.0f} of PHEME's a second.")
        scaling(pheme, workers)
        latency(feeds["PHEME"], workers, faust, rates)
        recovery(pheme, workers)


if __name__ == "__main__":
    typer.run(main)
