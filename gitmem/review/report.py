"""What a branch does to the team's memories. Private ones never enter it: it ends up in pull requests."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gitmem.core.approval import default_branch
from gitmem.core.lookup import Filter, select
from gitmem.core.secrets import find_secret
from gitmem.core.unreviewed import spell_labels
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Commit
from gitmem.freshness.excerpts import Evidence
from gitmem.freshness.verdicts import Verdict
from gitmem.review.layouts import FolderLayout
from gitmem.review.planning import needs_no_entry
from gitmem.review.syncing import require_checkout
from gitmem.section.entry import Entry, SectionError, differing_labels, said_by, without_lines
from gitmem.section.entry_file import make_file, path_for
from gitmem.section.files import on_disk, read_section
from gitmem.section.markers import FILE, FOLDER, README, has_folder, has_section
from gitmem.section.working_tree import entries_in_commit
from gitmem.store.cache import queries, review_tables
from gitmem.store.events import Event
from gitmem.store.fold import Revision
from gitmem.store.labels import UNSET
from gitmem.util.errors import InputError


class Item(NamedTuple):
    id: str
    text: str
    kind: str
    links: tuple[str, ...]
    in_section: bool  # The diff shows this; for a stale memory, its entry is still there.
    before: str | None = None  # its text at the base, if it changed
    reason: str | None = None
    evidence: tuple[Evidence, ...] = ()  # that the branch changed
    labels: str | None = None  # those beside the kind that it has, or that changed


class Report(NamedTuple):
    base: str
    layout: str  # folder or list
    added: list[Item]
    changed: list[Item]
    retired: list[Item]
    stale: list[Item]
    warnings: list[str]


def review(ws: Workspace, base: str | None = None, branch: str | None = None) -> Report:
    """Compares the working tree with the commit where it left `base`. `branch` names a detached HEAD."""
    layout = (
        "list" if has_section(require_checkout(ws)) and not has_folder(require_checkout(ws)) else "folder"
    )
    report = Report(_fork(ws, base), layout, [], [], [], [], [])
    comparison = _Comparison(ws, report, branch or ws.repo.head().branch)
    for group, item in sorted(comparison.items(), key=lambda found: found[1].id):
        getattr(report, group).append(item)
    return report


def _fork(ws: Workspace, base: str | None) -> str:
    name = base or default_branch(ws).commit
    if not name:
        raise InputError(
            "There is no default branch to compare with.", hint="Name one: `git mem review BASE`."
        )
    commit = ws.repo.git.maybe("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
    if commit is None:
        raise InputError(
            f"There is no commit {name!r} in this repository.", hint="Name a branch, such as origin/main."
        )
    fork = ws.repo.git.maybe("merge-base", commit, "HEAD")
    if fork is None:
        raise InputError(
            f"This branch shares no commit with {base or 'the default branch'}.",
            hint="In a shallow clone, run `git fetch --unshallow`.",
        )
    return fork


def _entries_here(ws: Workspace, old: dict[str, Entry], warnings: list[str]) -> dict[str, Entry]:
    """What cannot be read counts as unchanged, since it retires nothing."""
    root = require_checkout(ws)
    if has_folder(root):
        return _files_here(ws, root, old, warnings)
    try:
        section = read_section(on_disk(root))
    except SectionError as error:
        warnings.append(f"{error.message} {error.hint}")
        return old
    if section is None and old:
        was_folder = any(entry.path for entry in old.values())
        warnings.append(f"This branch removes {README if was_folder else f'the gitmem section of {FILE}'}.")
    return section.by_id(old) if section else old


def _files_here(ws: Workspace, root: Path, old: dict[str, Entry], warnings: list[str]) -> dict[str, Entry]:
    layout = FolderLayout(ws, root)
    warnings += [problem.message for problem in layout.problems()]
    if has_section(root):
        warnings.append(f"{FILE} has a list of memories, and only {FOLDER}/ counts. Run `git mem sync`.")
    here = layout.entries({*old, *layout.changed_ids(), *review_tables.entry_ids(ws.cache)})
    return {id: entry or old[id] for id, entry in here.items() if entry or id in old}


class _Comparison:
    def __init__(self, ws: Workspace, report: Report, branch: str | None) -> None:
        self._ws, self._warnings = ws, report.warnings
        # The default branch's name is on everything that was ever written there.
        self._branch = None if branch == default_branch(ws).branch else branch
        self._verdicts: dict[str, Verdict] = {}
        self._then = ws.judge.against(Commit(ws.repo, report.base))
        self._commits = set(ws.repo.git.text("rev-list", "HEAD", f"^{report.base}").split())
        self._old = entries_in_commit(ws.repo, report.base)
        self._new = _entries_here(ws, self._old, report.warnings)

    def items(self) -> Iterator[tuple[str, Item]]:
        ws = self._ws
        numbers = select(ws, Filter(scope="team"), retired=True)
        known = {view.record.id: view for view in views(ws, numbers, as_proposed=True)}
        # Judged at once, which is far cheaper than one by one.
        revisions = [r for view in known.values() for r in view.record.revisions.values() if r.versions]
        self._verdicts = dict(zip((r.id for r in revisions), ws.judge.verdicts(revisions), strict=True))
        for id in {*known, *self._old, *self._new} - queries.purged_ids(ws.cache):
            found = self._compare(known.get(id), self._old.get(id), self._new.get(id))
            if found:
                yield found[0], self._without_secret(found[1])

    def _without_secret(self, item: Item) -> Item:
        kind = find_secret([item.text, item.before, list(item.links), item.labels])
        if kind is None:
            return item
        self._warnings.append(f"The memory {item.id[:8]} holds what looks like {kind}.")
        return item._replace(text="(not shown)", before=None, links=(), labels=None)

    def _compare(self, view: View | None, old: Entry | None, new: Entry | None) -> tuple[str, Item] | None:
        if new and not (old and old.same_as(new)):
            return self._written(view, old, new)
        if old and not new:
            return self._removed(view, old)
        if view is None:
            return None
        return self._without_entry(view, new) or self._made_stale(view, new)

    def _written(self, view: View | None, old: Entry | None, new: Entry) -> tuple[str, Item]:
        record = view.record if view else None
        item = _item(new, True, old)._replace(
            before=old and old.text, evidence=self._evidence(said_by(old, record))
        )
        if record and record.globs and not new.path:  # A line has no room for them.
            item = item._replace(labels=spell_labels({"globs": tuple(record.globs)}))
        said = said_by(new, record)
        if self._outdates(said, anew=True):
            return "stale", self._as_stale(item, said)
        return "changed" if old else "added", item

    def _removed(self, view: View | None, old: Entry) -> tuple[str, Item]:
        was, reason = said_by(old, view.record if view else None), view and _retirement(view)
        item = _item(old, True, old)._replace(reason=reason, evidence=self._evidence(was))
        if not old.path and self._outdates(was) and not reason:  # The list drops a stale line.
            return "stale", self._as_stale(item._replace(in_section=False), was)
        return "retired", item

    def _made_stale(self, view: View, entry: Entry | None) -> tuple[str, Item] | None:
        if entry is None and view.memory.state != "active":
            return None
        revision = said_by(entry, view.record) if entry else view.revision
        if not self._outdates(revision):
            return None
        return "stale", self._as_stale(_item(entry or _entry(view), bool(entry)), revision)

    def _without_entry(self, view: View, entry: Entry | None) -> tuple[str, Item] | None:
        """Work on this branch that `sync` has not listed. It reaches teammates through the ref all the same."""
        record, item = view.record, _item(_entry(view), False)
        is_new = self._is_here(record.first) and not entry
        if view.memory.state != "active":
            if is_new or not any(map(self._is_here, record.retirements)):
                return None
            return "retired", item._replace(reason=_retirement(view), evidence=self._evidence(view.revision))
        if entry is None and needs_no_entry(view):
            return None
        if not self._is_here(view.revision.event) or (entry and view.revision in entry.revisions_in(record)):
            return None
        if is_new:
            return None if view.memory.withheld else ("added", item)
        return "changed", self._as_edited(item, view, entry)

    def _as_edited(self, item: Item, view: View, entry: Entry | None) -> Item:
        named = view.revision.event.data.get("supersedes", ())
        older = next(filter(None, map(view.record.revisions.get, named)), None)
        before = entry or older
        return item._replace(before=before.text if before else None, evidence=self._evidence(older))

    def _is_here(self, event: Event) -> bool:
        if event.derived:
            return False
        return event.origin.branch == self._branch if self._branch else event.origin.head in self._commits

    def _outdates(self, revision: Revision | None, *, anew: bool = False) -> bool:
        if not (revision and revision.versions) or self._verdicts[revision.id].freshness != "stale":
            return False
        return anew or self._then.verdicts([revision])[0].freshness != "stale"

    def _as_stale(self, item: Item, revision: Revision | None) -> Item:
        reason = self._verdicts[revision.id].reason if revision else None
        return item._replace(reason=reason, evidence=self._evidence(revision))

    def _evidence(self, revision: Revision | None) -> tuple[Evidence, ...]:
        found = self._ws.judge.evidence(revision) if revision and revision.versions else ()
        return tuple(evidence for evidence in found if evidence.freshness in ("stale", "touched"))


def _entry(view: View) -> Entry:
    return make_file(path_for(view.record.id, ""), view.memory.text, view.memory.links, view.record.labels)


def _item(entry: Entry, in_section: bool, old: Entry | None = None) -> Item:
    names = [name for name in differing_labels(entry.labels, old.labels if old else UNSET) if name != "kind"]
    labels = spell_labels({name: entry.labels[name] for name in names}) or None
    links = tuple(dict.fromkeys(map(without_lines, entry.links)))
    return Item(entry.id, entry.text, entry.kind or "note", links, in_section, labels=labels)


def _retirement(view: View) -> str | None:
    memory = view.memory
    if memory.state == "active":
        return None
    what = f"replaced by {memory.successor[:8]}" if memory.successor else "forgotten"
    given = next((e.data["reason"] for e in view.record.retirements if "reason" in e.data), None)
    return f"{what}: {given}" if given else what
