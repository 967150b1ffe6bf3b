from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem import Draft, GitmemError
from gitmem.core.batch import parse_batch
from gitmem.core.render import memory as replies
from gitmem.util.dates import parse_time
from gitmem.util.text import is_same_text


def test_identical_text_merges_and_the_history_says_so(memories):
    first = memories.remember("Deploys need the VPN")
    again = memories.remember("  deploys NEED\nthe vpn. ", tags=["Ops"], files=["config.py"])
    assert (again.known, again.memory.id, again.memory.tags) == (True, first.memory.id, ("ops",))
    assert again.memory.freshness == "fresh"
    assert "repeat" in [change.action for change in memories.explain(first.memory.id).history]


def test_a_close_contradiction_is_shown_and_not_merged(memories):
    old = memories.remember("Requests time out after 30 seconds").memory
    memories.remember("The logo is drawn in Inkscape")
    saved = memories.remember("Requests time out after 60 seconds")
    assert [(other.memory.id, other.differences) for other in saved.related] == [(old.id, [("30", "60")])]
    assert len(memories.list()) == 3


def test_a_successor_keeps_what_was_not_restated(memories):
    old = memories.remember(
        "TIMEOUT is 30", files=["config.py"], kind="decision", tags=["net"], scope="private"
    )
    new = memories.remember("TIMEOUT is 30 seconds", replaces=old.memory.short_id).memory
    assert (new.kind, new.tags, new.scope, new.links[0].path) == (
        "decision",
        ("net",),
        "private",
        "config.py",
    )
    assert memories.show(old.memory.id)[0].successor == new.id
    assert memories.explain(new.id).replaces == [old.memory.id]


def test_a_team_memory_cannot_be_replaced_by_one_that_the_team_cannot_see(memories):
    old = memories.remember("one").memory
    with pytest.raises(GitmemError, match="successor"):
        memories.remember("two", replaces=old.id, scope="private")
    assert memories.list() == [old]


def test_a_batch_is_one_commit_in_input_order(project, memories):
    drafts = [
        Draft("b", time="2020-01-02"),
        Draft("a", session="s"),
        Draft("B."),
        Draft("c", key="k"),
        Draft("d", key="k"),
    ]
    saved = memories.remember_batch(drafts)
    assert [(m.text, m.state) for m in saved] == [
        *((t, "active") for t in "bab"),
        ("c", "replaced"),
        ("d", "active"),
    ]
    assert (saved[0].created[:10], saved[1].session) == ("2020-01-02", "s")
    assert project.git("rev-list", "--count", "refs/gitmem/memory") == "1"
    assert [memory.text for memory in memories.list()] == ["d", "a", "b"]


@pytest.mark.parametrize(
    "line",
    [
        "Facts",
        "[1]",
        "{}",
        '{"text": ""}',
        '{"text": 3}',
        '{"text": "\\ud800"}',
        '{"text": "x", "file": "config.py"}',
        '{"text": "x", "files": ["gone.py"]}',
        '{"text": "x", "kind": "fact"}',
        '{"text": "x", "time": "03/05/2026"}',
    ],
)
def test_a_bad_line_is_named_and_nothing_is_saved(memories, line):
    with pytest.raises(GitmemError, match=r"^Line 3: "):
        memories.remember_batch(parse_batch(f'{{"text": "good"}}\r\n\r\n{line}\r\n'))
    assert memories.list() == []


@given(st.lists(st.text(min_size=1), max_size=4), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_a_batch_keeps_any_text(texts, line_end):
    import json

    lines = line_end.join(json.dumps({"Text": text}, ensure_ascii=False) for text in texts)
    assert [draft.text for draft in parse_batch(lines)] == texts


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"text": " \n\u200b"}, "bad-input"),
        ({"text": "x" * 20_001}, "over-limit"),
        ({"files": ["gone.py"]}, "bad-link"),
        ({"files": ["../outside.py"]}, "bad-link"),
        ({"files": [".git/config"]}, "bad-link"),
        ({"files": ["."]}, "bad-link"),
        ({"files": ["config.py:9-2"]}, "bad-link"),
        ({"files": ["config.py"] * 33}, "over-limit"),
        ({"kind": "fact"}, "bad-input"),
        ({"scope": "world"}, "bad-input"),
        ({"replaces": "abcd"}, "unknown-memory"),
    ],
)
def test_bad_input_has_a_hint_and_saves_nothing(project, memories, arguments, code):
    (project.root.parent / "outside.py").write_text("x = 1\n")
    with pytest.raises(GitmemError) as raised:
        memories.remember(**{"text": "A fact", **arguments})
    assert (raised.value.code, bool(raised.value.hint)) == (code, True)
    assert memories.list() == []


@pytest.mark.parametrize(
    "written", ["2026-03-25", "2026/03/25", "25.03.2026", "3/25/2026", "March 25, 2026", "20260325"]
)
def test_dates_are_read_as_people_write_them(written):
    assert parse_time(written) == "2026-03-25T00:00:00.000000Z"
    assert parse_time(written, end_of_day=True) == "2026-03-25T23:59:59.999999Z"


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("03/05/2026", "ambiguous"),
        ("March 5", "lacks"),
        ("soon", "not a date"),
        ("2026-03-05 14:30 PST", "zone PST"),
        ("March 5, 2026 2:30pm XYZ", "zone XYZ"),
    ],
)
def test_an_unclear_date_is_refused_with_the_cause(written, cause):
    with pytest.raises(GitmemError, match=cause):
        parse_time(written)


@pytest.mark.parametrize(
    "zone", ["12:30 UTC", "12:30Z", "14:30 +0200", "14:30 GMT+2", "14:30 GMT+0200 (EET)"]
)
def test_a_time_keeps_its_zone(zone):
    assert parse_time(f"March 5, 2026 {zone}") == "2026-03-05T12:30:00.000000Z"


@pytest.mark.parametrize("replaces", [True, False])
def test_a_correction_of_letter_case_is_a_new_memory(project, memories, replaces):
    project.commit({"errors.py": "class McpError(Exception):\n    pass\n"})
    old = memories.remember("Failures raise McpError", files=["errors.py"]).memory
    project.commit({"errors.py": "class MCPError(Exception):\n    pass\n"})
    saved = memories.remember(
        "Failures raise MCPError", files=["errors.py"], replaces=old.id if replaces else None
    )
    assert not saved.known
    assert [m.text for m in memories.list() if not m.withheld] == ["Failures raise MCPError"]


def test_the_case_of_a_plain_word_counts_in_a_replacement_and_once_the_code_has_changed(project, memories):
    memories.remember("The level is debug", key="level")
    assert not memories.remember("The level is DEBUG", key="level").known
    assert memories.remember("The level is  DEBUG.", key="level").known
    memories.remember("TIMEOUT is 30", files=["config.py"])
    project.commit({"config.py": "timeout = 30\n"})
    assert "stays withheld" in replies.saved(memories.remember("TIMEOUT is 30"), replies.COMMANDS)
    assert not memories.remember("timeout is 30", files=["config.py"]).known


@pytest.mark.parametrize("code", ["`get`", "-r", "max_size", "app.py", "getUser", "run()", "'get'", "$home"])
def test_case_counts_in_code_and_not_in_prose(code):
    assert is_same_text(f"It's well-known (mostly): use {code}", f"IT'S Well-known (Mostly): USE  {code}.")
    assert not is_same_text(f"Use {code}", f"Use {code.upper()}")


@pytest.mark.parametrize(
    ("files", "after", "kept"),
    [
        (["a.py::first", "config.py::TIMEOUT"], None, ["config.py::TIMEOUT"]),
        (["a.py::first"], "TIMEOUT = 30\n", ["a.py"]),
        (["a.py::first"], None, []),
    ],
)
def test_a_successor_keeps_the_links_that_are_left_and_names_the_rest(project, memories, files, after, kept):
    project.commit({"a.py": "def first():\n    return wait(TIMEOUT)\n"})
    old = memories.remember("first waits for TIMEOUT", files=files).memory
    project.commit({"a.py": after})
    saved = memories.remember("TIMEOUT is 30", replaces=old.id)
    assert list(map(str, saved.memory.links)) == kept
    assert "is not linked to a.py::first" in replies.saved(saved, replies.COMMANDS)


def test_one_string_or_path_stands_for_a_list_of_one(memories):
    memory = memories.remember("TIMEOUT is 30", tags="ops", files="config.py", scope=" Private").memory
    assert (memory.tags, memory.links[0].path, memory.scope) == (("ops",), "config.py", "private")
    (other,) = memories.remember_batch(Draft("RETRIES is 3", files=Path("config.py"), tags="", globs="*.py"))
    assert (other.tags, other.globs, other.links[0].path) == ((), ("*.py",), "config.py")
    filter = {"tags": "ops", "files": "config.py", "scope": "PRIVATE"}
    assert memories.list(**filter) == [memory]
    assert [found.id for found in memories.recall("timeout", **filter).memories] == [memory.id]
    assert memories.confirm(memory.id, files="config.py::TIMEOUT").links[0].symbol == "TIMEOUT"
    assert (
        memories.edit(memory.id, "RETRIES is three", files="config.py::RETRIES").links[0].symbol == "RETRIES"
    )
    assert [found.state for found in memories.forget([memory.id, other.id])] == ["forgotten", "forgotten"]
    assert [found.text for found in memories.remember_batch(["one", "two"])] == ["one", "two"]
