"""Saves the entries of a plan, in one commit for each scope."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import PurePath

from gitmem.cache import queries
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.errors import LinkError
from gitmem.features.notes import earlier
from gitmem.features.notes.import_planning import stored_as
from gitmem.features.notes.plan import Entry, ImportPlan
from gitmem.freshness.citations import Citation
from gitmem.git.repository import OBJECT_ID
from gitmem.progress import track
from gitmem.store.fold import Record
from gitmem.store.links import Link, is_repository_path
from gitmem.text import counted, one_line


def save(ws: Workspace, plan: ImportPlan, only: Collection[str] | None) -> list[View]:
    wanted = None if only is None else set(only)
    chosen = [entry for entry in plan.new if wanted is None or entry.id in wanted]
    left_out = {entry.id for entry in plan.new} - {entry.id for entry in chosen}
    # One call hashes all the files; one for each link would take minutes.
    ws.judge.checkout.blobs(
        {path for e in chosen if not e.events for path in e.files if is_repository_path(path)}
    )
    saved: list[Entry] = []
    for scope in sorted({entry.scope for entry in chosen}):
        with writing(ws, scope) as writer:
            # Someone may have saved or purged them since the plan was shown.
            purged = queries.purged_ids(ws.cache)
            entries = [
                entry
                for entry in chosen
                if entry.scope == scope
                and entry.id not in purged
                and (entry.events or scope not in stored_as(ws, entry.id))
            ]
            writer.subject = f"Import {counted(len(entries))}"
            for entry in track(entries, "Importing", len(entries), ws.progress):
                if entry.events:
                    writer.foreign += entry.events
                else:
                    _create(ws, writer, entry, left_out)
            _retire_overtaken(ws, writer, plan, {entry.id for entry in entries})
        saved += entries
    return views(ws, [stored_as(ws, entry.id)[entry.scope] for entry in saved])


def _create(ws: Workspace, writer: Writer, entry: Entry, left_out: set[str]) -> None:
    item = entry.item
    # The team has no business knowing the folders on this machine.
    outside = entry.source.startswith("~") or PurePath(entry.source).is_absolute()
    source = PurePath(entry.source).name if outside and entry.scope == "team" else entry.place
    links = list(_links(ws, entry))
    data = {
        "text": item.text,
        "links": [link.stored() for link in links] or None,
        "kind": item.kind,
        "tags": list(item.tags) or None,
        "globs": list(item.globs) or None,
        "source": one_line(source),
    }
    outdated = [link for link in links if link.blob != ws.judge.checkout.blobs([link.path])[link.path]]
    today = writer.origin
    writer.origin = today._replace(head=earlier.commit_with(ws.repo, outdated) or today.head)
    birth = writer.create(data, id=entry.id, since=item.time, session=item.session)
    writer.origin = today
    _retire(writer, entry, entry.id, [birth.id], None if entry.successor in left_out else entry.successor)


def _retire(
    writer: Writer, entry: Entry, to: Record | str, revisions: list[str], successor: str | None
) -> None:
    if retirement := entry.item.retirement:
        data = {
            "revisions": revisions,
            "successor": successor,
            "reason": one_line(retirement.reason, 2000) or None,
        }
        writer.add("retire", to, data, since=retirement.time)


def _retire_overtaken(ws: Workspace, writer: Writer, plan: ImportPlan, arriving: set[str]) -> None:
    """A memory that came with an earlier import may have been replaced in the other tool since."""
    for entry in plan.entries:
        if entry.known and entry.item.key and entry.successor in arriving:
            number = stored_as(ws, entry.id).get(writer.scope)
            for _, _, record in queries.load(ws.cache, [] if number is None else [number]):
                _retire(writer, entry, record, [revision.id for revision in record.live], entry.successor)


def _links(ws: Workspace, entry: Entry) -> Iterator[Link]:
    for path in filter(is_repository_path, entry.files):
        then = entry.item.blobs.get(path, "")
        if OBJECT_ID.fullmatch(then) and ws.judge.checkout.blobs([path])[path] != then:
            yield earlier.link_to(ws.repo, path, then, entry.text)
            continue
        with suppress(LinkError):
            # Files found by name are never ignored ones, which spares asking git about each.
            allow_ignored = entry.scope == "private" or not entry.item.blobs
            yield from ws.judge.link([Citation(path)], entry.text, allow_ignored=allow_ignored)
