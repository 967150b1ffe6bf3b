"""Saves new facts. Only identical text merges by itself."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitmem import dates, limits
from gitmem.cache import queries
from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.views import View, active, views
from gitmem.core.vocabulary import clean_label, clean_labels, clean_text
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.errors import InputError, LinkError
from gitmem.progress import track
from gitmem.store import labels
from gitmem.store.events import Event
from gitmem.store.fold import Record, fold
from gitmem.text import text_digest


class Draft(NamedTuple):
    """A fact to save. Give the fields by name: later releases add more."""

    text: str
    files: Sequence[str] = ()
    kind: str | None = None
    tags: Sequence[str] = ()
    replaces: str | None = None
    key: str | None = None  # replaces the memory that has this key
    session: str | None = None
    time: str | None = None  # since when it holds
    globs: Sequence[str] = ()
    details: dict[str, Any] | None = None
    source: str | None = None  # where an import found it
    place: str | None = None  # how an error names this draft, such as "Line 3"
    when: str | None = None  # the tasks or symptoms that should bring it up


class Outcome(NamedTuple):
    view: View
    known: bool
    replaced: View | None  # as it stood before


def save(
    ws: Workspace,
    drafts: Sequence[Draft],
    scope: str | None = None,
    *,
    collection: str = "memories",
    everywhere: bool = False,
) -> list[Outcome]:
    """Save all in one commit, or none. Without `scope`, a successor joins the memory that it replaces."""
    limits.require_within(
        len(drafts), limits.BATCH_MEMORIES, "memories in one batch", hint="Split the batch."
    )
    if scope is None and len(drafts) == 1 and (old := _predecessor(ws, drafts[0], None, collection)):
        scope = old.scope
    with writing(ws, scope.strip().lower() if scope else ws.scopes.default()) as writer:
        batch = _Batch(ws, writer, collection, everywhere)
        results = [batch.add(draft) for draft in track(drafts, "Saving memories", len(drafts), ws.progress)]
    numbers = [
        number
        for id in dict.fromkeys(id for id, _, _ in results)
        for number, stored_in, _, _ in queries.starting_with(ws.cache, id)
        if stored_in == writer.scope
    ]
    saved = {view.record.id: view for view in views(ws, numbers)}
    return [Outcome(saved[id], known, replaced) for id, known, replaced in results]


def _predecessor(ws: Workspace, draft: Draft, scope: str | None, collection: str) -> View | None:
    if draft.replaces:
        return find(ws, draft.replaces)
    if draft.key is None:
        return None
    terms = [("key", [clean_label(draft.key, "key")])]
    scopes = [scope] if scope else ["team", "private", "user"]
    keyed = active(ws, queries.select(ws.cache, collection=collection, scopes=scopes, terms=terms))
    return min(keyed, key=lambda view: view.memory.freshness == "elsewhere", default=None)


class _Batch:
    def __init__(self, ws: Workspace, writer: Writer, collection: str, everywhere: bool) -> None:
        self._ws = ws
        self._writer = writer
        self._collection = collection
        self._everywhere = everywhere
        self._by_text: dict[str, Event] = {}
        self._by_key: dict[str, Event] = {}

    def add(self, draft: Draft) -> tuple[str, bool, View | None]:
        try:
            return self._add(draft)
        except InputError as error:
            raise error.at(draft.place) from None

    def _add(self, draft: Draft) -> tuple[str, bool, View | None]:
        ws, writer = self._ws, self._writer
        text = clean_text(draft.text)
        since = dates.parse_time(draft.time) if draft.time else None
        session = clean_label(draft.session, "session") if draft.session else None
        links = changes.cite(ws, draft.files, text, writer.scope)
        data = {
            "text": text,
            "links": [link.stored() for link in links] or None,
            "details": draft.details,
            "source": draft.source,
            **labels.stated(
                clean_labels(draft._replace(kind=draft.kind or None)._asdict(), self._collection)
            ),
        }
        old = _predecessor(ws, draft, writer.scope, self._collection)
        if old:
            changes.require_same_place(old, writer.scope, self._collection)

        if known := self._known(text, draft.details):
            self._repeat(known, data, since, session)
            id = known.id
        else:
            inherited = {
                name: value for name, value in self._inherited(old, text).items() if data.get(name) is None
            }
            event = writer.create(data | inherited, collection=self._collection, since=since, session=session)
            self._by_text[text_digest(text)] = event
            id = event.memory
            if key := event.data.get("key"):
                if earlier := self._by_key.get(key):
                    writer.add(
                        "retire", earlier.memory, {"revisions": [earlier.id], "successor": id}, since=since
                    )
                    self._by_text.pop(text_digest(earlier.data["text"]), None)
                    old = old if draft.replaces else None
                self._by_key[key] = event
        if old is None or old.record.id == id:
            return id, bool(known), None
        changes.retire(writer, old, successor=id, everywhere=self._everywhere, since=since)
        return id, bool(known), old

    def _known(self, text: str, details: dict[str, Any] | None) -> Record | None:
        digest, scopes = text_digest(text), [self._writer.scope]
        if (event := self._by_text.get(digest)) and event.data.get("details") == details:
            return fold([event])
        numbers = queries.select(
            self._ws.cache, collection=self._collection, scopes=scopes, terms=[("text", [digest])]
        )
        for view in active(self._ws, numbers) if numbers else ():
            if text_digest(view.memory.text) == digest and (not details or details == view.memory.details):
                return view.record
        return None

    def _repeat(self, record: Record, data: dict[str, Any], since: str | None, session: str | None) -> None:
        """Note that a fact was seen again, and keep whatever the new sighting adds."""
        self._writer.add("repeat", record, {}, since=since, session=session)
        revision = next(r for r in record.live if text_digest(r.text) == text_digest(data["text"]))
        versions = [[link.stored() for link in version.links] for version in revision.versions]
        if data["links"] and data["links"] not in versions:
            self._writer.add("confirm", record, {"revision": revision.id, "links": data["links"]})
        # Forms and agents send the default kind without meaning to change one.
        wanted = {name: value for name, value in data.items() if (name, value) != ("kind", "note")}
        changes.label(self._writer, record, wanted)

    def _inherited(self, old: View | None, text: str) -> dict[str, Any]:
        """A successor keeps what its caller did not restate."""
        if old is None:
            return {}
        try:
            links = changes.links_for(self._ws, old, text, ())
        except LinkError:
            links = []
        return labels.stated({"links": links, **old.record.labels})
