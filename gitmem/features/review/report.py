"""What a branch does to the team's memories. Private ones never enter it: it ends up in pull requests."""

from collections.abc import Iterator
from typing import NamedTuple

from gitmem.cache import queries
from gitmem.core.approval import default_branch
from gitmem.core.lookup import Filter, select
from gitmem.core.secrets import find_secret
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.errors import InputError
from gitmem.features.review.records import said_by
from gitmem.features.review.syncing import require_checkout
from gitmem.freshness.checkouts import Commit
from gitmem.freshness.excerpts import Evidence
from gitmem.freshness.verdicts import Verdict
from gitmem.section.document import SectionError
from gitmem.section.files import in_commit, on_disk, read_section, readable_section
from gitmem.section.lines import Line, make_line
from gitmem.section.markers import FILE
from gitmem.store.events import Event
from gitmem.store.fold import Revision


class Item(NamedTuple):
    id: str
    text: str
    kind: str
    links: tuple[str, ...]
    in_section: bool  # The section's diff shows this; for a stale memory, its line is still there.
    before: str | None = None  # its text at the base, if it changed
    reason: str | None = None
    evidence: tuple[Evidence, ...] = ()  # that the branch changed


class Report(NamedTuple):
    base: str
    added: list[Item]
    changed: list[Item]
    retired: list[Item]
    stale: list[Item]
    warnings: list[str]


def review(ws: Workspace, base: str | None = None, branch: str | None = None) -> Report:
    """Compares the working tree with the commit where it left `base`. `branch` names a detached HEAD."""
    report = Report(_fork(ws, base), [], [], [], [], [])
    comparison = _Comparison(ws, report, branch or ws.repo.head().branch)
    for group, item in sorted(comparison.items(), key=lambda found: found[1].id):
        getattr(report, group).append(item)
    return report


def _fork(ws: Workspace, base: str | None) -> str:
    if not (name := base or default_branch(ws).commit):
        raise InputError(
            "There is no default branch to compare with.", hint="Name one: `git mem review BASE`."
        )
    commit = ws.repo.git.maybe("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
    if commit is None:
        raise InputError(
            f"There is no commit {name!r} in this repository.", hint="Name a branch, such as origin/main."
        )
    if (fork := ws.repo.git.maybe("merge-base", commit, "HEAD")) is None:
        raise InputError(
            f"This branch shares no commit with {base or 'the default branch'}.",
            hint="In a shallow clone, run `git fetch --unshallow`.",
        )
    return fork


class _Comparison:
    def __init__(self, ws: Workspace, report: Report, branch: str | None) -> None:
        self._ws, self._warnings, self._branch = ws, report.warnings, branch
        self._verdicts: dict[str, Verdict] = {}
        self._then = ws.judge.against(Commit(ws.repo, report.base))
        self._commits = set(ws.repo.git.text("rev-list", "HEAD", f"^{report.base}").split())
        if branch == default_branch(ws).branch:
            self._branch = None  # Its name is on everything that was ever written there.
        before = readable_section(in_commit(ws.repo, report.base))
        try:
            if (after := read_section(on_disk(require_checkout(ws)))) is None and before:
                self._warnings.append(f"This branch removes the gitmem section of {FILE}.")
        except SectionError as error:
            after = None
            self._warnings.append(f"{error.message} {error.hint}")
        self._old = before.by_id() if before else {}
        self._new = after.by_id(self._old) if after else self._old

    def items(self) -> Iterator[tuple[str, Item]]:
        ws = self._ws
        numbers = select(ws, Filter(scope="team"), retired=True)
        known = {view.record.id: view for view in views(ws, numbers, as_proposed=True)}
        # Judged at once, which is far cheaper than one by one.
        revisions = [r for view in known.values() for r in view.record.revisions.values() if r.versions]
        self._verdicts = dict(zip((r.id for r in revisions), ws.judge.verdicts(revisions), strict=True))
        for id in {*known, *self._old, *self._new} - queries.purged_ids(ws.cache):
            if found := self._compare(known.get(id), self._old.get(id), self._new.get(id)):
                if kind := find_secret([found[1].text, found[1].before, found[1].links]):
                    self._warnings.append(f"The memory {id[:8]} holds what looks like {kind}.")
                    found = found[0], found[1]._replace(text="(not shown)", before=None, links=())
                yield found

    def _compare(self, view: View | None, old: Line | None, new: Line | None) -> tuple[str, Item] | None:
        record = view and view.record
        was, said = said_by(old, record), said_by(new, record)
        if new and not new.same_as(old):
            item = _item(new, True, before=old and old.text, evidence=self._evidence(was))
            if self._outdates(said, anew=True):
                return "stale", self._as_stale(item, said)
            return "changed" if old else "added", item
        if old and not new:
            item = _item(old, True, reason=view and _retirement(view), evidence=self._evidence(was))
            if self._outdates(was) and not item.reason:
                return "stale", self._as_stale(item._replace(in_section=False), was)
            return "retired", item
        if view and (found := self._off_the_section(view, new)):
            return found
        if new:
            return ("stale", self._as_stale(_item(new, True), said)) if self._outdates(said) else None
        if view and view.memory.state == "active" and self._outdates(view.revision):
            return "stale", self._as_stale(_item(_line(view), False), view.revision)
        return None

    def _off_the_section(self, view: View, line: Line | None) -> tuple[str, Item] | None:
        """Work on this branch that `sync` has not listed. It reaches teammates through the ref all the same."""
        record, born_here = view.record, self._is_here(view.record.first)
        if view.memory.state != "active":
            if (born_here and not line) or not any(map(self._is_here, record.retirements)):
                return None
            evidence = self._evidence(view.revision)
            return "retired", _item(_line(view), False, reason=_retirement(view), evidence=evidence)
        if not self._is_here(view.revision.event) or (line and line.says(view.revision)):
            return None
        if born_here and not line:
            return None if view.memory.withheld else ("added", _item(_line(view), False))
        older = [
            record.revisions[id]
            for id in view.revision.event.data.get("supersedes", ())
            if id in record.revisions
        ]
        before = line.text if line else older[0].text if older else None
        return "changed", _item(
            _line(view), False, before=before, evidence=self._evidence(next(iter(older), None))
        )

    def _is_here(self, event: Event) -> bool:
        if event.derived:
            return False
        return event.origin.branch == self._branch if self._branch else event.origin.head in self._commits

    def _outdates(self, revision: Revision | None, *, anew: bool = False) -> bool:
        if not (revision and revision.versions) or self._verdicts[revision.id].freshness != "stale":
            return False
        return anew or self._then.verdicts([revision])[0].freshness != "stale"

    def _as_stale(self, item: Item, revision: Revision | None) -> Item:
        return item._replace(
            reason=revision and self._verdicts[revision.id].reason, evidence=self._evidence(revision)
        )

    def _evidence(self, revision: Revision | None) -> tuple[Evidence, ...]:
        found = self._ws.judge.evidence(revision) if revision and revision.versions else ()
        return tuple(evidence for evidence in found if evidence.freshness in ("stale", "touched"))


def _line(view: View) -> Line:
    return make_line(view.memory.id, view.memory.text, view.memory.kind, view.memory.links)


def _item(
    line: Line,
    in_section: bool,
    *,
    before: str | None = None,
    reason: str | None = None,
    evidence: tuple[Evidence, ...] = (),
) -> Item:
    return Item(line.id, line.text, line.kind or "note", line.links, in_section, before, reason, evidence)


def _retirement(view: View) -> str | None:
    memory = view.memory
    if memory.state == "active":
        return None
    what = f"replaced by {memory.successor[:8]}" if memory.successor else "forgotten"
    given = next((e.data["reason"] for e in view.record.retirements if "reason" in e.data), None)
    return f"{what}: {given}" if given else what
