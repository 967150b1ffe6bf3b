"""Git's configuration, and the settings in it: the keys under `gitmem.`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.git.process import Git
from gitmem.util.errors import InputError
from gitmem.util.files import file_stamp

if TYPE_CHECKING:
    from gitmem.git.repository import Repository

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0", ""), False
)


class Settings:
    def __init__(self, repo: "Repository") -> None:
        self._repo = repo

    def text(self, name: str) -> str | None:
        values = self._repo.config().get(f"gitmem.{name.lower()}")
        return values[-1] if values else None

    def path(self, name: str) -> Path | None:
        value = self.text(name)
        return Path(os.path.expanduser(value)) if value else None

    def choice(self, name: str, options: Sequence[str]) -> str:
        """One of `options`; the first when unset."""
        value = self.text(name)
        if value is not None and value.lower() not in options:
            raise self._invalid(name, f"one of {', '.join(options)}")
        return options[0] if value is None else value.lower()

    def flag(self, name: str, *, default: bool) -> bool:
        value = self.text(name)
        if value is None:
            return default
        if value.lower() not in _BOOLEANS:
            raise self._invalid(name, "true or false")
        return _BOOLEANS[value.lower()]

    def _invalid(self, name: str, expected: str) -> InputError:
        return InputError(
            f"The setting gitmem.{name} is {self.text(name)!r}, but must be {expected}.",
            hint=f"Change it with `git config gitmem.{name} VALUE`.",
        )


class Config:
    """Read once, with every file that could change it. A server runs for days."""

    def __init__(self, git: Git, git_dir: Path, common_dir: Path) -> None:
        self.values: dict[str, list[str]] = {}
        self.env = _unhiding()
        usual = [*_user_files(), "/etc/gitconfig", f"{common_dir}/config", f"{git_dir}/config.worktree"]
        usual += filter(None, map(os.environ.get, ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")))
        self._stamps = {file: file_stamp(file) for file in usual}
        fields = git.fields("config", "-z", "--list", "--show-origin", env=self.env)
        others = set()
        for origin, entry in zip(fields[::2], fields[1::2], strict=True):
            key, separator, value = entry.partition("\n")
            self.values.setdefault(key, []).append(value if separator else "true")
            file = os.path.join(git.directory, origin.removeprefix("file:"))
            others.add(file)
            # An included file may not exist yet, and one that depends on the branch may not apply yet.
            if key.startswith(("include.", "includeif.")):
                others.add(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
            if key.startswith("includeif.onbranch:"):
                others.update((f"{git_dir}/HEAD", f"{git_dir}/reftable/tables.list"))
        self._stamps = {file: file_stamp(file) for file in others} | self._stamps

    def is_outdated(self) -> bool:
        return any(file_stamp(file) != stamp for file, stamp in self._stamps.items())


def _user_files() -> list[str]:
    """Where git looks for the user's settings, whether or not there is a file."""
    home = os.environ.get("HOME") or os.path.expanduser("~")
    folder = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    return [f"{home}/.gitconfig", f"{folder}/git/config"]


def _unhiding() -> dict[str, str]:
    """Gemini CLI's shell may hide the user's file. It is still read, for who they are and where they save."""
    if "GEMINI_CLI" in os.environ and os.environ.get("GIT_CONFIG_GLOBAL", "").lower() == os.devnull:
        return {"GIT_CONFIG_GLOBAL": next(filter(os.path.exists, _user_files()), os.devnull)}
    return {}
