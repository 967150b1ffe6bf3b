"""Saves the entries of a plan, in one commit for each scope."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import PurePath

from gitmem.cache import queries
from gitmem.core.indexing import current_index
from gitmem.core.memory import Memory
from gitmem.core.views import views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.errors import LinkError
from gitmem.evidence.anchoring import make_anchor
from gitmem.features.notes.import_planning import stored_as
from gitmem.features.notes.plan import Entry, ImportPlan, Retirement
from gitmem.freshness.citations import Citation
from gitmem.freshness.snapshots import Snapshots
from gitmem.git.repository import OBJECT_ID, Repository
from gitmem.progress import track
from gitmem.store.fold import Record
from gitmem.store.labels import stated
from gitmem.store.links import Link, is_repository_path
from gitmem.text import counted, one_line


def apply_import(ws: Workspace, plan: ImportPlan, only: Collection[str] | None = None) -> list[Memory]:
    """Save the plan's new entries, or those of them whose ids are in `only`."""
    left_out = set() if only is None else {entry.id for entry in plan.new}.difference(only)
    by_scope: dict[str, list[Entry]] = {}
    for entry in plan.new:
        if entry.id not in left_out:
            by_scope.setdefault(entry.scope, []).append(entry)
    numbers = []
    for scope, chosen in sorted(by_scope.items()):
        with writing(ws, scope) as writer:
            saved = _save(ws, writer, chosen, left_out)
            _retire_overtaken(ws, writer, plan, saved)
        numbers += [stored_as(ws, id)[scope] for id in saved]
    current_index(ws).fill()
    return [view.memory for view in views(ws, numbers)]


def _save(ws: Workspace, writer: Writer, chosen: list[Entry], left_out: set[str]) -> list[str]:
    # Someone may have saved or purged them since the plan was shown.
    purged = queries.purged_ids(ws.cache)
    entries = [e for e in chosen if e.id not in purged and (e.events or e.scope not in stored_as(ws, e.id))]
    # One call hashes all the files; one for each link would take minutes.
    ws.judge.checkout.blobs(set(filter(is_repository_path, chain.from_iterable(e.files for e in entries))))
    writer.subject = f"Import {counted(len(entries))}"
    for entry in track(entries, "Importing", len(entries), ws.progress):
        if entry.events:
            writer.foreign += entry.events
        else:
            _create(ws, writer, entry, left_out)
    return [entry.id for entry in entries]


def _create(ws: Workspace, writer: Writer, entry: Entry, left_out: set[str]) -> None:
    item = entry.item
    links = list(_links(ws, entry))
    data = {"text": item.text, "links": [link.stored() for link in links], "source": _source_of(entry)}
    labels = {"kind": item.kind, "tags": list(item.tags), "globs": list(item.globs), "when": item.when}
    outdated = [link for link in links if link.blob != ws.judge.checkout.blobs([link.path])[link.path]]
    today = writer.origin
    writer.origin = today._replace(head=commit_with(ws.repo, outdated) or today.head)
    birth = writer.create(stated(data | labels), id=entry.id, since=item.time, session=item.session)
    writer.origin = today
    if item.retirement:
        successor = None if entry.successor in left_out else entry.successor
        _retire(writer, item.retirement, entry.id, [birth.id], successor)


def _source_of(entry: Entry) -> str:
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


def _links(ws: Workspace, entry: Entry) -> Iterator[Link]:
    for path in filter(is_repository_path, entry.files):
        then = entry.item.blobs.get(path, "")
        if OBJECT_ID.fullmatch(then) and ws.judge.checkout.blobs([path])[path] != then:
            yield _link_to_earlier(ws.repo, path, then, entry.text)
            continue
        with suppress(LinkError):
            # Files found by name are never ignored ones, which spares asking git about each.
            allow_ignored = entry.scope == "private" or not entry.item.blobs
            yield from ws.judge.link([Citation(path)], entry.text, allow_ignored=allow_ignored)


def _link_to_earlier(repo: Repository, path: str, blob: str, text: str) -> Link:
    """The version that another tool's memory was true of. Today's would vouch for what nobody checked."""
    content = repo.read_object(blob)
    if content is None:
        # An edit that was never committed: this clone's own work, not some other branch's.
        Snapshots(repo).keep(blob, b"")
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
