"""Reading all that some paths hold into memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rumourwatch.inference.posts import Message
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.sources.archive import ArchiveReader
from rumourwatch.stream.sources.corpora.threads import CorpusReader, Thread, distinct_posts
from rumourwatch.stream.sources.items import LocatedMessage


@dataclass
class Archive:
    """All the messages, where they came from, and the records set aside."""

    messages: list[LocatedMessage[Message]] = field(default_factory=list)
    """The loose messages, and each post of the threads once."""
    loose: list[LocatedMessage[Message]] = field(default_factory=list)
    """Those that belong to no public corpus."""
    threads: list[Thread] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)


def read_archive(
    paths: Sequence[Path],
    advance: Callable[[int], None] = lambda records: None,
    more_readers: Sequence[CorpusReader] = (),
) -> Archive:
    """Read everything into memory, and offer each file to any more readers."""
    reader, archive = ArchiveReader(more_readers=more_readers), Archive()
    for result in reader.read(paths, advance):
        if isinstance(result, Reject):
            archive.rejects.append(result)
        else:
            archive.loose.append(result)
    archive.threads = reader.threads
    archive.messages = [*archive.loose, *distinct_posts(archive.threads)]
    return archive
