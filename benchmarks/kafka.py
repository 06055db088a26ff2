"""Replay archives through a worker on a real broker, and compare with a replay in one process."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
import typer

from rumourwatch.stream.kafka.broker import free_port, running_broker
from tests.cluster import Cluster, finals, wait_until
from tests.commands import read_lines, succeed


def main(archives: list[Path]) -> None:
    """Print the worker's speed, and how many final assessments differ at all."""
    port = free_port()
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_broker(port, Path(scratch, "kafka")),
        closing(Cluster(f"127.0.0.1:{port}", Path(scratch))) as cluster,
    ):
        succeed("replay", *archives, "--assessments", Path(scratch, "expected"))
        expected = read_lines(Path(scratch, "expected"))
        succeed("replay", *archives, *cluster.flags)

        worker = cluster.start_worker()
        worker.logged("Assigned")
        process = psutil.Process(worker.process.pid)
        began, used = time.monotonic(), sum(process.cpu_times()[:2])
        done = "rumourwatch_assessments_total"
        wait_until(lambda: worker.metric(done) >= len(expected), "the assessments", 3600)
        seconds, used = time.monotonic() - began, sum(process.cpu_times()[:2]) - used
        found = finals(cluster.messages(cluster.topics.assessments))

    differing = sum(found.get(key) != final for key, final in finals(expected).items())
    print(f"{len(expected):,} posts: {len(expected) / seconds:,.0f} a second")
    print(f"{len(expected) / used:,.0f} per second of worker CPU")
    print(f"{differing} of {len(found):,} final assessments differ from the in-process replay's")


if __name__ == "__main__":
    typer.run(main)
