"""Time a worker on a real broker beside a Faust agent that only copies, and check its results."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import psutil
import typer
from kafka import TopicPartition
from kafka.admin import OffsetSpec

from rumourwatch.stream.kafka.connection import administer
from tests.cluster import Broker, Cluster, finals, wait_until
from tests.commands import read_lines, succeed

KEEP_ALL = "--expire-days=3650"


def speed(cluster: Cluster, topic: str, posts: int, pid: int) -> str:
    """Time a process from its first output to its last."""
    places = [TopicPartition(topic, n) for n in range(cluster.topics.partitions)]
    process = psutil.Process(pid)
    with administer(cluster.settings) as admin:

        def mark(enough: Callable[[int], bool]) -> tuple[int, float, float] | None:
            ends = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.LATEST))
            count = sum(end.offset for end in ends.values())
            return (
                (count, time.monotonic(), sum(process.cpu_times()[:2])) if enough(count) else None
            )

        first = wait_until(lambda: mark(bool), "the first output")
        last = wait_until(lambda: mark(lambda count: count >= posts), "the last output", 3600)
    count, seconds, used = (after - before for before, after in zip(first, last, strict=True))
    return f"{count / seconds:,.0f} posts a second, {count / used:,.0f} per CPU-second"


def main(archives: list[Path]) -> None:
    """Publish the archives, and then let each consumer work through the backlog."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Broker(Path(scratch, "kafka"))) as broker,
        closing(Cluster(broker.address, Path(scratch))) as cluster,
        closing(Cluster(broker.address, Path(scratch))) as spare,
    ):
        began = time.monotonic()
        succeed("replay", *archives, "--assessments", Path(scratch, "expected"))
        print(f"replay in one process: {time.monotonic() - began:.0f} s")
        expected = read_lines(Path(scratch, "expected"))
        began = time.monotonic()
        succeed("replay", *archives, *cluster.flags)
        print(f"replay --broker: {time.monotonic() - began:.0f} s for {len(expected):,} posts")

        copies = spare.topics.assessments
        with subprocess.Popen(
            [
                sys.executable,
                "-m",
                "benchmarks.copier",
                "-q",
                "--datadir",
                scratch,
                "worker",
                "--without-web",
            ],
            env=os.environ | {"COPY": f"{broker.address} {cluster.topics.posts} {copies}"},
        ) as copier:
            try:
                print("Copying agent:", speed(cluster, copies, len(expected), copier.pid))
            finally:
                copier.kill()

        worker = cluster.start_worker()
        print(
            "Worker:", speed(cluster, cluster.topics.assessments, len(expected), worker.process.pid)
        )
        found = finals(cluster.messages(cluster.topics.assessments))
        differing = sum(found.get(key) != final for key, final in finals(expected).items())
        print(f"{differing} of {len(found):,} final assessments differ from those in one process")
        worker.stop()

        fresh = f"--group-id={spare.prefix}", f"--set=state_topic={spare.topics.state}", KEEP_ALL
        worker = cluster.start_worker(*fresh)
        wait_until(lambda: worker.metric("rumourwatch_live_posts") == len(expected), "all", 3600)
        worker.stop()
        worker = cluster.start_worker(*fresh)
        worker.logged("Assigned")
        began = time.monotonic()
        live = worker.wait_until_ready().metric("rumourwatch_live_posts")
        print(
            f"Ready {time.monotonic() - began:.1f} s after assignment, with {live:,.0f} live posts"
        )


if __name__ == "__main__":
    typer.run(main)
