"""Turns each client's records into remarks. The formats are unstable, so what does not fit is passed over."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

_REFUSAL = "The user doesn't want to proceed with this tool use."
_FAILED = r"(?m)(?:^Exit [Cc]ode:?|exited with code|with exit code|\"exit_code\":) ?[1-9]"


class Remark(NamedTuple):
    """`folder` says where the session works from here on. A `result` belongs to the `call` of the same id."""

    kind: Literal["folder", "user", "agent", "call", "result", "bookkeeping"]
    text: str
    id: str = ""
    failed: bool = False


def claude_code(record: Any) -> Iterator[Remark]:
    match record:
        case {"cwd": str(folder)}:
            yield Remark("folder", folder)
    match record:
        case {"type": "summary" | "file-history-snapshot" | "queue-operation" | "permission-mode"}:
            yield Remark("bookkeeping", "")  # Some files hold nothing else.
        case {"isSidechain": True} | {"isMeta": True} | {"isCompactSummary": True}:
            pass
        case {"origin": {"kind": origin}} | {"attachment": {"origin": {"kind": origin}}} if origin != "human":
            pass
        case {"attachment": {"type": "queued_command", "prompt": content}}:
            yield Remark("user", _text(content))
        case {"type": "user" | "assistant" as speaker, "message": {"content": content}}:
            yield Remark("user" if speaker == "user" else "agent", _text(content))
            for block in content if isinstance(content, list) else ():
                yield from _claude_tool(block)


def _claude_tool(block: Any) -> Iterator[Remark]:
    match block:
        case {"type": "tool_use", "id": str(id), "input": arguments}:
            yield _call(id, arguments)
        case {"type": "tool_result", "is_error": True, "content": str(said)} if said.startswith(_REFUSAL):
            yield Remark("user", said.partition("the user said:")[2].partition("\n\nNote: The user's")[0])
        case {"type": "tool_result", "tool_use_id": str(id), "content": content}:
            yield _result(id, _text(content))


def codex(record: Any) -> Iterator[Remark]:
    """Items in the user's role are left out: they include AGENTS.md and what hooks add."""
    match record.get("payload"):
        case {"source": {"subagent": _}}:
            yield Remark("folder", "")  # Its turns are another agent's.
        case {"cwd": str(folder)} if record.get("type") in ("session_meta", "turn_context"):
            yield Remark("folder", folder)
        case {"type": "user_message", "message": content} | {
            "item": {"type": "UserMessage", "content": content}
        }:
            yield Remark("user", _text(content))
        case {"type": "message", "role": "assistant", "content": content}:
            yield Remark("agent", _text(content))
        case {"item": {"command": [*_, str(command)], "exit_code": code, "aggregated_output": str(output)}}:
            yield from (Remark("call", command), Remark("result", output, failed=bool(code)))
        case {"type": "function_call", "call_id": str(id), "arguments": str(arguments)}:
            named = re.search(r'"(?:cmd|command)": ?"((?:[^"\\]|\\.){1,1000})', arguments)
            yield Remark("call", named[1] if named else "", id)
        case {"type": "function_call_output", "call_id": str(id), "output": output}:
            yield _result(id, _text(output))


def gemini_cli(record: Any) -> Iterator[Remark]:
    match record:
        case {"kind": "subagent"}:
            yield Remark("folder", "")
        case {"sessionId": str(), "projectRoot": str(folder)}:
            yield Remark("folder", folder)
        case {"type": "user", "content": content}:
            yield Remark("user", _text(record.get("displayContent") or content))
        case {"type": "gemini", "content": content}:
            yield Remark("agent", _text(content))
    for call in record["toolCalls"] if isinstance(record.get("toolCalls"), list) else ():
        match call:
            case {"args": arguments, "result": [{"functionResponse": {"response": {"output": str(output)}}}]}:
                yield from (_call("", arguments), _result("", output))


def copilot_cli(record: Any) -> Iterator[Remark]:
    match record.get("type"), record.get("data"):
        case _ if record.get("agentId"):
            pass  # a subagent's
        case "session.start" | "session.resume", {"context": {"cwd": str(folder)}}:
            yield Remark("folder", folder)
        case "session.context_changed", {"cwd": str(folder)}:
            yield Remark("folder", folder)
        case "user.message", {"content": str(content), **rest} if rest.get("source") in (None, "user"):
            yield Remark("user", content)
        case "permission.completed", {"result": {"feedback": str(content)}}:
            yield Remark("user", content)
        case "assistant.message", {"content": str(content)}:
            yield Remark("agent", content)
        case "tool.execution_start", {"toolCallId": str(id), "arguments": arguments}:
            yield _call(id, arguments)
        case "tool.execution_complete", {"toolCallId": str(id), "result": {"content": str(output)}}:
            yield _result(id, output)


def _call(id: str, arguments: Any) -> Remark:
    """Its text is the shell command, or empty for any other tool."""
    return Remark("call", _text(arguments.get("command")) if isinstance(arguments, dict) else "", id)


def _result(id: str, output: str) -> Remark:
    return Remark("result", output, id, bool(re.search(_FAILED, f"{output[:200]}\n{output[-200:]}")))


def _text(content: Any) -> str:
    """Content is a string, or a list of parts of which some have a text."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = (part.get("text") for part in content if isinstance(part, dict))
    return "\n".join(text for text in texts if isinstance(text, str))
