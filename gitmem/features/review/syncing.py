"""Brings the section in the working tree up to date."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gitmem.core.lookup import Filter, find, select
from gitmem.core.views import View, active, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, new_id, writing
from gitmem.errors import InputError
from gitmem.features.review import syncs
from gitmem.features.review.branch import Branch
from gitmem.features.review.placing import differences, place
from gitmem.features.review.planning import Edit, Planner
from gitmem.features.review.repair import repairing
from gitmem.section import claude, driver
from gitmem.section.document import with_new_section
from gitmem.section.files import Reader, Section, decode, on_disk, read_section, write_file
from gitmem.section.markers import FILE


class Entry(NamedTuple):
    id: str
    text: str
    reason: str | None = None


class Synced(NamedTuple):
    files: list[str]  # that changed; with `check`, that would
    created: bool  # the section is new
    repaired: bool  # it held conflict markers
    added: list[Entry]
    changed: list[Entry]
    removed: list[Entry]
    left: list[Entry]  # as a person changed them
    overflow: int  # lines in the overflow file
    others: int  # teammates' memories that a new section leaves out


def sync(ws: Workspace, ids: Sequence[str] = (), *, all: bool = False, check: bool = False) -> Synced:
    """Update the section with this branch's work, and with the latest state of `ids`, whoever wrote it."""
    named = [_for_the_section(ws, id) for id in ids]
    root = require_checkout(ws)
    if check:
        return _sync(ws, root, named, all, None)
    with writing(ws, "team") as writer:
        return _sync(ws, root, named, all, writer)


def _for_the_section(ws: Workspace, id: str) -> View:
    (view,) = views(ws, [find(ws, id).number], as_proposed=True)
    memory = view.memory
    if memory.scope != "team" or "#" in memory.id:
        raise InputError(
            f"{memory.short_id} is not one of the team's memories.",
            hint="The section lists only those. Save the fact with `git mem remember --scope team`.",
        )
    return view


def require_checkout(ws: Workspace) -> Path:
    if ws.repo.root is None:
        raise InputError(f"There is no working tree here to hold {FILE}.", hint="Run this in a checkout.")
    return ws.repo.root


def _sync(ws: Workspace, root: Path, named: Sequence[View], all: bool, writer: Writer | None) -> Synced:
    disk, branch = on_disk(root), Branch(ws)
    before = read_section(repairing(ws, disk))
    section = before or _new_section(disk)
    planner = Planner(ws, branch, ws.judge, first=before is None, all=all, named=named)
    edits, left = planner.plan(section.by_id(branch.base_lines))
    after = place(section, edits, disk, refill=all)
    texts = changed_texts(after, disk) | claude.with_import(root, after.path, create=before is None)
    repaired = before is not None and bool(changed_texts(before, disk))
    if writer:
        note(writer, branch, before, after, edits)
        for path, text in texts.items():
            write_file(root / path, text)
        if texts and driver.is_installed(ws.repo):
            driver.install(ws.repo)  # The section may name other files now.
    listed = after.by_id()
    team = active(ws, select(ws, Filter(scope="team"))) if before is None else []
    return summary(before, after, edits)._replace(
        files=list(texts),
        repaired=repaired,
        left=[Entry(view.memory.id, view.memory.text) for view in left],
        others=sum(view.record.id not in listed and not view.memory.withheld for view in team),
    )


def changed_texts(section: Section, read: Reader) -> dict[str, str]:
    return {path: text for path, text in section.texts().items() if text != decode(path, read(path)[1])}


def note(
    writer: Writer, branch: Branch, before: Section | None, after: Section, edits: Mapping[str, Edit]
) -> None:
    """Record what changed. It goes on with the branch's last series while a line of that awaits review."""
    changed = [id for id in differences(before, after) if edits[id].action != "purged"]
    if steps := {id: (edits[id].action, edits[id].revision) for id in changed}:
        lines = before.by_id() if before else {}
        waiting = [
            step
            for id, step in branch.last_here.items()
            if step.action == "listed" and id in lines and not lines[id].same_as(branch.base_lines.get(id))
        ]
        latest = max(waiting, key=lambda step: step.event.recorded, default=None)
        syncs.record(writer, latest.series if latest else new_id(), steps)


def summary(before: Section | None, after: Section, edits: Mapping[str, Edit]) -> Synced:
    old, new, ids = before.by_id() if before else {}, after.by_id(), differences(before, after)
    return Synced(
        files=[],
        created=before is None,
        repaired=False,
        added=[Entry(id, new[id].text) for id in ids if id not in old],
        changed=[Entry(id, new[id].text) for id in ids if id in old and id in new],
        removed=[
            Entry(id, "" if edits[id].action == "purged" else old[id].text, edits[id].action)
            for id in ids
            if id not in new
        ],
        left=[],
        overflow=len(after.overflow.lines) if after.overflow else 0,
        others=0,
    )


def _new_section(read: Reader) -> Section:
    """Read back, since an overflow file may be there already."""
    path, content = read(FILE)
    text = with_new_section(decode(path, content)).render().encode()
    section = read_section(lambda name: (path, text) if name == FILE else read(name))
    assert section is not None
    return section
