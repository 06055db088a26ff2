"""A replay from start to end: into the monitor in this process, or onto Kafka."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.model.bundle import load_bundle
from rumourwatch.inference.posts import Post
from rumourwatch.stream.feeds.archive import Archive, read_archive, require_paths
from rumourwatch.stream.monitor.monitor import Monitor
from rumourwatch.stream.rejects import Reject
from rumourwatch.stream.replay.outputs import Output, OutputPaths
from rumourwatch.stream.replay.pacing import paced
from rumourwatch.stream.replay.summary import Summary, show_alert, show_summary
from rumourwatch.stream.settings import Settings
from rumourwatch.stream.terminal import counting, out, show_rejects


@dataclass(frozen=True)
class Replay:
    """What to play, how fast, and where to write."""

    paths: Sequence[Path]
    outputs: OutputPaths
    speed: float | None = None
    longest_pause: float = 10

    def in_process(self, settings: Settings, *, narrate: bool) -> None:
        """Run the monitor here, printing each alert if `narrate`, and then a summary."""
        began = time.monotonic()
        model = load_bundle(settings.model)
        archive = self._read()
        monitor, summary = Monitor(model, settings.policy), Summary()
        with (
            Output(self.outputs.assessments) as assessments,
            Output(self.outputs.alerts) as alerts,
            Output(self.outputs.rejects) as rejects,
            Output(self.outputs.timelines) as timelines,
        ):
            rejects.write(archive.rejects)
            for posts in self._batches(archive, "Assessing"):
                outcome = monitor.process(posts)
                assessments.write(outcome.assessments)
                alerts.write(outcome.alerts)
                summary.add(outcome)
                for alert in outcome.alerts if narrate else ():
                    show_alert(alert)
            sourceless = _sourceless(archive, monitor)
            rejects.write(sourceless)
            timelines.write(monitor.timelines())
        summary.rejected = len(archive.rejects) + len(sourceless)
        show_rejects(archive.rejects + sourceless)
        if not summary.assessed:
            raise InputError("found no post that could be assessed")
        show_summary(summary, model.name, time.monotonic() - began)

    def to_kafka(self, settings: Settings) -> None:
        """Publish the posts for workers to assess, and the bad records as rejects."""
        from rumourwatch.stream.kafka.publisher import Publisher  # Slow to import.

        self._check()
        with Publisher(settings) as publisher:
            archive = self._read()
            with Output(self.outputs.rejects) as rejects:
                rejects.write(archive.rejects)
            publisher.send_rejects(archive.rejects)
            for posts in self._batches(archive, "Publishing"):
                publisher.send_posts(posts)
        show_rejects(archive.rejects)
        if not archive.posts:
            raise InputError("found no post that could be published")
        out.print(
            f"Published {len(archive.posts):,} posts to {publisher.topics.posts} "
            f"and {len(archive.rejects):,} rejects to {publisher.topics.rejects}.",
            soft_wrap=True,
        )

    def _check(self) -> None:
        require_paths(self.paths)
        self.outputs.refuse_clashes(self.paths)

    def _read(self) -> Archive:
        self._check()
        with counting("Reading") as advance:
            archive = read_archive(self.paths, advance)
        self.outputs.refuse_clashes(self.paths, archive)
        return archive

    def _batches(self, archive: Archive, description: str) -> Iterator[list[Post]]:
        posts = [found.post for found in archive.posts]
        with counting(description, len(posts)) as advance:
            for batch in paced(posts, self.speed, self.longest_pause):
                yield batch
                advance(len(batch))


def _sourceless(archive: Archive, monitor: Monitor) -> list[Reject]:
    """Reject the replies that are still waiting, since nothing more will come."""
    conversations = {post.conversation_id for post in monitor.waiting()}
    return [
        found.reject(f"conversation {found.post.conversation_id} has no source in the input")
        for found in archive.posts
        if found.post.conversation_id in conversations
    ]
