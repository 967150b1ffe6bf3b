"""What `doctor` asks of this machine."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gitmem.git.process import Git
from gitmem.search.model import DEFAULT_MODEL, fetch_model, find_model
from gitmem.setup import connection
from gitmem.setup.config_file import is_another_installation
from gitmem.util.programs import find_program
from gitmem.util.progress import Progress

_OLDEST_GIT = (2, 39)


class Check(NamedTuple):
    """A `warning` is something missing or degraded; a `fault` is something broken."""

    name: str
    status: Literal["ok", "warning", "fault", "fixed"]
    detail: str
    fix: str | None = None
    # It loses nothing and needs no consent. A text that it returns tells the outcome.
    repair: Callable[[], object] | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "status": self.status,
            "detail": self.detail,
            "fix": self.fix,
            "fixable": self.repair is not None,
        }


def git() -> Check:
    version = Git(Path.cwd()).text("version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        return Check("git", "fault", f"{version} is too old", "Install git 2.39 or later.")
    return Check("git", "ok", version)


def path() -> Check:
    """Git finds `git mem` on the PATH, or through the alias that `init` sets in a repository."""
    found = find_program("git-mem")
    if found is None:
        folder = Path(connection.program()).parent
        fix = f"Add {folder} to your PATH (with uv: `uv tool update-shell`), and open a new terminal."
        return Check(
            "path", "warning", "git-mem is not on the PATH, so `git mem` works only where `setup` ran", fix
        )
    if is_another_installation(found, connection.program()):
        detail = f"`git mem` and the agents' hooks run another installation of gitmem, {found}"
        return Check("path", "fault", detail, "Remove that one, or put this one before it on your PATH.")
    if (Path(found).parent.parent / "pyvenv.cfg").exists():
        detail = (
            "git-mem is in a virtual environment, so `git mem` needs that active, except where `setup` ran"
        )
        return Check("path", "warning", detail, "Install it with install.sh, uv tool or pipx.")
    return Check("path", "ok", found)


def model_name() -> str:
    return Git.as_called().maybe("config", "gitmem.model") or DEFAULT_MODEL


def model(progress: Progress | None) -> Check:
    name = model_name()
    if find_model(name):
        return Check("model", "ok", name)
    detail = f"{name} is not on disk, so search matches words only"
    return Check("model", "warning", detail, "git mem doctor --fix", partial(fetch_model, name, progress))
