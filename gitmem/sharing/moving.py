"""Moves memories between scopes. Only the current text moves, under a new id: its history may be private."""

from collections.abc import Sequence
from typing import Any

from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.scopes import GUEST
from gitmem.core.views import View, qualifier
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.freshness.blobs import may_be_encrypted
from gitmem.freshness.linking import is_ignored
from gitmem.store import labels
from gitmem.util.errors import InputError, LinkError


def move(ws: Workspace, ids: Sequence[str], scope: str) -> list[tuple[Memory, Memory]]:
    """Each memory as it stood, and its copy. Copies are written first, so an interruption loses nothing."""
    scope = scope.strip().lower()
    if scope == "private":
        ws.allow_secrets = True  # Whatever it holds, a memory is safer in the scope that never travels.
    found = list({view.number: view for view in (find(ws, id) for id in ids)}.values())
    for view in found:
        _require_movable(ws, view, scope)
    with writing(ws, scope) as writer:
        copies = [
            writer.create(_current(ws, view), collection=view.record.collection, since=view.memory.created)
            for view in found
        ]
    changes.change(
        ws,
        [view.memory.id for view in found],
        lambda writer, view: changes.retire(
            writer, view, reason=f"moved to the {scope} scope", everywhere=True
        ),
    )
    return [
        (view.memory, find(ws, qualifier(scope, copy.collection) + copy.memory).memory)
        for view, copy in zip(found, copies, strict=True)
    ]


def _require_movable(ws: Workspace, view: View, scope: str) -> None:
    memory = view.memory
    if view.scope.startswith(GUEST):
        raise InputError(
            f"{memory.short_id} is a guest's, and read-only.",
            hint="Save your own version with `git mem remember`.",
        )
    if view.scope == scope:
        raise InputError(f"{memory.short_id} is in the {scope} scope already.", hint="Name another scope.")
    changes.require_active(view)
    for link in memory.links if scope != "private" else ():
        if not memory.is_foreign and is_ignored(ws.repo, link.path):
            raise LinkError(
                f"{memory.short_id} links {link.path}, which git ignores, so it must stay private.",
                hint=f"Link a tracked file first: `git mem confirm {memory.short_id} -f PATH`.",
            )


def _current(ws: Workspace, view: View) -> dict[str, Any]:
    memory = view.memory
    # The links go as they are, so that a stale memory stays stale. Another repository's would mean nothing.
    own = () if memory.is_foreign else memory.links
    links = [(link.as_encrypted() if may_be_encrypted(ws.repo, link.path) else link).stored() for link in own]
    return labels.stated(
        {"text": memory.text, "links": links, "details": memory.details, **view.record.labels}
    )
