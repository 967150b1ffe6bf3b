"""Each client's hook dialect: one event in, one reply out."""

import json
import os
from typing import Any, Literal, NamedTuple

from gitmem_hooks import tool_calls
from gitmem_hooks.payloads import native_path, text
from gitmem_hooks.tool_calls import ToolCall

Moment = Literal["start", "subagent", "compacting", "tool", "prompt", "stop"]

_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    "subagentstart": "subagent",
    "precompact": "compacting",
    "precompress": "compacting",
    "pretooluse": "tool",
    "posttooluse": "tool",
    "posttoolusefailure": "tool",
    "aftertool": "tool",
    "userpromptsubmit": "prompt",
    "beforeagent": "prompt",
    "stop": "stop",
    "afteragent": "stop",
}
_GEMINI_EVENTS = ("AfterTool", "BeforeAgent", "AfterAgent", "PreCompress")


class Event(NamedTuple):
    moment: Moment
    name: str
    client: str
    session: str
    subagent: str  # It belongs to the session, but has a context of its own.
    cwd: str
    call: ToolCall
    prompt: str
    transcript: str  # a file
    source: str  # why the session starts, or why it compacts
    continued: bool  # The agent is already running on because a hook asked it to.


def parse(raw: bytes) -> Event | None:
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
    cwd = native_path(text(payload, "cwd", "workspace_roots")) or os.getcwd()
    interrupted = text(payload, "status") in ("aborted", "error")
    return Event(
        moment,
        name,
        _client(payload, name),
        session=text(payload, "parent_agent_id", "conversation_id", "session_id", "sessionId"),
        subagent=text(payload, "agent_id"),
        cwd=cwd,
        call=tool_calls.parse(payload, name.lower(), cwd) if moment == "tool" else ToolCall(),
        prompt=text(payload, "prompt"),
        transcript=text(payload, "transcript_path"),
        source=text(payload, "source", "trigger"),
        continued=bool(payload.get("stop_hook_active") or payload.get("loop_count") or interrupted),
    )


def reply(event: Event, note: str) -> str:
    """The JSON that puts `note` before the agent."""
    if event.moment == "stop" and event.client != "claude-code":
        return json.dumps(_another_turn(event, note))
    if event.client == "cursor":
        return json.dumps({"additional_context": note})
    body: dict[str, object] = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": note}}
    if event.client in ("copilot-cli", "vscode"):
        body["additionalContext"] = (
            note  # Each reads one of the two, and their events are hard to tell apart.
        )
    return json.dumps(body)


def _another_turn(event: Event, note: str) -> dict[str, object]:
    if event.client == "cursor":
        return {"followup_message": note}
    body: dict[str, object] = {
        "decision": "deny" if event.client == "gemini-cli" else "block",
        "reason": note,
    }
    if event.client in ("copilot-cli", "vscode"):
        body["hookSpecificOutput"] = {"hookEventName": event.name, **body}
    return body


def _name(payload: dict[str, Any]) -> str:
    # Copilot CLI leaves this one event unnamed.
    starts_subagent = "agentName" in payload and "stopReason" not in payload
    return text(payload, "hook_event_name", "hookEventName") or ("SubagentStart" if starts_subagent else "")


def _client(payload: dict[str, Any], name: str) -> str:
    transcript = text(payload, "transcript_path").replace("\\", "/")
    if "cursor_version" in payload or name[0].islower():
        return "cursor"
    if name in _GEMINI_EVENTS or "/.gemini/" in transcript:
        return "gemini-cli"
    if "turn_id" in payload or "/rollout-" in transcript:
        return "codex"
    if "timestamp" in payload:
        return "copilot-cli" if "COPILOT_CLI" in os.environ or "tool_result" in payload else "vscode"
    return "claude-code"
