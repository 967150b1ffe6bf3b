"""Saves a plan, in one commit for each scope, with links to the code that it names and to its notes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import PurePath

from gitmem.core import changes
from gitmem.core.indexing import current_index
from gitmem.core.memory import Memory
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.evidence.anchoring import make_anchor
from gitmem.freshness.blobs import Copies
from gitmem.freshness.citations import Citation
from gitmem.git.repository import OBJECT_ID, Repository
from gitmem.notes.following import ties_of
from gitmem.notes.import_planning import stored_as
from gitmem.notes.plan import ImportPlan, PlannedMemory, Retirement
from gitmem.store.cache import queries
from gitmem.store.fold import Record
from gitmem.store.labels import stated
from gitmem.store.links import Link, is_repository_path
from gitmem.util.errors import InputError, LinkError
from gitmem.util.progress import track
from gitmem.util.text import counted, one_line


def apply_import(ws: Workspace, plan: ImportPlan, only: Collection[str] | None = None) -> list[Memory]:
    """Save the plan's new texts, and return those memories. `only` has the ids to save and to forget."""
    left_out = set() if only is None else {entry.id for entry in plan.new}.difference(only)
    by_scope: dict[str, list[PlannedMemory]] = {}
    for entry in (*plan.new, *plan.retied):
        if entry.id not in left_out:
            by_scope.setdefault(entry.scope, []).append(entry)
    _require_unchanged_notes(ws, plan)
    numbers = []
    for scope, chosen in sorted(by_scope.items()):
        with writing(ws, scope) as writer:
            saved = _save(ws, writer, chosen, left_out)
            _retire_overtaken(ws, writer, plan, saved)
        numbers += [stored_as(ws, id)[scope] for id in saved]
    _forget_needless(ws, plan, only, left_out)
    current_index(ws).fill()
    return [view.memory for view in views(ws, numbers)]


def _require_unchanged_notes(ws: Workspace, plan: ImportPlan) -> None:
    read = {tie.path: tie.blob for entry in plan.entries for tie in entry.ties}
    if ws.judge.checkout.blobs(read) != read:
        raise InputError("Nothing was saved: the notes changed after the preview.", hint="Import them again.")


def _save(ws: Workspace, writer: Writer, chosen: list[PlannedMemory], left_out: set[str]) -> list[str]:
    purged = queries.purged_ids(ws.cache)
    entries = [entry for entry in chosen if entry.id not in purged and _is_still_due(ws, entry)]
    ws.judge.prepare_links([(cited, entry.text) for entry in entries for cited in _citations(entry)])
    writer.subject = f"Import {counted(len(entries))}"
    today = writer.origin
    for entry in track(entries, "Importing", len(entries), ws.progress):
        if entry.events:
            writer.foreign += entry.events
        elif entry.revises:
            _revise(ws, writer, entry, entry.revises)
        else:
            _create(ws, writer, entry, left_out)
        writer.origin = today
    return [entry.id for entry in entries if not entry.known]


def _is_still_due(ws: Workspace, entry: PlannedMemory) -> bool:
    """Someone may have saved or changed it since the plan was shown."""
    number = stored_as(ws, entry.id).get(entry.scope)
    if entry.revises and number is not None:
        return len(queries.load(ws.cache, [number])[0].record.events) == len(entry.revises.record.events)
    return bool(entry.events) or number is None


def _create(ws: Workspace, writer: Writer, entry: PlannedMemory, left_out: set[str]) -> None:
    item = entry.item
    links = [*_code_links(ws, entry), *_note_links(ws, entry)]
    data = {"text": item.text, "links": [link.stored() for link in links], "source": _source_of(entry)}
    labels = {"kind": item.kind, "tags": list(item.tags), "globs": list(item.globs), **item.labels}
    outdated = [link for link in links if link.blob != ws.judge.checkout.blobs([link.path])[link.path]]
    writer.origin = writer.origin._replace(head=commit_with(ws.repo, outdated) or writer.origin.head)
    birth = writer.create(stated(data | labels), id=entry.id, since=item.time, session=item.session)
    if item.retirement:
        successor = None if entry.successor in left_out else entry.successor
        _retire(writer, item.retirement, entry.id, [birth.id], successor)


def _revise(ws: Workspace, writer: Writer, entry: PlannedMemory, old: View) -> None:
    ties = [*entry.kept_ties, *_note_links(ws, entry)]
    was_reworded = not entry.known and "holds" not in ws.judge.glance(ties_of(old))
    code = _code_links(ws, entry) if was_reworded else kept_code_links(writer, old)
    reason = f"imported again from {_source_of(entry)}"
    is_stale = old.memory.freshness == "stale"
    changes.supersede(writer, old, entry.text, [*code, *ties], reason, conditional=is_stale)
    if set(entry.item.globs) != set(old.record.globs):
        changes.label(writer, old.record, {"globs": list(entry.item.globs)})


def _forget_needless(
    ws: Workspace, plan: ImportPlan, only: Collection[str] | None, left_out: set[str]
) -> None:
    """A private copy goes exactly when the team gets its text."""
    reasons = {
        view.memory.id: reason
        for view, reason, moves_to in plan.needless
        if (moves_to not in left_out if moves_to else only is None or view.memory.id in only)
    }
    changes.change(
        ws, list(reasons), lambda writer, view: changes.retire(writer, view, reason=reasons[view.memory.id])
    )


def _source_of(entry: PlannedMemory) -> str:
    """The team has no business knowing the folders on this machine."""
    outside = entry.source.startswith("~") or PurePath(entry.source).is_absolute()
    return one_line(PurePath(entry.source).name if outside and entry.scope == "team" else entry.place)


def _retire(writer: Writer, why: Retirement, to: Record | str, revisions: list[str], by: str | None) -> None:
    data = {"revisions": revisions, "successor": by, "reason": one_line(why.reason, 2000)}
    writer.add("retire", to, stated(data), since=why.time)


def _retire_overtaken(ws: Workspace, writer: Writer, plan: ImportPlan, saved: list[str]) -> None:
    """A memory that came with an earlier import may have been replaced in the other tool since."""
    arriving = set(saved)
    for entry in plan.entries:
        why = entry.item.retirement
        if why and entry.known and entry.item.key and entry.successor in arriving:
            number = stored_as(ws, entry.id).get(writer.scope)
            for _, _, record in queries.load(ws.cache, [] if number is None else [number]):
                _retire(writer, why, record, [revision.id for revision in record.live], entry.successor)


def _citations(entry: PlannedMemory) -> list[Citation]:
    files = () if entry.events else filter(is_repository_path, entry.files)
    return [*map(Citation, files), *(Citation(tie.path, None, tie.lines) for tie in entry.ties)]


def _note_links(ws: Workspace, entry: PlannedMemory) -> Iterator[Link]:
    for tie in entry.ties:
        with suppress(LinkError):
            (link,) = ws.judge.link([Citation(tie.path, None, tie.lines)], entry.text, allow_ignored=True)
            if link.anchor:
                yield link.quoting(tie.quote)


def _code_links(ws: Workspace, entry: PlannedMemory) -> Iterator[Link]:
    for path in filter(is_repository_path, entry.files):
        then = entry.item.blobs.get(path, "")
        if OBJECT_ID.fullmatch(then) and ws.judge.checkout.blobs([path])[path] != then:
            yield _link_to_earlier(ws.repo, path, then, entry.text)
            continue
        with suppress(LinkError):
            # Files found by name are never ignored ones, which spares asking git about each.
            allow_ignored = entry.scope == "private" or not entry.item.blobs
            yield from ws.judge.link([Citation(path)], entry.text, allow_ignored=allow_ignored)


def kept_code_links(writer: Writer, view: View) -> list[Link]:
    """As they are, since nobody has checked the code. The next event starts from the commit that they were made at."""
    links = [link for link in view.memory.links if not link.is_note]
    if links:
        writer.origin = writer.origin._replace(head=view.revision.versions[-1].event.origin.head)
    return links


def _link_to_earlier(repo: Repository, path: str, blob: str, text: str) -> Link:
    """The version that another tool's memory was true of. Today's would vouch for what nobody checked."""
    content = repo.read_object(blob)
    if content is None:
        # An edit that was never committed: this clone's own work, not some other branch's.
        Copies(repo).keep(blob, b"")
        return Link(path, blob)
    anchor = make_anchor(path, content, text)
    return Link(path, blob, anchor=anchor and anchor.to_json())


def commit_with(repo: Repository, links: list[Link]) -> str | None:
    """A commit no later than any of those versions. Freshness follows a link's history from there."""
    commits = []
    for link in links:
        search = ("log", "--format=%H", "--no-patch", f"--find-object={link.blob}")
        touching = repo.git.maybe(*search, "HEAD", "--", link.path)
        commits += (touching or "").split()[-1:]
    return repo.git.maybe("merge-base", "--octopus", *commits) if commits else None
