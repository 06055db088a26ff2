"""Every public message: read from Python, written as JSON, and described by a JSON Schema."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

import pydantic_core
from pydantic import TypeAdapter

from rumourwatch.inference.assessments import Assessment
from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Deletion, Edit, Message, Post, message_of
from rumourwatch.inference.records import require_object, require_size
from rumourwatch.inference.rejects import Place, Reject
from rumourwatch.stream.monitor.timeline import Timeline
from rumourwatch.stream.triage.alerts import Alert
from rumourwatch.stream.triage.verdicts import Verdict, verdict_of

Published = Assessment | Alert | Reject | Timeline
Input = Message | Verdict | Reject | Mapping[str, Any]
_LARGEST_EXACT_FLOAT = 2**53

_ADAPTERS: dict[type, TypeAdapter[Any]] = {
    kind: TypeAdapter(kind)
    for kind in (Post, Edit, Deletion, Assessment, Alert, Verdict, Reject, Timeline)
}
MESSAGES = {kind.__name__.lower(): adapter for kind, adapter in _ADAPTERS.items()}


def to_json(message: Published) -> bytes:
    """Serialise a message, with every field present."""
    return _ADAPTERS[type(message)].serializer.to_json(message)


def json_schema(message: str) -> dict[str, Any]:
    """Describe a message, in JSON Schema's 2020-12 dialect."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | MESSAGES[message].json_schema()


def as_records(records: Any) -> Iterable[Input]:
    """Give the records of a DataFrame or of any other collection."""
    if isinstance(records, Message | Verdict | Mapping | str):
        raise TypeError("expected a list of records, or a DataFrame; put a single one in a list")
    return records.to_dict("records") if hasattr(records, "to_dict") else records  # type: ignore[no-any-return]


def read_input(
    record: Input, place_of: Callable[[int], Place], line: int
) -> Message | Verdict | Reject:
    """Check a record from Python. A dict with no text is a verdict if it has one, or a label."""
    if isinstance(record, Reject):
        return record
    try:
        if not isinstance(record, Message | Verdict):
            given = require_object(dict(record) if isinstance(record, Mapping) else record)
            fields = {str(name): _restored(v) for name, v in given.items() if not _is_missing(v)}
            names = set(map(str.lower, fields))
            is_verdict = names & {"verdict", "label"} and not names & {"text", "action"}
            record = verdict_of(fields) if is_verdict else message_of(fields)
        require_size(record.to_json())
        return record
    except RecordError as error:
        fault = error
    except pydantic_core.PydanticSerializationError:
        fault = RecordError("not_utf8", "a text holds half of a character")
    return Reject.of(_quoted(record), place_of(line), fault)


def _is_missing(value: object) -> bool:
    """Recognise None, and the NaN and NaT that pandas puts in an empty cell."""
    return value is None or (isinstance(value, float | datetime) and value != value)


def _restored(value: Any) -> Any:
    """Mend a text cut within an emoji, and a whole number that pandas has made a float."""
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    is_whole = isinstance(value, float) and value.is_integer()
    return int(value) if is_whole and abs(value) < _LARGEST_EXACT_FLOAT else value


def _quoted(record: object) -> bytes:
    try:
        return pydantic_core.to_json(record, serialize_unknown=True)
    except pydantic_core.PydanticSerializationError:
        return ascii(record).encode()
