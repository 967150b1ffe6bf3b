"""What each answer does, and which are refused."""

import json

import pytest

from gitmem.sharing import union
from gitmem.store.ref import REF
from gitmem.upkeep.settling import asked, cases
from gitmem.upkeep.settling.answers import read_lines
from gitmem.util.errors import InputError
from support import workspace


def hand_out(memories, *, when=False):
    ws = workspace(memories)
    waiting = cases.without_when(ws) if when else cases.queue(ws)
    return [case.id for case in asked.hand_out(ws, [cases.case(ws, view, when=when) for view in waiting])]


def answer(memories, *lines):
    text = "\r\n\r\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return [settled.action for settled in asked.take_answers(workspace(memories), read_lines(text)).settled]


def standing(memories, id):
    (memory,) = memories.show(id)
    return memory.text, memory.state, memory.freshness


def test_answers_are_one_commit_that_serves_other_clones(project, memories, stale, tmp_path):
    hand_out(memories)
    tip = project.git("rev-parse", REF)
    corrected = {"id": stale[0], "verdict": "false", "text": "TIMEOUT is 60", "model": "tiny"}
    assert answer(memories, corrected, {"ID": stale[1][:8], "Verdict": "True"}) == ["corrected", "confirmed"]
    assert project.git("rev-parse", f"{REF}^") == tip
    assert project.git("status", "--porcelain") == ""
    assert (
        memories.explain(stale[0]).history[-1].details.items() >= {"answer": "false", "model": "tiny"}.items()
    )
    clone = project.clone(tmp_path / "clone", name="Teammate")
    clone.git("fetch", "-q", "origin", REF)
    union.merge(workspace(clone.open()).scopes.writable("team"), clone.git("rev-parse", "FETCH_HEAD"))
    assert [standing(clone.open(), id)[2] for id in stale] == ["fresh", "fresh"]
    project.git("checkout", "-q", "release")
    assert standing(memories, stale[0]) == ("TIMEOUT is 30", "active", "fresh")


@pytest.mark.parametrize("text", [None, "fetch logs nothing"])
def test_a_touched_memory_found_false_stays_on_the_old_code(project, memories, on_fetch, text):
    before = standing(memories, on_fetch)
    project.commit({"client.py": (project.root / "client.py").read_text().replace("log(url)", "trace(url)")})
    assert standing(memories, on_fetch)[2] == "touched"
    hand_out(memories)
    answer(memories, {"id": on_fetch, "verdict": "false", "text": text})
    assert standing(memories, on_fetch)[:2] == ((text, "active") if text else (before[0], "forgotten"))
    project.git("checkout", "-q", "before")
    assert standing(memories, on_fetch) == before


@pytest.mark.parametrize(
    "given",
    [
        {"verdict": "true"},
        {"verdict": "false"},
        {"verdict": "false", "text": "Timeout is 30"},
        {"verdict": "unsure"},
    ],
)
def test_restore_undoes_any_answer(memories, stale, given):
    hand_out(memories)
    answer(memories, {"id": stale[0], **given})
    assert stale[0] not in hand_out(memories)
    memories.restore(stale[0])
    assert standing(memories, stale[0]) == ("TIMEOUT is 30", "active", "stale")
    assert stale[0] in hand_out(memories)


def test_unsure_is_asked_again_only_when_that_code_changes(project, memories, stale):
    hand_out(memories)
    answer(memories, {"id": stale[0], "verdict": "unsure"})
    project.commit({"config.py": "TIMEOUT = 60\nRETRIES = 9\n"})
    assert hand_out(memories) == [stale[1]]
    assert standing(memories, stale[0])[2] == "stale"
    project.commit({"config.py": "TIMEOUT = 90\nRETRIES = 9\n"})
    assert stale[0] in hand_out(memories)


def test_an_answer_about_changed_code_or_text_is_refused(project, memories, stale):
    hand_out(memories)
    memories.edit(stale[1], "RETRIES is 1 + 2")
    with pytest.raises(InputError, match="has changed since"):
        answer(memories, {"id": stale[1], "verdict": "false"})
    project.write({"config.py": "TIMEOUT = 90\nRETRIES = 1 + 2\n"})
    hand_out(project.open(session="another"))
    with pytest.raises(InputError, match="has changed since"):
        answer(memories, {"id": stale[0], "verdict": "true"})


def test_a_bad_line_is_named_and_nothing_is_saved(project, memories, stale):
    fresh = memories.remember("Deploys need the VPN").memory.id
    hand_out(memories)
    hand_out(memories, when=True)
    tip, other = project.git("rev-parse", REF), stale[1]
    for message, line in {
        "not JSON": "It is true.",
        "verdict must be": {"id": other, "verdict": "maybe"},
        "no id": {"verdict": "true"},
        "unknown key": {"id": other, "verdict": "false", "txet": "RETRIES is 4"},
        "must be a list": {"id": other, "verdict": "true", "files": [1]},
        "not asked about": {"id": fresh, "verdict": "false"},
        "answered twice": {"id": stale[0], "verdict": "false"},
        "goes with the verdict": {"id": other, "verdict": "true", "text": "RETRIES is 4"},
        "no file": {"id": other, "verdict": "true", "files": ["absent.py"]},
        "no place for secrets": {
            "id": other,
            "verdict": "false",
            "text": "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6",
        },
    }.items():
        with pytest.raises(InputError, match=f"Line 3: .*{message}"):
            answer(memories, {"id": stale[0], "verdict": "true"}, line)
    assert project.git("rev-parse", REF) == tip


def test_code_that_is_gone_needs_files_which_count_from_the_root(project, stale):
    project.commit({"config.py": None, "lib/settings.toml": "[net]\nwait = 30\n"})
    memories = project.open("lib")
    hand_out(memories)
    with pytest.raises(InputError, match="is gone"):
        answer(memories, {"id": stale[0], "verdict": "true"})
    answer(memories, {"id": stale[0], "verdict": "true", "files": ["lib/settings.toml::net.wait"]})
    assert standing(memories, stale[0])[2] == "fresh"
