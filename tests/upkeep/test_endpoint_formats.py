"""An endpoint that knows json_object and not json_schema, as DeepSeek's."""

import pytest

from gitmem import GitmemError
from gitmem.upkeep.thinking.endpoint import Endpoint

SCHEMA = {"type": "object", "required": ["insight"]}


def refuse(handler):
    handler.reply(400, '{"error": {"message": "This response_format type is unavailable now"}}')


def test_it_gets_a_second_try_and_is_refused_only_once(endpoint):
    endpoint.replies += [refuse, "first", "second"]
    model = Endpoint(endpoint.url, "without-schemas", 10)
    assert [model.ask("Think.", SCHEMA), model.ask("Again.", SCHEMA)] == ["first", "second"]
    bodies = [body for _, _, body in endpoint.requests]
    assert [body["response_format"]["type"] for body in bodies] == [
        "json_schema",
        "json_object",
        "json_object",
    ]
    assert "JSON" in bodies[1]["messages"][0]["content"] and "insight" in bodies[1]["messages"][0]["content"]


def test_a_second_refusal_is_an_error(endpoint):
    endpoint.replies += [refuse, refuse]
    with pytest.raises(GitmemError, match="answered 400"):
        Endpoint(endpoint.url, "unknown", 10).ask("Think.", SCHEMA)
