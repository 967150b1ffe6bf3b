"""Saves the entries of a plan, in one commit for each scope."""

from collections.abc import Collection
from pathlib import PurePath

from gitmem.core import changes
from gitmem.core.indexing import current_index
from gitmem.core.memory import Memory
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.notes.following import ties_of
from gitmem.notes.import_links import citations, code_links, commit_with, kept_code_links, note_links
from gitmem.notes.import_planning import stored_as
from gitmem.notes.plan import Entry, ImportPlan, Retirement
from gitmem.store.cache import queries
from gitmem.store.fold import Record
from gitmem.store.labels import stated
from gitmem.util.errors import InputError
from gitmem.util.progress import track
from gitmem.util.text import counted, one_line


def apply_import(ws: Workspace, plan: ImportPlan, only: Collection[str] | None = None) -> list[Memory]:
    """Save the plan's new texts, and return those memories. `only` has the ids to save and to forget."""
    left_out = set() if only is None else {entry.id for entry in plan.new}.difference(only)
    by_scope: dict[str, list[Entry]] = {}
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


def _save(ws: Workspace, writer: Writer, chosen: list[Entry], left_out: set[str]) -> list[str]:
    purged = queries.purged_ids(ws.cache)
    entries = [entry for entry in chosen if entry.id not in purged and _is_still_due(ws, entry)]
    ws.judge.prepare_links([(cited, entry.text) for entry in entries for cited in citations(entry)])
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


def _is_still_due(ws: Workspace, entry: Entry) -> bool:
    """Someone may have saved or changed it since the plan was shown."""
    number = stored_as(ws, entry.id).get(entry.scope)
    if entry.revises and number is not None:
        return len(queries.load(ws.cache, [number])[0].record.events) == len(entry.revises.record.events)
    return bool(entry.events) or number is None


def _create(ws: Workspace, writer: Writer, entry: Entry, left_out: set[str]) -> None:
    item = entry.item
    links = [*code_links(ws, entry), *note_links(ws, entry)]
    data = {"text": item.text, "links": [link.stored() for link in links], "source": _source_of(entry)}
    labels = {"kind": item.kind, "tags": list(item.tags), "globs": list(item.globs), **item.labels}
    outdated = [link for link in links if link.blob != ws.judge.checkout.blobs([link.path])[link.path]]
    writer.origin = writer.origin._replace(head=commit_with(ws.repo, outdated) or writer.origin.head)
    birth = writer.create(stated(data | labels), id=entry.id, since=item.time, session=item.session)
    if item.retirement:
        successor = None if entry.successor in left_out else entry.successor
        _retire(writer, item.retirement, entry.id, [birth.id], successor)


def _revise(ws: Workspace, writer: Writer, entry: Entry, old: View) -> None:
    ties = [*entry.kept_ties, *note_links(ws, entry)]
    was_reworded = not entry.known and "holds" not in ws.judge.glance(ties_of(old))
    code = code_links(ws, entry) if was_reworded else kept_code_links(writer, old)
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
