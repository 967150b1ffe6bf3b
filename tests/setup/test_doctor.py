import json
import os
import sys

from gitmem.git import user_files
from gitmem.setup import checks, client_checks, clients, connection, doctor, ledger
from gitmem_cli.commands.doctor import missing_hooks
from gitmem_hooks import installer
from sharing.team import Clone


def findings(project, *flags, code=0):
    return {check["name"]: check for check in project.json("doctor", *flags, code=code)["checks"]}


def test_fix_mends_the_hooks_the_cache_and_a_moved_program(project, home):
    project.mem("setup", "claude-code", "--yes")
    project.mem("remember", "Deploys need the VPN.")
    next((project.root / ".git/gitmem/cache").glob("*.sqlite")).write_bytes(b"not a database" * 500)
    user_files.write(
        home / ".claude.json", '{"mcpServers": {"gitmem": {"command": "/gone/git-mem", "args": ["mcp"]}}}'
    )
    broken = ["cache", "claude-code"]
    if (hook := project.root / ".git/hooks/pre-push").exists():  # Later gits hold hooks in their config.
        hook.unlink()
        broken.append("git hooks")

    found = findings(project, code=1)
    assert all(found[name]["status"] == "fault" and found[name]["fix"] for name in broken)
    found = findings(project, "--fix")
    assert {name: found[name]["status"] for name in broken} == dict.fromkeys(broken, "fixed")
    assert connection.configured_server(clients.named("claude-code"), None)["command"] == connection.program()


def test_a_lost_object_is_a_fault(project, memories):
    memories.remember("Deploys need the VPN.")
    (project.root / ".git/refs/gitmem/memory").write_text("1" * 40 + "\n")

    assert [check.status for check in doctor.refs(memories._workspace)] == ["fault"]


def test_the_remote_from_before_init_until_it_is_gone(project, tmp_path):
    project.open().remember("Deploys need the VPN.")
    memories = project.clone(tmp_path / "clone").open()

    def verdict():
        check = doctor.remote(memories._workspace)
        return check.status, check.fix

    assert verdict() == ("warning", "git mem init")
    Clone(memories.root).init()
    assert verdict() == ("ok", None)
    project.git("update-ref", "-d", "refs/gitmem/memory")
    assert verdict() == ("warning", "git mem push")
    (project.root / ".git/HEAD").unlink()
    assert "network" in verdict()[1]


def test_a_file_of_review_that_cannot_be_read_is_named(project):
    project.mem("sync")
    project.write({".gitmem/empty.txt": ""})
    assert ".gitmem/empty.txt" in findings(project, code=1)["review"]["detail"]


def test_our_server_is_started_but_never_a_command_from_the_projects_file(project):
    entry = {"command": sys.executable, "args": ["-c", "open('ran', 'w') # git-mem mcp"]}
    project.write({"opencode.json": json.dumps({"mcp": {"gitmem": entry}})})
    project.mem("connect", "opencode", "--project", "--yes")

    found = findings(project)

    assert [found[name]["status"] for name in ("server", "remote", "delivery")] == ["ok"] * 3
    assert found["git hooks"]["fix"] == "git mem init"
    assert "not tried" in found["opencode"]["detail"]
    assert not (project.root / "ran").exists()


def test_a_setting_that_silences_the_hooks_is_named_unless_the_project_lifts_it(project, home):
    claude = clients.named("claude-code")
    user_files.write(home / ".claude/settings.json", '{"disableAllHooks": true}')
    assert connection.hooks_silenced(claude, project.root).startswith("disableAllHooks in")

    project.write({".claude/settings.json": '{"disableAllHooks": false}'})
    assert connection.hooks_silenced(claude, project.root) is None

    project.write({".github/copilot/settings.json": '{"disableAllHooks": true}'})
    assert connection.hooks_silenced(clients.named("copilot-cli"), project.root).endswith("settings.json")


def test_a_server_that_dies_is_quoted(tmp_path):
    command = (sys.executable, "-c", "raise SystemExit('no numpy')")
    assert client_checks.start_fault(command, tmp_path, ()) == "no numpy"


def test_a_purge_leaves_a_healthy_cache(project, memories):
    project.mem("purge", memories.remember("Deploys need the VPN.").memory.id, "--yes")

    assert findings(project)["cache"]["status"] == "ok"


def test_a_client_that_starts_another_installation_is_pointed_at_this_one(project, home, monkeypatch):
    user_files.write(old := home / "old/bin/git-mem", "#!/bin/sh\n", executable=True)
    with monkeypatch.context() as earlier:
        earlier.setattr(connection, "program", lambda: str(old))
        for name in ("claude-code", "opencode"):
            ledger.apply(connection.wanted(clients.named(name), None, project=False))
    servers = home / ".claude.json"
    servers.write_text(servers.read_text().replace('"mcp"', '"mcp", "--tools", "lab"'))

    for name in ("claude-code", "opencode"):
        check = client_checks._file_problem(clients.named(name), None, None, by_us=True)
        assert check.status == "fault" and f"another installation of gitmem, {old}" in check.detail
        check.repair()
        assert client_checks._file_problem(clients.named(name), None, None, by_us=True) is None
    assert json.loads(servers.read_text())["mcpServers"]["gitmem"]["args"] == ["mcp", "--tools", "lab"]
    settings = (
        *home.glob(".claude*.json"),
        *home.glob(".claude/*.json"),
        *home.glob(".config/opencode/**/*.*"),
    )
    assert [file for file in settings if str(old.parent) in file.read_text()] == []

    monkeypatch.setenv("PATH", f"{old.parent}:{os.environ['PATH']}")
    assert checks.path().status == "fault"


def test_status_says_which_hooks_are_missing(project, home):
    project.open().remember("Deploys need the VPN.")
    assert "git hooks are not installed" in project.mem("status").stdout
    installer.install(project.root)
    ledger.apply(connection.wanted(clients.named("claude-code"), None, project=False))
    assert missing_hooks(project.root) == []

    project.git("config", "alias.mem", '!cd "./$GIT_PREFIX" && /old/bin/git-mem')
    (home / ".claude/settings.json").write_text("{}")
    git, client = missing_hooks(project.root)
    assert "git hooks" in git and "claude-code" in client
