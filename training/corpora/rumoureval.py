"""The answer keys of RumourEval 2017 and 2019: stances (subtask A) and veracity (subtask B)."""

from collections.abc import Mapping

from pydantic import BaseModel

from rumourwatch.inference.assessments import Label, Stance
from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Post
from rumourwatch.inference.records import parse_json, validate
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.sources.corpora.threads import CorpusReader, Thread
from rumourwatch.stream.sources.files.walk import File
from rumourwatch.stream.sources.items import MAX_PAYLOAD_BYTES
from rumourwatch.training.corpora.answer_keys import ANSWER_KEYS
from rumourwatch.training.corpora.conversations import LabelledConversation


class _Key(BaseModel):
    subtaskaenglish: dict[str, Stance]
    subtaskbenglish: dict[str, Label]


class RumourEvalKeys(CorpusReader):
    """Reads both releases' answer keys, and labels threads. Where they differ, 2019's wins."""

    def __init__(self) -> None:
        self._stances: dict[str, Stance] = {}
        self._labels: dict[str, tuple[Label, str]] = {}

    def recognises(self, file: File) -> bool:
        """Recognise a key by its published name."""
        return file.parts[-1].lower() in ANSWER_KEYS

    def read(self, file: File) -> list[Reject]:
        """Keep one key, or reject it whole."""
        split, subtask = ANSWER_KEYS[file.parts[-1].lower()]
        record = file.read(MAX_PAYLOAD_BYTES)
        try:
            fields = parse_json(record, MAX_PAYLOAD_BYTES)
            if subtask:
                fields = {name: fields if name == subtask else {} for name in _Key.model_fields}
            key = validate(_Key, fields)
        except RecordError as error:
            return [Reject.of(record, Place(file=file.name), error)]
        for post_id, stance in key.subtaskaenglish.items():
            if subtask is None or post_id not in self._stances:
                self._stances[post_id] = stance
        for source_id, label in key.subtaskbenglish.items():
            if subtask is None or source_id not in self._labels:
                self._labels[source_id] = label, split
        return []

    def label(
        self, thread: Thread, posts: list[Post], events: Mapping[str, str]
    ) -> LabelledConversation:
        """Label a thread. If its folder names no event, another corpus's may."""
        source_id = thread.source_id
        if source_id not in self._labels:
            raise RecordError("invalid", "no RumourEval key that was given labels the thread")
        label, split = self._labels[source_id]
        default = "reddit" if posts[0].platform == "reddit" else events.get(source_id, "unknown")
        stances = {post.id: self._stances[post.id] for post in posts if post.id in self._stances}
        return LabelledConversation(
            thread.event or default, posts, True, label, "rumoureval", source_id, split, stances
        )
