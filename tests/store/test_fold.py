"""The fold and the event parser, with no git."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.core.current_text import current_text
from gitmem.freshness.verdicts import Verdict
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import InvalidEventError, Origin, make_event, parse_event
from gitmem.store.fold import fold

TIME = "2026-03-05T14:30:00.000000Z"
LINK = {"path": "a.py", "blob": "a" * 40, "lines": [1, 2]}


def event(type, clock, derived=None, author="Author", **data):
    envelope = {"collection": "memories", "clock": clock, "recorded": TIME, "since": TIME, "derived": derived}
    return make_event(type, "0" * 16, data, origin=Origin(author, "test"), **envelope)


def summary(record):
    shown = current_text(record, dict.fromkeys(record.revisions, Verdict("fresh")))
    return shown, record.kind, record.tags, record.edges, [revision.id for revision in record.live]


@st.composite
def histories(draw):
    events = [event("remember", 1, text="first", links=[LINK])]
    for number in range(draw(st.integers(0, 8))):
        earlier = draw(st.lists(st.sampled_from([e.id for e in events]), max_size=2))
        type, data = draw(
            st.sampled_from(
                [
                    (
                        "edit",
                        {"text": f"text {number % 3}", "supersedes": earlier, "conditional": number % 2 == 0},
                    ),
                    ("remember", {"text": f"text {number % 3}", "derived": f"line {number}"}),
                    ("retire", {"revisions": earlier, "conditional": number % 3 == 0}),
                    ("restore", {"undoes": earlier}),
                    ("confirm", {"revision": events[-1].id, "links": [LINK]}),
                    ("label", {"tags": [f"t{number % 2}"], "untag": ["t0"], "kind": f"k{number}"}),
                    ("relate", {"relation": "supports", "target": "1" * 16}),
                    ("unrelate", {"relation": "supports", "target": "1" * 16}),
                ]
            )
        )
        events.append(event(type, draw(st.integers(0, 5)), **data))
    return events


@given(histories(), st.randoms())
def test_the_order_of_arrival_does_not_matter(events, random):
    assert summary(fold(random.sample(events * 2, len(events) * 2))) == summary(fold(events))


def test_concurrent_edits_both_survive_and_the_same_edit_twice_is_one():
    first = event("remember", 1, text="30")
    edits = [
        event("edit", 2, author=name, text=text, supersedes=[first.id]) for name, text in ("A6", "B6", "C9")
    ]
    assert sorted(head.text for head in fold([first, *edits]).heads) == ["6", "9"]


def test_an_edit_survives_a_forget_that_had_not_seen_it():
    first = event("remember", 1, text="30")
    events = [
        first,
        event("edit", 2, text="60", supersedes=[first.id]),
        event("retire", 2, revisions=[first.id]),
    ]
    shown = summary(fold(events))[0]
    assert (shown.revision.text, shown.retirement) == ("60", None)
    assert [conflict.action for conflict in shown.conflicts] == ["forget"]


@pytest.mark.parametrize("line", ["original", "reworded"])
def test_an_adopted_line_folds_into_its_original(line):
    record = fold([event("remember", 1, derived="line", text=line), event("remember", 1, text="original")])
    assert record.first.derived is None
    assert [head.text for head in record.heads] == [line]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["path", "blob", "x"]), inner)
    ),
    max_leaves=5,
)
KEYS = sorted({key.rstrip("?") for type in EVENT_TYPES.values() for key in type.shape})


@settings(max_examples=300)
@given(
    histories(),
    st.sampled_from([*KEYS, "version", "clock", "origin", "since", "type", "data", "derived"]),
    JSON,
)
def test_a_damaged_event_is_refused_or_folds(events, key, value):
    fields = json.loads(events[-1].body)
    (fields["data"] if key in KEYS else fields)[key] = value
    try:
        damaged = parse_event(json.dumps(fields).encode())
    except InvalidEventError as error:
        assert str(error)
    else:
        assert summary(fold([events[0], damaged]))


@pytest.mark.parametrize(
    "path", ["../x", "/etc/passwd", "a/../../x", ".git/config", "a\\..\\..\\x", "C:x", ""]
)
def test_a_link_cannot_lead_outside(path):
    with pytest.raises(InvalidEventError, match="links"):
        event("remember", 1, text="x", links=[{**LINK, "path": path}])


@pytest.mark.parametrize(
    "body", [b"", b"\xff", b"[" * 100_000, b'{"version": 2}', b"[]", b" " * 600_000], ids=len
)
def test_what_is_not_an_event_says_why(body):
    with pytest.raises(InvalidEventError, match=r"JSON|version|larger"):
        parse_event(body)


def test_a_restore_cancels_an_edit_or_a_confirmation():
    born = event("remember", 1, text="first", links=[LINK])
    confirmed = event("confirm", 2, revision=born.id, links=[{**LINK, "blob": "b" * 40}])
    edited = event("edit", 3, text="second", supersedes=[born.id])

    record = fold([born, confirmed, edited, event("restore", 4, undoes=[confirmed.id, edited.id])])

    assert [(revision.text, len(revision.versions)) for revision in record.live] == [("first", 1)]
