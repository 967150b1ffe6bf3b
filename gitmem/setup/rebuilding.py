"""Starts a damaged ref again, from all that can be read: its own objects, the cache and the remote."""

import re

from gitmem.core.workspace import Workspace
from gitmem.git import packs, remotes
from gitmem.sharing import transfer, union
from gitmem.store.cache import queries
from gitmem.store.ref import REF, Store
from gitmem.store.salvage import Salvage
from gitmem.util.errors import GitmemError
from gitmem.util.text import counted, one_line

_MOST_NAMED = 20


def damaged_refs(store: Store) -> dict[str, str]:
    """What git says of the store's ref, and of its copies of the remote's, where they are damaged."""
    remote = remotes.chosen(store.repo)
    copies = [remote.tracking, remotes.BRANCH.replace("heads", f"remotes/{remote.name}")] if remote else []
    said = {ref: store.damage(ref) for ref in (REF, *copies)}
    return {ref: reason for ref, reason in said.items() if reason}


def rebuild(ws: Workspace, store: Store) -> str:
    """Returns what came of it, for the user."""
    salvage = None
    with store.locked():
        for ref in damaged_refs(store):
            if ref == REF:
                salvage = Salvage(store, ws.cache.directory, set(ws.local.all_written()))
            files = salvage.files() if salvage and ref == REF else {}
            _point(store, ref, union.commit(store.repo, files, None, [], "Rebuild") if files else None)
    ws.cache.rebuild()
    trouble = _pull(ws, store)
    return " ".join(filter(None, [_losses(ws, store, salvage) if salvage else "Nothing was lost.", trouble]))


def _point(store: Store, ref: str, new: str | None) -> None:
    repo, old = store.repo, store.repo.resolve(ref)
    if old:
        packs.record_replaced(repo, old)
    else:
        (repo.common_dir / ref).unlink()  # Git will not move a ref whose file it cannot read.
    repo.git.call("reflog", "expire", "--expire=all", ref)
    if old or new:
        repo.move_ref(ref, new, old)


def _pull(ws: Workspace, store: Store) -> str | None:
    try:
        if remotes.chosen(store.repo):
            transfer.pull(ws, store.scope, prompts=False)
    except GitmemError as error:
        return f"The remote may have more, but: {error.message} Run `git mem pull` later."
    return None


def _losses(ws: Workspace, store: Store, salvage: Salvage) -> str:
    tip = store.tip()
    unread = salvage.unread - (store.files(tip).keys() if tip else set())
    if not unread and not salvage.may_lack_others:
        return "Nothing was lost."
    saves = (re.match(r"Remember ([0-9a-f]{8}): (.*)", subject) for subject in salvage.subjects)
    lost = [save for save in saves if save and not queries.starting_with(ws.cache, save[1])]
    rows = [f"Lost: {counted(max(len(unread), len(lost)), 'change')}."] if unread or lost else []
    rows += [f'[{save[1]}] began "{one_line(save[2], 60)}".' for save in lost[:_MOST_NAMED]]
    if salvage.may_lack_others:
        rows.append("Part of the history cannot be read, so changes that were never pushed may be missing.")
    return " ".join(rows)
