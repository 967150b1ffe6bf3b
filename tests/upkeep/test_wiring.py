"""Each command and tool reaches its function, and its result can be printed."""

import json
import re

import pytest

from gitmem_cli.app import run

TEXTS = (
    "Logs are kept for 7 days",
    "Logs are kept for 30 days",
    "Refunds are issued to the original card",
    "A refund reaches the card in five days",
)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_commands(project, save, endpoint, monkeypatch, capsys, tmp_path, flags):
    def mem(expected, *args):
        with pytest.raises(SystemExit) as ended:
            pytest.fail(f"{args} gave {run([*args, *flags])}: {capsys.readouterr().err}")
        out = capsys.readouterr().out
        assert ended.value.code == 0
        assert isinstance(json.loads(out), dict) if flags else expected in out
        return out

    monkeypatch.chdir(project.root)
    a, b, c, d = save(*TEXTS)
    mem("7 days → 30 days", "conflicts")
    mem("Kept", "resolve", a, b, "--both")
    mem("No near-duplicates", "consolidate", "--threshold", "0.99")
    mem("#logs", "label", a, b, "-t", "logs")
    mem("#logs (2)", "topics")
    mem("Added", "graph", "link", a, "supports", b)
    mem("flowchart", "graph", "show", a, "--mermaid")
    mem("Removed", "graph", "unlink", a, b)
    mem("Reinforced", "reinforce", a)
    mem("Nothing to prune", "prune")
    endpoint.replies += [
        {"insight": "Alpha"},
        {"fact": "Beta"},
        {"insight": ""},
        {"verdict": "contradiction"},
    ]
    insight = re.search(r"proposals#\w+", mem("insight: Alpha", "dream", "--limit", "1"))[0]
    fact = re.search(r"proposals#\w+", mem("fact: Beta", "distill", a))[0]
    mem("Nothing new follows", "collide", a, c)
    verdict = re.search(r"proposals#\w+", mem("contradiction", "judge", c, d))[0]
    mem("by tiny", "inbox")
    mem("Saved", "inbox", "accept", insight)
    mem("git mem resolve", "inbox", "accept", verdict)
    mem("Rejected", "inbox", "reject", fact)
    mem("Retired", "consolidate", b, a, "--text", "Logs are kept for a month")
    mem("replaced by", "timeline", a)
    mem("Started", "session", "start", "A goal")
    mem("in the private scope", "session", "summary", "--finding", "A finding", "--next", "A step")
    mem("in the private scope", "session", "prompt", "A prompt")
    mem("Ended", "session", "end")
    mem("- A step", "session", "list")
    mem("4 active, 1 retired", "stats")
    (tmp_path / "questions").write_text(json.dumps({"query": "how long are logs kept", "answers": [b]}))
    mem("first for 100%", "eval", str(tmp_path / "questions"))
    mem("team.bundle", "backup", "create", str(tmp_path / "backup"))
    mem("0 new events", "backup", "restore", str(tmp_path / "backup"))


def test_without_a_model_it_says_so(project):
    assert "no model to think with" in project.mem("dream", code=2).stderr


def test_a_batch_can_be_related(project):
    lines = "\n".join(json.dumps({"text": text}) for text in TEXTS)
    assert len(project.json("remember", "--batch", "-", "--relate", input=lines)["edges"]) == 2


def test_an_agent_thinks_and_tidies_through_the_tool_set(project, save):
    a, b, c, d = save(*TEXTS)
    with project.mcp("--tools", "upkeep") as agent:
        prompts = agent.portal.call(agent.client.list_prompts).prompts
        assert {"tidy", "wrap_up", "dream", "distill"} <= {prompt.name for prompt in prompts}
        assert a in agent.portal.call(agent.client.get_prompt, "distill", {"id": a}).messages[0].content.text

        assert TEXTS[3] in agent.call("think", task="dream")
        assert "verdict" in agent.call("propose", task="judge", ids=[a, b], answer={}, model="m", error=True)
        reply = agent.call("propose", task="collide", ids=[c, d], answer={"insight": "Alpha"}, model="m")
        assert reply.splitlines()[0] in agent.call("inbox")
        assert "Alpha" in agent.call("decide", ids=re.findall(r"proposals#\w+", reply), accept=True)

        assert "source of" in agent.call("graph", id=c)
        assert "Added" in agent.call("link", source=a, relation="supports", target=b)
        assert "Removed" in agent.call("link", source=a, relation="supports", target=b, undo=True)
        assert "#logs" in agent.call("label", ids=[a], tags=["logs"])
        assert "#logs (1)" in agent.call("topics")
        assert "Reinforced" in agent.call("reinforce", ids=[a])
        assert "No near-duplicates" in agent.call("consolidate")
        assert "Retired" in agent.call("merge", ids=[b, a])
        assert "replaced by" in agent.call("timeline", id=a)
        assert "Nothing to prune" in agent.call("prune")
        assert "1 retired" in agent.call("stats")
        agent.call("session", action="start", text="A goal")
        agent.call("summary", next_steps=["A step"])
        agent.call("session", action="end")
        assert re.search(r"ended\).*Goal: A goal", agent.call("session_list"), re.DOTALL)
