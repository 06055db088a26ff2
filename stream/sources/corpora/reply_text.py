"""The table that gives Twitter16's replies their text, but neither times nor real ids."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.records import Id, validate
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.sources.corpora.threads import Detail, PublicCorpus, Thread
from rumourwatch.stream.sources.corpora.tweet_ids import bare_post, require_tweet_id
from rumourwatch.stream.sources.files.tables import read_table
from rumourwatch.stream.sources.files.walk import File
from rumourwatch.stream.sources.items import LocatedMessage

_COLUMNS = ("source_id", "tweet_id", "parent_idx", "self_idx", "text")
_STEP = timedelta(seconds=1)
"""Made up, to keep the posts in the table's order."""


class _Line(BaseModel):
    source_id: Id
    tweet_id: Id
    parent_idx: Annotated[int | None, BeforeValidator(lambda v: None if v == "None" else v)] = None
    self_idx: int = Field(ge=0, lt=10**9)
    text: str = ""
    veracity: str | None = None


_Lines = dict[str, tuple[_Line, int]]
"""A thread's lines with their numbers, by tweet id."""


def read_reply_text(file: File, corpus: PublicCorpus) -> Iterator[Thread | Reject]:
    """Yield the bad rows, and then the threads."""
    threads: dict[str, _Lines] = {}
    for row in read_table(file, [_COLUMNS], ["veracity"]):
        if isinstance(row, Reject):
            yield row
            continue
        try:
            line = validate(_Line, row.cells)
            lines = threads.setdefault(require_tweet_id(line.source_id), {})
            lines.setdefault(line.tweet_id, (line, row.line))
        except RecordError as error:
            yield row.reject(error)
    for source_id, lines in threads.items():
        yield _thread(Thread(corpus, source_id, detail=Detail.RENUMBERED), lines, file.name)


def _thread(thread: Thread, lines: _Lines, file: str) -> Thread:
    source_id = thread.source_id
    ids: dict[int | None, str] = {line.self_idx: line.tweet_id for line, _ in lines.values()}
    for line, number in lines.values():
        if line.tweet_id == source_id:
            post = bare_post(source_id, source_id, text=line.text)
            thread.annotation = (file, line.veracity.encode()) if line.veracity else None
        else:
            parent_id = ids.get(line.parent_idx, source_id)
            post = bare_post(
                line.tweet_id,
                source_id,
                source_id if parent_id == line.tweet_id else parent_id,
                text=line.text,
                delay=line.self_idx * _STEP,
            )
        thread.posts.append(LocatedMessage(post, file, number))
    return thread
