"""The JSON export: every memory as it reads here, with the events that are its whole history."""

import json
from typing import Any

from gitmem.core.scopes import SCOPES, clean_scope
from gitmem.core.views import views
from gitmem.core.vocabulary import as_list
from gitmem.core.workspace import Workspace
from gitmem.markdown.note import LeftOut
from gitmem.store.cache import queries
from gitmem.store.events import InvalidEventError, canonical, parse_event
from gitmem.store.fold import Record, fold
from gitmem.store.shapes import mismatch
from gitmem.util import dates
from gitmem.util.documents import to_json
from gitmem.util.errors import InputError

FORMAT = "gitmem-export"
VERSION = 1
_MEMORY = {"id": str, "text": str, "scope": frozenset(SCOPES), "events": [dict]}


def export_json(ws: Workspace, *, scope: str | None = None) -> dict[str, Any]:
    """A document that imports back with ids, scopes and history. Guests are left out."""
    scopes = as_list(clean_scope(scope)) or SCOPES
    collections: dict[str, list[dict[str, Any]]] = {}
    for view in views(ws, queries.select(ws.cache, collection=None, scopes=scopes, retired=True)):
        events = [json.loads(event.body) for event in view.record.events]
        collections.setdefault(view.record.collection, []).append({**to_json(view.memory), "events": events})
    memories = collections.pop("memories", [])
    header = {"format": FORMAT, "version": VERSION, "exported": dates.now()}
    return {**header, "memories": memories, "collections": collections}


def read(export: dict[str, Any], source: str) -> tuple[list[tuple[str, Record]], list[LeftOut]]:
    if export.get("version") != VERSION:
        raise InputError("an export in another format version", hint="Upgrade gitmem to read it.")
    where = mismatch(export, {"memories": list, "collections?": dict})
    lists = [] if where else [export["memories"], *(export.get("collections") or {}).values()]
    where = where or mismatch(lists, [list], "collections")
    if where:
        raise InputError(f"a damaged export: bad value for {where}", hint="Run `git mem export` again.")
    histories, skipped = [], []
    for number, memory in enumerate((memory for listed in lists for memory in listed), 1):
        try:
            record = _history(memory)
            histories.append((memory["scope"], record))
        except (InvalidEventError, RecursionError) as error:
            skipped.append(LeftOut(source, None, f"memory number {number} is damaged: {error}"))
    return histories, skipped


def _history(memory: Any) -> Record:
    where = mismatch(memory, _MEMORY)
    if where:
        raise InvalidEventError(f"bad value for {where}")
    events = [parse_event(canonical(fields)) for fields in memory["events"]]
    record = fold(events)
    if record is None or any(event.memory != memory["id"].rpartition("#")[2] for event in events):
        raise InvalidEventError("its events do not tell its history")
    if all(revision.text != memory["text"] for revision in record.revisions.values()):
        raise InvalidEventError("its text was changed in the file, but only its events are imported")
    return record
