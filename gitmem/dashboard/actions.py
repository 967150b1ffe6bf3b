"""Decisions. Each names the memories that it is about, with the stamps that the page showed."""

import secrets
from collections.abc import Callable

from gitmem.dashboard import undoing
from gitmem.dashboard.visits import Reply, Visit, action
from gitmem.errors import InputError
from gitmem.features.conflicts.disagreements import resolve
from gitmem.features.review import decisions, syncing
from gitmem.features.review.replies import synced
from gitmem.features.thinking import proposals
from gitmem.memories import current
from gitmem.text import counted

_UNDOABLE = 100
Decision = Callable[[Visit, list[str]], Reply]


def _remember(visit: Visit, ids: list[str]) -> Reply:
    """Add a memory; with an id, it replaces that one."""
    saved = visit.memories.remember(
        visit.text("text"),
        files=_new_links(visit),
        kind=visit.text("kind") or None,
        tags=[tag for tag in visit.text("tags").split(",") if tag.strip()],
        replaces=ids[0] if ids else None,
        scope=None if ids else visit.text("scope") or None,
    )
    if saved.replaced:
        return Reply(f"Replaced {saved.replaced.short_id} with {saved.memory.short_id}")
    told = f"{'Already known as' if saved.known else 'Saved'} {saved.memory.short_id}"
    return Reply(told, location=visit.url("memory", saved.memory.id))


def _edit(visit: Visit, ids: list[str]) -> Reply:
    memories, text, links = visit.memories, visit.text("text"), _new_links(visit)
    (before,) = memories.show(ids[0])
    if links and text == before.text:
        return Reply(f"Linked {memories.confirm(ids[0], files=links).short_id} anew")
    after = memories.edit(ids[0], text, files=links)
    if after.etag == before.etag:
        return Reply("Nothing was changed.")
    return Reply(f"{'Confirmed' if after.text == before.text else 'Edited'} {after.short_id}")


def _confirm(visit: Visit, ids: list[str]) -> Reply:
    return _did("Confirmed", [m.short_id for m in undoing.confirm_all(visit.memories, ids)])


def _discard(visit: Visit, ids: list[str]) -> Reply:
    return _did("Discarded", [memory.short_id for memory in visit.memories.forget(*ids)])


def _restore(visit: Visit, ids: list[str]) -> Reply:
    return _did("Restored", [memory.short_id for memory in visit.memories.restore(*ids)])


def _resolve(visit: Visit, ids: list[str]) -> Reply:
    """With two ids it resolves a contradiction; with one, concurrent changes."""
    keep = visit.text("keep") or ids[0]
    other = next((id for id in ids if id != keep), None) if len(ids) > 1 else None
    with current(visit.memories) as ws:
        resolve(ws, keep, other, both=not visit.text("keep"))
    return Reply("Settled the conflict.")


def _accept(visit: Visit, ids: list[str]) -> Reply:
    with current(visit.memories) as ws:
        proposals.accept(ws, ids)
    return Reply("Accepted the proposal.")


def _reject(visit: Visit, ids: list[str]) -> Reply:
    with current(visit.memories) as ws:
        proposals.reject(ws, ids)
    return Reply("Rejected the proposal.")


def _turn_down(visit: Visit, ids: list[str]) -> Reply:
    with current(visit.memories) as ws:
        return Reply(f"Rejected the change to {decisions.reject(ws, ids[0]).short_id}")


def _sync(visit: Visit, ids: list[str]) -> Reply:
    """With ids, it puts others' memories and changes up for review on this branch."""
    with current(visit.memories) as ws:
        told = synced(syncing.sync(ws, ids))
    return Reply(told + "\nIt waits here until that is on the default branch." * bool(ids))


def _undo(visit: Visit) -> Reply:
    if not (steps := visit.shelf.undoable.pop(visit.text("token"), None)):
        raise InputError("That can no longer be undone.", hint="The memory's page shows its history.")
    undoing.undo(visit.memories, steps)
    return Reply("Undone.")


def _deciding(
    decide: Decision, *, needs_memory: bool = True, undoes: bool = True
) -> Callable[[Visit], Reply]:
    def act(visit: Visit) -> Reply:
        pairs = (pair.partition(":") for value in visit.given.getlist("seen") for pair in value.split())
        seen = {id: stamp for id, _, stamp in pairs}
        if needs_memory and not seen:
            raise InputError("No memory is selected.", hint="Tick one or more first.")
        with undoing.as_seen(visit.memories, seen) as steps:
            reply = decide(visit, list(seen))
        if not (steps and undoes):
            return reply
        undoable = visit.shelf.undoable
        undoable[token := secrets.token_hex(8)] = steps
        for old in list(undoable)[:-_UNDOABLE]:
            undoable.pop(old, None)
        return reply._replace(undo=token)

    return act


def _new_links(visit: Visit) -> list[str]:
    """Links that were left as they stood are found again by content, never by their old line numbers."""
    links, before = (
        [row.strip() for row in visit.text(name).splitlines() if row.strip()]
        for name in ("links", "links_before")
    )
    if before and not links:
        raise InputError(
            "A linked memory needs a link.", hint="Name the code that it rests on now, or discard it."
        )
    return [] if links == before else links


def _did(verb: str, ids: list[str]) -> Reply:
    return Reply(f"{verb} {ids[0] if len(ids) == 1 else counted(len(ids))}")


_DECISIONS: dict[str, Decision] = {
    "confirm": _confirm,
    "edit": _edit,
    "replace": _remember,
    "discard": _discard,
    "restore": _restore,
    "resolve": _resolve,
    "accept": _accept,
    "reject": _reject,
    "turn-down": _turn_down,
}
ROUTES = [
    *(action(f"/{{project}}/do/{name}", _deciding(decide)) for name, decide in _DECISIONS.items()),
    action("/{project}/do/add", _deciding(_remember, needs_memory=False)),
    action("/{project}/do/sync", _deciding(_sync, needs_memory=False, undoes=False)),
    action("/{project}/do/undo", _undo),
]
