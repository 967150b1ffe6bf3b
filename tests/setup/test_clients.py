import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from gitmem.setup import client_checks, clients, connection, ledger


def test_a_packaged_claude_desktop_gets_the_file_that_it_reads(project, home):
    (folder := home / "Packages/Claude_1/LocalCache/Roaming/Claude").mkdir(parents=True)
    assert clients.named("claude-desktop") in clients.installed()
    project.mem("connect", "claude-desktop", "--yes")
    assert "gitmem" in (folder / "claude_desktop_config.json").read_text()


def test_doctor_adds_missing_hooks_and_leaves_the_users_matcher(home):
    claude, file = clients.named("claude-code"), home / ".claude/settings.json"
    ledger.apply(connection.wanted(claude, None, project=False))
    current, earlier = json.loads(file.read_text()), json.loads(file.read_text())
    del earlier["hooks"]["SubagentStart"], earlier["hooks"]["PostToolUseFailure"]
    earlier["hooks"]["PostToolUse"][0]["matcher"] = "Read"
    file.write_text(json.dumps(earlier))

    check = client_checks._file_problem(claude, None, None, by_us=True)
    assert "out of date: hooks" in check.detail
    check.repair()
    current["hooks"]["PostToolUse"][0]["matcher"] = "Read"
    assert json.loads(file.read_text()) == current


def test_vs_code_and_copilot_cli_share_one_hook_file_until_both_have_left(project):
    for name in ("vscode", "copilot-cli"):
        ledger.apply(connection.wanted(clients.named(name), project.root, project=True))
    file = project.root / ".github/hooks/gitmem.json"
    (hook,) = json.loads(file.read_text())["hooks"]["PostToolUse"]
    assert hook["type"] == "command" and hook["command"].startswith(connection.HOOK_COMMAND)
    ledger.undo(lambda owner, root: owner == "vscode", write=True)
    assert file.exists()
    ledger.undo(lambda owner, root: True, write=True)
    assert not (project.root / ".github").exists()


def test_a_users_hook_runs_under_a_desktop_apps_path(project):
    command = connection.hook_command(clients.named("codex").hooks, project=False)
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(project.root)})
    project.open().remember("Deploys need the VPN.")
    env = {**os.environ, "PATH": os.path.dirname(shutil.which("git"))}
    shell = shutil.which("sh")
    done = subprocess.run([shell, "-c", command], input=event, env=env, capture_output=True, text=True)
    assert "1 memory" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("command", "is_renewed"),
    [
        ("git mem hook", True),
        ("PATH=\"$PATH\":'/gone for good' git mem hook", True),
        ("git mem hook ; exit 0", True),
        ('PATH="$PATH":/usr/bin git mem hook', True),
        (f'PATH="$PATH":/gone {connection.HOOK_COMMAND}', True),
        ("nice git mem hook", False),
    ],
)
def test_an_earlier_hook_command_is_renewed_and_the_users_own_stays(command, is_renewed):
    cursor = clients.named("cursor")
    wanted = connection.wanted(cursor, None, project=False)
    ledger.apply(wanted)
    file = clients.locate(cursor.user.hooks)
    current = file.read_text()
    earlier = current.replace(
        json.dumps(connection.hook_command(cursor.hooks, project=False)), json.dumps(command)
    )
    file.write_text(earlier)
    ledger.apply(wanted)
    assert earlier != current and file.read_text() == (current if is_renewed else earlier)


def test_codex_passes_on_each_variable_that_gitmem_reads_also_in_an_earlier_entry():
    source = "".join(file.read_text("utf-8") for file in Path(clients.__file__).parents[1].rglob("*.py"))
    assert set(re.findall(r'"((?:GITMEM|HF)_[A-Z_]+)"', source)) - {"GITMEM_URL"} <= set(clients.VARIABLES)
    codex = clients.named("codex")
    file = connection.servers_file(codex, None)
    file.parent.mkdir(parents=True)
    file.write_text(
        '[mcp_servers.gitmem]\ncommand = "git-mem"\nargs = ["mcp"]\nenv_vars = ["MINE", "HF_HOME"]\n'
    )
    ledger.apply(connection.wanted(codex, None, project=False))
    assert sorted(connection.configured_server(codex, None)["env_vars"]) == sorted(
        ["MINE", *clients.VARIABLES]
    )
