"""Where gitmem and the clients keep this user's own files."""

import os
from pathlib import Path

from gitmem.util.errors import InputError


def user_data_dir() -> Path:
    from platformdirs import user_data_path

    return user_data_path("gitmem", appauthor=False)


def from_variable(name: str, default: Path) -> Path:
    return Path(os.environ.get(name) or default).expanduser().absolute()


def client_homes() -> dict[str, Path]:
    home = Path.home()
    return {
        "claude": from_variable("CLAUDE_CONFIG_DIR", home / ".claude"),
        "codex": from_variable("CODEX_HOME", home / ".codex"),
        "copilot": from_variable("COPILOT_HOME", home / ".copilot"),
        "gemini": from_variable("GEMINI_CLI_HOME", home) / ".gemini",
    }


def user_store(chosen: Path | None = None) -> Path:
    """The git directory of the `user` scope. `chosen` is the setting gitmem.userStore."""
    store = chosen or user_data_dir() / "user.git"
    if not store.is_absolute():
        raise InputError(
            f"The setting gitmem.userStore is {store}, which would be another place in every folder.",
            hint="Give a full path: `git config --global gitmem.userStore ~/PATH`.",
        )
    return store / ".git" if (store / ".git").is_dir() else store
