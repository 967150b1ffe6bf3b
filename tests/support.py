"""A real repository to test in, and the ways that people reach it."""

import asyncio
import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

import gitmem
from gitmem.memories import current


def workspace(memories):
    """What a feature's functions take, brought up to date as an adapter would."""
    with current(memories) as ws:
        return ws


class Project:
    _opened: ClassVar[list] = []

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *options):
        subprocess.run(["git", "init", "-q", *options, root], check=True)
        return cls(root)

    def clone(self, root, *options, name=None):
        """A clone; with `name`, it belongs to another person."""
        self.git("clone", "-q", *options, self.root.as_uri(), str(root))
        clone = Project(root)
        if name:
            clone.git("config", "user.name", name)
            clone.git("config", "user.email", f"{name.lower()}@example.com")
        return clone

    def git(self, *args, input=None):
        done = subprocess.run(
            ["git", *args], cwd=self.root, input=input, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write these files; None deletes one."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None, message="Change the code"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def open(self, folder=".", **options):
        """The Python API; it is closed after the test."""
        self._opened.append(gitmem.Memories.open(self.root / folder, **options))
        return self._opened[-1]

    @classmethod
    def close_all(cls):
        while cls._opened:
            cls._opened.pop().close()

    def mem(self, *args, input="", code=0, folder="."):
        """Run `git mem`, and check its exit code unless `code` is None."""
        done = subprocess.run(
            ["git", "mem", *map(str, args)],
            cwd=self.root / folder,
            input=input,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.mem(*args, "--json", **options).stdout)

    @contextmanager
    def mcp(self, *args, folder=".", **options):
        """A real MCP client, talking to `git mem mcp` over stdio."""
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters

        server = StdioServerParameters(
            command="git", args=["mem", "mcp", *map(str, args)], cwd=self.root / folder, env=dict(os.environ)
        )
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(Client(server, **options)) as client,
        ):
            yield McpClient(portal, client)


class McpClient:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def call(self, tool, *, error=False, **arguments):
        """The text of the reply, which must be an error exactly if `error`."""
        result = self.portal.call(lambda: asyncio.wait_for(self.client.call_tool(tool, arguments), 120))
        assert result.is_error == error, result.content
        return result.content[0].text
