"""Endpoints that refuse a response_format: DeepSeek's knows only json_object, and Anthropic's neither."""

import pytest

from gitmem import GitmemError
from gitmem.upkeep.models.endpoint import Endpoint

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


def test_one_that_refuses_both_formats_is_asked_without(endpoint):
    endpoint.replies += [refuse, refuse, "first", "second"]
    model = Endpoint(endpoint.url, "without-formats", 10)
    assert [model.ask("Think.", SCHEMA), model.ask("Again.", SCHEMA)] == ["first", "second"]
    assert ["response_format" in body for _, _, body in endpoint.requests] == [True, True, False, False]


def test_a_third_refusal_is_an_error(endpoint):
    endpoint.replies += [refuse] * 3
    with pytest.raises(GitmemError, match="answered 400"):
        Endpoint(endpoint.url, "unknown", 10).ask("Think.", SCHEMA)
