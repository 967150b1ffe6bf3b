"""Each client's hook dialect: one event in, one reply out."""

import json
import os
from typing import Any, Literal, NamedTuple

from gitmem_hooks import tool_calls
from gitmem_hooks.tool_calls import ToolCall, native_path, text, texts

Moment = Literal["start", "subagent", "compacting", "before", "tool", "prompt", "stop"]

_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    "subagentstart": "subagent",
    "precompact": "compacting",
    "precompress": "compacting",
    "pretooluse": "before",
    "beforetool": "before",
    "posttooluse": "tool",
    "posttoolusefailure": "tool",
    "aftertool": "tool",
    "userpromptsubmit": "prompt",
    "beforeagent": "prompt",
    "stop": "stop",
    "afteragent": "stop",
}
_GEMINI_EVENTS = ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "PreCompress")
# One reads a reply's fields bare and the other wrapped, and their events are hard to tell apart.
_COPILOTS = ("copilot-cli", "vscode")
_ESCAPED = "(Gemini CLI has escaped the angle brackets above as in HTML. They are plain characters.)"


class ClientEvent(NamedTuple):
    moment: Moment
    name: str
    client: str
    session: str
    subagent: str  # It belongs to the session, but has a context of its own.
    cwd: str
    roots: tuple[str, ...]  # An editor may have several folders open.
    call: ToolCall
    prompt: str
    transcript: str  # a file
    source: str  # why the session starts, or why it compacts
    continued: bool  # The agent is already running on because a hook asked it to.


def parse(raw: bytes) -> ClientEvent | None:
    """None for anything that is not an event we answer."""
    try:
        payload = json.loads(raw)
    except (ValueError, RecursionError):
        return None
    if not isinstance(payload, dict):
        return None
    name = _name(payload)
    moment = _MOMENTS.get(name.lower())
    if moment is None:
        return None
    roots = tuple(map(native_path, texts(payload.get("workspace_roots"))))
    cwd = native_path(text(payload, "cwd", "workspace_roots")) or os.getcwd()
    interrupted = text(payload, "status") in ("aborted", "error")
    return ClientEvent(
        moment,
        name,
        _client(payload, name),
        session=text(payload, "parent_agent_id", "conversation_id", "session_id", "sessionId"),
        subagent=text(payload, "agent_id"),
        cwd=cwd,
        roots=roots or (cwd,),
        call=tool_calls.parse(payload, name.lower(), cwd) if moment in ("before", "tool") else ToolCall(),
        prompt=text(payload, "prompt"),
        transcript=text(payload, "transcript_path"),
        source=text(payload, "source", "trigger"),
        continued=bool(payload.get("stop_hook_active") or payload.get("loop_count") or interrupted),
    )


def reply(event: ClientEvent, message: str) -> str:
    """The JSON that puts `message` before the agent. Before a tool runs, that takes a refusal."""
    if event.moment == "before":
        return _refusal(event, message)
    if event.moment == "stop" and event.client != "claude-code":
        return _another_turn(event, message)
    if event.client == "cursor":
        return json.dumps({"additional_context": message})
    if event.client == "gemini-cli" and ("<" in message or ">" in message):
        message += "\n" + _ESCAPED
    return _wrapped(event, {"additionalContext": message})


def _refusal(event: ClientEvent, reason: str) -> str:
    """Never "allow", which would skip the user's own permission prompt."""
    if event.client == "cursor":
        return json.dumps({"permission": "deny", "agent_message": reason, "user_message": reason})
    if event.client == "gemini-cli":
        return json.dumps({"decision": "deny", "reason": reason})
    return _wrapped(event, {"permissionDecision": "deny", "permissionDecisionReason": reason})


def _another_turn(event: ClientEvent, message: str) -> str:
    if event.client == "cursor":
        return json.dumps({"followup_message": message})
    fields = {"decision": "deny" if event.client == "gemini-cli" else "block", "reason": message}
    return _wrapped(event, fields) if event.client in _COPILOTS else json.dumps(fields)


def _wrapped(event: ClientEvent, fields: dict[str, str]) -> str:
    bare = fields if event.client in _COPILOTS else {}
    return json.dumps({**bare, "hookSpecificOutput": {"hookEventName": event.name, **fields}})


def _name(payload: dict[str, Any]) -> str:
    # Copilot CLI leaves this one event unnamed.
    starts_subagent = "agentName" in payload and "stopReason" not in payload
    return text(payload, "hook_event_name", "hookEventName") or ("SubagentStart" if starts_subagent else "")


def _client(payload: dict[str, Any], name: str) -> str:
    transcript = text(payload, "transcript_path").replace("\\", "/")
    if payload.get("client") == "opencode":  # Our own plugin says so.
        return "opencode"
    if "cursor_version" in payload or name[0].islower():
        return "cursor"
    if name in _GEMINI_EVENTS or "/.gemini/" in transcript:
        return "gemini-cli"
    if "turn_id" in payload or "/rollout-" in transcript:
        return "codex"
    if "timestamp" in payload:
        return "copilot-cli" if "COPILOT_CLI" in os.environ or "tool_result" in payload else "vscode"
    return "claude-code"
