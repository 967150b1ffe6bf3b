"""Hooks switched on by a file that `.git/config` includes.

Git 2.54 runs hooks named in its configuration. Older git has one hooks folder; where that is shared or
tracked, the file points git at forwarders, which run the user's hooks and ours. An include outlasts husky,
which sets core.hooksPath on every install.

Linked worktrees need the forwarders' full path, which a move of the clone makes wrong. So that path stands
in a second file, included by its own full path: git skips an include that is missing. A relative path then
serves the main checkout, until the next hook renews the full one.
"""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gitmem_hooks import GIT_HOOKS
from gitmem_hooks.installer import renamed, scripts
from gitmem_hooks.installer.steps import Site, Step, delete, is_current, read, write

_FILE = "gitmem/hooks.config"
_FULL_PATH_FILE = "hooks-here.config"
_RELATIVE_PATH_FILE = "hooks-moved.config"
_ALWAYS_FORWARDED = (
    *GIT_HOOKS,
    *("pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-rebase", "pre-auto-gc"),
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "sendemail-validate"),
)
# These run very often, or change what git does by merely existing.
_RECEIVING = ("push-to-checkout", "pre-receive", "update", "proc-receive", "post-receive", "post-update")
_FORWARDED_IF_PRESENT = (
    *_RECEIVING,
    *("reference-transaction", "post-index-change"),
    *("p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"),
)


def users_folder(site: Site) -> Path:
    """The hooks folder that git would use without gitmem."""
    values = site.config("core.hooksPath", "--type=path")
    theirs = [value for value in values if not value.endswith("/gitmem/hooks")]
    return site.root / theirs[-1] if theirs else site.hooks


def install_config_hooks(site: Site) -> Iterator[Step]:
    # Git appends its arguments to the command, hence the function.
    commands = {name: f"gitmem_run() {{ {scripts.call(name)}; }}; gitmem_run" for name in GIT_HOOKS}
    text = "".join(
        f'[hook "gitmem-{name}"]\n\tevent = {name}\n\tcommand = {_quote(command)}\n'
        for name, command in commands.items()
    )
    yield from _remove_forwarders(site)
    yield from _include(
        site, {site.common_dir / _FILE: text}, f"adds the hooks {', '.join(GIT_HOOKS)} beside your own"
    )


def install_forwarders(site: Site) -> Iterator[Step]:
    yield from _write_or_update_forwarders(site)
    yield from point_at_forwarders(site)


def point_at_forwarders(site: Site) -> Iterator[Step]:
    full, relative = site.home / _FULL_PATH_FILE, site.home / _RELATIVE_PATH_FILE
    files = {full: _hooks_path((site.home / "hooks").as_posix())}
    includes = f"[include]\n\tpath = {_quote(full.as_posix())}\n"
    # Git runs the receiving hooks inside .git, where the relative path would switch the user's off.
    if site.common_dir.name == ".git" and not set(_forwarded(site)) & set(_RECEIVING):
        files[relative] = _hooks_path(".git/gitmem/hooks")
        includes = f'[includeIf "gitdir:**/.git"]\n\tpath = {relative.name}\n{includes}'
    purpose = f"points this repository's core.hooksPath at {site.show(site.home / 'hooks')}"
    yield from _include(site, {**files, site.common_dir / _FILE: includes}, purpose)


def uninstall(site: Site) -> Iterator[Step]:
    if _includes(site) or (site.common_dir / _FILE).exists():
        config = site.show(site.common_dir / "config")
        yield Step(f"Remove {_FILE} and its line in {config}", partial(_exclude, site))
    yield from _remove_forwarders(site)


def has_moved(common_dir: Path) -> bool:
    """Whether the forwarders' full path is that of another place."""
    text = read(common_dir / "gitmem" / _FULL_PATH_FILE)
    return bool(text) and _hooks_path((common_dir.resolve() / "gitmem/hooks").as_posix()) not in text


def _write_or_update_forwarders(site: Site) -> Iterator[Step]:
    """A later tool takes our folder for the repository's own, and may write its hook there."""
    folder, outdated = site.home / "hooks", {}
    for name in _forwarded(site):
        slot = renamed.our_place(folder / name)
        if renamed.is_taken(slot):
            if name not in GIT_HOOKS:
                continue
            later = site.home / scripts.LATER_FOLDER / name
            move = partial(renamed.take_place, slot, later, scripts.forwarder(name))
            yield Step(f"Move {site.show(slot)} to {site.show(later)}; it still runs", move)
        elif not is_current(slot, scripts.forwarder(name)):
            outdated[slot] = name
    if outdated:
        theirs = site.show(users_folder(site))
        yield Step(
            f"Write hooks to {site.show(folder)} that run yours in {theirs}, and gitmem's",
            partial(_write_forwarders, outdated),
        )


def _forwarded(site: Site) -> list[str]:
    theirs = users_folder(site)
    return [*_ALWAYS_FORWARDED, *(name for name in _FORWARDED_IF_PRESENT if os.path.exists(theirs / name))]


def _hooks_path(folder: str) -> str:
    return f"[core]\n\thooksPath = {_quote(folder)}\n"


def _quote(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _includes(site: Site) -> list[str]:
    values = site.config("include.path", "--local")
    return [value for value in values if value.endswith(_FILE)]


def _include(site: Site, files: dict[Path, str], purpose: str) -> Iterator[Step]:
    signed = {path: f"{scripts.SIGNATURE}\n{text}" for path, text in files.items()}

    def apply() -> None:
        for path, text in signed.items():
            write(path, text)
        if _includes(site) != [_FILE]:
            site.git.run("config", "--local", "--replace-all", "include.path", _FILE, f"{_FILE}$")

    if any(read(path) != text for path, text in signed.items()) or _includes(site) != [_FILE]:
        yield Step(f"Include {_FILE} in {site.show(site.common_dir / 'config')}; it {purpose}", apply)


def _exclude(site: Site) -> None:
    if _includes(site):
        site.git.run("config", "--local", "--unset-all", "include.path", f"{_FILE}$")
    delete(site.common_dir / _FILE)


def _write_forwarders(names: dict[Path, str]) -> None:
    for slot, name in names.items():
        renamed.renew(slot, scripts.forwarder(name))


def _remove_forwarders(site: Site) -> Iterator[Step]:
    folder, later = site.home / "hooks", site.home / scripts.LATER_FOLDER
    aside = site.common_dir / scripts.LATER_FOLDER
    foreign = [file for file in folder.glob("*") if not renamed.is_ours(file)]
    foreign += [later / name for name in GIT_HOOKS if os.path.lexists(later / name)]

    def apply() -> None:
        for file in foreign:
            aside.mkdir(exist_ok=True)
            file.replace(aside / file.name)
        shutil.rmtree(later, ignore_errors=True)
        shutil.rmtree(folder)
        for name in (_FULL_PATH_FILE, _RELATIVE_PATH_FILE):
            delete(site.home / name)

    if folder.is_dir():
        notice = f"; the hooks that other tools put there move to {site.show(aside)}, and stop running"
        yield Step(f"Remove {site.show(folder)}{notice if foreign else ''}", apply)
