"""The list of this user's repositories. It holds paths only, so changing it never touches a memory."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from gitmem.git import user_files
from gitmem.git.repository import Repository, git_directories
from gitmem.util.errors import InputError, NoRepositoryError

STATE = "projects.json"


class Project(NamedTuple):
    name: str
    path: Path
    exists: bool


def listed() -> list[Project]:
    """Return the projects by name. A name is the folder's, with as many parents as make it unique."""
    paths = {Path(path) for path in user_files.load_state(STATE).get("projects", [])}
    endings = Counter(ending for path in paths for ending in _endings(path))
    return sorted(
        Project(
            name=next((ending for ending in _endings(path) if endings[ending] == 1), path.as_posix()),
            path=path,
            exists=(path / ".git").exists(),
        )
        for path in paths
    )


def add(root: Path) -> bool:
    """List the work tree whose top folder is `root`. Return False if it was listed already."""
    path = str(main_checkout(root))
    with user_files.changing_state(STATE) as state:
        paths = state.setdefault("projects", [])
        if path in paths:
            return False
        paths.append(path)
    return True


def add_around(path: Path | None = None) -> tuple[Project, bool]:
    """List the repository around `path`. Returns it, and whether it is new."""
    root = _root(path)
    is_new = add(root)
    return find(str(root)), is_new


def find(name_or_path: str | None = None) -> Project:
    """A listed project, even if its folder is gone. By default, this repository."""
    known = listed()
    for project in known:
        if project.name == name_or_path:
            return project
    by_path = {project.path: project for project in known}
    path = Path(name_or_path or ".").expanduser().resolve()
    if path not in by_path and path.is_dir():
        path = _root(path)
    if path not in by_path:
        raise InputError(
            f"{name_or_path or 'This repository'} is not a listed project.",
            hint="`git mem projects list` shows their names.",
        )
    return by_path[path]


def remove(root: Path) -> bool:
    path = str(main_checkout(root))
    if path not in user_files.load_state(STATE).get("projects", []):
        return False
    with user_files.changing_state(STATE) as state:
        state["projects"] = [other for other in state.get("projects", []) if other != path]
    return True


def main_checkout(root: Path) -> Path:
    """Linked worktrees share their memories and come and go, so the main one stands for them."""
    root = root.resolve()
    own, common = (path.resolve() for path in git_directories(root))
    return common.parent if own != common and common.name == ".git" else root


def _endings(path: Path) -> list[str]:
    return ["/".join(path.parts[-count:]) for count in range(1, len(path.parts))]


def _root(path: Path | None) -> Path:
    repo = Repository.discover(path and path.expanduser().resolve())
    if repo.root is None:
        raise NoRepositoryError(f"{repo.git_dir} has no working tree.", hint="Name a checkout of it.")
    return main_checkout(repo.root)
