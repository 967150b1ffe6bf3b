"""Connecting and disconnecting, on files as people really save them."""

import json
import os
import tomllib

import pytest

from gitmem.git import user_files
from gitmem.setup import clients, connection, jsonc, ledger
from gitmem.util.places import user_data_dir

JSON_FILES = {
    "missing": None,
    "empty": "",
    "bare": "{ }",
    "comment only": "// nothing yet",
    "compact": '{"theme":"dark"}',
    "empty sections": '{\n  "mcpServers": {},\n  "theme": "é",\n  "hooks": {\n  }\n}\n',
    "windows": '\ufeff{\r\n\t// mine\r\n\t"mcpServers": {\r\n\t\t"db": {}, // local\r\n\t},\r\n}',
    "own hooks": '{\n    "hooks": {\n        "SessionStart": [{"hooks": [{"command": "hi"}]}]\n    }\n}\n',
    "null section": '{"mcpServers": null}',
    "moved program": '{"mcpServers": {"gitmem": {"command": "/gone/git-mem", "args": ["mcp"], "env": {}}}}',
}
TOML_FILES = {
    "missing": None,
    "no final newline": 'model = "o" # fast',
    "windows": '\ufeff[mcp_servers.db]\r\ncommand = "db"\r\n\r\n# Looks\r\n[tui]\r\ntheme = "dark"\r\n',
    "inline": 'mcp_servers = { db = { command = "db" } }\n',
    "dotted": 'mcp_servers.db.command = "db"\n[tui]\n',
    "empty table": "[mcp_servers]\n",
    "moved program": '[mcp_servers.gitmem]\ncommand = "/gone/git-mem" # mine\nargs = ["mcp"]\n',
}


def connect(name, root=None):
    return ledger.apply(connection.wanted(clients.named(name), root, project=root is not None))


def disconnect(name=None):
    return ledger.undo(lambda owner, root: name in (None, owner), write=True)


def given(path, text):
    if text is not None:
        user_files.write(path, text)
    return path


def assert_connected(name):
    wanted = connection.wanted(clients.named(name), None, project=False)
    assert {change.action for change in ledger.plan(wanted)} == {"unchanged"}
    assert connection.program() in str(connection.configured_server(clients.named(name), None)).replace(
        "\\\\", "\\"
    )


def assert_comes_back(client, path, text):
    given(path, text)

    connect(client)
    assert_connected(client)
    disconnect()

    assert user_files.read(path) == text


@pytest.mark.parametrize("case", JSON_FILES)
def test_json_comes_back_byte_for_byte(home, case):
    assert_comes_back("gemini-cli", home / ".gemini/settings.json", JSON_FILES[case])


@pytest.mark.parametrize("case", TOML_FILES)
def test_toml_comes_back_byte_for_byte(home, case):
    assert_comes_back("codex", home / ".codex/config.toml", TOML_FILES[case])


def test_comments_and_line_ends_survive_connecting(home):
    path = given(home / ".gemini/settings.json", JSON_FILES["windows"])

    connect("gemini-cli")

    text = user_files.read(path)
    assert text.startswith('\ufeff{\r\n\t// mine\r\n\t"mcpServers": {\r\n\t\t"db": {}, // local\r\n')
    assert "\n" not in text.replace("\r\n", "")


@pytest.mark.parametrize("client", clients.CLIENTS, ids=lambda client: client.name)
def test_nothing_is_left_in_a_project(client, tmp_path):
    if not client.project:
        with pytest.raises(connection.InputError):
            connect(client.name, tmp_path)
        return
    (root := tmp_path / "empty").mkdir()

    changes = connect(client.name, root)

    assert {change.action for change in changes} == {"create"}
    assert not any(connection.program() in change.path.read_text() for change in changes)
    disconnect()
    assert list(root.iterdir()) == []


def test_what_the_user_added_meanwhile_stays(home):
    connect("claude-code")
    path = home / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    path.write_text(json.dumps({**settings, "model": "large"}, indent=4))

    connect("claude-code")
    disconnect()

    expected = {"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}, "model": "large"}
    assert path.read_text() == json.dumps(expected, indent=4)
    assert not (home / ".claude.json").exists()


def test_a_table_added_below_ours_keeps_its_comment(home):
    path = given(home / ".codex/config.toml", 'model = "o"\n')
    connect("codex")
    later = '\n# Looks\n[tui]\ntheme = "dark"\n'
    user_files.write(path, user_files.read(path) + '\n[mcp_servers.gitmem.env]\nA = "1"\n' + later)

    disconnect()

    assert user_files.read(path) == 'model = "o"\n' + later


def test_cursor_keeps_its_version_once_the_user_has_hooks(home):
    connect("cursor")
    path = home / ".cursor/hooks.json"
    user_files.write(path, jsonc.put(user_files.read(path), ("hooks", "stop", 1), {"command": "say done"}))

    disconnect()

    assert json.loads(path.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "say done"}]}}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'{\n"a": 1\n"b": 2}', "line 3"),
        (b"[]", "JSON object"),
        (b'{"mcpServers": []}', "not an object"),
        (b'{"hooks": {"SessionStart": {}}}', "not a list"),
        (b'{"mcpServers": {"gitmem": {"command": "npx", "args": ["other"]}}}', "another program"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone_and_named(home, content, reason):
    path = given(home / ".gemini/settings.json", "")
    path.write_bytes(content)

    change = connect("gemini-cli")[0]

    assert (change.path, change.action) == (path, "skipped")
    assert reason in change.reason
    assert path.read_bytes() == content


def test_undo_waits_for_a_broken_file_to_be_mended(home):
    path = given(home / ".codex/config.toml", 'model = "o"\n')
    connect("codex")
    working = user_files.read(path)
    user_files.write(path, working + "[")

    assert disconnect()[0].action == "skipped"
    user_files.write(path, working)
    disconnect()

    assert tomllib.loads(user_files.read(path)) == {"model": "o"}


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and file modes")
def test_a_linked_file_stays_linked_and_keeps_its_mode(home):
    real = given(home / "dotfiles/claude.json", '{"apiKey": "hunter2"}\n')
    real.chmod(0o640)
    (home / ".claude.json").symlink_to(real)

    connect("claude-code")
    assert "gitmem" in real.read_text()
    assert "hunter2" not in (user_data_dir() / ledger.STATE).read_text()
    disconnect()

    assert (home / ".claude.json").is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ('{"apiKey": "hunter2"}\n', 0o640)


def test_an_edited_skill_is_neither_overwritten_nor_deleted(home):
    connect("claude-code")
    skill = given(home / ".claude/skills/gitmem/SKILL.md", "My rules\n")

    assert connect("claude-code")[-1].action == "kept"
    disconnect()

    assert skill.read_text() == "My rules\n"


def test_an_unedited_skill_is_upgraded(home):
    path = home / "SKILL.md"
    for text in ("old\n", "new\n"):
        ledger.apply([ledger.Wanted(path, "codex", "skill", text=text)])

    assert path.read_text() == "new\n"


def test_a_shared_skill_goes_with_its_last_client(home):
    connect("codex")
    connect("gemini-cli")

    disconnect("codex")
    assert (home / ".agents/skills/gitmem/SKILL.md").exists()
    disconnect("gemini-cli")
    assert not (home / ".agents").exists()


def test_antigravity_alone_is_not_taken_for_gemini_cli(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (home / ".gemini/antigravity").mkdir(parents=True)

    assert [client.name for client in clients.installed()] == ["antigravity"]
