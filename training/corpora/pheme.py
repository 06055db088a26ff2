"""The labels of PHEME threads."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel

from rumourwatch.inference.assessments import Label
from rumourwatch.inference.errors import InputError, RecordError
from rumourwatch.inference.lean import time_order
from rumourwatch.inference.records import parse_json, validate
from rumourwatch.stream.feeds.archive import read_archive
from rumourwatch.stream.feeds.pheme import Thread
from rumourwatch.stream.rejects import Place, Reject
from rumourwatch.training.corpora.conversations import LabelledConversation


class _Annotation(BaseModel):
    """The two fields that give the label. The others were written with hindsight."""

    misinformation: bool | None = None
    true: bool | None = None

    def label(self) -> Label | None:
        if self.misinformation and self.true:
            raise RecordError("invalid", "the claim is marked both as true and as misinformation")
        if self.misinformation:
            return "false"
        if self.true:
            return "true"
        return None if self.misinformation is None else "unverified"


def read_pheme(
    paths: Sequence[Path], advance: Callable[[int], None] = lambda records: None
) -> tuple[list[LabelledConversation], list[Reject]]:
    """Read the labelled threads under some paths, sorted by event, and what was set aside."""
    archive = read_archive(paths, advance)
    conversations, rejects = [], archive.rejects
    for thread in archive.threads:
        posts = sorted(
            (found.message for found in thread.posts),
            key=lambda post: (post.parent_id is not None, time_order(post)),
        )
        if thread.event is None or thread.is_rumour is None:
            error = RecordError("invalid", "the thread is not in rumours/ or non-rumours/")
            rejects.append(thread.posts[0].reject(error))
        elif posts[0].parent_id is not None:
            rejects.append(
                thread.posts[0].reject(RecordError("no_source", "the thread has no source"))
            )
        elif isinstance(label := _label(thread), Reject):
            rejects.append(label)
        else:
            conversations.append(LabelledConversation(thread.event, posts, thread.is_rumour, label))
    if not conversations:
        raise InputError("found no labelled PHEME threads, under rumours/ or non-rumours/")
    return sorted(conversations, key=lambda c: (c.event, c.posts[0].id)), rejects


def _label(thread: Thread) -> Label | Reject | None:
    if not thread.is_rumour or thread.annotation is None:
        return None
    file, record = thread.annotation
    try:
        return validate(_Annotation, parse_json(record)).label()
    except RecordError as error:
        return Reject.of(record, Place(file=file), error)
