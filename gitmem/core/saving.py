"""Saves new facts. Only the same text merges by itself, and a batch does what its lines would one by one."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.scopes import SCOPES, clean_scope
from gitmem.core.views import View, active, views
from gitmem.core.vocabulary import as_list, clean_label, clean_labels, clean_text
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.freshness.citations import Citation, parse_citation
from gitmem.store import labels
from gitmem.store.cache import queries
from gitmem.store.links import Link
from gitmem.util import dates, limits
from gitmem.util.errors import InputError
from gitmem.util.progress import track
from gitmem.util.text import is_same_text, text_digest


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
    on_command: Sequence[str] = ()
    on_code: Sequence[str] = ()
    until: str | None = None


class Outcome(NamedTuple):
    view: View
    known: bool
    replaced: View | None  # as it stood before
    lost_links: Sequence[Link] = ()  # those of `replaced` whose code is gone, so that they were not inherited


class _Added(NamedTuple):
    """An outcome before it is committed."""

    scope: str
    id: str
    known: bool
    replaced: View | None
    lost_links: Sequence[Link]


def save(
    ws: Workspace,
    drafts: Sequence[Draft],
    scope: str | None = None,
    *,
    collection: str = "memories",
    everywhere: bool = False,
) -> list[Outcome]:
    """Save all, in one commit for each store, or none. Without `scope`, a successor joins what it replaces."""
    limits.require_within(
        len(drafts), limits.BATCH_MEMORIES, "memories in one batch", hint="Split the batch."
    )
    batch = _Batch(ws, clean_scope(scope), collection, everywhere)
    if len(drafts) > 1:
        _prepare_links(ws, drafts)
    with ExitStack() as stack:
        # Always in the same order, so that two batches cannot wait for each other.
        for name in sorted(batch.scopes_for(drafts)):
            batch.writers[name] = stack.enter_context(writing(ws, name))
        with ws.cache.rehearsal():
            added = [batch.add(draft) for draft in track(drafts, "Saving memories", len(drafts), ws.progress)]
    return _outcomes(ws, added)


def check(ws: Workspace, draft: Draft, scope: str | None = None) -> None:
    """Raise what saving this draft would, and save nothing."""
    scope = scope or ws.scopes.default()
    batch = _Batch(ws, scope, "memories", everywhere=False)
    batch.writers[scope] = Writer(ws, scope, ws.repo.identity())
    batch.add(draft)


def _prepare_links(ws: Workspace, drafts: Sequence[Draft]) -> None:
    wanted = []
    parse = cache(lambda file: parse_citation(file, ws.cwd, ws.repo.root))
    with suppress(InputError):  # The batch ends at that draft, and says why.
        for draft in drafts:
            for file in as_list(draft.files)[: limits.LINKS]:
                wanted.append((parse(file), clean_text(draft.text)))
    if wanted:
        ws.judge.prepare_links(wanted)


def _outcomes(ws: Workspace, added: list[_Added]) -> list[Outcome]:
    ids = dict.fromkeys(one.id for one in added)
    numbers = queries.numbers_of(ws.cache, ids)
    saved = {(view.scope, view.record.id): view for view in views(ws, numbers)}
    return [Outcome(saved[one.scope, one.id], one.known, one.replaced, one.lost_links) for one in added]


class _Batch:
    def __init__(self, ws: Workspace, scope: str | None, collection: str, everywhere: bool) -> None:
        self._ws = ws
        self._scope = scope
        self._collection = collection
        self._everywhere = everywhere
        self._texts_met: set[str] = set()  # digests of what earlier drafts saved or replaced
        self.writers: dict[str, Writer] = {}

    def scopes_for(self, drafts: Sequence[Draft]) -> set[str]:
        """Every store that these drafts may write to."""
        if self._scope:
            return {self._scope}
        numbers = set(self._with_keys([" ".join(draft.key.split()) for draft in drafts if draft.key]))
        for draft in drafts:
            if draft.replaces:
                with _naming(draft):
                    numbers.add(find(self._ws, draft.replaces).number)
        scopes = {each.scope for each in queries.load(self._ws.cache, list(numbers))}
        return scopes if all(draft.replaces for draft in drafts) else scopes | {self._ws.scopes.default()}

    def add(self, draft: Draft) -> _Added:
        with _naming(draft):
            files, globs = changes.files_and_globs(self._ws, draft.files)
            draft = draft._replace(files=files, globs=[*as_list(draft.globs), *globs])
            return self._add(draft._replace(text=clean_text(draft.text), kind=draft.kind or None))

    def _add(self, draft: Draft) -> _Added:
        self._see_earlier_drafts(draft)
        old = self._predecessor(draft)
        writer = self._writer_for(old)
        since = dates.parse_time(draft.time) if draft.time else None
        session = clean_label(draft.session, "session") if draft.session else None
        given = labels.stated(clean_labels(draft._asdict(), self._collection))
        links = changes.cite(self._ws, draft.files, draft.text, writer.scope)
        lost: list[Link] = []
        known = self._known(draft, writer.scope, old)
        if known:
            writer.add("repeat", known.record, {}, since=since, session=session)
            _keep_what_is_new(writer, known, links, given)
            id, links = known.record.id, links or known.memory.links
        else:
            if old and not links:
                links, lost = _inherited_links(self._ws, old, draft.text)
            data = _first_revision(draft, links, old) | given
            changes.require_narrow_guards(self._ws, given, data)
            id = writer.create(data, collection=self._collection, since=since, session=session).memory
        return _Added(writer.scope, id, bool(known), self._replace(writer, old, id, links, since), lost)

    def _see_earlier_drafts(self, draft: Draft) -> None:
        """Most drafts concern no other, and are spared the cost."""
        digest = text_digest(draft.text)
        if draft.key or draft.replaces or digest in self._texts_met:
            for writer in self.writers.values():
                writer.rehearse()
        self._texts_met.add(digest)

    def _predecessor(self, draft: Draft) -> View | None:
        if draft.replaces:
            return find(self._ws, draft.replaces)
        if draft.key is None:
            return None
        keyed = active(self._ws, self._with_keys([clean_label(draft.key, "key")]))
        return min(keyed, key=lambda view: view.memory.freshness == "elsewhere", default=None)

    def _with_keys(self, keys: list[str]) -> list[int]:
        if not keys:
            return []
        scopes = [self._scope] if self._scope else SCOPES
        return queries.select(
            self._ws.cache, collection=self._collection, scopes=scopes, terms=[("key", keys)]
        )

    def _writer_for(self, old: View | None) -> Writer:
        scope = self._scope or (old.scope if old else self._ws.scopes.default())
        if old:
            changes.require_same_place(old, scope, self._collection)
        if scope not in self.writers:
            raise InputError("Another process saved that key in another scope just now.", hint="Try again.")
        return self.writers[scope]

    def _known(self, draft: Draft, scope: str, old: View | None) -> View | None:
        terms = [("text", [text_digest(draft.text)])]
        numbers = queries.select(self._ws.cache, collection=self._collection, scopes=[scope], terms=terms)
        candidates = active(self._ws, numbers) if numbers else []
        return next((view for view in candidates if _repeats(draft, view, old)), None)

    def _replace(
        self, writer: Writer, old: View | None, successor: str, links: Sequence[Link], since: str | None
    ) -> View | None:
        if old is None or old.record.id == successor:
            return None
        changes.retire(
            writer, old, successor=successor, links=links, everywhere=self._everywhere, since=since
        )
        self._texts_met.update(text_digest(revision.text) for revision in old.record.live)
        return old


@contextmanager
def _naming(draft: Draft) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.at(draft.place) from None


def _repeats(draft: Draft, view: View, old: View | None) -> bool:
    """Letter case may be the very correction, if the draft replaces this memory or its code has changed."""
    if draft.details and draft.details != view.memory.details:
        return False
    is_replaced = old is not None and old.number == view.number
    is_in_doubt = view.memory.withheld or view.memory.freshness == "touched"
    return is_same_text(draft.text, view.memory.text, match_case=is_replaced or is_in_doubt)


def _keep_what_is_new(writer: Writer, known: View, links: Sequence[Link], given: dict[str, Any]) -> None:
    stored = [link.stored() for link in links]
    versions = [[link.stored() for link in version.links] for version in known.revision.versions]
    if stored and stored not in versions:
        writer.add("confirm", known.record, {"revision": known.revision.id, "links": stored})
    # Forms and agents send the default kind without meaning to change one.
    wanted = {name: value for name, value in given.items() if value != labels.UNSET[name]}
    changes.label(writer, known.record, wanted)


def _first_revision(draft: Draft, links: Sequence[Link], old: View | None) -> dict[str, Any]:
    inherited = labels.stated(old.record.labels) if old else {}
    if old and old.memory.expired:
        del inherited["until"]
    return {
        "text": draft.text,
        "links": [link.stored() for link in links] or None,
        "details": draft.details,
        "source": draft.source,
        **inherited,
    }


def _inherited_links(ws: Workspace, old: View, text: str) -> tuple[tuple[Link, ...], list[Link]]:
    """The old memory's links that can be found again in this checkout, and those that cannot."""
    if old.memory.is_foreign:
        return (), list(old.memory.links)
    found, lost = ws.judge.relink_each(old.memory.links, text)
    if lost and not found:
        # With no link at all it could never go stale, so it takes the files that are still there.
        files = [
            Citation(path)
            for path, blob in ws.judge.checkout.blobs([k.present.path for k in lost]).items()
            if blob
        ]
        return ws.judge.link(files, text, allow_ignored=True), lost
    return found, lost
