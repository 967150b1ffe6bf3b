"""`import --move`: takes imported items out of their notes, so that agents get them only when they matter."""

from pathlib import Path
from typing import Any, NamedTuple

from gitmem.core import changes
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.git import user_files
from gitmem.markdown import cutting
from gitmem.markdown.facts import Fact
from gitmem.notes.following import ties_of
from gitmem.notes.import_links import kept_code_links
from gitmem.notes.import_planning import stored_as
from gitmem.notes.narrow_rules import Folders, is_narrow
from gitmem.notes.plan import Entry, ImportPlan
from gitmem.util.errors import InputError
from gitmem.util.text import counted, text_digest

_BYTES_PER_TOKEN = 4


class Move(NamedTuple):
    """What one note becomes."""

    path: str
    before: str
    after: str
    moved: list[Entry]
    staying: int
    globs: dict[str, tuple[str, ...]]  # by id: a rule that names only folders needs them to arrive

    @property
    def tokens(self) -> tuple[int, int]:
        """An estimate, before and after."""
        return len(self.before.encode()) // _BYTES_PER_TOKEN, len(self.after.encode()) // _BYTES_PER_TOKEN

    def as_json(self) -> dict[str, Any]:
        texts = {"before": self.before, "after": self.after}
        counts = {"staying": self.staying, "tokens_saved": self.tokens[0] - self.tokens[1]}
        return {"path": self.path, **texts, "moved": [entry.id for entry in self.moved], **counts}


def plan_moves(ws: Workspace, plan: ImportPlan, *, everything: bool = False) -> list[Move]:
    """One for each tracked note of the plan. Without `everything`, rules for every task stay."""
    _require_committed(ws, plan)
    folders = Folders(ws.repo.git.fields("ls-files", "-z"), _project_names(ws, plan))
    return [_plan_move(ws, plan, path, folders, everything) for path in plan.notes]


def apply_moves(ws: Workspace, moves: list[Move]) -> None:
    """Call it after `apply_import`. The memories are freed first, so an interruption loses nothing."""
    moves = [move for move in moves if move.moved]
    if not moves:
        return
    for move in moves:
        if user_files.read(_file(ws, move.path)) != move.before:
            raise InputError(f"Nothing was moved: {move.path} changed after the preview.", hint="Try again.")
    left: dict[str, set[str]] = {}  # by id, the notes that it leaves
    for move in moves:
        for entry in move.moved:
            left.setdefault(entry.id, set()).add(move.path)
    globs = {id: found for move in moves for id, found in move.globs.items()}
    with writing(ws, "team") as writer:
        writer.subject = f"Move {counted(len(left))} out of their notes"
        for view in _saved(ws, list(left)):
            _free(writer, view, left[view.record.id], globs.get(view.record.id, ()))
    for move in moves:
        user_files.write(_file(ws, move.path), move.after)


def _require_committed(ws: Workspace, plan: ImportPlan) -> None:
    if plan.sources and not plan.notes:
        raise InputError(
            "--move changes only notes that are committed, so that git can undo it.",
            hint="Commit them first, or import without --move.",
        )
    changed = plan.notes and ws.repo.git.fields(
        "status", "-z", "--porcelain", "--no-renames", "--", *plan.notes
    )
    if changed:
        raise InputError(f"{changed[0][3:]} has uncommitted changes.", hint="Commit or stash them first.")
    if any(entry.scope != "team" for entry in plan.entries if entry.source in plan.notes):
        raise InputError("The team would lose what is moved to another scope.", hint="Add --scope team.")


def _project_names(ws: Workspace, plan: ImportPlan) -> list[str]:
    """The checkout's folder, and the titles of the notes at its top."""
    openings = [block for path, note in plan.notes.items() if "/" not in path for block in note.blocks[:1]]
    return [(ws.repo.root or ws.cwd).name, *(block.text for block in openings if block.level == 1)]


def _plan_move(ws: Workspace, plan: ImportPlan, path: str, folders: Folders, everything: bool) -> Move:
    note, served = plan.notes[path], _served_facts(ws, plan, path)
    wanted = [fact for fact, entry in served.items() if everything or is_narrow(entry, folders)]
    leaving = cutting.removable(note, wanted, served)
    moved = [entry for fact, entry in served.items() if fact in leaving]
    before = user_files.read(_file(ws, path)) or ""
    globs = {entry.id: folders.globs_in(entry.text) for entry in moved if not entry.files}
    return Move(
        path, before, cutting.without(before, note, leaving), moved, len(note.facts) - len(moved), globs
    )


def _served_facts(ws: Workspace, plan: ImportPlan, path: str) -> dict[Fact, Entry]:
    entries = plan.entries if plan.notes[path].is_markdown else []
    return {e.item.fact: e for e in entries if e.source == path and e.item.fact and _is_served(ws, e)}


def _is_served(ws: Workspace, entry: Entry) -> bool:
    """Whether agents will get this very text from its memory. One that was edited or forgotten stays in the note."""
    if not entry.known or entry.scope not in stored_as(ws, entry.id):
        return True
    (view,) = _saved(ws, [entry.id])
    holds = not view.memory.withheld or entry.revises is not None
    return (
        view.memory.state == "active" and holds and text_digest(view.memory.text) == text_digest(entry.text)
    )


def _saved(ws: Workspace, ids: list[str]) -> list[View]:
    numbers = [stored_as(ws, id).get("team") for id in ids]
    if None in numbers:
        raise InputError("Nothing was moved: not every item has been imported.", hint="Try again.")
    return views(ws, [number for number in numbers if number is not None])


def _free(writer: Writer, view: View, paths: set[str], globs: tuple[str, ...]) -> None:
    """On a branch that still has the paragraph, the memory goes on resting on it."""
    ties, today = [link for link in ties_of(view) if link.path not in paths], writer.origin
    links = [*kept_code_links(writer, view), *ties]
    reason = "moved out of " + ", ".join(sorted(paths))
    changes.supersede(writer, view, view.memory.text, links, reason, conditional=True)
    writer.origin = today
    if globs and not view.memory.globs:
        changes.label(writer, view.record, {"globs": list(globs)})


def _file(ws: Workspace, path: str) -> Path:
    return (ws.repo.root or ws.cwd) / path
