"""Hooks switched on by a file that `.git/config` includes.

Git 2.54 runs hooks named in its configuration. Older git has one hooks folder; where that is shared or
tracked, the file points git at forwarders, which run the user's hooks and ours. An include outlasts husky,
which sets core.hooksPath on every install, and git skips one that is missing, so moving the repository can
never switch the user's hooks off.
"""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gitmem_hooks import GIT_HOOKS
from gitmem_hooks.installer import scripts
from gitmem_hooks.installer.steps import Site, Step, delete, is_current, read, remove_if_empty, write

_FILE = "gitmem/hooks.config"
_ALWAYS_FORWARDED = (
    *GIT_HOOKS,
    *("pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-rebase", "pre-auto-gc"),
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "sendemail-validate"),
)
# These run very often, or change what git does by merely existing.
_FORWARDED_IF_PRESENT = (
    *("reference-transaction", "post-index-change", "push-to-checkout"),
    *("pre-receive", "update", "proc-receive", "post-receive", "post-update"),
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
    yield from _include(site, _FILE, text, f"adds the hooks {', '.join(GIT_HOOKS)} beside your own")


def install_forwarders(site: Site) -> Iterator[Step]:
    theirs, ours = users_folder(site), site.home / "hooks"
    names = [*_ALWAYS_FORWARDED, *(name for name in _FORWARDED_IF_PRESENT if os.path.exists(theirs / name))]
    outdated = [name for name in names if not is_current(ours / name, scripts.forwarder(name))]
    if outdated:
        yield Step(
            f"Write hooks to {site.show(ours)} that run yours in {site.show(theirs)}, and gitmem's",
            partial(_write_forwarders, ours, outdated),
        )
    text = f"[core]\n\thooksPath = {_quote(ours.as_posix())}\n"
    purpose = f"points this repository's core.hooksPath at {site.show(ours)}"
    yield from _include(site, (site.common_dir / _FILE).as_posix(), text, purpose)


def uninstall(site: Site) -> Iterator[Step]:
    if _includes(site) or (site.common_dir / _FILE).exists():
        config = site.show(site.common_dir / "config")
        yield Step(f"Remove {_FILE} and its line in {config}", partial(_exclude, site))
    yield from _remove_forwarders(site)


def _quote(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _includes(site: Site) -> list[str]:
    values = site.config("include.path", "--local")
    return [value for value in values if value.endswith(_FILE)]


def _include(site: Site, value: str, text: str, purpose: str) -> Iterator[Step]:
    path, text = site.common_dir / _FILE, f"{scripts.SIGNATURE}\n{text}"

    def apply() -> None:
        write(path, text)
        site.git.run("config", "--local", "--replace-all", "include.path", value, f"{_FILE}$")

    if read(path) != text or _includes(site) != [value]:
        yield Step(f"Include {_FILE} in {site.show(site.common_dir / 'config')}; it {purpose}", apply)


def _exclude(site: Site) -> None:
    if _includes(site):
        site.git.run("config", "--local", "--unset-all", "include.path", f"{_FILE}$")
    delete(site.common_dir / _FILE)


def _write_forwarders(folder: Path, names: list[str]) -> None:
    for name in names:
        write(folder / name, scripts.forwarder(name), executable=True)


def _remove_forwarders(site: Site) -> Iterator[Step]:
    folder = site.home / "hooks"

    def apply() -> None:
        shutil.rmtree(folder)
        remove_if_empty(site.home)

    if folder.is_dir():
        yield Step(f"Remove {site.show(folder)}", apply)
