"""What a branch does to the team's memories. Private ones never enter it: it ends up in pull requests."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gitmem.core.comparing import effects_of
from gitmem.core.guards import rings_in_diff
from gitmem.core.judged import verdict_of_code
from gitmem.core.lookup import Filter, listed
from gitmem.core.memory import RULE, Memory
from gitmem.core.secrets import find_secret
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Commit
from gitmem.freshness.excerpts import Evidence
from gitmem.git.default_branch import default_branch
from gitmem.review import due, folder, marks
from gitmem.review.checkout import FolderHere
from gitmem.review.filed import spell_labels
from gitmem.review.layout import README, folder_tree, has_folder, worktree_name
from gitmem.review.memory_file import MemoryFile, differing_labels, file_for, id_of, is_same, said_by
from gitmem.review.standing import records_of
from gitmem.store.cache import queries
from gitmem.store.fold import Record, Revision
from gitmem.store.labels import UNSET
from gitmem.util.errors import InputError

_Files = dict[str, MemoryFile | None]  # by id


class Item(NamedTuple):
    id: str
    text: str
    kind: str
    links: tuple[str, ...]
    in_section: bool  # The diff shows this change; for a memory that did not change, it has a file.
    before: str | None = None  # its text at the base, if it changed
    reason: str | None = None
    evidence: tuple[Evidence, ...] = ()  # that the branch changed
    labels: str | None = None  # those beside the kind that it has, or that changed
    places: tuple[tuple[str, int | None], ...] = ()  # the files and lines at which it speaks up


class Report(NamedTuple):
    base: str
    added: list[Item]
    changed: list[Item]
    retired: list[Item]
    stale: list[Item]
    confirmed: list[Item]  # The branch made them stale, and someone says that they still hold.
    rules: list[Item]  # whose evidence the branch changes, or whose guard it rings
    warnings: list[str]


def review(ws: Workspace, base: str | None = None, branch: str | None = None) -> Report:
    """Compares the working tree with the commit where it left `base`. `branch` names a detached HEAD."""
    report = Report(_fork(ws, base), [], [], [], [], [], [], [])
    views = {view.record.id: view for view in listed(ws, Filter(scope="team"))}
    old, written = _files(ws, report)
    new = written | _marked_files(ws, branch, written)
    records = records_of(ws, new)
    changes = {id: file for id, file in new.items() if not is_same(old.get(id), file)}
    found = [
        _of_file(
            ws, records.get(id), old.get(id), file, in_section=is_same(written.get(id, old.get(id)), file)
        )
        for id, file in changes.items()
        if not queries.is_purged(ws.cache, id)
    ]
    found += _of_code(ws, report.base, {id: view for id, view in views.items() if new.get(id, True)}, changes)
    for group, item in sorted(found, key=lambda each: each[1].id):
        getattr(report, group).append(_without_secret(item, report.warnings))
    return report


def _fork(ws: Workspace, base: str | None) -> str:
    name = base or default_branch(ws.repo).commit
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


def _files(ws: Workspace, report: Report) -> tuple[_Files, _Files]:
    """Those that may differ, at the base and in the working tree. What cannot be read counts as unchanged."""
    repo, here = ws.repo, FolderHere(ws)
    report.warnings.extend(problem.message for problem in here.problems())
    if folder.has_readme(repo, report.base) and not (has_folder(repo) or folder.has_readme(repo, "HEAD")):
        report.warnings.append(f"This branch removes {README}.")
        return {}, {}
    at_base = folder_tree(repo, report.base)
    since = folder.between(repo, at_base, folder_tree(repo, default_branch(repo).commit))
    ids = {*here.changed, *(id_of(each.path) for each in since), *(mark.memory for mark in marks.waiting(ws))}
    blobs = (each.after for each in folder.between(repo, None, at_base) if id_of(each.path) in ids)
    old: _Files = {id_of(file.path): file for file in folder.readable(repo, blobs).values()}
    now = here.files(ids)
    return old, {id: (now[id] or old.get(id)) if id in now else None for id in ids}


def _marked_files(ws: Workspace, branch: str | None, written: _Files) -> _Files:
    """As the next commit will have them."""
    places = marks.places_of(ws, branch or ws.repo.current_branch(), worktree_name(ws.repo))
    marked = due.marked(ws, marks.waiting_at(ws, places))
    return {id: each.written_into(written.get(id)) for id, each in marked.items()}


def _of_file(
    ws: Workspace, record: Record | None, old: MemoryFile | None, new: MemoryFile | None, *, in_section: bool
) -> tuple[str, Item]:
    shown = new or old
    assert shown
    item = _item(shown, old)._replace(in_section=in_section, evidence=_evidence(ws, said_by(old, record)))
    if new is None:
        return "retired", item._replace(reason=_why_retired(record))
    item, said = item._replace(before=old and old.text), said_by(new, record)
    verdict = verdict_of_code(ws, record, said) if record and said else None
    if verdict and verdict.freshness == "stale" and new.labels["kind"] != RULE:
        return "stale", item._replace(reason=verdict.reason, evidence=_evidence(ws, said))
    return "changed" if old else "added", item


def _of_code(
    ws: Workspace, base: str, views: Mapping[str, View], changes: _Files
) -> Iterator[tuple[str, Item]]:
    """What the branch's code does to the memories that stand."""

    def item(id: str) -> Item:
        view = views[id]
        return _item(file_for(view.record, view.revision), None)._replace(in_section=view.memory.approved)

    effects = effects_of(ws, base, ws.judge.checkout)
    for memory in effects.outdated:
        if memory.id in views.keys() - changes.keys():
            evidence = _evidence(ws, views[memory.id].revision)
            yield "stale", item(memory.id)._replace(reason=memory.reason, evidence=evidence)
    unchanged = [view for id, view in views.items() if id not in changes]
    for view, evidence in _confirmed(ws, base, unchanged):
        yield "confirmed", item(view.record.id)._replace(evidence=evidence)
    holding: list[Memory] = [view.memory for view in views.values() if not view.memory.withheld]
    spoken: dict[str, list[tuple[str, int | None, str]]] = {}
    for memory, path, line in effects.rules:
        spoken.setdefault(memory.id, []).append((path, line, "this changes the code that it rests on"))
    for memory, path, line, guard in rings_in_diff(ws.repo, holding, base):
        spoken.setdefault(memory.id, []).append((path, line, f"this adds {guard}"))
    for id in spoken.keys() & views.keys():
        reason = "; ".join(dict.fromkeys(why for _, _, why in spoken[id]))
        places = tuple((path, line) for path, line, _ in spoken[id])
        yield (
            "rules",
            item(id)._replace(reason=reason, places=places, evidence=_evidence(ws, views[id].revision)),
        )


def _confirmed(
    ws: Workspace, base: str, views: Sequence[View]
) -> Iterator[tuple[View, tuple[Evidence, ...]]]:
    """They hold, although the version of their links that held at the base is stale now."""
    then = ws.judge.against(Commit(ws.repo, base))
    for view in (view for view in views if len(view.revision.versions) > 1 and not view.memory.withheld):
        alone = [view.revision._replace(versions=[version]) for version in view.revision.versions]
        ranks = [verdict.rank for verdict in then.verdicts(alone)]
        best = [one for one, rank in zip(alone, ranks, strict=True) if rank == min(ranks)]
        if then.verdicts(best)[0].holds and not any(verdict.holds for verdict in ws.judge.verdicts(best)):
            yield view, _evidence(ws, best[-1])


def _evidence(ws: Workspace, revision: Revision | None) -> tuple[Evidence, ...]:
    found = ws.judge.evidence(revision) if revision and revision.versions else ()
    return tuple(evidence for evidence in found if evidence.freshness in ("stale", "touched"))


def _item(file: MemoryFile, old: MemoryFile | None) -> Item:
    names = [name for name in differing_labels(file.labels, old.labels if old else UNSET) if name != "kind"]
    labels = spell_labels({name: file.labels[name] for name in names}) or None
    return Item(
        id_of(file.path), file.text, file.labels["kind"], tuple(sorted(file.targets)), True, labels=labels
    )


def _why_retired(record: Record | None) -> str | None:
    for event in record.retirements[-1:] if record else ():
        what = f"replaced by {event.data['successor'][:8]}" if "successor" in event.data else "forgotten"
        return f"{what}: {event.data['reason']}" if "reason" in event.data else what
    return None


def _without_secret(item: Item, warnings: list[str]) -> Item:
    kind = find_secret([item.text, item.before, list(item.links), item.labels])
    if kind is None:
        return item
    warnings.append(f"The memory {item.id[:8]} holds what looks like {kind}.")
    return item._replace(text="(not shown)", before=None, links=(), labels=None)
