"""The list of this user's repositories."""

from pathlib import Path

from gitmem.errors import GitmemError, InputError, NoRepositoryError
from gitmem.features.projects import listing
from gitmem.features.projects.listing import Project, listed
from gitmem.git.repository import Repository

__all__ = ["Project", "add", "is_in_repository", "listed", "remove"]


def add(path: Path | None = None) -> tuple[Project, bool]:
    """List the repository around `path`. Returns it, and whether it is new."""
    root = _root(path)
    added = listing.add(root)
    return next(project for project in listed() if project.path == root), added


def remove(name_or_path: str | None = None) -> Project:
    """Take a project off the list, even if its folder is gone. No memory is deleted."""
    known = listed()
    found = [project for project in known if project.name == name_or_path]
    if not found:
        path = Path(name_or_path or ".").expanduser().resolve()
        if path.is_dir() and all(project.path != path for project in known):
            path = _root(path)
        found = [project for project in known if project.path == path]
    if not found:
        raise InputError(
            f"{name_or_path or 'This repository'} is not a listed project.",
            hint="`git mem projects list` shows their names.",
        )
    listing.remove(found[0].path)
    return found[0]


def is_in_repository(folder: Path) -> bool:
    try:
        Repository.discover(folder)
    except GitmemError:
        return False
    return True


def _root(path: Path | None) -> Path:
    repo = Repository.discover(path and path.expanduser().resolve())
    if repo.root is None:
        raise NoRepositoryError(f"{repo.git_dir} has no working tree.", hint="Name a checkout of it.")
    return listing.main_checkout(repo.root)
