"""Running `watch`: setting up a feed, its state and its sink."""

import asyncio
import logging
import signal
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import aiohttp
from platformdirs import user_data_path
from prometheus_client import REGISTRY

from rumourwatch.inference.errors import FeedError
from rumourwatch.inference.rejects import Place
from rumourwatch.stream.desk.server import Desk
from rumourwatch.stream.kafka.topics import Topics
from rumourwatch.stream.monitor.models import Models
from rumourwatch.stream.pipeline import Pipeline, Step
from rumourwatch.stream.runners.desk.run import running_desk
from rumourwatch.stream.runners.desk.store import DeskStore
from rumourwatch.stream.runners.enrichment import enrichment
from rumourwatch.stream.runners.factchecks.upkeep import following_feeds
from rumourwatch.stream.runners.library_report import describe_library
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.runners.watch.consumer import FeedConsumer
from rumourwatch.stream.runners.watch.sinks import KafkaSink, LocalSink, PostDestination
from rumourwatch.stream.sinks.files import OutputPaths, Outputs
from rumourwatch.stream.sinks.metrics import count
from rumourwatch.stream.sinks.summary import show_counts, show_summary
from rumourwatch.stream.sources import platforms
from rumourwatch.stream.sources.intake.index import WATCH, PostIndex
from rumourwatch.stream.sources.intake.intake import RecordFate
from rumourwatch.stream.sources.live.feed import Feed
from rumourwatch.stream.state.sqlite import SqliteFile
from rumourwatch.stream.telemetry import metrics
from rumourwatch.stream.telemetry.logs import start_logging
from rumourwatch.stream.telemetry.server import Health, serve
from rumourwatch.stream.telemetry.terminal import out, say
from rumourwatch.stream.triage.events import End

log = logging.getLogger(__name__)

METRICS_PORT = 9465
"""Beside a worker's."""
_NO_LIBRARY = "none yet. Any that `rumourwatch factchecks add` is given are matched at once."


@dataclass(frozen=True)
class Watch:
    """One watch: its platform, and where its posts go."""

    platform: platforms.PlatformName
    settings: Settings
    outputs: OutputPaths
    with_desk: bool = False
    on_kafka: bool = False
    skip_missed: bool = False

    async def run(self) -> None:
        """Follow the feed until Ctrl-C."""
        client = platforms.load(self.platform, "live", Feed)  # type: ignore[type-abstract]
        headers = {"User-Agent": f"rumourwatch/{version('rumourwatch')}"}
        async with aiohttp.ClientSession(headers=headers, trust_env=True) as session:
            folder = self._folder(feed := client(session, self.settings))
            try:
                with closing(SqliteFile(folder / f"{feed.name}.sqlite", WATCH)) as storage:
                    self._lock(storage, feed)
                    if self.on_kafka:
                        with closing(KafkaSink(self.settings)) as sink:
                            show_counts(await self._follow(feed, sink, storage))
                    else:
                        await self._monitor(feed, storage, folder)
            except sqlite3.Error as error:
                raise FeedError(f"{folder} cannot be written: {error}") from None

    def _folder(self, feed: Feed) -> Path:
        parts = "watch", feed.name, feed.server, self.settings.prefix if self.on_kafka else None
        name = "-".join(filter(None, parts)).replace(":", "-")
        return self.settings.data_dir or user_data_path("rumourwatch") / name

    def _lock(self, storage: SqliteFile, feed: Feed) -> None:
        """Take the state for this feed and sink. Its index would hold posts back from any other."""
        storage.lock("--data-dir")
        sink = Topics.from_settings(self.settings).posts if self.on_kafka else "one process"
        source = feed.server or feed.name
        if (found := storage.setdefault("route", route := f"{source} into {sink}")) != route:
            raise FeedError(f"{storage.path} follows {found}, not {route}; give another --data-dir")

    async def _monitor(self, feed: Feed, storage: SqliteFile, folder: Path) -> None:
        settings, path = self.settings, self.settings.database or folder / "desk.sqlite"
        self.outputs.refuse_clashes([storage.path, path, settings.library_path])
        if settings.notify and not self.with_desk:
            out.print("Nobody is notified without --desk, since a notification links to it.")
            settings = settings.model_copy(update={"notify": ()})
        models, index = Models.load(settings), PostIndex(storage.connection)
        with (
            enrichment(settings, library_may_be_new=self.with_desk) as enricher,
            following_feeds(settings),
            running_desk(settings, path, serve=self.with_desk, show=True) as desk,
            Outputs(self.outputs, narrate=True, append=True) as outputs,
        ):
            for line in describe_library(settings) or [_NO_LIBRARY]:
                say(f"Fact-checks: {line}")
            metrics.MODEL.labels(models.name).set(1)
            link = DeskStore(desk.database, desk.notifier, storage.connection)
            sinks = outputs.record, link.receive, count, partial(_unfollow, index)
            with storage.write():
                pipeline = Pipeline(
                    store=link,
                    models=models,
                    enricher=enricher,
                    sinks=sinks,
                    **settings.of_pipeline(),
                )
            pipeline.place_of = lambda _: Place(file=feed.name)
            link.attach(desk, pipeline)
            sink = LocalSink(pipeline, desk, outputs, settings.max_live_posts)
            counts = await self._follow(feed, sink, storage, desk)
            with pipeline.lock:
                pipeline.decide([End()])
                show_summary(outputs.summary, counts, models.name, describe_library(settings))

    async def _follow(
        self, feed: Feed, sink: PostDestination, storage: SqliteFile, desk: Desk | None = None
    ) -> Counter[RecordFate]:
        settings, stop, health = self.settings, asyncio.Event(), Health()
        is_set = "metrics_port" in settings.model_fields_set
        port = serve(
            settings.metrics_host, settings.metrics_port if is_set else METRICS_PORT, health
        )
        start_logging(settings.log_format)
        say(f"Following {feed.name} until Ctrl-C. Its place is kept in {storage.path}")
        log.info("Metrics at http://%s:%d/metrics", settings.metrics_host, port)
        consumer = FeedConsumer(feed, sink, storage, settings)
        if desk:
            desk.trouble = lambda: consumer.trouble or consumer.silence.trouble
        else:  # Or it would pass for a worker.
            REGISTRY.unregister(metrics.READY)
        if self.skip_missed:
            consumer.skip_to_now()
        for number in signal.SIGTERM, signal.SIGINT:
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await consumer.run(stop, health)
        return consumer.counts


def _unfollow(index: PostIndex, step: Step) -> None:
    for conversation in step.outcome.ended:
        index.unfollow(conversation.id)
