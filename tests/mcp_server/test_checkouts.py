"""The tools follow the agent into worktrees, submodules and other repositories."""

import json

import pytest
from mcp.types import ListRootsResult, Root

from gitmem.delivery import session_checkouts
from gitmem.mcp.checkouts import Checkouts
from gitmem.util.errors import GitmemError
from support import Project


@pytest.fixture
def worktree(project, tmp_path):
    """LIMIT is 30 on main, which a memory says, and 60 here."""
    project.commit({"limits.py": "LIMIT = 30\n", "src/app.py": "PORT = 80\n"})
    project.open().remember("LIMIT is 30", files=["limits.py::LIMIT"])
    project.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Project(tmp_path / "side")
    side.commit({"limits.py": "LIMIT = 60\n"})
    return side


def fire_hook(checkout, **fields):
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(checkout.root), **fields}
    checkout.mem("hook", input=json.dumps(event | {"tool_name": "Bash", "tool_input": {"command": "ls"}}))


def is_served(reply):
    return reply.startswith("[")


def test_cwd_a_full_path_or_the_hooks_lead_to_the_worktree(project, worktree):
    with project.mcp() as agent:
        on_main = agent.call("recall", query="LIMIT")
        assert is_served(on_main) and f"Checkout: {project.root} (main)" in on_main

        there = agent.call("recall", query="LIMIT", cwd=str(worktree.root / "src"))
        assert not is_served(there) and f"Checkout: {worktree.root} (side)" in there

        agent.call("remember", text="LIMIT is 60 now", files=[f"{worktree.root}/limits.py::LIMIT"])
        assert worktree.open().list()[0].freshness == "fresh"
        assert project.open().list()[0].withheld

        fire_hook(worktree)
        assert f"Checkout: {worktree.root}" in agent.call("check")
        fire_hook(project)
        assert f"Checkout: {project.root}" in agent.call("check")


def test_hooks_decide_only_when_they_are_this_clients_and_agree(project, worktree, monkeypatch):
    def chosen():
        return Checkouts(project.root).choose({}).top

    session_checkouts.record(worktree.root, "parent", starting=True)
    assert chosen() == worktree.root

    with monkeypatch.context() as patch:
        patch.setattr(session_checkouts, "client_process", lambda: "another client")
        assert chosen() == project.root

    project.git("worktree", "add", "-q", "third")
    session_checkouts.record(project.root / "third", "child", subagent=True)
    assert chosen() == project.root


def test_paths_count_from_the_top_or_else_from_cwd(project, worktree):
    call = Checkouts(project.root).choose(
        {"cwd": str(worktree.root / "src"), "files": ["limits.py:1", "app.py::PORT"]}
    )

    assert call.arguments == {"files": [f"{worktree.root}/limits.py:1", f"{worktree.root}/src/app.py::PORT"]}
    with pytest.raises(GitmemError, match="different checkouts"):
        Checkouts(project.root).choose({"files": ["limits.py", f"{worktree.root}/limits.py"]})


def test_a_folder_of_several_repositories(project, tmp_path):
    other = Project.create(tmp_path / "other")
    checkouts = Checkouts(tmp_path)

    assert checkouts.choose({"cwd": "other"}).top == other.root
    assert checkouts.choose({"files": ["project/config.py"]}).top == project.root
    with pytest.raises(GitmemError) as refusal:
        checkouts.choose({})
    assert f"Pass cwd, such as one of {other.root}, {project.root}" in refusal.value.hint


def test_a_file_in_a_submodule_belongs_to_its_store(project, tmp_path):
    library = Project.create(tmp_path / "library")
    library.commit({"retry.py": "TRIES = 3\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor/lib")
    checkouts = Checkouts(project.root)

    inner = checkouts.choose({"file": "vendor/lib/retry.py"})
    assert inner.top == project.root / "vendor/lib" and str(inner.top) in inner.footer
    outer = checkouts.choose({"files": ["vendor/lib"]})
    assert (outer.top, outer.footer) == (project.root, "")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_only_the_sessions_folders_can_be_named(project, tmp_path, mode):
    opened, unrelated = Project.create(tmp_path / "opened"), Project.create(tmp_path / "unrelated")
    (project.root / "way-out").symlink_to(unrelated.root)

    async def roots(context):
        return ListRootsResult(roots=[Root(uri=opened.root.as_uri())])

    with project.mcp(mode=mode, list_roots_callback=roots) as agent:
        assert str(opened.root) in agent.call("check", cwd=str(opened.root))
        for cwd in (str(unrelated.root), "../unrelated", "way-out"):
            assert "outside this session's folders" in agent.call("check", cwd=cwd, error=True)
        assert "outside" in agent.call("context", paths=[f"{unrelated.root}/a.py"], error=True)
        assert "not a folder" in agent.call("check", cwd="nowhere", error=True)
    assert not (unrelated.root / ".git/gitmem").exists()


@pytest.mark.parametrize("place", ["../second", "inside"])
def test_a_second_jj_workspace_is_named_as_the_cause(project, place):
    # What `jj workspace add` leaves: no `.git`, and a file that points to the first workspace.
    project.write(
        {f"{place}/.jj/repo": str(project.root / ".jj/repo"), f"{place}/config.py": "TIMEOUT = 5\n"}
    )

    with pytest.raises(GitmemError, match="jj workspace"):
        project.open(place)
    with pytest.raises(GitmemError, match="jj workspace"):
        Checkouts(project.root).choose({"files": [f"{place}/config.py"]})
