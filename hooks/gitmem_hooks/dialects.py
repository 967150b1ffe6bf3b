"""The hook dialects of Claude Code, Codex, Gemini CLI and Cursor: one event in, one reply out."""

import json
import os
import re
from typing import Any, Literal, NamedTuple

Moment = Literal["start", "compacting", "file", "prompt", "stop"]
Action = Literal["read", "edit", "shell"]

_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    "precompact": "compacting",
    "precompress": "compacting",
    "pretooluse": "file",
    "posttooluse": "file",
    "aftertool": "file",
    "userpromptsubmit": "prompt",
    "beforeagent": "prompt",
    "stop": "stop",
    "afteragent": "stop",
}
_GEMINI_EVENTS = ("AfterTool", "BeforeAgent", "AfterAgent", "PreCompress")
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "target_file", "path", "paths", "include")
_EDITING_TOOLS = ("edit", "write", "replace", "patch", "delete")
_PATCH_HEADER = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
_SHELL_WORD = r""""([^"\n]+)"|'([^'\n]+)'|([^\s"'|&;<>()=`]+)"""
_MOST_SHELL_WORDS = 200


class Event(NamedTuple):
    moment: Moment
    name: str
    client: str
    session: str
    cwd: str
    paths: tuple[str, ...] = ()
    """Absolute. From a shell command they are guesses: any word that names a file."""
    action: Action = "read"
    prompt: str = ""
    source: str = ""
    """Why the session starts, or why it compacts."""
    continued: bool = False
    """The agent is already running on because a hook asked it to."""


def parse(raw: bytes) -> Event | None:
    """None for anything that is not an event we answer."""
    try:
        payload = json.loads(raw)
    except (ValueError, RecursionError):
        return None
    if not isinstance(payload, dict):
        return None
    name = _text(payload, "hook_event_name")
    moment = _MOMENTS.get(name.lower())
    if moment is None:
        return None
    cwd = _native(_text(payload, "cwd", "workspace_roots")) or os.getcwd()
    session = _text(payload, "conversation_id", "session_id")
    # A subagent shares its parent's session id, but not its context.
    if _text(payload, "agent_id"):
        session += f"/{_text(payload, 'agent_id')}"
    event = Event(
        moment,
        name,
        _client(payload, name),
        session,
        cwd,
        prompt=_text(payload, "prompt"),
        source=_text(payload, "source", "trigger"),
        continued=bool(payload.get("stop_hook_active") or payload.get("loop_count"))
        or _text(payload, "status") in ("aborted", "error"),
    )
    return _with_tool(event, payload) if moment == "file" else event


def reply(event: Event, text: str) -> str:
    """The JSON that puts `text` before the agent."""
    body: dict[str, object]
    if event.client == "cursor":
        body = {"followup_message" if event.moment == "stop" else "additional_context": text}
    elif event.moment == "stop" and event.client != "claude-code":
        body = {"decision": "deny" if event.client == "gemini-cli" else "block", "reason": text}
    else:
        body = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}
    return json.dumps(body)


def _client(payload: dict[str, Any], name: str) -> str:
    transcript = _text(payload, "transcript_path").replace("\\", "/")
    if "cursor_version" in payload or name[0].islower():
        return "cursor"
    if name in _GEMINI_EVENTS or "/.gemini/" in transcript:
        return "gemini-cli"
    if "turn_id" in payload or "/rollout-" in transcript:
        return "codex"
    return "claude-code"


def _with_tool(event: Event, payload: dict[str, Any]) -> Event:
    arguments = payload.get("tool_input")
    if not isinstance(arguments, dict):
        return event
    folder = os.path.join(event.cwd, _text(arguments, "workdir", "dir_path"))
    action, paths = _action(_text(payload, "tool_name").lower(), arguments, folder)
    if event.name.lower() == "pretooluse":
        action = "read"  # Nothing has changed yet.
    absolute = (os.path.normpath(os.path.join(folder, _native(path))) for path in paths if "\0" not in path)
    return event._replace(action=action, paths=tuple(dict.fromkeys(absolute)))


def _action(tool: str, arguments: dict[str, Any], folder: str) -> tuple[Action, list[str]]:
    """What the tool does, and to which files."""
    command = " ".join(_texts(arguments.get("command")))
    paths = [path for key in _PATH_KEYS for path in _texts(arguments.get(key))]
    if "*** Begin Patch" in command or tool == "apply_patch":
        return "edit", re.findall(_PATCH_HEADER, command)
    if command and not paths:
        return "shell", _files_named(command, folder)
    return "edit" if any(verb in tool for verb in _EDITING_TOOLS) else "read", paths


def _files_named(command: str, folder: str) -> list[str]:
    words = ["".join(word) for word in re.findall(_SHELL_WORD, command)[:_MOST_SHELL_WORDS]]
    return [word for word in words if os.path.isfile(os.path.join(folder, word))]


def _native(path: str) -> str:
    """On Windows, Cursor writes a path as in a URL: `/c:/project`."""
    return path[1:] if path[:1] == "/" and path[2:4] == ":/" else path


def _text(mapping: dict[str, Any], *keys: str) -> str:
    """The first text under any of these keys."""
    return next((text for key in keys for text in _texts(mapping.get(key))), "")


def _texts(value: object) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item
    ]
