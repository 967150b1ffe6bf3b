"""Git's configuration, read once, with every file that could change it. A server runs for days."""

import os
from pathlib import Path

from gitmem.git.process import Git
from gitmem.util.files import file_stamp


class Config:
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
