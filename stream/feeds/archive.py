"""Everything that can be read from the paths a user names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.posts import Message
from rumourwatch.stream.feeds import jsonl
from rumourwatch.stream.feeds.files import READ_ERRORS, is_archive, walk
from rumourwatch.stream.feeds.found import Found
from rumourwatch.stream.feeds.pheme import Thread, ThreadCollector, belongs_to_thread
from rumourwatch.stream.rejects import Reject


@dataclass
class Archive:
    """All the messages, the PHEME threads among them, and the records set aside."""

    messages: list[Found[Message]] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)


def require_paths(paths: Sequence[Path]) -> None:
    """Fail on a missing path now, not after reading the ones before it."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")


def read_archive(
    paths: Sequence[Path], advance: Callable[[int], None] = lambda records: None
) -> Archive:
    """Read PHEME threads and JSON Lines posts from files, folders and archives."""
    require_paths(paths)
    archive = Archive()
    collector = ThreadCollector()
    for path in paths:
        try:
            _read_path(path, archive, collector, advance)
        except READ_ERRORS as error:
            raise InputError(f"{path} cannot be read: {_cause(error)}") from None
    archive.threads = list(collector.threads())
    archive.messages += (found for thread in archive.threads for found in thread.posts)
    return archive


def _read_path(
    path: Path, archive: Archive, collector: ThreadCollector, advance: Callable[[int], None]
) -> None:
    named_outright = not (path.is_dir() or is_archive(path))
    recognised = False
    for file in walk(path):
        if belongs_to_thread(file):
            recognised = True
            if reject := collector.add(file):
                archive.rejects.append(reject)
            advance(1)
        elif named_outright or file.name.lower().endswith(jsonl.SUFFIXES):
            recognised = True
            for record in jsonl.read_jsonl(file):
                if isinstance(record, Reject):
                    archive.rejects.append(record)
                else:
                    archive.messages.append(record)
                advance(1)
    if not recognised:
        raise InputError(f"{path} holds no PHEME threads and no .jsonl files")


def _cause(error: Exception) -> str:
    # tarfile lists every compression that it tried, a line each.
    return "it is not a tar archive, or is damaged" if "\n" in str(error) else str(error)
