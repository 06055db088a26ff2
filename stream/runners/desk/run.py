"""Starting a desk on its database, and the `desk` command's run."""

import logging
import signal
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from rumourwatch.inference.errors import DeskError
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.desk.server import Desk
from rumourwatch.stream.pipeline import Pipeline
from rumourwatch.stream.runners.desk.locations import default_path, listed_as_running
from rumourwatch.stream.runners.desk.store import DeskStore
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.telemetry.logs import start_logging

_IN_ONE_PROCESS = "a replay or a watch"


def run_desk(settings: Settings) -> None:
    """Serve the desk of a Kafka cluster, or else that of an earlier replay or watch."""
    path = settings.database or default_path(settings.prefix)
    if settings.broker is None:
        with running_desk(settings, path) as desk:
            link = DeskStore(desk.database, desk.notifier)
            rules = settings.of_pipeline(model=None, target_precision=None)  # It gets no posts.
            link.attach(desk, Pipeline(store=link, sinks=[link.receive], **rules))
            desk.stay()
        return
    from rumourwatch.stream.kafka.topics import Topics  # Slow to import.
    from rumourwatch.stream.runners.desk.remote import KafkaLink

    with running_desk(settings, path, f"the topic {Topics.from_settings(settings).alerts}") as desk:
        remote = KafkaLink(desk.database, desk.notifier, settings)
        desk.trouble = lambda: remote.trouble
        for job in remote.jobs:
            desk.repeat(job)
        desk.stay()


@contextmanager
def running_desk(
    settings: Settings,
    path: Path,
    feed: str = _IN_ONE_PROCESS,
    *,
    serve: bool = True,
    show: bool = False,
) -> Iterator[Desk]:
    """Run a desk on a file, which keeps to one kind of feed. SIGINT and SIGTERM end it quietly."""
    with closing(Database(path)) as database:
        database.lock("--database")
        for number in signal.SIGTERM, signal.SIGINT:  # A script's background job ignores SIGINT.
            signal.signal(number, signal.default_int_handler)
        try:
            with (
                listed_as_running(path),
                closing(Desk(database, settings)) as desk,
                suppress(KeyboardInterrupt),
            ):
                if (found := database.setdefault("feed", feed)) != feed:
                    raise DeskError(
                        f"{path} is the desk of {found}, not of {feed}; check --broker and "
                        "--prefix, or give another --database"
                    )
                if serve:
                    desk.serve(show=show)
                start_logging(settings.log_format)
                for noisy in "waitress.queue", "kafka":
                    logging.getLogger(noisy).propagate = False
                    logging.getLogger(noisy).addHandler(logging.NullHandler())
                desk.repeat(desk.tidy, 60)
                yield desk
        except sqlite3.Error as error:
            raise DeskError(f"{path} cannot be written: {error}") from None
