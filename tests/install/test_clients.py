import json

import pytest

from gitmem.install import client_checks, clients, connection, ledger


def test_a_packaged_claude_desktop_gets_the_file_that_it_reads(project, home):
    (folder := home / "Packages/Claude_1/LocalCache/Roaming/Claude").mkdir(parents=True)
    assert clients.named("claude-desktop") in clients.installed()
    project.mem("connect", "claude-desktop", "--yes")
    assert "gitmem" in (folder / "claude_desktop_config.json").read_text()


@pytest.mark.parametrize("mine", [False, True])
def test_doctor_updates_an_earlier_releases_hooks_but_not_the_users_matcher(home, mine):
    claude, file = clients.named("claude-code"), home / ".claude/settings.json"
    ledger.apply(connection.wanted(claude, None, project=False))
    current, earlier = json.loads(file.read_text()), json.loads(file.read_text())
    del earlier["hooks"]["SubagentStart"], earlier["hooks"]["PostToolUseFailure"]
    earlier["hooks"]["PostToolUse"][0]["matcher"] = "Read" if mine else claude.hooks.former_matchers[0]
    file.write_text(json.dumps(earlier))

    check = client_checks._file_problem(claude, None, None, by_us=True)
    assert "out of date: hooks" in check.detail
    check.repair()
    if mine:
        current["hooks"]["PostToolUse"][0]["matcher"] = "Read"
    assert json.loads(file.read_text()) == current


def test_vs_code_and_copilot_cli_share_one_hook_file_until_both_have_left(project):
    for name in ("vscode", "copilot-cli"):
        ledger.apply(connection.wanted(clients.named(name), project.root, project=True))
    file = project.root / ".github/hooks/gitmem.json"
    (hook,) = json.loads(file.read_text())["hooks"]["PostToolUse"]
    assert hook["type"] == "command" and hook["command"].startswith("git mem hook")
    ledger.undo(lambda owner, root: owner == "vscode", write=True)
    assert file.exists()
    ledger.undo(lambda owner, root: True, write=True)
    assert not (project.root / ".github").exists()
