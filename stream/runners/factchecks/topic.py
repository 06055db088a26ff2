"""The library that a Kafka topic holds, worked on through a file that mirrors it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.stream.factchecks.additions import BATCH, Additions
from rumourwatch.stream.factchecks.library import Change, Library
from rumourwatch.stream.kafka import factchecks as topic
from rumourwatch.stream.kafka.mirror_file import MirrorFile
from rumourwatch.stream.runners.factchecks.collection import FactChecks, Progress
from rumourwatch.stream.runners.factchecks.reading import AddResult
from rumourwatch.stream.runners.settings import Settings


class TopicFactChecks(FactChecks):
    """Adds to the topic and removes from it. Adding needs no encoder, since each reader encodes."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        super().__init__(
            topic.mirror_path(settings),
            encoder=settings.encoder,
            encoder_dir=settings.encoder_dir,
            languages=settings.languages,
            progress=progress,
        )
        self._kafka, self.name = settings, "The library on Kafka"
        topic.update_mirror(settings, self._created())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __iter__(self) -> Iterator[FactCheck]:
        """Leave out any fact-checks that are the file's own."""
        held, mirror = super().__iter__(), MirrorFile(self._created())
        while batch := list(islice(held, BATCH)):
            published = mirror.published(each.id for each in batch)
            yield from (each for each in batch if each.id in published)

    def _store(self, additions: Additions, result: AddResult) -> Counter[Change]:
        with self._progress("Publishing", len(additions)):
            return topic.publish_factchecks(self._kafka, self._created(), additions)

    def _remove(self, library: Library, ids: list[str]) -> int:
        return topic.remove_factchecks(self._kafka, library, ids) if ids else 0
