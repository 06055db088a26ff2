"""PHEME threads, in the layout of either release.

    <event>[-all-rnr-threads]/{rumours,non-rumours}/<thread>/
        source-tweet[s]/<id>.json   reactions/<id>.json   [annotation.json]

`structure.json` is never read: it omits every reply whose parent has no file, and says nothing
that the tweets do not.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Post
from rumourwatch.inference.records import MAX_RECORD_BYTES, parse_json, validate
from rumourwatch.stream.feeds.files import File
from rumourwatch.stream.feeds.found import Found
from rumourwatch.stream.feeds.tweets import Tweet
from rumourwatch.stream.rejects import Place, Reject

_SOURCE_FOLDERS = ("source-tweet", "source-tweets")
_TWEET_FOLDERS = (*_SOURCE_FOLDERS, "reactions")
_IS_RUMOUR = {"rumours": True, "non-rumours": False}


@dataclass
class Thread:
    """One thread's folder."""

    source_id: str
    event: str | None
    is_rumour: bool | None
    posts: list[Found[Post]] = field(default_factory=list)
    annotation: tuple[str, bytes] | None = None
    """The name and content of `annotation.json`, which only training reads."""


@dataclass
class _Folder:
    source_id: str | None = None
    tweets: dict[str, tuple[Tweet, str]] = field(default_factory=dict)
    annotation: tuple[str, bytes] | None = None


def belongs_to_thread(file: File) -> bool:
    """Say whether a file is a tweet or an annotation in a thread's folder."""
    folder, name = (part.lower() for part in file.parts[-2:])
    return name == "annotation.json" or (folder in _TWEET_FOLDERS and name.endswith(".json"))


class ThreadCollector:
    """Gathers the files of threads, which an archive may hold in any order."""

    def __init__(self) -> None:
        self._folders: dict[tuple[str, ...], _Folder] = {}

    def add(self, file: File) -> Reject | None:
        """Take one file, and return a reject if it is not a tweet."""
        with file.open() as content:
            record = content.read(MAX_RECORD_BYTES + 1)
        if file.parts[-1].lower() == "annotation.json":
            self._folders.setdefault(file.parts[:-1], _Folder()).annotation = file.name, record
            return None
        try:
            tweet = validate(Tweet, parse_json(record))
        except RecordError as error:
            return Reject.of(record, Place(file=file.name), error)
        folder = self._folders.setdefault(file.parts[:-2], _Folder())
        is_source = file.parts[-2].lower() in _SOURCE_FOLDERS
        if is_source and folder.source_id != file.parts[-3]:
            folder.source_id = tweet.id_str
        # Some threads repeat their source among the reactions.
        if is_source or tweet.id_str not in folder.tweets:
            folder.tweets[tweet.id_str] = tweet, file.name
        return None

    def threads(self) -> Iterator[Thread]:
        """Yield the threads, and forget them. One found in two places is yielded once, whole."""
        threads: dict[str, Thread] = {}
        taken: set[tuple[str, str]] = set()
        for path in sorted(self._folders):
            folder = self._folders.pop(path)
            event, kind, name = ("", "", *path)[-3:]
            source_id = folder.source_id or name
            thread = threads.setdefault(source_id, Thread(source_id, None, None))
            if thread.is_rumour is None and kind.lower() in _IS_RUMOUR:
                thread.is_rumour = _IS_RUMOUR[kind.lower()]
                thread.event = event.lower().removesuffix("-all-rnr-threads")
            thread.annotation = thread.annotation or folder.annotation
            for tweet, file in folder.tweets.values():
                if (source_id, tweet.id_str) not in taken:
                    taken.add((source_id, tweet.id_str))
                    thread.posts.append(Found(tweet.to_post(source_id, thread.event), file))
        return (thread for thread in threads.values() if thread.posts)
