"""The MCP server, over real stdio."""

import json
import re

import pytest
from mcp.types import ListRootsResult, Root

from support import Project


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_main_job_from_a_subfolder(project, mode):
    project.commit({"src/app.py": "PORT = 80\n"})
    with project.mcp(folder="src", mode=mode) as agent:
        reply = agent.call("remember", text="Requests give up after TIMEOUT, 30 seconds", files=["config.py"])
        id = re.match(r"Saved \[(\w{8})\]", reply)[1]
        again = agent.call("remember", text="requests give up after timeout, 30 seconds.")
        assert again.startswith(f"Already known [{id}]")
        assert agent.call("recall", query="how long do we wait for a slow server").startswith(f"[{id}] ")

        project.write({"config.py": "TIMEOUT = int('3' + '0')\n"})
        reply = agent.call("recall", query="request timeout")
        assert id in reply
        assert not re.search(r"^\[", reply, re.MULTILINE)
        assert id in agent.call("check")
        agent.call("confirm", id=id)
        assert "fresh" in agent.call("show", ids=[id])

        other = project.open().remember("Written by another process").memory.id
        agent.call("replace", old=id, new=other)
        agent.call("forget", id=id, undo=True)
        assert re.search(r"Restored by Author .* with mcp, session \w+", agent.call("explain", id=id))


def test_the_tool_list_is_small_and_mistakes_get_a_hint(project):
    with project.mcp() as agent:
        tools = agent.tools()
        assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) <= 5500
        assert {"recall", "show", "check"} <= {tool.name for tool in tools if tool.annotations.read_only_hint}
        assert "files" in agent.call("remember", text="x", file="config.py", error=True)
        assert "git mem list" in agent.call("show", ids=["abcd"], error=True)


def test_it_starts_outside_a_repository(project, scratch_home):
    with Project(scratch_home).mcp() as agent:
        assert "not inside a git repository" in agent.call("recall", query="x", error=True)
    with Project(scratch_home).mcp("--repo", project.root, "--read-only") as agent:
        assert all(tool.annotations.read_only_hint for tool in agent.tools())
        assert "stale" in agent.call("check")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_started_in_the_home_folder_it_serves_the_folder_that_is_open(tmp_path, scratch_home, mode):
    home, project = Project.create(scratch_home), Project.create(tmp_path / "my café")

    async def roots(context):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in (tmp_path, project.root)])

    with home.mcp("--repo", "${workspaceFolder}", mode=mode, list_roots_callback=roots) as agent:
        agent.call("remember", text="Deploys need the VPN")
    assert [memory.text for memory in project.open().list()] == ["Deploys need the VPN"]


def test_a_fresh_clone_is_told_once_how_to_get_the_teams_memories(project, tmp_path):
    with project.clone(tmp_path / "clone").mcp() as client:
        replies = [client.call("recall", query="timeout") for _ in range(2)]
    assert ["git mem init" in reply for reply in replies] == [True, False]


def test_arguments_are_taken_as_models_send_them(project):
    with project.mcp() as agent:
        agent.call("remember", text="TIMEOUT is 30", files="config.py", tags="", kind=None, scope="")
        agent.call("remember", text="RETRIES is 3", files='["config.py:2"]', tags="ops, ci", kind=["pitfall"])
        assert agent.call("recall", query="TIMEOUT", limit=None, tag="", file=[]).startswith("[")
        assert "12345678" in agent.call("show", ids=12345678, error=True)
        refusal = agent.call("recall", limit="many", error=True)
        assert "query: Field required" in refusal and "limit: " in refusal and "\n" not in refusal

    saved = [(memory.kind, memory.tags, memory.links[0].path) for memory in project.open().list()]
    assert saved == [("pitfall", ("ops", "ci"), "config.py"), ("note", (), "config.py")]


def test_a_save_is_distilled_when_the_setting_asks_for_it(project):
    project.git("config", "gitmem.distill", "true")
    with project.mcp("--tools", "upkeep") as agent:
        assert 'propose(task="distill"' in agent.call("remember", text="Deploys need the VPN")
