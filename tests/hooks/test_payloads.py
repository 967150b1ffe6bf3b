"""Whatever a client sends, the hook exits 0 and prints either nothing or a reply in that client's format."""

import contextlib
import io
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem import Draft
from gitmem_hooks import dialects
from gitmem_hooks.entry import main

NAMES = [
    *("SessionStart", "PreCompact", "PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"),
    *(
        "AfterTool",
        "BeforeAgent",
        "AfterAgent",
        "PreCompress",
        "sessionStart",
        "postToolUse",
        "stop",
        "Other",
    ),
]
ODD = ["", ".", "..", "/", "\0", "\ud800", "a\nb", "x" * 300, "config.py/x", "*", ":(glob)*", "../config.py"]
texts = st.sampled_from(ODD) | st.text(max_size=20)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


def mostly(*usual):
    return st.integers(0, 3).flatmap(lambda n: st.sampled_from(usual) if n else values)


def events(root):
    commands = (
        "cat config.py",
        "*** Begin Patch\n*** Update File: config.py\n",
        ["sh", "-c", "cat 'config.py"],
    )
    arguments = st.fixed_dictionaries(
        {"file_path": mostly("config.py", f"{root}/config.py", *ODD)},
        optional={"command": mostly(*commands), "workdir": mostly(".", *ODD), "paths": values},
    )
    return st.fixed_dictionaries(
        {
            "hook_event_name": mostly(*NAMES, *["PostToolUse"] * 8),
            "cwd": mostly(str(root)),
            "session_id": st.uuids().map(str) | values,
            "tool_input": arguments | mostly(*({"command": command} for command in commands)),
        },
        optional={
            "tool_name": mostly("Read", "Edit", "Bash", "apply_patch"),
            "prompt": mostly("What is the timeout?", *ODD),
            **dict.fromkeys(
                ("source", "agent_id", "workspace_roots", "transcript_path", "loop_count"), values
            ),
        },
    )


def hook(raw):
    out, err = io.StringIO(), io.StringIO()
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        assert main([]) == 0
    assert err.getvalue() == ""
    return out.getvalue()


def test_any_event_gets_silence_or_a_reply_within_the_budget(project, memories):
    memories.remember_batch([Draft(f"TIMEOUT is 30, fact {n}", files=["config.py"]) for n in range(40)])
    project.git("config", "gitmem.promptRecall", "true")
    project.git("config", "gitmem.saveReminder", "true")
    replies = []

    @settings(max_examples=150)
    @given(events(project.root))
    def check(event):
        if printed := hook(json.dumps(event).encode()):
            reply = json.loads(printed)
            reply = reply.get("hookSpecificOutput", reply)
            (key,) = reply.keys() & {"additionalContext", "additional_context", "reason", "followup_message"}
            for part in reply[key].split("\n\n"):
                assert len(part.encode()) <= 3 * (800 if part.startswith("gitmem has") else 300)
            replies.append(reply[key])

    check()
    assert sum("TIMEOUT is 30" in reply for reply in replies) > 5
    assert project.git("status", "--porcelain") == ""


@given(st.binary() | values.map(lambda value: json.dumps(value).encode()))
def test_what_is_not_an_event_gets_silence(raw):
    assert hook(raw) == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_event_reads_the_same_as_windows_shells_pass_it_on(encoding):
    text = json.dumps({"hook_event_name": "Stop", "cwd": "/é"}, indent=1, ensure_ascii=False)
    assert dialects.parse(text.replace("\n", "\r\n").encode(encoding)) == dialects.parse(text.encode())
    assert dialects.parse(text.encode()).cwd == "/é"
