"""The labels of PHEME threads."""

from pydantic import BaseModel

from rumourwatch.inference.assessments import Label
from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Post
from rumourwatch.inference.records import parse_json, validate
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.sources.corpora.threads import Thread
from rumourwatch.training.corpora.conversations import LabelledConversation


class _Annotation(BaseModel):
    """The two fields that give the label, and the name of the claim."""

    misinformation: bool | None = None
    true: bool | None = None
    category: str | None = None

    def label(self) -> Label | None:
        if self.misinformation and self.true:
            raise RecordError("invalid", "the claim is marked both as true and as misinformation")
        if self.misinformation:
            return "false"
        if self.true:
            return "true"
        return None if self.misinformation is None else "unverified"


def label_pheme(thread: Thread, posts: list[Post]) -> LabelledConversation | Reject:
    """Label a thread by its folder and its annotation."""
    if thread.event is None or thread.is_rumour is None:
        raise RecordError("invalid", "the thread is not in rumours/ or non-rumours/")
    label, claim = None, thread.source_id
    if thread.is_rumour and thread.annotation:
        file, record = thread.annotation
        try:
            annotation = validate(_Annotation, parse_json(record))
            label = annotation.label()
        except RecordError as error:
            return Reject.of(record, Place(file=file), error)
        if annotation.category:
            claim = f"{thread.event}/{annotation.category}"
    return LabelledConversation(thread.event, posts, thread.is_rumour, label, "pheme", claim)
