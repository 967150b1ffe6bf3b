"""What this clone knows about a query that the index does not: the files at hand, and what was opened."""

import json
import os
from contextlib import suppress
from functools import lru_cache

from gitmem.core import usage
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.search.terms import terms


def opened_after(ws: Workspace, query: str) -> list[str]:
    """The ids that were opened the last time someone asked this, in any order or inflection of its words."""
    asked = _gist(query)
    for earlier, answers in usage.answered_queries(ws):
        if _gist(earlier) == asked:
            return list(json.loads(answers))
    return []


def is_at_hand(ws: Workspace, query: str, memory: Memory) -> bool:
    """Whether it links to a file that the query names, that is being edited, or that is in this subfolder."""
    root = ws.repo.root
    if not root or memory.is_foreign:
        return False
    for name in memory.paths_now:
        path = root / name
        if (path.suffix and path.name in query) or (ws.cwd != root and path.is_relative_to(ws.cwd)):
            return True
        # Git rewrites its index at each checkout and commit. Asking `git status` would start a process.
        with suppress(OSError):
            if os.lstat(path).st_mtime_ns > os.stat(ws.repo.index_file).st_mtime_ns:
                return True
    return False


@lru_cache(maxsize=2048)
def _gist(query: str) -> frozenset[str]:
    return frozenset(terms(query) or query.lower().split())
