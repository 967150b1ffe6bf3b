import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.setup import jsonc

quick = settings(derandomize=True, max_examples=80, deadline=None, database=None)
scalars = st.none() | st.booleans() | st.integers() | st.text('a/*,"\\{]é\n', max_size=5)
gaps = st.sampled_from(["", " ", "\n", "\n  ", "\r\n\t", " // a, }\n", ' /* "b" */ ', "/* c\n d */"])


@st.composite
def written(draw, depth=2, kind="{"):
    """A value and one of the many ways to type it."""
    if kind == "":
        value = draw(scalars)
        return value, json.dumps(value, ensure_ascii=False)
    kinds = st.sampled_from(["", "{", "["] if depth else [""])
    items = [draw(written(depth - 1, draw(kinds))) for _ in range(draw(st.integers(0, 3)))]
    labels = [f'"k{n}"{draw(gaps)}:{draw(gaps)}' if kind == "{" else "" for n in range(len(items))]
    parts = [draw(gaps) + label + text + draw(gaps) for label, (_, text) in zip(labels, items, strict=True)]
    body = ",".join(parts) + (draw(st.sampled_from(["", ","])) if items else "") + draw(gaps)
    if kind == "[":
        return [value for value, _ in items], f"[{body}]"
    return {f"k{n}": value for n, (value, _) in enumerate(items)}, f"{{{body}}}"


@quick
@given(written())
def test_adding_then_deleting_changes_nothing_else(case):
    value, text = case
    added = jsonc.put(text, ("new",), {"args": ["mcp"]})
    removed = jsonc.delete(added, ("new",))

    assert jsonc.parse(text) == value
    assert jsonc.parse(added) == {**value, "new": {"args": ["mcp"]}}
    assert jsonc.parse(removed) == value
    assert "".join(removed.split()) == "".join(text.split())


@quick
@given(written(kind="["), st.integers(0, 2))
def test_any_item_can_be_deleted(case, index):
    value, text = case
    text = jsonc.put(text, (len(value),), "last")
    value = [*value, "last"]
    index %= len(value)

    assert jsonc.parse(jsonc.delete(text, (index,))) == value[:index] + value[index + 1 :]


@quick
@given(st.text('{}[],:"a1 /*\n\\', max_size=12))
def test_agrees_with_plain_json_and_fails_only_with_value_error(text):
    try:
        expected = json.loads(text)
    except ValueError:
        with suppress(ValueError):
            jsonc.parse(text)
    else:
        assert jsonc.parse(text) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}\n", '{\n  "b": [\n    2\n  ]\n}\n'),
        ("{ // was {\n}", '{ // was {\n  "b": [\n    2\n  ]\n}'),
        ('{"a": 1}', '{"a": 1, "b": [2]}'),
        ('{\r\n\t"a": 1 // one\r\n}', '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'),
        ('{\n "a": 1,\n // "c": 3\n}', '{\n "a": 1,\n "b": [\n  2\n ],\n // "c": 3\n}'),
    ],
)
def test_an_entry_follows_the_style_of_its_file(before, after):
    assert jsonc.put(before, ("b",), [2]) == after
    assert jsonc.delete(after, ("b",)) == before


def test_an_error_names_the_line():
    with pytest.raises(ValueError, match="line 3"):
        jsonc.parse('{\n"a": 1\n"b": 2}')
