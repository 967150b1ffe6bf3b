"""Memory that arrives with a request, an error or a subagent; the reminder; the off switch; the record of it all."""

import json
import os
import subprocess
import sys

import pytest

from delivery.test_briefing import pin
from gitmem import Draft
from gitmem.delivery.budget import tokens
from gitmem.delivery.prompts import query_in
from gitmem.delivery.replies import describe_sessions
from gitmem.upkeep.stats import stats
from hooks.test_agent_events import payload, told, use
from support import workspace

LESSON = "CROSSSLOT from Redis means that the keys hash to different slots. Wrap the event id in braces."
ERROR = "redis.exceptions.ResponseError: CROSSSLOT Keys in request don't hash to the same slot"
FREEZE = "Draining containers once dropped active checkouts, so nothing ships around a big sale."
REQUEST = "Release the hotfix to production now"
NOISE = "".join(f"  at frame_{n} (node_modules/lib{n}/index.js:{n}:1)\n" for n in range(200))


@pytest.fixture
def saved(memories):
    freeze = Draft(FREEZE, when="deploying or releasing to production")
    return memories.remember_batch([Draft(LESSON), freeze, Draft("TIMEOUT is 30", files=["config.py"])])


def ask(project, prompt, **fields):
    return told(project, "UserPromptSubmit", prompt=prompt, **fields)


def run(project, command, error=None, **fields):
    name = "PostToolUseFailure" if error else "PostToolUse"
    return told(project, name, tool_name="Bash", tool_input={"command": command}, error=error, **fields)


def imports(event):
    command = [sys.executable, "-X", "importtime", "-m", "gitmem_cli", "hook"]
    done = subprocess.run(command, input=event, capture_output=True, text=True, env=os.environ)
    return done.stdout, {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}


def test_a_request_brings_its_memory_once_by_the_when_line_which_is_not_delivered(project, saved):
    note = ask(project, REQUEST)
    assert FREEZE in note and LESSON not in note and "releasing" not in note
    assert ask(project, REQUEST) == ask(project, "Replace the favicon with the new logo") == ""
    project.git("config", "gitmem.promptRecall", "false")
    assert ask(project, REQUEST, session_id="two") == ""


@pytest.mark.parametrize(
    "prompt",
    ["go on", "commit it", "Yes please!", "/clear", "", "<hook_context>TIMEOUT is 30</hook_context> ok"],
)
def test_small_talk_is_not_searched(prompt):
    assert query_in(prompt) == ""


def test_a_long_prompt_is_read_around_what_was_pasted(project, saved):
    assert FREEZE in ask(project, f"{NOISE}\n{REQUEST}")
    assert LESSON in ask(project, f"Why does this happen?\n{NOISE}{ERROR}\n{NOISE}")


def test_what_the_agent_recalled_itself_is_not_repeated_until_it_is_compacted(project, saved, tmp_path):
    transcript = {"transcript_path": str(tmp_path / "transcript")}
    (tmp_path / "transcript").write_text(json.dumps({"result": f"[{saved[1].short_id}] {FREEZE}"}))
    assert ask(project, REQUEST, **transcript) == ""
    told(project, "SessionStart", source="compact", **transcript)
    assert FREEZE in ask(project, REQUEST, **transcript)


def test_a_prompt_never_waits_for_the_model_to_download(project, saved, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr("gitmem.search.encoder.fetch_model", pytest.fail)
    assert LESSON in ask(project, "Redis keys hash to different slots")


def test_an_error_brings_its_lesson_and_leaves_no_trace(project, saved):
    assert run(project, "pytest tests", "E   AssertionError: assert 1 == 2\n1 failed") == ""
    assert LESSON in run(project, "python hold.py --password=hunter2", f"{NOISE}{ERROR} zebra\n{NOISE}")
    assert run(project, "python hold.py", ERROR) == ""
    kept = b"".join(file.read_bytes() for file in (project.root / ".git/gitmem").rglob("*") if file.is_file())
    assert b"zebra" not in kept and b"hunter2" not in kept


def test_a_stale_forgotten_or_unreviewed_lesson_is_not_delivered(project, memories, tmp_path):
    lesson = memories.remember(f"{LESSON} TIMEOUT is 30.", files=["config.py"]).memory
    clone = project.clone(tmp_path / "clone", name="Reviewer")
    clone.git("fetch", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    assert run(clone, "make", ERROR) == ask(clone, ERROR) == ""
    assert LESSON in run(project, "make", ERROR)
    project.write({"config.py": "TIMEOUT = 60\n"})
    assert run(project, "make", ERROR, session_id="two") == ""
    project.git("checkout", "config.py")
    memories.forget(lesson.id)
    assert run(project, "make", ERROR, session_id="two") == ""


def test_small_talk_and_errors_load_neither_the_library_nor_the_model(project, saved):
    told(project, "SessionStart")
    failure = payload(project, "PostToolUseFailure", tool_input={"command": "make"}, error=ERROR)
    said, loaded = imports(failure)
    assert "CROSSSLOT" in said and not loaded & {"numpy", "gitmem.core.workspace"}
    assert not imports(payload(project, "UserPromptSubmit", prompt="go on"))[1] & {"sqlite3", "numpy"}


def test_touched_is_one_word_and_explained_once_a_session(project, memories):
    code = "def {}(url):\n    retries = 3\n    {}(url)\n    return get(url, retries)\n"
    project.commit({f"{name}.py": code.format(name, "log") for name in ("fetch", "post")})
    memories.remember_batch(
        Draft(f"{name} has 3 retries", files=[f"{name}.py::{name}"]) for name in ("fetch", "post")
    )
    project.commit({f"{name}.py": code.format(name, "trace") for name in ("fetch", "post")})
    first, second = use(project, path="fetch.py"), use(project, path="post.py")
    assert "(fetch.py::fetch; touched)\ntouched: " in first
    assert second.endswith("(post.py::post; touched)")


def test_a_subagent_gets_the_pinned_memories_and_no_reminder(project, memories, saved):
    assert told(project, "SubagentStart", agent_id="first") == ""
    pin(memories, saved[1:2])
    assert FREEZE in told(project, "SessionStart")
    note = told(project, "SubagentStart", agent_id="second")
    assert FREEZE in note and LESSON not in note
    project.git("config", "gitmem.saveReminder", "true")
    assert told(project, "Stop", agent_id="second") == ""


@pytest.mark.parametrize(
    ("steps", "reminded"),
    [
        ("fail fail pass", True),
        ("fail read read read pass", True),
        ("fail read pass", False),
        ("fail fail other", False),
        ("fail fail save pass", False),
        ("known known pass", False),
        ("fail fail pass off", False),
    ],
)
def test_the_reminder_takes_a_fight_that_was_won_and_not_saved(project, memories, steps, reminded):
    memories.remember(LESSON)
    actions = {
        "fail": lambda: run(project, "make build", "Exit code 2"),
        "known": lambda: run(project, "make build", ERROR),
        "pass": lambda: run(project, "cd . && CC=clang make -s build 2>&1 | tail"),
        "other": lambda: run(project, "make clean"),
        "read": lambda: use(project),
        "save": lambda: memories.remember("The build needs clang"),
        "off": lambda: project.git("config", "gitmem.saveReminder", "false"),
    }
    for step in steps.split():
        actions[step]()
    assert ["remember" in told(project, "Stop") for _ in range(2)] == [reminded, False]


def test_the_off_switches(project, saved, monkeypatch):
    project.git("config", "gitmem.strict", "true")
    project.write({"config.py": "TIMEOUT = 60\n"})
    project.git("add", "-A")
    project.git("config", "gitmem.agentHooks", "false")
    assert told(project, "SessionStart") == run(project, "make", ERROR) == ""
    project.mem("hook", "git", "pre-commit", code=3)
    project.git("config", "--unset", "gitmem.agentHooks")
    monkeypatch.setenv("GITMEM_OFF", "1")
    assert project.mem("hook", "git", "pre-commit").stderr == ""
    assert project.mem("hook", input=payload(project, "SessionStart")).stdout == ""


def test_status_says_what_each_session_was_told_by_which_trigger_and_at_what_cost(project, memories, saved):
    texts = [use(project), run(project, "make", ERROR, agent_id="helper")]
    use(project, name="AfterTool", session_id="two")
    sessions = {session.client: session for session in memories.status().sessions_told}
    assert sessions.keys() == {"claude-code", "gemini-cli"}
    assert sessions["claude-code"].told == [
        ("file", [saved[2].short_id], len(texts[0]) // 3 + 1),
        ("error", [saved[0].short_id], len(texts[1]) // 3 + 1),
    ]
    assert "    1 memory with an error, " in "\n".join(describe_sessions(list(sessions.values())))


def test_a_delivery_counts_as_use_and_explain_and_stats_show_it(project, memories, saved):
    texts = [run(project, "make", ERROR, session_id=session) for session in ("one", "two")]
    found = stats(workspace(memories))
    assert found.used == 1 and found.most_used[0].times == 2
    assert found.deliveries[:5] == (2, sum(map(tokens, texts)), {"error": sum(map(tokens, texts))}, 1, 2)
    assert {memory.id for memory in found.deliveries.never_delivered} == {saved[1].id, saved[2].id}
    assert [arrival.trigger for arrival in memories.explain(saved[0].id).deliveries] == ["error", "error"]
