"""setup, connect and uninstall, run as a user would."""

import json
import os
import shutil
import subprocess

import pytest

from gitmem.git import user_files
from gitmem.setup import clients
from support import Project

USERS_FILES = {
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {}\n}',
    ".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}\n',
    ".cursor/mcp.json": '\ufeff{\r\n  // mine\r\n  "mcpServers": {"db": {"command": "db"},},\r\n}\r\n',
    ".codex/config.toml": '# mine\nmodel = "o"',
    ".gemini/settings.json": "",
    ".gemini/config/mcp_config.json": "",
    ".config/opencode/opencode.jsonc": '{\n\t"theme": "dark" // easy on the eyes\n}\n',
}


def snapshot(*folders):
    """Every file's bytes and mode, and every folder."""
    return {
        path: (path.is_file() and path.read_bytes(), path.stat().st_mode)
        for folder in folders
        for path in folder.rglob("*")
    }


@pytest.fixture
def clone(project, tmp_path):
    """A clone with a remote, notes, a hook of the user's own and a hand-written git config."""
    project.commit({"AGENTS.md": "# Rules\n\n- Run the tests with `make check` before you push.\n"})
    clone = project.clone(tmp_path / "clone")
    clone.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 0\n", ".git/info/attributes": "*.png binary"})
    (clone.root / ".git/hooks/pre-commit").chmod(0o755)
    with (clone.root / ".git/config").open("a") as config:
        config.write("# mine\n[alias]\n  st = status\n")
    return clone


@pytest.fixture
def every_client(home):
    for name, text in USERS_FILES.items():
        user_files.write(home / name, text)
    for folder in ("{apps}/Code/User", "{apps}/Claude", "{home}/.kiro"):
        clients.locate(folder).mkdir(parents=True)
    user_files.write(clients.locate("{copilot}/config.json"), "{}\n")


@pytest.mark.parametrize("flags", [(), ("--project",)])
def test_setup_then_uninstall_leaves_everything_as_it_was(clone, home, every_client, flags):
    before = snapshot(home, clone.root)

    done = clone.json("setup", "--yes", *flags)
    assert len(done["clients"]) == len(clients.CLIENTS) - len(flags)
    assert {change["action"] for change in done["changes"]} <= {"create", "edit", "unchanged"}
    assert "git mem hook" in ((clone.root if flags else home) / ".claude/settings.json").read_text()
    assert any("git mem import" in step and "AGENTS.md" in step for step in done["next_steps"])
    assert "refs/gitmem" in clone.git("config", "--get-all", "remote.origin.fetch")
    assert flags or clone.git("status", "--porcelain") == ""
    again = clone.json("setup", "--yes", *flags)
    assert (again["steps"], {change["action"] for change in again["changes"]}) == ([], {"unchanged"})
    clone.mem("uninstall", "--yes")

    assert snapshot(home, clone.root) == before


def test_using_the_model_leaves_nothing_in_the_home_folder(project, home, monkeypatch):
    """Left to itself, onnxruntime keeps a device id there and reports its use."""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    before = snapshot(home)

    project.json("remember", "--batch", "-", input='{"text": "Deploys need the VPN."}')

    assert snapshot(home) == before


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_in_a_terminal_setup_asks_and_then_offers_the_notes(clone):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\ny\nn\n")

    subprocess.run(["git", "mem", "setup"], cwd=clone.root, stdin=terminal, check=True, timeout=120)

    os.close(keyboard)
    os.close(terminal)
    assert "make check" in clone.open().list()[0].text


def test_nothing_changes_without_consent(project, home, every_client):
    before = snapshot(home, project.root)

    for command in (["setup"], ["connect", "codex"], ["uninstall"]):
        assert "--yes" in project.mem(*command, code=2).stderr
    assert "config.toml" in project.mem("setup", "--dry-run").stdout

    # Planning reads the memories, and any read may leave a cache.
    shutil.rmtree(project.root / ".git/gitmem", ignore_errors=True)
    assert snapshot(home, project.root) == before


def test_memories_outlive_uninstall_unless_told_otherwise(project):
    memories = project.open()
    for scope in ("team", "private"):
        memories.remember(f"A {scope} fact.", scope=scope)
    memories.close()
    start = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project.root)}
    project.mem("hook", input=json.dumps(start))
    records = [project.root / ".git/gitmem" / name for name in ("told", "cache")]
    assert all(record.exists() for record in records)

    project.mem("uninstall", "--yes")
    assert not any(record.exists() for record in records)
    assert [memory["written_here"] for memory in project.json("list")["memories"]] == [True, True]
    project.mem("uninstall", "--yes", "--delete-memories")
    assert project.json("list")["memories"] == []


def test_deleting_the_memories_leaves_no_setting_on_a_branch(project):
    config = project.root / ".git/config"
    project.mem("sync")
    project.git("add", "--all")
    project.git("commit", "-m", "Start review")
    project.git("switch", "-c", "Topic/one")
    project.mem("remember", "Releases are cut on Fridays.")
    assert "gitmemplace" in config.read_text()

    project.mem("uninstall", "--yes", "--delete-memories")

    assert "gitmem" not in config.read_text() and "Topic/one" not in config.read_text()


def test_clients_stay_connected_until_the_last_repository_is_left(project, home, tmp_path):
    other = project.clone(tmp_path / "other")
    for repository in (project, other):
        repository.mem("setup", "codex", "--yes")

    assert project.json("uninstall", "--yes")["remaining"] == [str(other.root)]
    assert (home / ".codex/config.toml").exists()
    project.mem("uninstall", "--yes", "--all-projects")
    assert not (home / ".codex").exists()
    assert "gitmem" not in (other.root / ".git/config").read_text()


def test_setup_works_outside_a_repository_and_without_the_model(home, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(home / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    said = Project(home).mem("setup", "Claude Code", "--yes").stdout

    assert "words only" in said and "inside each repository" in said
    assert "gitmem" in json.loads((home / ".claude.json").read_text())["mcpServers"]


def test_setup_leaves_claude_code_to_the_plugin(project, home):
    user_files.write(home / ".claude/settings.json", '{"enabledPlugins": {"gitmem@gitmem": true}}')

    project.mem("setup", "--yes")

    assert not (home / ".claude.json").exists()


def test_connect_fails_and_names_a_broken_file(project, home):
    user_files.write(home / ".cursor/mcp.json", "{oops")

    assert "mcp.json was left alone" in project.mem("connect", "cursor", "--yes", code=2).stderr


def test_an_entry_that_a_teammate_committed_is_left_and_named(project):
    project.commit({".mcp.json": project.mem("connect", "claude-code", "--project", "--print").stdout})
    project.mem("connect", "claude-code", "--project", "--yes")

    assert "did not add" in project.mem("connect", "claude-code", "--project", "--remove", "--yes").stdout
    assert project.git("status", "--porcelain") == ""


def test_any_other_client_gets_an_entry_to_paste(project):
    entry = project.json("connect", "some-editor", "--print")["mcpServers"]["gitmem"]

    assert os.path.isabs(entry["command"]) and entry["args"] == ["mcp"]


def test_a_project_whose_folder_is_gone_can_be_removed(project, tmp_path):
    other = project.clone(tmp_path / "other")
    project.mem("projects", "add", other.root)
    shutil.move(other.root, tmp_path / "moved")

    assert "(gone)" in project.mem("projects", "list").stdout
    project.mem("projects", "remove", "other")
    assert project.json("projects", "list") == {"projects": []}
