"""Brings the entries in the working tree up to date."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gitmem.core.all_memories import all_memories
from gitmem.core.approval import default_branch
from gitmem.core.lookup import find
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, new_id, writing
from gitmem.freshness.linking import is_ignored
from gitmem.git.remotes import is_private
from gitmem.review import agents_file, syncs
from gitmem.review.layouts import FolderLayout, Layout, ListLayout, Texts
from gitmem.review.moving import Moved, move_list
from gitmem.review.placing import Edit
from gitmem.review.planning import Plan, Planner
from gitmem.review.repair import repairing
from gitmem.section import claude, driver, pointer
from gitmem.section.document import with_new_section
from gitmem.section.entry import Entry
from gitmem.section.files import Reader, Section, decode, on_disk, read_section, write_file
from gitmem.section.folder import README_TEXT
from gitmem.section.markers import FILE, FOLDER, README, has_folder, has_section
from gitmem.util.errors import InputError

# Given the layout, and whether it is new here.
Planning = Callable[[Layout, bool], Plan]


class Listed(NamedTuple):
    id: str
    text: str
    reason: str | None = None


class Synced(NamedTuple):
    layout: str  # folder or list
    files: Sequence[str] = ()  # that changed; with `check`, that would
    created: bool = False  # the layout is new
    repaired: bool = False  # AGENTS.md held conflict markers
    added: Sequence[Listed] = ()
    changed: Sequence[Listed] = ()
    removed: Sequence[Listed] = ()
    left: Sequence[Listed] = ()  # as a person changed them
    moved: int = 0  # lines that became files
    overflow: int = 0  # lines in the overflow file
    others: int = 0  # teammates' memories that a new layout leaves out
    stale: int = 0  # entries that stay although their memories are withheld
    notes: Sequence[str] = ()


class _Draft(NamedTuple):
    """What a run will do."""

    layout: Layout
    plan: Plan
    texts: Texts
    result: Synced


def sync(
    ws: Workspace, ids: Sequence[str] = (), *, all: bool = False, check: bool = False, folder: bool = False
) -> Synced:
    """Put this branch's work up for review, and the latest state of `ids`, whoever wrote it."""
    named = [reviewable(ws, id) for id in ids]

    def planning(layout: Layout, first: bool) -> Plan:
        return Planner(ws, layout, ws.judge, first=first, all=all, named=named).plan()

    draft = _carry_out(ws, planning, check=check, folder=folder, refill=all)
    return _with_counts(ws, draft)


def count_due(ws: Workspace) -> int:
    """How many entries `sync` would add, change or remove."""

    def planning(layout: Layout, first: bool) -> Plan:
        return Planner(ws, layout, ws.judge, first=first).plan()

    due = _carry_out(ws, planning, check=True).result
    return len(due.added) + len(due.changed) + len(due.removed)


def apply(ws: Workspace, planning: Planning) -> Synced:
    """Carry out a plan of the caller's own."""
    return _carry_out(ws, planning).result


def reviewable(ws: Workspace, id: str) -> View:
    """With the changes that await review."""
    (view,) = views(ws, [find(ws, id).number], as_proposed=True)
    memory = view.memory
    if memory.scope != "team" or "#" in memory.id:
        raise InputError(
            f"{memory.short_id} is not one of the team's memories.",
            hint="Review covers only those. Save the fact with `git mem remember --scope team`.",
        )
    return view


def require_checkout(ws: Workspace) -> Path:
    if ws.repo.root is None:
        raise InputError(
            "There is no working tree here to hold review's files.", hint="Run this in a checkout."
        )
    return ws.repo.root


def layout_here(ws: Workspace) -> str | None:
    """The one that `sync` would keep. A branch that is older than the team's folder gets that."""
    root = ws.repo.root
    if root and has_folder(root):
        return "folder"
    return "list" if root and has_section(root) else default_branch(ws).layout


def note_run(writer: Writer, layout: Layout, plan: Plan) -> None:
    steps = {id: (edit.action, edit.revision, edit.clock) for id, edit in plan.edits.items() if edit.revision}
    if steps:
        syncs.record(writer, plan.series or new_id(), steps, folder=layout.is_folder)


def summary(layout: Layout, edits: Mapping[str, Edit]) -> Synced:
    old = layout.entries(edits)
    added, changed, removed = list[Listed](), list[Listed](), list[Listed]()
    for id, edit in sorted(edits.items()):
        before = old.get(id)
        if edit.entry:
            (changed if id in old else added).append(Listed(id, edit.entry.text))
        elif id in old:
            removed.append(Listed(id, before.text if before and edit.action != "purged" else "", edit.action))
    return Synced("folder" if layout.is_folder else "list", added=added, changed=changed, removed=removed)


def effective(layout: Layout, plan: Plan) -> Plan:
    """Without the edits that leave a line as it is, and where it is."""
    if not isinstance(layout, ListLayout):
        return plan
    before, after = (_places(section) for section in (layout.section, layout.after(plan.edits)))
    changed = {line.id for _, line in before ^ after}
    return plan._replace(
        edits={id: e for id, e in plan.edits.items() if id in changed or e.action == "deleted"}
    )


def write_texts(root: Path, texts: Texts) -> None:
    for path, text in texts.items():
        if text is None or (path.startswith(f"{FOLDER}/") and (root / path).is_symlink()):
            (root / path).unlink(missing_ok=True)
        if text is not None:
            write_file(root / path, text)


def _places(section: Section) -> set[tuple[bool, Entry]]:
    more = section.overflow.lines if section.overflow else ()
    return {*((True, line) for line in section.main.lines), *((False, line) for line in more)}


def _carry_out(
    ws: Workspace, planning: Planning, *, check: bool = False, folder: bool = False, refill: bool = False
) -> _Draft:
    root = require_checkout(ws)
    if is_private(ws.repo):
        raise InputError(
            "The memories are kept in a private repository, and a file for review is as public as the code.",
            hint="`git mem push` shares them with the team.",
        )

    def draft() -> _Draft:
        if folder or layout_here(ws) == "folder":
            return _for_folder(ws, root, planning, asked=folder)
        return _for_list(ws, root, planning, refill=refill)

    if check:
        return draft()
    with writing(ws, "team") as writer:
        done = draft()
        note_run(writer, done.layout, done.plan)
        write_texts(root, done.texts)
    if done.texts and not done.layout.is_folder and driver.is_installed(ws.repo):
        driver.install(ws.repo)  # The list may name other files now.
    return done


def _for_list(ws: Workspace, root: Path, planning: Planning, *, refill: bool) -> _Draft:
    disk = on_disk(root)
    before = read_section(repairing(ws, disk))
    layout = ListLayout(before or _new_section(disk), disk, refill=refill)
    plan = effective(layout, planning(layout, before is None))
    after = layout.after(plan.edits)
    texts = layout.texts(plan.edits) | claude.with_import(root, after.path, create=before is None)
    notes = agents_file.too_long(texts, after.path)
    if is_ignored(ws.repo, after.path):
        notes.append(
            f"git ignores {after.path}, so nobody can review it. Run `git mem sync --folder` instead."
        )
    elif before is None:
        notes.append("Pull requests often conflict in a list. With `git mem sync --folder`, they do not.")
    result = summary(layout, plan.edits)._replace(
        files=list(texts),
        created=before is None and not is_ignored(ws.repo, after.path),
        repaired=before is not None and bool(layout.texts({})),
        left=[Listed(view.memory.id, view.memory.text) for view in plan.left],
        overflow=len(after.overflow.lines) if after.overflow else 0,
        notes=notes,
    )
    return _Draft(layout, plan, texts, result)


def _for_folder(ws: Workspace, root: Path, planning: Planning, *, asked: bool) -> _Draft:
    _require_usable_folder(ws, root)
    layout, is_new = FolderLayout(ws, root), not has_folder(root)
    moved = move_list(ws, root, layout)
    layout.assume(moved.edits)
    plan = planning(layout, is_new and not moved.texts and default_branch(ws).layout is None)
    result = summary(layout, plan.edits)
    texts: Texts = {README: README_TEXT} if is_new else {}
    texts |= layout.texts(plan.edits)
    agents, notes = _agents_texts(ws, root, layout, plan, moved, create=asked)
    texts |= _unwritten(root, agents)
    if asked and agents_file.agents_file(ws) == FILE:
        texts |= _claude_import(root, agents)
    if moved.texts and is_new:
        notes.append(
            "Teammates and CI must upgrade gitmem: an older one loses nothing, but sees no approval."
        )
    result = result._replace(
        files=list(texts),
        created=is_new,
        repaired=moved.repaired,
        left=[Listed(view.memory.id, view.memory.text) for view in plan.left],
        moved=sum(edit.entry is not None for edit in moved.edits.values()),
        notes=[*notes, *(f"{problem.message} {problem.hint}" for problem in layout.problems())],
    )
    return _Draft(layout, plan, texts, result)


def _claude_import(root: Path, texts: Texts) -> Mapping[str, str]:
    path, _ = on_disk(root)(FILE)
    return claude.with_import(root, path, create=False) if pointer.has_pointer(texts.get(path) or "") else {}


def _require_usable_folder(ws: Workspace, root: Path) -> None:
    place = root / FOLDER
    if place.is_symlink() or place.is_file():
        raise InputError(f"{FOLDER} is not a plain folder.", hint="Move it away, and run this again.")
    if is_ignored(ws.repo, README):
        raise InputError(
            f"git ignores {README}, so nobody could review the memories.",
            hint=f"Add the lines `!/{FOLDER}/` and `!/{FOLDER}/*.txt` to .gitignore.",
        )


def _agents_texts(
    ws: Workspace, root: Path, layout: Layout, plan: Plan, moved: Moved, *, create: bool
) -> tuple[Texts, list[str]]:
    """Only `--folder` adds the pointer, so a team that took it out is not given it again."""
    disk, name = on_disk(root), agents_file.agents_file(ws)
    texts: Texts = {path: pointer.without_list(text or "") or None for path, text in moved.texts.items()}
    path, content = disk(name or README)
    is_wanted = create or path in moved.texts
    if name is None or not (is_wanted or b"gitmem:folder" in (content or b"")):
        return texts, []
    before = moved.texts.get(path) or decode(path, content)
    cause = agents_file.why_no_pointer(ws, path, before)
    if cause:
        return texts, [f"{cause}, so it has no pointer to {FOLDER}/. Review works all the same."]
    wanted = agents_file.pinned(ws, layout, plan.edits, ws.judge)
    texts[path] = agents_file.refreshed(before, wanted, create=is_wanted)
    return texts, agents_file.overwritten(ws, path, before, wanted) + agents_file.too_long(texts, path)


def _unwritten(root: Path, texts: Texts) -> Texts:
    return {path: text for path, text in texts.items() if (text and text.encode()) != on_disk(root)(path)[1]}


def _with_counts(ws: Workspace, draft: _Draft) -> Synced:
    team = [memory for memory in all_memories(ws) if (memory.scope, memory.state) == ("team", "active")]
    stale = {memory.id for memory in team if memory.freshness == "stale"}
    others = {m.id for m in team if draft.result.created and not (m.withheld or m.approved or m.written_here)}
    return draft.result._replace(
        others=len(others - _listed(draft, others)), stale=len(_listed(draft, stale))
    )


def _listed(draft: _Draft, ids: set[str]) -> set[str]:
    """Those that have an entry after the run."""
    after = draft.layout.entries(ids) | {id: edit.entry for id, edit in draft.plan.edits.items()}
    return {id for id in ids if after.get(id)}


def _new_section(read: Reader) -> Section:
    """Read back, since an overflow file may be there already."""
    path, content = read(FILE)
    text = with_new_section(decode(path, content)).render().encode()
    section = read_section(lambda name: (path, text) if name == FILE else read(name))
    assert section is not None
    return section
