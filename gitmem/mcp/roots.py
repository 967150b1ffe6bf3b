"""Asks the client which folder is open. VS Code starts the servers in a user's own settings in the home folder."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.request import url2pathname

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult

from gitmem.errors import GitmemError
from gitmem.git.repository import Repository

_ASKS_THROUGH_RESULTS = "2026-07-28"  # From this protocol on, a server sends no requests of its own.
_PATIENCE_SECONDS = 10


async def open_folder(context: Context[Any, Any]) -> Path | InputRequiredResult | None:
    """The first of the client's folders that is in a repository, or the question to send back for it.

    None if the current folder will do, or the client names no better one.
    """
    if not (context.client_capabilities and context.client_capabilities.roots):
        return None
    # A home folder that is a repository holds dotfiles, and is not what the user works on.
    if Path.cwd() != Path.home().resolve() and is_in_repository(Path.cwd()):
        return None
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
    folders = (Path(url2pathname((root.uri.path or "").replace("%3A", ":"))) for root in listed)
    return next(filter(is_in_repository, folders), None)


def is_in_repository(folder: Path) -> bool:
    try:
        Repository.discover(folder)
    except GitmemError:
        return False
    return True
