import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitmem import Draft
from gitmem.delivery.composing import context
from gitmem.upkeep import edges
from gitmem_hooks.agent_events import answer
from support import workspace

FACT = "TIMEOUT is 30 seconds"


def payload(project, name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": "one", "cwd": str(project.root), **fields})


def told(project, name, **fields):
    reply = json.loads(answer(payload(project, name, **fields).encode()) or "{}")
    return reply.get("hookSpecificOutput", {}).get("additionalContext") or "".join(map(str, reply.values()))


def use(project, tool="Read", path="config.py", name="PostToolUse", **fields):
    return told(project, name, tool_name=tool, tool_input={"file_path": str(project.root / path)}, **fields)


@pytest.fixture
def fact(memories):
    return memories.remember_batch([Draft(FACT, files=["config.py"])])[0]


def test_a_file_brings_its_memories_once_a_session(project, memories, fact):
    assert memories.status().last_delivery is None
    assert f"[{fact.short_id}] {FACT}" in use(project)
    assert use(project) == use(project, path="other.py") == ""
    assert FACT in use(project, session_id="two")
    assert FACT in use(project, agent_id="helper")
    assert memories.status().last_delivery[1:] == ("claude-code", "file", 1)


def test_what_was_saved_edited_or_forgotten_since_counts_at_once(project, memories, fact):
    use(project)
    memories.remember("RETRIES is 3", files=["config.py"], scope="private")
    assert "RETRIES is 3" in use(project)
    memories.edit(fact.id, "TIMEOUT is 30, in seconds")
    assert "in seconds" in use(project)
    memories.forget(fact.id)
    assert "TIMEOUT" not in use(project, session_id="two")


def test_a_change_to_any_of_its_files_withholds_a_memory(project, memories):
    project.commit({"client.py": "WAIT = 30\n"})
    memories.remember("WAIT and TIMEOUT are both 30", files=["config.py", "client.py"])
    assert "WAIT" in use(project)
    project.write({"client.py": "WAIT = 60\n"})
    assert use(project, session_id="two") == ""


@pytest.mark.parametrize("how", ["edit", "forget"])
def test_a_derived_memory_is_marked_once_its_source_no_longer_holds(project, memories, fact, how):
    project.commit({"client.py": "WAIT = 15\n"})
    derived = memories.remember("WAIT is half of the timeout", files=["client.py"]).memory
    edges.link(workspace(memories), derived.id, "derived-from", fact.id)
    assert "touched" not in use(project, path="client.py")
    if how == "edit":
        project.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    else:
        memories.forget(fact.id)
    assert "touched" in use(project, path="client.py", session_id="two")


def test_an_edit_that_outdates_a_memory_is_told_once(project, fact):
    project.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    note = use(project, "Edit")
    assert fact.short_id in note and "no longer matches" in note
    assert use(project, "Edit") == ""


@pytest.mark.parametrize("edit", ["RETRIES = 3\n", None])
def test_an_edit_to_a_rules_evidence_brings_the_whole_rule_once_and_asks_for_no_turn(project, memories, edit):
    text = "Never remove TIMEOUT. " + "A request without it can hang for good. " * 40 + "Ask Ops first."
    memories.remember_batch([Draft(text, files=["config.py::TIMEOUT"], kind="rule")])
    assert "Never remove" in use(project)
    project.write({"config.py": edit})
    note = use(project, "Edit")
    assert text in note and "Keep to it" in note and "settle" not in note
    assert use(project, "Edit") == told(project, "Stop") == ""


def test_an_edit_is_not_blamed_for_what_was_stale_before(project, fact):
    project.commit({"config.py": "TIMEOUT = 60\n"})
    project.write({"config.py": "TIMEOUT = 60\nPORT = 1\n"})
    assert use(project, "Edit") == ""


def test_a_teammates_unreviewed_memory_is_never_delivered(project, fact, tmp_path):
    clone = project.clone(tmp_path / "clone", name="Reviewer")
    clone.git("fetch", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    assert use(clone) == ""
    assert FACT not in told(clone, "SessionStart")
    clone.git("config", "gitmem.trust", "all")
    assert FACT in use(clone)


def test_memories_come_whole_and_those_that_do_not_fit_are_named_and_come_next_time(project, memories):
    texts = [f"TIMEOUT {n} {'matters ' * 200}so never raise it" for n in range(2)]
    older, newer = memories.remember_batch([Draft(text, files=["config.py"]) for text in texts])
    first, second = use(project), use(project)
    assert texts[1] in first and first.endswith(f"1 more: `git mem show {older.short_id}`")
    assert texts[0] in second and newer.short_id not in second


def test_a_glob_brings_a_rule_to_files_that_it_covers(project, memories):
    memories.remember_batch([Draft("Views never query the database", globs=["web/**/*.{py,html}"])])
    assert use(project) == ""
    assert "Views never" in use(project, path="web/a/b.html")


def test_compaction_starts_afresh_and_resuming_does_not(project, fact):
    assert "1 memory" in told(project, "SessionStart", source="startup")
    assert FACT in use(project)
    told(project, "SessionStart", source="resume")
    assert use(project) == ""
    assert "1 memory" in told(project, "SessionStart", source="compact")
    assert FACT in use(project)


def test_cursor_is_briefed_once_and_again_after_compacting(project, fact):
    assert [bool(told(project, "sessionStart")) for _ in range(2)] == [True, False]
    assert told(project, "preCompact") == ""
    assert "gitmem has 1 memory" in use(project, name="postToolUse")


def test_geminis_automatic_compression_event_changes_nothing(project, fact):
    use(project, name="AfterTool")
    told(project, "PreCompress", trigger="auto")
    assert use(project, name="AfterTool") == ""


def test_a_set_reminder_comes_once_in_every_session(project, fact):
    assert told(project, "Stop") == ""
    project.git("config", "gitmem.saveReminder", "true")
    assert told(project, "Stop", stop_hook_active=True) == ""
    assert ["remember" in told(project, "Stop") for _ in range(2)] == [True, False]


def test_a_file_in_a_nested_worktree_is_judged_there(project, fact):
    project.git("worktree", "add", "-q", "trees/a")
    project.write({"config.py": "TIMEOUT = 60\n"})
    assert FACT in use(project, path="trees/a/config.py")


def test_a_repository_without_memories_is_left_untouched(project):
    assert told(project, "SessionStart") == use(project) == ""
    assert not (project.root / ".git/gitmem").exists()


def test_hooks_that_run_side_by_side_deliver_once(project, fact):
    event = payload(project, "PostToolUse", tool_name="Bash", tool_input={"command": "cat config.py"})
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: project.mem("hook", input=event).stdout, range(3)))
    assert sum(FACT in reply for reply in replies) == 1


@pytest.mark.parametrize("event", ["", "[", '{"hook_event_name": "SessionStart", "cwd": "/no/such/place"}'])
def test_bad_input_exits_zero_in_silence(project, event):
    done = project.mem("hook", "--unknown", input=event)
    assert done.stdout == done.stderr == ""


def test_the_file_hook_never_loads_the_model_and_once_warm_not_the_library(project, fact):
    def imports(session):
        event = payload(project, "PostToolUse", session_id=session, tool_input={"file_path": "config.py"})
        command = [sys.executable, "-X", "importtime", "-m", "gitmem_cli", "hook"]
        done = subprocess.run(command, input=event, capture_output=True, text=True, env=os.environ)
        assert FACT in done.stdout
        return {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}

    assert not imports("cold") & {"onnxruntime", "numpy", "typer"}
    assert not imports("warm") & {"numpy", "gitmem.core.workspace"}


def test_memories_follow_a_renamed_file(project, memories, fact):
    use(project)
    for session, (old, new) in enumerate([("config.py", "settings.py"), ("settings.py", "options.py")]):
        project.git("mv", old, new)
        project.commit()
        assert FACT in use(project, path=new, session_id=f"after {session}")
    assert FACT in context(workspace(memories), ["options.py"]).text
    project.write({"options.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    assert "no longer matches" in use(project, "Edit", path="options.py")


def test_memories_follow_a_symbol_that_a_person_moved(project, memories, fact):
    project.commit({"settings.py": "DEBUG = 1\n"})
    assert FACT in use(project) and use(project, path="settings.py") == ""
    project.write({"config.py": "RETRIES = 3\n", "settings.py": "DEBUG = 1\nTIMEOUT = 30\n"})
    assert "settings.py" in use(project, path="settings.py", session_id="two")
    assert FACT not in use(project, session_id="three")
    project.commit()
    project.write({"settings.py": "DEBUG = 1\n"})
    assert "no longer matches" in use(project, "Edit", path="settings.py", session_id="two")


def test_a_rule_saved_or_forgotten_since_counts_at_once(project, memories, fact):
    use(project)
    (rule,) = memories.remember_batch([Draft("Constants are upper case", globs=["*.py"])])
    assert "upper case" in use(project) and "upper case" in use(project, path="b.py", session_id="two")
    memories.forget(rule.id)
    assert use(project, path="b.py", session_id="three") == ""
