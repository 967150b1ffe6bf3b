"""Decisions. Each names the memories that it is about, with the stamps that the page showed."""

from collections.abc import Callable, Sequence

from gitmem import catching_up
from gitmem.core.stamps import as_seen, successors
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.dashboard import editing, undoing
from gitmem.dashboard.open_projects import OpenProject, Undo
from gitmem.dashboard.review_files import ReviewFiles
from gitmem.dashboard.visits import Reply, Visit, action
from gitmem.memories import current
from gitmem.review import decisions
from gitmem.review.layout import FOLDER
from gitmem.review.syncing import Synced
from gitmem.upkeep.conflicts.disagreements import resolve
from gitmem.upkeep.inbox.replies import named, still_active
from gitmem.upkeep.settling import answering, cases
from gitmem.upkeep.settling.answers import Answer
from gitmem.upkeep.thinking import proposals
from gitmem.util.errors import InputError
from gitmem.util.text import counted

Decision = Callable[[Visit, Workspace, list[View]], Reply]


def _confirm(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    _answer(ws, shown, "true")
    return Reply(f"Confirmed {_names(shown)}")


def _leave_unsure(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    _answer(ws, shown, "unsure")
    return Reply(f"Unsure of {_names(shown)}\nIt returns to the inbox when its code changes again.")


def _answer(ws: Workspace, shown: list[View], verdict: str) -> None:
    answers = [Answer(view.memory.id, verdict, place=view.memory.short_id) for view in shown]
    answering.settle(
        ws, answers, {view.memory.id: cases.stamp_of(ws, view, view.memory.paths_now) for view in shown}
    )


def _discard(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    visit.memories.forget(*_ids(shown))
    return Reply(f"Discarded {_names(shown)}")


def _restore(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    replacements = [each for view in shown for each in successors(ws, view.memory).values()]
    visit.memories.restore(*_ids(shown))
    return Reply("\n".join([f"Restored {_names(shown)}", *still_active(replacements)]))


def _resolve(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    """With two memories it resolves a contradiction; with one, concurrent changes."""
    ids = _ids(shown)
    keep = visit.text("keep") or ids[0]
    other = next((id for id in ids if id != keep), None) if len(ids) > 1 else None
    resolve(ws, keep, other, both=not visit.text("keep"))
    return Reply("Settled the conflict.")


def _accept(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    """If a model found a contradiction, `keep` settles it in the same step."""
    about = [memory.id for memory in proposals.accept(ws, _ids(shown))]
    keep = visit.text("keep")
    if keep not in about or len(about) != 2:
        return Reply("Accepted the proposal.")
    about.remove(keep)
    resolve(ws, keep, about[0])
    return Reply("Settled the conflict.")


def _reject(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    proposals.reject(ws, _ids(shown))
    return Reply("Rejected the proposal.")


def _turn_down(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    decisions.reject(ws, shown[0].memory.id, visit.text("proposal") or None)
    return Reply(f"Rejected the change to {_names(shown[:1])}")


def _sync(visit: Visit) -> Reply:
    """Each of these writes review's files, and the last alone takes more than it names."""
    with current(visit.memories) as ws, as_seen(ws, _seen(visit)) as shown:
        files = ReviewFiles(ws)
        with undoing.recording(ws) as steps:
            for view in shown:
                decisions.accept(ws, view.memory.id, visit.text("proposal") or None)
            done = catching_up.sync(ws, folder=bool(visit.text("folder")))
            did = _what_sync_did(done)
        can_undo = files.note_written(done.files) and (steps or done.files)
    undo = undo_of(visit.project, steps, files) if can_undo else None
    return Reply("\n".join([did, *_what_is_left(done)]), undo)


def _what_sync_did(done: Synced) -> str:
    counts = {"added": done.added, "changed": done.changed, "removed": done.removed}
    parts = [f"{counted(len(entries))} {did}" for did, entries in counts.items() if entries]
    if done.created:
        return f"Started review: {', '.join(parts) or 'no memories yet'}"
    return f"Synced: {', '.join(parts)}" if parts else "Review has all of this branch's work."


def _what_is_left(done: Synced) -> list[str]:
    rows = list(done.notes[:5])
    if done.left:
        rows.append(f"Left alone, as changed by hand or newer than this branch: {counted(len(done.left))}.")
    if done.files:
        files = ", ".join(dict.fromkeys(f"{FOLDER}/" if f.startswith(FOLDER) else f for f in done.files))
        rows.insert(0, f"Commit {files}. It counts as approved once that is on the default branch.")
    return rows


def undo_of(project: OpenProject, steps: Sequence[undoing.Step], files: ReviewFiles | None = None) -> Undo:
    def undo() -> None:
        with current(project.memories) as ws:
            if files:
                files.require_unchanged(ws)
            undoing.undo(ws, steps, project.cancelled)
            if files:
                files.put_back()

    return undo


def _undo(visit: Visit) -> Reply:
    undo = visit.projects.undos.get(visit.text("token"))
    if undo is None:
        raise InputError("That can no longer be undone.", hint="A memory's page shows its history.")
    undo()
    visit.projects.undos.pop(visit.text("token"), None)
    return Reply("Undone.")


def _deciding(decide: Decision, *, needs_memory: bool = True) -> Callable[[Visit], Reply]:
    def act(visit: Visit) -> Reply:
        seen = _seen(visit)
        if needs_memory and not seen:
            raise InputError("No memory is selected.", hint="Tick one or more first.")
        with current(visit.memories) as ws, as_seen(ws, seen) as shown, undoing.recording(ws) as steps:
            reply = decide(visit, ws, shown)
        return reply._replace(undo=undo_of(visit.project, steps)) if steps else reply

    return act


def _seen(visit: Visit) -> dict[str, str]:
    """The stamps by id, from pairs such as `ID:STAMP ID:STAMP`."""
    pairs = (pair.partition(":") for value in visit.given.getlist("seen") for pair in value.split())
    return {id: stamp for id, _, stamp in pairs}


def _ids(shown: list[View]) -> list[str]:
    return [view.memory.id for view in shown]


def _names(shown: list[View]) -> str:
    return named([view.memory for view in shown])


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
    "turn-down": _turn_down,
}
ROUTES = [
    *(action(f"/{{project}}/do/{name}", _deciding(decide)) for name, decide in _DECISIONS.items()),
    action("/{project}/do/add", _deciding(editing.add, needs_memory=False)),
    action("/{project}/do/sync", _sync),
    action("/{project}/do/undo", _undo),
]
