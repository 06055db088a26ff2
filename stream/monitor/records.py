"""A monitor's state as key-value records, for Kafka or a watch's database.

A value is `{"format": 1, "entry": [...]}` or `{"format": 1, "notice": [...]}`, with the fields of
each named tuple in order. A new field goes last and has a default; other changes need a new format.
Each Kafka partition also names the group that it belongs to: `{"format": 1, "group": "..."}`.
"""

from collections.abc import Iterator
from typing import Literal, NotRequired

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json
from typing_extensions import TypedDict

from rumourwatch.stream.monitor.change_index import PostChanges
from rumourwatch.stream.monitor.conversation import Conversation
from rumourwatch.stream.monitor.outcome import Outcome, PostState, StateItem


class _Value(TypedDict):
    format: Literal[1]
    entry: NotRequired[PostState]
    notice: NotRequired[PostChanges]
    group: NotRequired[str]


_VALUE = TypeAdapter(_Value)


def parse_value(value: bytes) -> StateItem | str:
    """Give a stored item or a group's name, or raise pydantic's `ValidationError`."""
    fields = _VALUE.validate_json(value)
    return fields.get("entry") or fields.get("notice") or fields["group"]


def parse_record(key: bytes, value: bytes | None) -> StateItem | tuple[str, str] | None:
    """Give a record's item or, for a post's tombstone, its conversation id and post id."""
    if value is None:
        match from_json(key):
            case ["post", str(conversation_id), str(post_id)]:
                return conversation_id, post_id
        return None
    return None if isinstance(item := parse_value(value), str) else item


def group_value(group: str) -> bytes:
    """Give the record value that names a partition's consumer group."""
    return _VALUE.dump_json({"format": 1, "group": group})


def state_records(outcome: Outcome) -> Iterator[tuple[bytes, bytes | None]]:
    """Yield a key and value for all that is to be stored, and a tombstone for all that expired."""
    for item in outcome.stored:
        if isinstance(item, PostChanges):
            yield _changes_key(item), _VALUE.dump_json({"format": 1, "notice": item})
        else:
            key = _post_key(item.conversation_id, item.stored.post.id)
            yield key, _VALUE.serializer.to_json({"format": 1, "entry": item})
    for subject in outcome.expired:
        if isinstance(subject, Conversation):
            # The source goes first: a crash midway then leaves only replies, which expire unseen.
            ids = sorted(subject.stored_posts, key=lambda id: subject.stored_posts[id].is_reply)
            yield from ((_post_key(subject.id, post_id), None) for post_id in ids)
        else:
            yield _changes_key(subject), None


def _post_key(conversation_id: str, post_id: str) -> bytes:
    return to_json(("post", conversation_id, post_id))


def _changes_key(record: PostChanges) -> bytes:
    return to_json(("notice", record.conversation_id, record.post_id))
