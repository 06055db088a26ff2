"""Assessments and alerts are dataclasses, and answer to pydantic's methods all the same."""

import json
from datetime import datetime

import pytest
from pydantic import ValidationError

from rumourwatch.stream.messages import to_json
from rumourwatch.stream.pipeline import Pipeline
from tests.invented import feed


@pytest.fixture(scope="module")
def result():
    pipeline, posts = Pipeline(rumour_threshold=0, traction=0), feed(2)
    verdict = {"conversation_id": posts[0].conversation_id, "verdict": "false"}
    result = pipeline.process([*posts, verdict])
    assert any(alert.verdict for alert in result.alerts)
    return result


@pytest.fixture(params=["assessments", "alerts"])
def messages(request, result):
    return getattr(result, request.param)


def test_dumps_are_the_published_json(messages):
    for message in messages:
        assert message.model_dump_json() == to_json(message).decode()
        assert message.model_dump(mode="json") == json.loads(to_json(message))


def test_every_dump_is_read_back_and_unknown_fields_are_ignored(messages):
    for message in messages:
        assert message.model_validate_json(to_json(message)) == message
        for mode in "python", "json":
            assert message.model_validate(message.model_dump(mode=mode) | {"new": 1}) == message


def test_a_wrong_field_is_named(messages):
    with pytest.raises(ValidationError, match="revision"):
        messages[0].model_validate(messages[0].model_dump() | {"revision": "last"})


def test_options_are_those_of_a_model(result):
    assessment = result.assessments[0]
    assert assessment.model_dump(include={"label"}) == {"label": assessment.label}
    assert isinstance(assessment.model_dump()["as_of"], datetime)
    assert assessment.model_dump_json(indent=2).startswith('{\n  "conversation_id"')


def test_they_keep_their_slots(messages):
    assert not hasattr(messages[0], "__dict__")
