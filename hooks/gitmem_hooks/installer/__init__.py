"""Install, inspect and remove the git hooks. The user's own keep working, and no tracked file changes."""

import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from gitmem.git.repository import Repository
from gitmem.util.errors import GitmemError
from gitmem.util.files import remove_drafts
from gitmem_hooks.installer import hook_files, included, lefthook, renamed, scripts
from gitmem_hooks.installer.steps import Site, Step, read

Method = Literal["config", "files", "forward"]

_FIRST_GIT_WITH_CONFIG_HOOKS = (2, 54)
_ALIAS = "alias.mem"
_ALIAS_START = '!cd "./$GIT_PREFIX" && '  # Git runs an alias at the top of the checkout.


class HookInstallError(GitmemError):
    code = "hook-install"


class HookState(NamedTuple):
    """`install` repairs every one of the `problems`."""

    method: Method
    installed: bool
    problems: list[str]


def plan(root: Path) -> list[str]:
    """Describe each change that `install` would make."""
    return [step.description for step in _install_steps(_locate(root))]


def install(root: Path) -> list[str]:
    """Install or repair the hooks, and describe what changed."""
    return _apply(_locate(root), _install_steps)


def uninstall(root: Path, *, dry_run: bool = False) -> list[str]:
    """Undo `install`, and describe what changed."""
    site = _locate(root)
    return (
        [step.description for step in _uninstall_steps(site)] if dry_run else _apply(site, _uninstall_steps)
    )


def follow_move(repo: Repository) -> None:
    """Renew the forwarders' full path after the clone has moved, which its linked worktrees need."""
    if repo.root and included.has_moved(repo.common_dir):
        for step in included.point_at_forwarders(_locate(repo.root)):
            _take(step)


def inspect(root: Path) -> HookState:
    site = _locate(root)
    if not _uninstall_steps(site):
        return HookState(_method(site), installed=False, problems=["The git hooks are not installed"])
    problems = [f"Still to do: {step.description}" for step in _install_steps(site)]
    if problems and included.has_moved(site.common_dir):
        problems.insert(0, "The clone has moved")
    return HookState(_method(site), installed=True, problems=problems)


def _locate(root: Path) -> Site:
    repo = Repository.discover(root)
    return Site((repo.root or repo.common_dir).resolve(), repo.common_dir.resolve())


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
    return any(renamed.is_taken(hook) and not scripts.is_from_lfs(read(hook)) for hook in hooks)


def _install_steps(site: Site) -> list[Step]:
    if site.root == site.common_dir:
        return []  # In a bare repository none of our hooks would ever run.
    method = _method(site)
    # What another method left behind goes, or the hooks would run twice.
    if method == "files":
        steps = [*included.uninstall(site), *hook_files.install(site), *lefthook.install(site)]
    elif method == "forward":
        steps = [*hook_files.uninstall(site), *lefthook.uninstall(site), *included.install_forwarders(site)]
    else:
        steps = [*hook_files.uninstall(site), *lefthook.uninstall(site), *included.install_config_hooks(site)]
        steps += _hand_back_to_lfs(site)
    return [*steps, *_set_alias(site)]


def _uninstall_steps(site: Site) -> list[Step]:
    steps = [*included.uninstall(site), *hook_files.uninstall(site), *lefthook.uninstall(site)]
    return [*steps, *_hand_back_to_lfs(site), *_unset_alias(site)]


def _hand_back_to_lfs(site: Site) -> Iterator[Step]:
    """Without this, a push right after our script goes would lack the large files."""
    pre_push = read(site.root / site.git.text("rev-parse", "--git-path", "hooks/pre-push"))
    if " hook git pre-push " in pre_push and all(map(site.config, scripts.LFS_SETTINGS)):
        # It leaves any other hook alone, and then fails.
        yield Step("Let Git LFS install its own hooks", partial(site.git.call, "lfs", "update"))


def _set_alias(site: Site) -> Iterator[Step]:
    """The agent hooks in a project's files and in the plugin need it, since they hold no path of this machine.

    Git tries an alias only if it finds no git-mem.
    """
    wanted, found = _ALIAS_START + shlex.quote(scripts.executable()), site.config(_ALIAS)
    if found != [wanted] and all(value.startswith(_ALIAS_START) for value in found):
        yield Step(
            f"Set {_ALIAS} in this repository, so that `git mem` also works in apps whose PATH lacks it",
            partial(site.git.run, "config", "--local", "--replace-all", _ALIAS, wanted),
        )


def _unset_alias(site: Site) -> Iterator[Step]:
    for value in site.config(_ALIAS, "--local"):
        if value.startswith(_ALIAS_START):
            unset = ("config", "--local", "--fixed-value", "--unset-all", _ALIAS, value)
            yield Step(f"Unset {_ALIAS}", partial(site.git.run, *unset))


def _apply(site: Site, find_steps: Callable[[Site], list[Step]]) -> list[str]:
    hook_folders = (*site.common_dir.glob("hooks*"), *site.home.glob("hooks*"))
    for folder in (site.root, site.common_dir / "info", site.home, *hook_folders):
        remove_drafts(folder)
    return [_take(step) for step in find_steps(site)]


def _take(step: Step) -> str:
    try:
        step.apply()
    except OSError as error:
        raise HookInstallError(
            f"Could not change the git hooks ({step.description}): {error.strerror}.",
            hint="Check that the git directory is writable and the disk has room, then try again.",
        ) from error
    return step.description
