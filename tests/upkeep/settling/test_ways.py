"""The ways to answer: a command, the endpoint, an agent, a terminal, and the end of a turn."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from fake_endpoint import FakeEndpoint
from gitmem.upkeep.models import readers
from gitmem.upkeep.settling import backlog, cases
from gitmem_hooks import agent_events
from support import workspace

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are for a POSIX shell")

MODEL = r"""
import json, re, sys
prompt = sys.stdin.read()
print("Here you are:\n```json")
for id in re.findall(r"(?m)^Case (\w+)", prompt):
    print(json.dumps({"id": id, "when": "a request hangs"} if '"when"' in prompt else {"id": id, "verdict": "true"}))
print("```")
"""


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    return shlex.join([sys.executable, str(tmp_path / "model.py"), "--model", "tiny", "--key", "hidden"])


def work(memories, command, seconds=60, limit=None):
    ws = workspace(memories)
    chosen = backlog.chosen(ws, cases.queue(ws), limit)
    return list(backlog.work_through(ws, chosen, readers.command(ws, command, seconds)))


def test_with_a_command_it_goes_on_where_it_stopped_and_keeps_private_ones_back(
    project, memories, stale, model
):
    private = memories.remember("TIMEOUT is 60", files=["config.py::TIMEOUT"], scope="private").memory.id
    project.write({"config.py": "TIMEOUT = 90\nRETRIES = 1 + 2\n"})
    assert "about 2 memories" in project.mem("settle", "--with", "exit 1", "--dry-run").stdout
    assert len(project.json("settle", "--with", model, "--limit", 1)["settled"]) == 1
    assert "1 confirmed" in project.mem("settle", "--with", model).stdout
    assert [memory.id for memory in memories.check()] == [private]
    assert memories.explain(stale[0]).history[-1].details["model"].endswith(" --model tiny")
    project.mem("settle", "--with", model, "--when")
    assert [memory.when for memory in memories.show(*stale, private)] == ["a request hangs"] * 2 + [None]


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        ("echo no credit >&2; exit 3", "code 3. no credit."),
        ("sleep 60", "did not end within"),
        ("echo They all look fine", "no JSON"),
        ("cat", "no JSON"),
        ("yes", "printed over"),
    ],
)
def test_a_failing_command_costs_only_its_batch(memories, stale, model, failure, message, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 1)
    ws = workspace(memories)
    askers = iter(
        [readers.command(ws, failure, 0.3 if "sleep" in failure else 60), readers.command(ws, model, 60)]
    )
    reader = readers.Reader("m", lambda *question: next(askers).ask(*question))
    first, second = backlog.work_through(ws, list(cases.queue(ws)), reader)
    assert message in first.refused[0]
    assert len(second.settled) == len(memories.check()) == 1


def test_a_command_cannot_answer_beyond_its_batch_and_a_failed_case_goes_last(memories, stale, model):
    (outcome,) = work(
        memories, "echo " + shlex.quote(json.dumps({"id": stale[0], "verdict": "false"})), limit=1
    )
    assert "not asked about" in outcome.refused[0]
    assert work(memories, model, limit=1)[0].settled[0].id == stale[0]


def test_a_model_alone_does_not_make_a_strangers_memory_trusted(project, memories, stale):
    memories.close()
    for file in project.root.glob(".git/gitmem/local.sqlite*"):
        file.unlink()
    memories = project.open()
    work(
        memories,
        "echo " + shlex.quote(json.dumps({"id": stale[0], "verdict": "false", "text": "TIMEOUT is 60"})),
    )
    assert [(memory.text, memory.trusted) for memory in memories.show(stale[0])] == [("TIMEOUT is 60", False)]


def test_the_endpoint_can_answer(project, memories, stale):
    server = FakeEndpoint()
    project.git("config", "--global", "gitmem.endpoint", server.url)
    project.git("config", "--global", "gitmem.endpointModel", "tiny")
    server.replies.append({"answers": [{"id": stale[0], "verdict": "false", "text": "", "files": []}]})
    done = project.mem("settle", "--endpoint", code=1)
    server.close()
    assert "1 forgotten, 1 not answered" in done.stdout


def test_a_script_reads_cases_and_pipes_answers(project, stale):
    found = project.json("settle")["cases"]
    assert [list(case) for case in found] == [["id", "text", "freshness", "packet"]] * 2
    assert "More cases wait" in project.mem("settle", "--limit", "1").stdout
    lines = "\ufeff" + json.dumps({"id": stale[1], "verdict": "true"})
    assert "dry run" in project.mem("settle", "--answers", "-", "--dry-run", input=lines).stdout
    assert project.mem("settle", "--answers", "-", input=lines).stdout.startswith("Confirmed")
    assert "answer: true" in project.mem("explain", stale[1]).stdout


def test_a_person_answers_case_by_case(project, memories, stale, monkeypatch):
    ours, theirs = os.openpty()
    monkeypatch.setenv("LINES", "4")  # so low that each case's text must be said again
    monkeypatch.setenv("GIT_EDITOR", "perl -pi -e 's/^TIMEOUT is 30/TIMEOUT is 60/; s/$/\\r/'")
    with subprocess.Popen(["git", "mem", "settle"], cwd=project.root, stdin=theirs, stdout=theirs) as process:
        os.write(ours, b"?\ne\ny\ne\n")
        assert process.wait(120) == 0
    shown = os.read(ours, 100_000).decode()
    os.close(ours)
    os.close(theirs)
    assert "u - unsure" in shown and "The text was not changed." in shown
    assert shown.count(f"Case {stale[0]}") == 2
    assert [(m.text, m.freshness) for m in memories.show(*stale)] == [
        ("TIMEOUT is 60", "fresh"),
        ("RETRIES is 3", "fresh"),
    ]


@pytest.fixture
def hook(project):
    def hook(name, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(project.root), **fields}
        return agent_events.answer(json.dumps(event).encode())

    hook("SessionStart")
    return hook


def edit(project, hook, old, new, **fields):
    file = project.root / "client.py"
    file.write_text(file.read_text().replace(old, new))
    hook("PostToolUse", tool_name="Edit", tool_input={"file_path": str(file)}, **fields)


def test_the_end_of_a_turn_asks_once_and_the_agent_gets_only_its_own(project, stale, on_fetch, hook):
    assert hook("Stop") == ""
    edit(project, hook, "30", "90", agent_id="helper")
    project.commit()
    assert hook("Stop", stop_hook_active=True) == ""
    assert f"git mem settle {on_fetch[:8]}`" in hook("Stop")
    edit(project, hook, "log", "trace")
    assert hook("Stop") == ""
    with project.mcp() as agent:
        assert agent.call("settle").count("\nCase ") == 1
        assert "not asked" in agent.call("settle", answers=[{"id": stale[0], "verdict": "true"}], error=True)
        reply = agent.call(
            "settle", answers=[{"id": on_fetch, "verdict": "false", "text": "fetch has a timeout of 90"}]
        )
        assert reply.startswith("Corrected")
        assert "Case" not in reply
        assert agent.call("settle").count("\nCase ") == 2
        assert f"Next:\n\nCase {stale[1]}" in agent.call(
            "settle", answers=[{"id": stale[0], "verdict": "unsure"}]
        )
    edit(project, hook, "90", "120")
    assert on_fetch[:8] in hook("Stop")


def test_the_end_of_a_turn_is_silent_about_what_is_not_the_agents_to_settle(
    project, memories, on_fetch, hook
):
    file = project.root / "client.py"
    original = file.read_text()
    file.write_text(original.replace("30", "45"))
    os.utime(file, (1, 1))
    hook("UserPromptSubmit", prompt="go on")
    hook("PostToolUse", tool_name="Bash", tool_input={"command": "cat client.py"})
    assert hook("Stop") == ""
    memories.edit(on_fetch, "fetch has a timeout of 45")
    edit(project, hook, "45", "50")
    edit(project, hook, "50", "45")
    assert hook("Stop") == ""
    project.git("config", "gitmem.settleRequest", "false")
    edit(project, hook, "45", "50")
    assert hook("Stop") == ""
