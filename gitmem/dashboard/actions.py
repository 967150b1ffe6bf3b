"""Decisions. Each names the memories that it is about, with the stamps that the page showed."""

from collections.abc import Callable

from gitmem import catching_up
from gitmem.core.memory import RULE
from gitmem.core.render.memory import line
from gitmem.core.stamps import successors
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.dashboard import editing
from gitmem.dashboard.open_projects import OpenProject, Undo
from gitmem.dashboard.visits import Reply, Visit, action
from gitmem.memories import current
from gitmem.review import replies as review_replies
from gitmem.review.due import how_to_commit
from gitmem.upkeep.inbox import decisions, replies, undoing
from gitmem.util.errors import InputError

Decision = Callable[[Visit, Workspace, list[View]], Reply]


def _confirm(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    as_rule = visit.text("kind") == RULE
    decisions.answer(ws, shown, "true", RULE if as_rule else None)
    return Reply(f"{'Kept as a rule:' if as_rule else 'Confirmed'} {_names(shown)}")


def _leave_unsure(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    decisions.answer(ws, shown, "unsure")
    return Reply(f"Unsure of {_names(shown)}\nIt returns to the inbox when its code changes again.")


def _discard(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    visit.memories.forget(*_ids(shown))
    return Reply(f"Discarded {_names(shown)}")


def _restore(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    replacements = [each for view in shown for each in successors(ws, view.memory).values()]
    visit.memories.restore(*_ids(shown))
    return Reply("\n".join([f"Restored {_names(shown)}", *replies.still_active(replacements)]))


def _resolve(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    return _keep(ws, _ids(shown), visit.text("keep") or None)


def _keep(ws: Workspace, ids: list[str], kept: str | None) -> Reply:
    standing = [memory for memory in decisions.keep(ws, ids, kept) if memory.state == "active"]
    return Reply(
        f"Settled the conflict. Kept {replies.named(standing)}" if standing else "Settled the conflict."
    )


def _accept(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    """If a model found a contradiction, `keep` settles it in the same step."""
    chosen = _choices(visit, ws, shown)
    accepted = decisions.accept(ws, chosen, **editing.of_proposal(visit))
    about = [memory.id for memory in accepted]
    if visit.text("keep") in about and len(about) == 2:
        return _keep(ws, about, visit.text("keep"))
    what = line(accepted[0]) if len(accepted) == 1 else replies.what(chosen)
    return Reply(f"Accepted {what}\n{how_to_commit(ws) or ''}".strip())


def _reject(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    chosen = _choices(visit, ws, shown)
    decisions.reject(ws, chosen)
    return Reply(f"Rejected {replies.what(chosen)}")


def _choices(visit: Visit, ws: Workspace, shown: list[View]) -> list[decisions.Picked]:
    chosen = decisions.choices(ws, _ids(shown))
    return [chosen[0]._replace(change=visit.text("proposal"))] if visit.text("proposal") else chosen


def _sync(visit: Visit) -> Reply:
    with current(visit.memories) as ws:
        return Reply(review_replies.synced(catching_up.sync(ws)))


def undo_of(project: OpenProject, recorded: undoing.Recording) -> Undo | None:
    def undo() -> None:
        with current(project.memories) as ws:
            undoing.undo(ws, recorded.number)

    return undo if recorded.number else None


def _undo(visit: Visit) -> Reply:
    token = visit.text("token")
    if token not in visit.projects.undos:
        raise InputError("That can no longer be undone.", hint="A memory's page shows its history.")
    undo, did = visit.projects.undos[token]
    undo()
    visit.projects.undos.pop(token, None)
    return Reply(f"Undone: {did}")


def _deciding(decide: Decision, *, needs_memory: bool = True) -> Callable[[Visit], Reply]:
    def act(visit: Visit) -> Reply:
        pairs = (pair.partition(":") for value in visit.given.getlist("seen") for pair in value.split())
        seen = {id: stamp for id, _, stamp in pairs}
        if needs_memory and not seen:
            raise InputError("No memory is selected.", hint="Tick one or more first.")
        with current(visit.memories) as ws, decisions.deciding(ws, seen) as (shown, recorded):
            reply = decide(visit, ws, shown)
        return reply._replace(undo=undo_of(visit.project, recorded))

    return act


def _ids(shown: list[View]) -> list[str]:
    return [view.memory.id for view in shown]


def _names(shown: list[View]) -> str:
    return replies.named([view.memory for view in shown])


_DECISIONS: dict[str, Decision] = {
    "confirm": _confirm,
    "unsure": _leave_unsure,
    "edit": editing.edit,
    "replace": editing.replace,
    "discard": _discard,
    "restore": _restore,
    "resolve": _resolve,
    "accept": _accept,
    "reject": _reject,
}
ROUTES = [
    *(action(f"/{{project}}/do/{name}", _deciding(decide)) for name, decide in _DECISIONS.items()),
    action("/{project}/do/add", _deciding(editing.add, needs_memory=False)),
    action("/{project}/do/sync", _sync),
    action("/{project}/do/undo", _undo),
]
