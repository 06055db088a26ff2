"""The desk's link to the library of fact-checks: a file, or on Kafka the topic."""

import secrets
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.desk.asking.answers import Asker
from rumourwatch.stream.desk.asking.indexes import Indexes
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.desk.own_factchecks import LibraryLink, VerdictPublisher
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.runners.desk.pages import read_page
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.state.sqlite import read_meta, write_meta

_REMEMBERED = {"library", "encoder", "hindsight"}


def asker_for(database: Database, settings: Settings, *, on_kafka: bool = False) -> Asker:
    """Make what answers a desk's questions. It loads nothing yet."""
    place = ["--library", str(settings.library)] if settings.library else []
    if on_kafka:
        place = ["--broker", str(settings.broker), "--prefix", settings.prefix]
    return Asker(
        database,
        Indexes(database, settings, settings.languages),
        partial(read_page, also=settings.fetch_also) if settings.fetch_links else None,
        shlex.join(["rumourwatch", "factchecks", "add", "FILE", *place]),
    )


def publisher_for(
    database: Database, settings: Settings, *, on_kafka: bool = False
) -> VerdictPublisher:
    """Make what keeps verdicts in the library. A replay's go only to one that was named."""
    connect = partial(_topic if on_kafka else _file, settings)
    with_replays = settings.library is not None
    return VerdictPublisher(database, connect, settings.newsroom, with_replays=with_replays)


def remember_matching(database: Database, settings: Settings) -> None:
    """Note what a desk's claims are matched to, for `as_last_matched`."""
    library = settings.library and settings.library.resolve()
    used = settings.model_copy(update={"library": library})
    with database.write() as db:
        write_meta(db, "matching", used.model_dump_json(include=_REMEMBERED, exclude_defaults=True))


def as_last_matched(settings: Settings, path: Path) -> Settings:
    """Fill in how a desk's last run matched, since another way would withdraw its matches."""
    with closing(Database(path)) as database, database.read() as db:
        last = FactCheckSettings.model_validate_json(read_meta(db, "matching") or "{}")
    names = last.model_fields_set - settings.model_fields_set
    if last.library and not last.library.is_file():
        names.discard("library")
    return settings.model_copy(update=last.model_dump(include=names))


def publish(settings: Settings, factchecks: list[FactCheck], removed: list[str]) -> None:
    """Send fact-checks and removals to the topic, of which `settings.library` is the mirror."""
    from rumourwatch.stream.kafka.factchecks import (  # Slow to import.
        publish_factchecks,
        remove_factchecks,
    )

    with closing(Library(settings.library_path)) as library:
        if factchecks:
            publish_factchecks(settings, library, factchecks)
        if removed:
            remove_factchecks(settings, library, removed)


@contextmanager
def _file(settings: Settings) -> Iterator[LibraryLink]:
    with closing(Library(settings.library_path)) as library:

        def store(factchecks: list[FactCheck], removed: list[str]) -> None:
            library.put(factchecks)
            library.remove(removed)

        yield LibraryLink(library.setdefault("id", secrets.token_hex(8)), library, store)


@contextmanager
def _topic(settings: Settings) -> Iterator[LibraryLink]:
    from rumourwatch.stream.kafka.factchecks import update_mirror  # Slow to import.
    from rumourwatch.stream.kafka.mirror_file import MirrorFile

    with closing(Library(settings.library_path)) as library:
        update_mirror(settings, library)
        position = MirrorFile(library).position
        assert position is not None
        name = f"{position.topic} {position.topic_id}"
        yield LibraryLink(name, library, partial(publish, settings))
