import json
import os
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.delivery.prompts import query_in
from gitmem_hooks import dialects
from gitmem_hooks.agent_events import answer
from support import Project

PATCH = (
    "*** Begin Patch\r\n*** Update File: a b.py\r\n*** Move to: c.py\r\n+*** Add File: no\r\n*** End Patch"
)
BLOCK = {"decision": "block", "reason": "Hi"}


def parse(**payload):
    return dialects.parse(json.dumps(payload).encode())


@pytest.mark.parametrize(
    ("name", "tool", "arguments", "action", "files"),
    [
        ("PostToolUse", "Read", {"file_path": "a b.py"}, "read", ["a b.py"]),
        ("PostToolUse", "NotebookEdit", {"notebook_path": "n.ipynb"}, "edit", ["n.ipynb"]),
        ("PostToolUse", "apply_patch", {"command": PATCH}, "edit", ["a b.py", "c.py"]),
        ("PostToolUse", "Bash", {"command": "sed -n '1,9p' \"a b.py\"|wc -l"}, "shell", ["a b.py"]),
        ("AfterTool", "replace", {"file_path": "x/../c.py"}, "edit", ["c.py"]),
        ("AfterTool", "read_many_files", {"include": ["a", "b"]}, "read", ["a", "b"]),
        ("postToolUse", "Write", {"path": "c.py"}, "edit", ["c.py"]),
        ("PostToolUse", "PowerShell", {"command": "Get-Content 'a b.py'"}, "shell", ["a b.py"]),
        ("PostToolUse", "read_file", {"filePath": "c.py"}, "read", ["c.py"]),
        ("PostToolUse", "create_file", {"filePath": "c.py"}, "edit", ["c.py"]),
        ("PostToolUse", "multi_replace_string_in_file", {"replacements": [{"filePath": "c"}]}, "edit", ["c"]),
        ("PostToolUse", "apply_patch", PATCH, "edit", ["a b.py", "c.py"]),
    ],
)
def test_finds_the_files_of_each_tool(tmp_path, name, tool, arguments, action, files):
    (tmp_path / "a b.py").touch()
    event = parse(hook_event_name=name, cwd=str(tmp_path), tool_name=tool, tool_input=arguments)
    assert (event.call.action, event.call.paths) == (action, tuple(str(tmp_path / file) for file in files))


@pytest.mark.parametrize(
    ("command", "fields", "failed"),
    [
        ("make", {"hook_event_name": "PostToolUseFailure", "error": "Exit code 2"}, True),
        ("make", {"hook_event_name": "postToolUseFailure", "error_message": "Timed out"}, True),
        ("make", {"hook_event_name": "PostToolUseFailure", "error": "Stopped", "is_interrupt": True}, False),
        ("make", {"hook_event_name": "postToolUseFailure", "failure_type": "permission_denied"}, False),
        ("make", {"tool_response": {"llmContent": "Output: no\nExit Code: 1\nProcess Group"}}, True),
        ("make", {"tool_result": {"text_result_for_llm": "no\n<completed with exit code 1>"}}, True),
        ("make", {"tool_result": {"text_result_for_llm": "0 errors\n<completed with exit code 0>"}}, False),
        ("make", {"tool_output": '{"exitCode":1,"stdout":"no"}'}, True),
        ("pytest | tail", {"tool_response": {"stdout": "FAILED test_a.py"}}, True),
        ("cd web && grep -r Error: .", {"tool_response": "a.py: except OSError: pass"}, False),
        ("git diff", {"tool_response": "+ except OSError:"}, False),
    ],
)
def test_tells_a_failed_command_in_each_clients_words(command, fields, failed):
    event = parse(**{"hook_event_name": "PostToolUse", "tool_input": {"command": command}} | fields)
    assert bool(event.call.failure) == failed


def test_copilots_subagent_keeps_one_identity_from_its_unnamed_start():
    ids = {"agent_id": "child", "parent_agent_id": "parent"}
    start = parse(sessionId="parent", agentName="explore", **ids)
    later = parse(hook_event_name="UserPromptSubmit", session_id="child", **ids)
    assert (start.moment, start.session, start.subagent) == ("subagent", later.session, later.subagent)


def context(name):
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": "Hi"}}


@pytest.mark.parametrize(
    ("name", "extra", "expected"),
    [
        ("SessionStart", {}, context("SessionStart")),
        ("AfterTool", {}, context("AfterTool")),
        ("sessionStart", {}, {"additional_context": "Hi"}),
        ("Stop", {}, context("Stop")),
        ("Stop", {"turn_id": "1"}, {"decision": "block", "reason": "Hi"}),
        ("AfterAgent", {}, {"decision": "deny", "reason": "Hi"}),
        ("stop", {}, {"followup_message": "Hi"}),
        ("PostToolUse", {"timestamp": "now"}, context("PostToolUse") | {"additionalContext": "Hi"}),
        ("Stop", {"timestamp": "now"}, BLOCK | {"hookSpecificOutput": {"hookEventName": "Stop", **BLOCK}}),
    ],
)
def test_replies_in_the_clients_format(name, extra, expected):
    assert json.loads(dialects.reply(parse(hook_event_name=name, **extra), "Hi")) == expected


def test_reads_cursors_fields_behind_a_byte_order_mark():
    payload = {"hook_event_name": "sessionStart", "conversation_id": "c", "workspace_roots": ["/w"]}
    event = dialects.parse(json.dumps(payload).encode("utf-8-sig"))
    assert (event.client, event.session, event.cwd) == ("cursor", "c", "/w")


def test_reads_the_drive_in_cursors_windows_paths():
    assert parse(hook_event_name="sessionStart", workspace_roots=["/c:/my project"]).cwd == "c:/my project"


KEYS = st.sampled_from(
    ["cwd", "tool_name", "tool_input", "command", "file_path", "workspace_roots", "status"]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dictionaries(KEYS, VALUES), st.binary(max_size=20))
def test_odd_fields_are_ignored_and_other_input_is_no_event(fields, noise):
    assert parse(hook_event_name="PostToolUse", **fields).moment == "tool"
    assert dialects.parse(noise) is None


def told(name, **fields):
    return answer(json.dumps({"hook_event_name": name, "session_id": "one", **fields}).encode())


def test_each_open_folder_gets_its_memories(project, memories, tmp_path):
    memories.remember("TIMEOUT is 30 seconds", files=["config.py"], on_command=["make clean"])
    roots = [str(Path.home()), str(Project.create(tmp_path / "first").root), str(project.root)]
    assert "1 memory" in told("sessionStart", workspace_roots=roots)
    shell = {"command": "cat config.py", "working_directory": str(project.root)}
    assert "TIMEOUT" in told("postToolUse", workspace_roots=roots, tool_input=shell, session_id="two")
    assert "deny" in told("preToolUse", workspace_roots=roots, tool_input=shell | {"command": "make clean"})


def test_a_shell_commands_file_is_not_guessed(project, memories):
    memories.remember("TIMEOUT is 30 seconds", files=["config.py"])

    def reads(line, **fields):
        event = {"cwd": str(project.root), "tool_input": {"command": line}, "session_id": str(uuid4())}
        return "TIMEOUT" in told("PostToolUse", **event, **fields)

    assert reads("cat config.py", turn_id="codex")
    project.commit({"web/config.py": "PORT = 80\n"})
    assert not reads("cat config.py", turn_id="codex")
    assert reads(f"cat '{project.root}/config.py'", turn_id="codex")
    assert reads("cat config.py") and not reads("cd web && cat config.py")


def test_gemini_is_briefed_after_a_clear_and_told_of_its_escapes(project, memories):
    project.mem("pin", memories.remember("Build with `make > log`").memory.id)
    gemini = {"cwd": str(project.root), "transcript_path": "/home/.gemini/chat.json"}
    assert told("SessionStart", source="clear", **gemini) == ""
    briefing = told("BeforeAgent", prompt="hi", **gemini)
    assert "make > log" in briefing and "angle brackets" in briefing


def test_geminis_shell_can_save_and_is_told_that_its_push_sent_nothing(project, tmp_path, monkeypatch):
    project.git("clone", "-q", "--bare", ".", str(tmp_path / "remote.git"))
    project.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    project.mem("init", "--yes")
    (Path.home() / ".gitconfig").write_text("[user]\nname = At Home\nemail = home@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GEMINI_CLI", "1")
    assert project.open().remember("Deploys need the VPN.").memory.author.startswith("At Home")
    push = {"cwd": str(project.root), "tool_input": {"command": "git push origin main"}}
    assert "git mem push" in told("AfterTool", **push)
    project.mem("push")
    assert told("AfterTool", **push) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\nThis is an automated background-task event.\n\n{}",
        "A background agent completed a task:\n{}\nFull transcript available at: /tmp/tasks/deploy.output",
        "{}\nRead the output file to retrieve the result: /tmp/tasks/deploy.output",
    ],
)
def test_a_task_notification_is_no_request(prompt):
    assert not query_in(prompt.format("<task-notification>\nDeploy staging\n</task-notification>"))
