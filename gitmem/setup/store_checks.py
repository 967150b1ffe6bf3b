"""What `doctor` asks of a repository's stores and cache."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing

from gitmem.core.workspace import Workspace
from gitmem.git import user_files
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
    """Every object must be there: the cache would hide a loss until its next rebuild."""
    for scope, store in ws.scopes.existing().items():
        name = "ref" if scope == "team" else f"ref ({scope})"
        tip = store.tip()
        if tip is None and not (store.repo.common_dir / REF).is_file():
            if scope == "team":
                yield Check(name, "ok", "no memories yet")
            continue
        walk = store.repo.git.call(
            "rev-list", "--objects", "--quiet", "--missing=allow-promisor", f"{REF}^{{commit}}"
        )
        if walk.returncode == 0:
            yield Check(name, "ok", f"{REF} at {tip and tip[:8]}")
            continue
        said = one_line(walk.stderr.decode(errors="replace").partition("\n")[0], 100)
        fix = f"Run `git --git-dir {store.repo.common_dir} fsck`."
        if scope == "team":
            fix += f" To start from the remote's copy, delete {store.repo.common_dir / REF} and run `git mem pull`."
        yield Check(name, "fault", f"{REF} is damaged: {said}", fix)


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
