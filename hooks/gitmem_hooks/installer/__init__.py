"""Install, inspect and remove the git hooks. The user's own keep working, and no tracked file changes."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from gitmem.git.repository import Repository
from gitmem.util.errors import GitmemError
from gitmem.util.files import remove_drafts
from gitmem_hooks.installer import alias, hook_files, included, lefthook, lfs, renamed, scripts
from gitmem_hooks.installer.steps import Site, Step

Method = Literal["config", "files", "forward"]

_FIRST_GIT_WITH_CONFIG_HOOKS = (2, 54)


class HookInstallError(GitmemError):
    code = "hook-install"


class Report(NamedTuple):
    """`install` repairs every one of the `problems`."""

    method: Method
    installed: bool
    problems: list[str]


def plan(root: Path) -> list[str]:
    """Describe each change that `install` would make."""
    return [step.description for step in _install_steps(_locate(root))]


def install(root: Path) -> list[str]:
    """Install or repair the hooks, and describe what changed."""
    site = _locate(root)
    _remove_drafts(site)
    return _apply(_install_steps(site))


def uninstall(root: Path, *, dry_run: bool = False) -> list[str]:
    """Undo `install`, and describe what changed."""
    site = _locate(root)
    if not dry_run:
        _remove_drafts(site)
    steps = _uninstall_steps(site)
    return [step.description for step in steps] if dry_run else _apply(steps)


def follow_move(repo: Repository) -> None:
    """Renew the forwarders' full path after the clone has moved, which its linked worktrees need."""
    if repo.root and included.has_moved(repo.common_dir):
        _apply(included.point_at_forwarders(Site(repo.root.resolve(), repo.common_dir.resolve())))


def inspect(root: Path) -> Report:
    site = _locate(root)
    if site is None:
        return Report("files", installed=False, problems=[])
    if not _uninstall_steps(site):
        return Report(_method(site), installed=False, problems=["The git hooks are not installed"])
    problems = [f"Still to do: {step.description}" for step in _install_steps(site)]
    if problems and included.has_moved(site.common_dir):
        problems.insert(0, "The clone has moved")
    return Report(_method(site), installed=True, problems=problems)


def _locate(root: Path) -> Site | None:
    """None for a bare repository, where none of our hooks would ever run."""
    repo = Repository.discover(root)
    return Site(repo.root.resolve(), repo.common_dir.resolve()) if repo.root else None


def _remove_drafts(site: Site | None) -> None:
    if site:
        folders = [site.root, site.common_dir / "info", site.home]
        for folder in (*folders, *site.common_dir.glob("hooks*"), *site.home.glob("hooks*")):
            remove_drafts(folder)


def _method(site: Site) -> Method:
    version = tuple(map(int, re.findall(r"\d+", site.git.text("version"))[:2]))
    # Git runs configured hooks first, and a push that the user's own hook refuses must publish nothing.
    if version >= _FIRST_GIT_WITH_CONFIG_HOOKS and not _has_own_pre_push(site):
        return "config"
    # Resolved, because `.git/hooks` is sometimes a link to a tracked folder.
    return "files" if included.users_folder(site).resolve() == site.hooks else "forward"


def _has_own_pre_push(site: Site) -> bool:
    places = (included.users_folder(site), site.common_dir / scripts.KEPT_FOLDER)
    hooks = (folder / "pre-push" for folder in places)
    return any(renamed.is_taken(hook) and not lfs.is_its_script(hook) for hook in hooks)


def _install_steps(site: Site | None) -> list[Step]:
    if site is None:
        return []
    method = _method(site)
    # What another method left behind goes, or the hooks would run twice.
    if method == "files":
        steps = [*included.uninstall(site), *hook_files.install(site), *lefthook.install(site)]
    elif method == "forward":
        steps = [*hook_files.uninstall(site), *lefthook.uninstall(site), *included.install_forwarders(site)]
    else:
        steps = [*hook_files.uninstall(site), *lefthook.uninstall(site), *included.install_config_hooks(site)]
        steps += lfs.hand_back(site)
    return [*steps, *alias.install(site)]


def _uninstall_steps(site: Site | None) -> list[Step]:
    if site is None:
        return []
    steps = [*included.uninstall(site), *hook_files.uninstall(site), *lefthook.uninstall(site)]
    return [*steps, *lfs.hand_back(site), *alias.uninstall(site)]


def _apply(steps: Iterable[Step]) -> list[str]:
    done = []
    for step in steps:
        try:
            step.apply()
        except OSError as error:
            raise HookInstallError(
                f"Could not change the git hooks ({step.description}): {error.strerror}.",
                hint="Check that the git directory is writable and the disk has room, then try again.",
            ) from error
        done.append(step.description)
    return done
