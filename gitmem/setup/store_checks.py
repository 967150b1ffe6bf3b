"""What `doctor` asks of a repository's stores and cache."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from gitmem.core.scopes import GUEST
from gitmem.core.workspace import Workspace
from gitmem.git import user_files
from gitmem.setup import rebuilding
from gitmem.setup.checks import Check
from gitmem.sharing import state
from gitmem.store.cache import queries
from gitmem.store.ref import REF
from gitmem.util import damaged_files
from gitmem.util.errors import GitmemError
from gitmem.util.places import user_data_dir
from gitmem.util.text import counted, one_line


def identity(ws: Workspace) -> Check:
    try:
        return Check("identity", "ok", ws.repo.identity())
    except GitmemError as error:
        return Check("identity", "fault", error.message, error.hint)


def refs(ws: Workspace) -> Iterator[Check]:
    for scope, store in ws.scopes.existing().items():
        name = "ref" if scope == "team" else f"ref ({scope})"
        damaged = rebuilding.damaged_refs(store)
        tip = store.tip()
        detail = "; ".join(f"{ref} is damaged: {one_line(said, 100)}" for ref, said in damaged.items())
        if damaged and scope.startswith(GUEST):
            yield Check(name, "fault", detail, "Remove the guest, and add it again.")
        elif damaged:
            yield Check(name, "fault", detail, "git mem doctor --fix", partial(rebuilding.rebuild, ws, store))
        else:
            yield Check(name, "ok", f"{REF} at {tip[:8]}" if tip else "no memories yet")


def cache(ws: Workspace, reindex: Callable[[], object]) -> Iterator[Check]:
    for file in sorted(ws.cache.directory.glob("**/*.sqlite")):
        try:
            with closing(sqlite3.connect(file)) as db:
                (verdict,) = db.execute("PRAGMA quick_check").fetchone()
        except sqlite3.Error as error:
            verdict = str(error)
        if verdict != "ok":
            yield Check(
                "cache", "fault", f"{file.name}: {one_line(verdict, 100)}", "git mem reindex", reindex
            )
            return
    ws.cache.catch_up()
    outdated = [path for path in ws.cache.directory.glob("*/search") if path.parent != ws.cache.derived_dir]
    if outdated:
        detail = f"{outdated[0]} is outdated, and may hold purged text"
        yield Check("cache", "fault", detail, "Close your AI tools, then: git mem reindex", reindex)
        return
    yield Check("cache", "ok", f"holds {counted(queries.count_unretired(ws.cache))}")
    skipped = len(queries.skipped_files(ws.cache))
    if skipped:
        fix = "`git mem status` names them. If a later gitmem wrote them, upgrade."
        yield Check("ref", "warning", f"{counted(skipped, 'file')} on it cannot be read", fix)


def local_files(ws: Workspace) -> Iterator[Check]:
    """Reading a damaged file sets it aside, as any command would."""
    ws.local.check()
    state.load(ws.repo)
    for name in ("projects.json", "installed.json"):
        user_files.load_state(name)
    for aside, notice in damaged_files.all_notices(ws.directory, user_data_dir()).items():
        yield Check("local files", "warning", notice, f"Delete {aside} to end this warning.")
