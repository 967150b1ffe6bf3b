"""Asks the client which folders are open."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.request import url2pathname

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult

_ASKS_THROUGH_RESULTS = "2026-07-28"  # From this protocol on, a server sends no requests of its own.
_PATIENCE_SECONDS = 10


async def open_folders(context: Context[Any, Any]) -> list[Path] | InputRequiredResult:
    """The client's folders, or the question to send back for them."""
    if not (context.client_capabilities and context.client_capabilities.roots):
        return []
    answer: object = None
    if (context.protocol_version or "") < _ASKS_THROUGH_RESULTS:
        with suppress(MCPError, ValueError):
            answer = await context.session.send_request(
                ListRootsRequest(), ListRootsResult, _PATIENCE_SECONDS
            )
    elif context.input_responses is None:
        return InputRequiredResult(input_requests={"roots": ListRootsRequest()})
    else:
        answer = context.input_responses.get("roots")
    listed = answer.roots if isinstance(answer, ListRootsResult) else []
    # VS Code escapes a drive's colon, which url2pathname looks for before it unescapes.
    return [
        Path(url2pathname(root.uri.path.replace("%3A", ":"))).resolve() for root in listed if root.uri.path
    ]
