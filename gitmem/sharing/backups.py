"""A backup is a folder with one git bundle for each scope. Restoring merges, so it never loses newer work."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from gitmem.core.scopes import SCOPES, clean_scope
from gitmem.core.workspace import Workspace
from gitmem.git import held_packs
from gitmem.sharing import union
from gitmem.store.cache import queries
from gitmem.store.events import EVENT_ID
from gitmem.store.ref import REF
from gitmem.util.errors import GitError, InputError

# Without it, your own unapproved memories would come back as other people's.
_WRITTEN_HERE = "written-here.txt"


class Bundle(NamedTuple):
    scope: str
    path: Path
    events: int  # that it holds or, after a restore, that were new


def create(ws: Workspace, folder: Path, scope: str | None = None) -> list[Bundle]:
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} is not a new or empty folder.", hint="A backup never overwrites: name another."
        )
    existing = ws.scopes.existing()
    stores = {name: existing[name] for name in _chosen(scope) if name in existing and existing[name].tip()}
    if not stores:
        raise InputError("There are no memories to back up.", hint="`git mem status` counts them by scope.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # It holds private memories, which `git add -A` must not pick up.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        Path(scratch, ".gitignore").write_text("*\n")
        Path(scratch, _WRITTEN_HERE).write_text("".join(f"{id}\n" for id in ws.local.all_written()))
        for name, store in stores.items():
            store.repo.git.run("bundle", "create", "--quiet", os.path.join(scratch, f"{name}.bundle"), REF)
        for file in sorted(Path(scratch).iterdir()):
            file.chmod(0o600)
            file.rename(folder / file.name)
    return [Bundle(name, folder / f"{name}.bundle", queries.count_events(ws.cache, name)) for name in stores]


def restore(ws: Workspace, folder: Path, scope: str | None = None) -> list[Bundle]:
    folder = folder.resolve()
    paths = {name: folder / f"{name}.bundle" for name in _chosen(scope)}
    paths = {name: path for name, path in paths.items() if path.is_file()}
    if not paths:
        raise InputError(
            f"There is no {scope + '.bundle' if scope else 'backup'} in {folder}",
            hint="Name the folder that `git mem backup create` made.",
        )
    # Every bundle is read before any ref moves.
    tips = {name: _unbundle(ws, name, path) for name, path in paths.items()}
    before = {name: queries.count_events(ws.cache, name) for name in paths}
    for name, tip in tips.items():
        union.merge(ws.scopes.writable(name), tip)
    if (folder / _WRITTEN_HERE).is_file():
        ws.local.mark_written(EVENT_ID.findall((folder / _WRITTEN_HERE).read_text(errors="replace")))
    ws.cache.catch_up()
    return [
        Bundle(name, path, max(queries.count_events(ws.cache, name) - before[name], 0))
        for name, path in paths.items()
    ]


def _unbundle(ws: Workspace, scope: str, path: Path) -> str:
    repo = ws.scopes.writable(scope).repo
    try:
        heads = repo.git.text("bundle", "list-heads", str(path), REF).split()
        # Not `bundle unbundle`, whose pack a gc could delete before the ref has moved.
        held_packs.hold(repo, path.read_bytes().partition(b"\n\n")[2])
    except GitError as error:
        raise InputError(
            f"Nothing was restored: {path} cannot be read. {error.message}",
            hint="It may be damaged, or come from a repository with another object format. Try another backup.",
        ) from error
    if not heads:
        raise InputError(f"Nothing was restored: {path} holds no memories.", hint="Try another backup.")
    return heads[0]


def _chosen(scope: str | None) -> tuple[str, ...]:
    scope = clean_scope(scope)
    return (scope,) if scope else SCOPES
