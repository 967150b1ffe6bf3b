"""What a recall answers, names and leaves out."""

import os
import subprocess
import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gitmem import Draft, GitmemError
from gitmem.core.render.memory import COMMANDS
from gitmem.core.render.recall import recalled

FACTS = [
    Draft("Deploys to production need the VPN.", kind="workflow", tags=["ops"]),
    Draft("Money is stored as integer cents, never as floats.", kind="decision"),
    Draft("Call `load_user_profile` before rendering; it fills the session cache.", kind="interface"),
    Draft("The linker fails with E0502 when ccache is cold.", kind="pitfall", tags=["build"]),
    Draft("Die Ranglisten werden jede Nacht neu berechnet."),
    Draft("データベースの移行は金曜日に実行しない。"),
    Draft("缓存过期时间是十分钟。"),
    Draft("배포는 월요일에만 진행합니다."),
    Draft("Thumbnails are generated lazily by src/media/thumbs.py."),
]


@pytest.fixture
def filled(memories):
    memories.remember_batch(FACTS)
    return memories


def texts(found):
    return [memory.text for memory in found.memories]


def test_finds_by_meaning_identifier_stem_compound_and_script(filled):
    queries = {
        "Which type should hold a price?": 1,
        "loadUserProfile": 2,
        "e0502": 3,
        "Liste": 4,
        "berechnen": 4,
        "移行": 5,
        "缓存多久过期": 6,
        "배포": 7,
        "media/thumbs.py": 8,
        "deploying": 0,
        "ops": 0,
    }
    first = {query: texts(filled.recall(query))[:1] for query in queries}
    assert first == {query: [FACTS[place].text] for query, place in queries.items()}


def test_says_so_when_nothing_fits_unless_the_cutoff_is_off(filled):
    for query in ("Who won the football match?", "天气预报"):
        assert recalled(filled.recall(query), COMMANDS) == "No memory fits."
    assert len(filled.recall("Who won the football match?", min_score=0).memories) == 8
    assert not filled.recall("VPN", min_score=0.99).memories


def test_any_query_is_valid(filled):
    @settings(max_examples=60)
    @given(st.text(st.characters(), min_size=1).filter(str.strip), st.integers(1, 12))
    @example('"', 8)
    @example("a.b()", 8)
    @example("C++", 8)
    @example("NOT", 8)
    @example("'; DROP TABLE postings; -- * AND (", 8)
    @example("\0\ud800\u200b", 8)
    @example("VPN " * 4000, 8)
    def check(query, limit):
        found = filled.recall(query, limit=limit, min_score=0)
        assert len({memory.id for memory in found.memories}) == len(found.memories) <= limit
        for match in found.matches.values():
            assert 0 <= match.score <= 1
            assert sum(match.parts.values()) == pytest.approx(match.score, abs=0.01)
        rows = recalled(found, COMMANDS).splitlines()
        assert sum(row.startswith("[") for row in rows) == len(found.memories)

    check()


def test_word_case_and_spacing_do_not_change_the_answer(filled):
    @settings(max_examples=15)
    @given(st.sampled_from([str.upper, str.title, str.lower]), st.text(" \t\r\n", min_size=1, max_size=3))
    def check(case, gap):
        query = gap + gap.join(map(case, ["production", "deploys"])) + gap
        assert texts(filled.recall(query)) == [FACTS[0].text]

    check()


@pytest.mark.parametrize(
    "bad", [{"query": " "}, {"query": "x" * 20_001}, {"limit": 0}, {"limit": 1001}, {"min_score": 2}]
)
def test_bad_arguments_get_a_hint(memories, bad):
    with pytest.raises(GitmemError) as error:
        memories.recall(**{"query": "vpn"} | bad)
    assert error.value.hint


def test_a_long_memory_is_searchable_to_its_end_and_the_preview_shows_the_match(filled):
    filler = " ".join(f"Step {n} of the release checklist is signed off by its owner." for n in range(90))
    filled.remember(
        f"Release checklist\n{filler} The signing key lives in the hardware vault. {filler[:900]}"
    )
    reply = recalled(filled.recall("Where is the signing key kept?"), COMMANDS)
    assert "] Release checklist … The signing key lives in the hardware vault." in reply.splitlines()[0]
    assert len(reply) <= 1200


def test_a_default_reply_keeps_its_budget_and_full_lifts_it(memories):
    memories.remember_batch(
        Draft(f"Queue {n} retries jobs. " + "It backs off slowly. " * 20) for n in range(12)
    )
    found = memories.recall("queue retries")
    assert len(found.memories) == 8
    assert 1000 < len(recalled(found, COMMANDS)) <= 1200
    assert all(memory.text in recalled(found, COMMANDS, full=True) for memory in found.memories)


def test_a_filter_names_the_better_match_that_it_hides(filled):
    for filter in ({"kind": "decision"}, {"tags": ["build"]}, {"files": ["config.py"]}):
        found = filled.recall("Do deploys need the VPN?", **filter)
        assert (found.memories, found.outside.text) == ([], FACTS[0].text)
        assert "outside the filter: [" in recalled(found, COMMANDS)
    assert filled.recall("Do deploys need the VPN?", tags=["ops"]).outside is None


def test_history_is_counted_and_shown_on_request(memories):
    memories.remember("We moved the queue from Redis to SQS in March.", kind="history")
    found = memories.recall("queue Redis")
    assert (found.memories, found.left_out) == ([], {"history": 1})
    assert "1 history memory (--kind history)" in recalled(found, COMMANDS)
    assert len(memories.recall("queue Redis", kind="history").memories) == 1


def test_a_withheld_memory_is_named_with_its_reason_and_diff(project, memories):
    id = memories.remember("TIMEOUT is 30 seconds.", files=["config.py::TIMEOUT"]).memory.id
    project.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    document = project.json("recall", "timeout")
    (withheld,) = document["withheld"]
    assert (document["memories"], withheld["id"]) == ([], id)
    assert "config.py" in withheld["reason"]
    assert withheld["diff"] == ["- TIMEOUT = 30", "+ TIMEOUT = 60"]
    reply = recalled(memories.recall("timeout"), COMMANDS)
    assert "+ TIMEOUT = 60" in reply
    assert "git mem confirm" in reply
    assert texts(memories.recall("timeout", all=True)) == ["TIMEOUT is 30 seconds."]


def test_a_withheld_memory_that_is_not_the_best_match_gets_one_line(project, memories):
    memories.remember("The upload timeout is set by the proxy.")
    stale = memories.remember("TIMEOUT for an upload is 30 seconds.", files=["config.py"]).memory
    memories.remember("RETRIES is 3.", files=["config.py::RETRIES"])
    project.write({"config.py": "PORT = 1\n"})
    rows = recalled(memories.recall("what sets the upload timeout, the proxy?"), COMMANDS).splitlines()
    assert rows[1:] == ["Withheld, because the code changed (1):", f'- {stale.short_id} "{stale.text}"']


def test_a_when_line_finds_its_memory_and_counts_for_nothing_in_likeness(memories):
    text = "Draining containers once dropped active checkouts."
    first = memories.remember(text, when="releasing a hotfix to production").memory
    assert texts(memories.recall("ship a hotfix")) == [text]
    assert memories.remember("Release a hotfix to production from its tag.").related == []
    assert "hotfix" not in recalled(memories.recall("draining"), COMMANDS).partition(first.short_id)[2]


def test_many_stale_matches_do_not_crowd_out_one_that_holds(project, memories):
    memories.remember_batch(Draft(f"TIMEOUT is 30 for job {n}.", files=["config.py"]) for n in range(30))
    memories.remember("A job that hits its timeout is put back in the queue.")
    project.write({"config.py": None})
    found = memories.recall("job timeout", limit=1)
    assert texts(found) == ["A job that hits its timeout is put back in the queue."]
    assert len(recalled(found, COMMANDS)) < 1200


def test_as_of_answers_with_what_was_held_then(memories):
    (old, edited) = memories.remember_batch(
        [
            Draft("Orders live in Postgres.", time="2020-01-01"),
            Draft("CI runs on Jenkins.", time="2020-01-01"),
        ]
    )
    memories.remember("Orders live in MySQL.", replaces=old.id)
    memories.edit(edited.id, "Pull requests are checked by a hosted workflow.")
    assert texts(memories.recall("Where do orders live?", as_of="2021-01-01")) == [old.text]
    assert texts(memories.recall("Where do orders live?")) == ["Orders live in MySQL."]
    assert texts(memories.recall("Jenkins", as_of="2021-01-01")) == [edited.text]
    assert edited.text not in texts(memories.recall("Jenkins", all=True))
    assert not memories.recall("orders", as_of="2019-01-01").memories


def test_what_was_opened_comes_first_next_time_in_this_clone_only(project, memories):
    memories.remember_batch(
        [Draft("Run the tests with pytest."), Draft("Browser tests run with Playwright.")]
    )
    tip = project.git("rev-parse", "refs/gitmem/memory")
    first, second = memories.recall("run the tests").memories
    memories.show(second.id)
    again = memories.recall("Running tests?")
    assert texts(again) == [second.text, first.text]
    assert "opened this after the same question" in recalled(again, COMMANDS).splitlines()[0]
    assert texts(memories.recall("pytest"))[0] == "Run the tests with pytest."
    assert project.git("rev-parse", "refs/gitmem/memory") == tip


def test_a_memory_on_the_file_being_edited_ranks_higher(project, memories):
    project.commit({"a.py": "LIMIT = 5\n", "b.py": "LIMIT = 5\n"})
    for name, word in (("a.py", "uploads"), ("b.py", "downloads")):
        memories.remember(f"LIMIT caps parallel {word}.", files=[f"{name}::LIMIT"])
    last = memories.recall("parallel limit").memories[-1]
    os.utime(project.root / last.links[0].path, (time.time() + 5,) * 2)
    found = memories.recall("parallel limit")
    assert found.memories[0].id == last.id
    assert "files +0.05" in recalled(found, COMMANDS, why=True)


def test_a_neighbour_from_the_same_session_is_lifted(memories):
    drafts = ["Why did the nightly export fail?", "The disk of the export worker was full."]
    _, answer = memories.remember_batch(Draft(text, session="one") for text in drafts)
    (other,) = memories.remember_batch([Draft("The disk of the import worker was full.", session="two")])
    matches = memories.recall("nightly export failure", min_score=0).matches
    assert matches[answer.id].parts["session"] > 0 == matches[other.id].parts["session"]


def test_age_reorders_a_near_tie_and_drops_nothing(project, memories):
    (old,) = memories.remember_batch([Draft("Logs are kept for a week.", time="2019-01-01")])
    found = project.open(record_use=False).recall("How long are logs kept?")
    score, parts, *_ = found.matches[old.id]
    assert -0.03 * score < parts["age"] < 0


def test_what_is_not_approved_is_hidden_on_request(project, memories, tmp_path):
    memories.remember("Uploads time out after 30 seconds.")
    clone = project.clone(tmp_path / "clone", name="Other")
    clone.git("fetch", "-q", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    assert clone.open().recall("uploads").memories
    clone.git("config", "gitmem.trust", "approved")
    assert not clone.open().recall("uploads", all=True).memories
    assert not clone.open().remember("Uploads time out after 60 seconds.").related


def test_a_warm_recall_starts_no_process(project, filled, monkeypatch):
    filled.remember("TIMEOUT is 30 seconds.", files=["config.py::TIMEOUT"])
    filled.remember("RETRIES is 3 after a timeout.", files=["config.py::RETRIES"])
    project.commit({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    os.utime(project.root / "config.py", (time.time() - 60,) * 2)
    time.sleep(0.1)
    expected = filled.recall("timeout")
    monkeypatch.setattr(subprocess, "Popen", None)
    found = filled.recall("timeout")
    assert (texts(found), found.changes) == (texts(expected), expected.changes)
    assert found.memories and found.withheld


def test_a_save_shows_related_memories_and_the_numbers_that_differ(filled):
    old = filled.remember("Uploads time out after 30 seconds, with 3 retries.").memory
    (related,) = filled.remember("Uploads time out after 60 seconds, with 3 retries.").related
    assert (related.memory.id, related.differences) == (old.id, [("30", "60")])
    assert not filled.remember("The logo is teal.").related


def test_the_command_and_the_tool_pass_their_options_on(project, filled):
    assert "tokens +0." in project.mem("recall", "deploys", "VPN", "--why").stdout
    with project.mcp() as client:
        assert "] Deploys to production" in client.call("recall", query="VPN", limit=1, tag="ops")
        assert "outside the filter" in client.call("recall", query="VPN", kind="pitfall")
