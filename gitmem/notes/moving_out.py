"""`import --move`: takes imported items out of their notes, so that agents get them only when they matter."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from gitmem.core import changes
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.git import user_files
from gitmem.markdown import cutting
from gitmem.markdown.facts import Fact
from gitmem.notes.following import ties_of
from gitmem.notes.import_planning import stored_as
from gitmem.notes.importing import kept_code_links
from gitmem.notes.plan import ImportPlan, PlannedMemory
from gitmem.util.errors import InputError
from gitmem.util.text import counted, text_digest

_BYTES_PER_TOKEN = 4
_SPAN = re.compile(r"`(?:\./)?([\w.*{},/-]+)`")
_EVERY_TASK = re.compile(
    r"\b(every|each|any|all|before|after)( you| a| an| the| opening| making| starting)* "
    r"(commit|task|change|edit|pr|pull request|push|session|response|finish)(s|es|ting|ing)?\b",
    re.IGNORECASE,
)
_EVERYDAY_COMMAND = re.compile(r"\bcommands:|\brun( all| the)* (tests|test suite|linters?)\b", re.IGNORECASE)
_ONE_TASK = re.compile(
    r"\W*(when|how to|adding|creating|migrating|upgrading|releas(e|es|ing)|publishing|deploy(ing|ment)"
    r"|debugging|troubleshooting)\b",
    re.IGNORECASE,
)
# Every task touches these, so a heading or a rule that names one is no narrower for it.
_USUAL_FOLDERS = {
    "src",
    "lib",
    "app",
    "test",
    "tests",
    "docs",
    "scripts",
    "tools",
    "build",
    "code",
    "rules",
    "commands",
}


class Move(NamedTuple):
    """What one note becomes."""

    path: str
    before: str
    after: str
    moved: list[PlannedMemory]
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


class ProjectFolders:
    """The folders of the repository. One with a name of the project, such as its package, is no subject."""

    def __init__(self, files: Iterable[str], project_names: Iterable[str] = ()) -> None:
        parents = {parent for file in files for parent in PurePosixPath(file).parents[:-1]}
        self._paths = {str(parent) for parent in parents}
        self._names = {parent.name.lower() for parent in parents if not str(parent).startswith(".")}
        self._names -= _USUAL_FOLDERS | _words(" ".join(project_names))

    def globs_in(self, text: str) -> tuple[str, ...]:
        """For the folders and the patterns that a text names."""
        paths = _paths_in(text)
        folders = [f"{path.rstrip('/')}/**" for path in paths if path.rstrip("/") in self._paths]
        return tuple(dict.fromkeys([*folders, *(path for path in paths if "*" in path)]))

    def is_subject_of(self, heading: str) -> bool:
        return bool(self._names & _words(heading))


def plan_moves(ws: Workspace, plan: ImportPlan, *, everything: bool = False) -> list[Move]:
    """One for each tracked note of the plan. Without `everything`, rules for every task stay."""
    _require_committed(ws, plan)
    folders = ProjectFolders(ws.repo.git.fields("ls-files", "-z"), _project_names(ws, plan))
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


def _plan_move(ws: Workspace, plan: ImportPlan, path: str, folders: ProjectFolders, everything: bool) -> Move:
    note, served = plan.notes[path], _served_facts(ws, plan, path)
    wanted = [fact for fact, entry in served.items() if everything or _is_narrow(entry, folders)]
    leaving = cutting.removable(note, wanted, served)
    moved = [entry for fact, entry in served.items() if fact in leaving]
    before = user_files.read(_file(ws, path)) or ""
    globs = {entry.id: folders.globs_in(entry.text) for entry in moved if not entry.files}
    return Move(
        path, before, cutting.without(before, note, leaving), moved, len(note.facts) - len(moved), globs
    )


def _served_facts(ws: Workspace, plan: ImportPlan, path: str) -> dict[Fact, PlannedMemory]:
    entries = plan.entries if plan.notes[path].is_markdown else []
    return {e.item.fact: e for e in entries if e.source == path and e.item.fact and _is_served(ws, e)}


def _is_served(ws: Workspace, entry: PlannedMemory) -> bool:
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


def _is_narrow(entry: PlannedMemory, folders: ProjectFolders) -> bool:
    """Whether a rule is about one part of the project. In doubt, it is for every task."""
    if entry.item.globs:
        return True
    if _EVERY_TASK.search(entry.text):
        return False  # "Run `scripts/check.sh` before each commit"
    if _EVERYDAY_COMMAND.search(entry.text):
        return False  # "Run the tests with `scripts/test`": an agent needs that before it opens the file
    headings = entry.item.fact.headings if entry.item.fact else ()
    has_subject = any(_ONE_TASK.match(heading) or folders.is_subject_of(heading) for heading in headings)
    return bool(entry.files or _paths_in(entry.text) or has_subject)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text.lower()))


def _paths_in(text: str) -> list[str]:
    """Code spans such as `web/ui/`, `api/app.py` and `*.sql`, but not `origin/main` or `src/`."""
    paths = (span for span in _SPAN.findall(text) if re.search(r"\w/$|/.*\.\w+$|\*\.\w|\w/\*|\w/.+/", span))
    return [path for path in paths if path.strip("/*") not in _USUAL_FOLDERS]
