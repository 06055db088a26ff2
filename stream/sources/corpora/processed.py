"""The non-rumours of PHEME's three small events, as a third party converted them.

{gurlitt,prince,putinmissing}.json
    {<thread>: {"label": 0, "root_tweetid": ..., "event_name": ..., <id>: {"text": ...}}}
"""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Post
from rumourwatch.inference.records import Id, parse_json, validate
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.sources.corpora.threads import CorpusReader, Detail, Thread, in_thread
from rumourwatch.stream.sources.files.walk import File
from rumourwatch.stream.sources.items import MAX_PAYLOAD_BYTES, LocatedMessage
from rumourwatch.stream.sources.platforms.x.tweets import Tweet

_EVENTS = {
    "gurlitt.json": "gurlitt",
    "prince.json": "prince-toronto",
    "putinmissing.json": "putinmissing",
}
_NON_RUMOUR = 0


class _Entry(BaseModel, extra="allow"):
    """A thread. Every other key is the id of a tweet."""

    label: int
    root_tweetid: Id
    event_name: str | None = None


class ProcessedEvents(CorpusReader):
    """Reads the converted events' non-rumours. The veracity release has their rumours in full."""

    def __init__(self) -> None:
        self._threads: list[Thread] = []

    def recognises(self, file: File) -> bool:
        """Say whether a file is named after one of the events."""
        return file.parts[-1].lower() in _EVENTS

    def read(self, file: File) -> Iterator[Reject]:
        """Keep the non-rumours of one event."""
        record = file.read(MAX_PAYLOAD_BYTES)
        try:
            entries = parse_json(record, MAX_PAYLOAD_BYTES)
        except RecordError as error:
            yield Reject.of(record, Place(file=file.name), error)
            return
        for key, fields in entries.items():
            try:
                entry = validate(_Entry, fields)
            except RecordError as error:
                yield _reject(file, f"thread {key:.40}", fields, error)
            else:
                if entry.label == _NON_RUMOUR:
                    yield from self._keep(entry, file)

    def _keep(self, entry: _Entry, file: File) -> Iterator[Reject]:
        event = _EVENTS[file.parts[-1].lower()]
        thread = Thread("pheme", entry.root_tweetid, [], Detail.PROCESSED, event, is_rumour=False)
        for key, fields in (entry.model_extra or {}).items():
            try:
                thread.posts.append(LocatedMessage(_post(key, fields, thread), file.name))
            except RecordError as error:
                yield _reject(file, f"tweet {key:.40}", fields, error)
        if thread.posts:
            self._threads.append(thread)

    def threads(self) -> list[Thread]:
        """List the threads."""
        return self._threads


def _post(tweet_id: str, fields: Any, thread: Thread) -> Post:
    fields = parse_json(to_json(fields))  # Holds each tweet to the limits of a record.
    tweet = {
        "id_str": tweet_id,
        "text": fields.get("text"),
        "created_at": fields.get("tweet_time"),
        "in_reply_to_status_id_str": fields.get("parent_tweetid"),
        "user": {"id_str": fields.get("userid")},
    }
    return in_thread(validate(Tweet, tweet).post(), thread.source_id, thread.event)


def _reject(file: File, name: str, fields: Any, error: RecordError) -> Reject:
    named = RecordError(error.fault, f"{name}: {error}")
    return Reject.of(to_json(fields), Place(file=file.name), named)
