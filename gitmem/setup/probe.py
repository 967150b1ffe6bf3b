"""Starts an MCP server as a client would."""

import asyncio
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO, cast

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from gitmem.util.programs import locate_program
from gitmem.util.text import one_line

_PATIENCE_SECONDS = 30


def fault(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> str | None:
    """Return what keeps the server from offering `recall`, or None if it does."""
    program = locate_program(command[0])
    if program is None:
        return f"{command[0]}: No such program"
    server = StdioServerParameters(
        command=program, args=list(command[1:]), cwd=folder, env={**os.environ, **env}
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:

        async def tools() -> list[str]:
            async with Client(stdio_client(server, cast("TextIO", log))) as client:
                return [tool.name for tool in (await client.list_tools()).tools]

        try:
            offered = asyncio.run(asyncio.wait_for(tools(), _PATIENCE_SECONDS))
        except TimeoutError:
            return f"it did not answer in {_PATIENCE_SECONDS} seconds"
        except OSError as error:
            return f"{command[0]}: {error.strerror}"
        except Exception:  # The SDK wraps a server's death in nested exception groups.
            log.seek(0)
            return one_line(" ".join(log.read().splitlines()[-2:]), 200) or "it stopped without a word"
    return None if "recall" in offered else "it offers no recall tool"
