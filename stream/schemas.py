"""The JSON Schema of every public message. `make schemas` copies them to docs/schemas."""

from typing import Any

from pydantic import BaseModel

from rumourwatch.inference.assessments import Assessment
from rumourwatch.inference.posts import Deletion, Edit, Post
from rumourwatch.stream.monitor.alerts import Alert
from rumourwatch.stream.monitor.timeline import Timeline
from rumourwatch.stream.rejects import Reject

MESSAGES: dict[str, type[BaseModel]] = {
    "post": Post,
    "edit": Edit,
    "deletion": Deletion,
    "assessment": Assessment,
    "alert": Alert,
    "reject": Reject,
    "timeline": Timeline,
}


def json_schema(message: str) -> dict[str, Any]:
    """Describe a message, in JSON Schema's 2020-12 dialect."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | MESSAGES[message].model_json_schema()
