"""Every public message as JSON, and its JSON Schema."""

from typing import Any

from pydantic import TypeAdapter

from rumourwatch.inference.assessments import Assessment
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.posts import Deletion, Edit, Post
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.monitor.timeline import Timeline
from rumourwatch.stream.triage.alerts import Alert
from rumourwatch.stream.triage.verdicts import Verdict

Published = Assessment | Alert | Reject | Timeline

_ADAPTERS: dict[type, TypeAdapter[Any]] = {
    kind: TypeAdapter(kind)
    for kind in (Post, Edit, Deletion, Assessment, Alert, Verdict, Reject, Timeline, FactCheck)
}
MESSAGES = {kind.__name__.lower(): adapter for kind, adapter in _ADAPTERS.items()}


def to_json(message: Published) -> bytes:
    """Serialise a message, with every field present."""
    return _ADAPTERS[type(message)].serializer.to_json(message)


def json_schema(message: str) -> dict[str, Any]:
    """Describe a message, in JSON Schema's 2020-12 dialect."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | MESSAGES[message].json_schema()
