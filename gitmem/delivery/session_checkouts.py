"""Where an agent works now. Its hooks record the checkout, and its MCP server reads the record.

The two share no session id, but the same client process starts both.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitmem.git.repository import git_directories
from gitmem.util.files import replace_file

_FOLDER = "gitmem/checkouts"
# Two sessions of one client whose hooks fired this close together may both be running.
_SIDE_BY_SIDE_SECONDS = 15 * 60
_KEPT_SECONDS = 14 * 24 * 3600
# What stands between a client and the `git mem` that it runs.
_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "cmd", "pwsh", "powershell")
_LAUNCHERS = ("git", "git-mem", "env", "timeout", "uv", "uvx", *_SHELLS)


def checkout_around(path: Path) -> Path | None:
    """The nearest folder, from `path` up, that is the top of a checkout. It starts no process."""
    for folder in (path, *path.parents):
        if os.path.exists(folder / ".git") or os.path.isdir(folder / ".jj"):
            return folder
    return None


def has_several_worktrees(common_dir: Path) -> bool:
    return any(common_dir.glob("worktrees/*"))


def record(folder: Path, session_key: str, *, starting: bool = False, subagent: bool = False) -> None:
    """A hook of this session fired in `folder`."""
    root = checkout_around(folder)
    if root is None:
        return
    # A read-only git directory must not stop the hook.
    with suppress(OSError):
        _, common_dir = git_directories(root)
        if not (common_dir / "gitmem").is_dir() or not has_several_worktrees(common_dir):
            return
        file = common_dir / _FOLDER / session_key
        # Finding the client is slow. It changes only when a session starts or resumes.
        if not starting and _read(file).get("root") == str(root):
            file.touch()
            return
        file.parent.mkdir(exist_ok=True)
        recorded = {"root": str(root), "client": client_process(), "subagent": subagent}
        replace_file(file, json.dumps(recorded).encode())
        for other in file.parent.iterdir():
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()


def last_recorded(common_dir: Path, client: str) -> Path | None:
    """The checkout where this client's hooks last fired. None if its sessions or subagents differ."""
    fired: list[tuple[float, str, bool]] = []
    for file in (common_dir / _FOLDER).glob("*"):
        recorded = _read(file)
        with suppress(OSError, KeyError):
            if recorded["client"] == client and os.path.exists(f"{recorded['root']}/.git"):
                fired.append((file.stat().st_mtime, recorded["root"], recorded["subagent"]))
    # A subagent ends unseen, so its checkout can raise a doubt but never decide.
    latest = max(((when, root) for when, root, subagent in fired if not subagent), default=None)
    if latest is None:
        return None
    recent = {root for when, root, _ in fired if when > latest[0] - _SIDE_BY_SIDE_SECONDS}
    return Path(latest[1]) if len(recent) == 1 else None


def client_process() -> str:
    """Names the process that started this one, through any shells. Its start time tells reused ids apart."""
    import psutil

    with suppress(psutil.Error):
        for parent in psutil.Process().parents():
            if parent.name().lower().removesuffix(".exe") not in _LAUNCHERS:
                return f"{parent.pid} {parent.create_time():.0f}"
    return f"unknown to {os.getpid()}"


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
