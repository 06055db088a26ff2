"""Users' own conversations: their posts, joined to the rows that label them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, Literal, TypeVar

from rumourwatch.inference.assessments import Label, Stance
from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.sources.files.tables import Row
from rumourwatch.training.corpora.conversations import LabelledConversation
from rumourwatch.training.corpora.edits import EditedConversation
from rumourwatch.training.corpora.sheets import known_id
from rumourwatch.training.corpora.spellings import NameNormaliser, parse_own_label, parse_stance

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class _Column(Generic[_Key, _Value]):
    """The values of one label column, by key. Where two rows disagree, neither is used."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.values: dict[_Key, _Value] = {}
        self.rows: dict[_Key, Row] = {}
        self.disputed: set[_Key] = set()

    def add(self, key: _Key, value: _Value, row: Row) -> None:
        first = self.rows.setdefault(key, row)
        if self.values.setdefault(key, value) != value:
            self.disputed.add(key)
            this, that = row.cells[self._name], first.cells[self._name]
            cause = f"{self._name} {this!r:.40} contradicts {that!r:.40} at {first.place}"
            raise RecordError("invalid", f"{cause}; neither is used")


class OwnLabels:
    """Joins a user's rows of labels and stances to their conversations."""

    def __init__(self, conversations: Mapping[str, EditedConversation]) -> None:
        self._conversations = conversations
        self._conversations_with: dict[str, set[str]] = {}
        for name, conversation in conversations.items():
            for post_id in *(post.id for post in conversation.posts), *conversation.deleted:
                self._conversations_with.setdefault(post_id, set()).add(name)
        self._labels = _Column[str, Label | Literal["rumour"] | None]("label")
        self._groups = {name: _Column[str, str](name) for name in ("event", "claim")}
        self._names = NameNormaliser()
        self._stances = _Column[tuple[str, str], Stance]("stance")

    def apply(self, rows: Sequence[Row]) -> Iterator[LabelledConversation | Reject]:
        """Yield the bad rows, and then the conversations that the others label."""
        for row in rows:
            try:
                self._take(row)
            except RecordError as error:
                yield row.reject(error)
        disputed = self._labels.disputed.union(*(c.disputed for c in self._groups.values()))
        for name, row in self._labels.rows.items():
            if name not in disputed:
                try:
                    yield self._label(name)
                except RecordError as error:
                    yield row.reject(error)

    def unlabelled(self) -> list[Reject]:
        """Count, in one reject, the conversations that no row gave a label."""
        names = [name for name in self._conversations if name not in self._labels.values]
        if not names:
            return []
        cause = f"left out {len(names):,} of {len(self._conversations):,} conversations"
        error = RecordError("invalid", f"{cause} for having no label, such as {names[0]}")
        place = Place(file=self._conversations[names[0]].file)
        return [Reject.of(" ".join(names).encode(), place, error)]

    def _take(self, row: Row) -> None:
        cells = row.cells
        if "label" in cells:
            name = known_id(row, "conversation_id", self._conversations)
            self._labels.add(name, parse_own_label(cells["label"]), row)
            for heading, column in self._groups.items():
                if heading in cells:
                    column.add(name, self._names.spell(cells[heading]), row)
        if "stance" in cells:
            post_id = known_id(row, "post_id", self._conversations_with)
            key = self._conversation_of(post_id, row), post_id
            self._stances.add(key, parse_stance(cells["stance"]), row)

    def _conversation_of(self, post_id: str, row: Row) -> str:
        candidates = self._conversations_with[post_id]
        if "conversation_id" not in row.cells:
            if len(candidates) > 1:
                cause = f"several conversations have a post {post_id}; give its conversation_id"
                raise RecordError("invalid", cause)
            return next(iter(candidates))
        if (name := known_id(row, "conversation_id", self._conversations)) not in candidates:
            raise RecordError("invalid", f"post {post_id} is not in conversation {name}")
        return name

    def _label(self, name: str) -> LabelledConversation:
        _, source_id, posts, deleted = self._conversations[name]
        if source_id is None:
            cause = f"conversation {name} has no source (a post with no parent_id)"
            raise RecordError("no_source", cause)
        if source_id in deleted:
            raise RecordError("no_source", f"the source of conversation {name} was deleted")
        label = self._labels.values[name]
        stances = {
            post.id: stance
            for post in posts
            if (stance := self._stances.values.get((name, post.id)))
            and (name, post.id) not in self._stances.disputed
        }
        event = self._groups["event"].values.get(name) or self._names.spell(posts[0].event or "")
        claim = self._groups["claim"].values.get(name, name)
        veracity = None if label == "rumour" else label
        return LabelledConversation(
            event, posts, label is not None, veracity, "own", claim, stances=stances
        )
