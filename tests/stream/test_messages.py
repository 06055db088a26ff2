import json
from pathlib import Path

import pytest

from rumourwatch.stream.messages import MESSAGES, json_schema


@pytest.mark.parametrize("message", MESSAGES)
def test_the_published_schema_is_current(message):
    published = Path(__file__).parents[2] / "docs" / "schemas" / f"{message}.json"
    assert json.loads(published.read_text()) == json_schema(message), "run `make schemas`"
