"""Decides, for everything that the sources hold, whether it is new, known or to be left out."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from gitmem.core.changes import was_undone
from gitmem.core.scopes import SCOPES, clean_scope
from gitmem.core.vocabulary import clean_label, clean_labels, clean_tags, clean_text
from gitmem.core.workspace import Workspace
from gitmem.freshness.mentions import FileIndex
from gitmem.markdown.instruction_files import is_instructions
from gitmem.markdown.note import LeftOut
from gitmem.markdown.quotes import make_quote
from gitmem.notes.find import NOTE_FOLDERS
from gitmem.notes.following import follow_notes
from gitmem.notes.plan import ImportPlan, PlannedMemory, Retirement, SourceItem, Tie, unused_id
from gitmem.notes.sources import Source, Sources, secret_in
from gitmem.store.cache import queries
from gitmem.store.events import Event
from gitmem.store.fold import Record
from gitmem.util import limits
from gitmem.util.errors import InputError
from gitmem.util.text import counted, text_digest


def plan_import(
    ws: Workspace, paths: Sequence[str | os.PathLike[str]] = (), *, scope: str | None = None
) -> ImportPlan:
    """Read files and folders, or else the project's notes. Nothing is saved, so that a person can choose."""
    scope, finder = clean_scope(scope), Sources(ws)
    sources = finder.read(paths)
    _require_one_readable(sources)
    total = sum(len(source.items) for source in sources)
    limits.require_within(total, limits.BATCH_MEMORIES, "memories in one import", hint="Name fewer files.")
    # Notes change all the time, so naming one is no evidence for a fact.
    code = (name for name in finder.files if not (is_instructions(name) or name.startswith(NOTE_FOLDERS)))
    planner = _Planner(ws, FileIndex(code), scope)
    # Tracked notes go first, so that a fact which is also in a private note goes to the team.
    for source in sorted(sources, key=lambda source: not source.tracked):
        planner.add(source)
    follow_notes(ws, planner.plan, {source.name: source.note for source in sources if source.note})
    return planner.plan


def _require_one_readable(sources: list[Source]) -> None:
    failures = [skipped for source in sources for skipped in source.skipped if skipped.hint]
    if failures and len(failures) == len(sources):
        causes = "\n".join(f"Cannot import {failure.source}: {failure.reason}" for failure in failures)
        raise InputError(causes, hint=failures[0].hint or "")


def stored_as(ws: Workspace, id: str) -> dict[str, int]:
    """The number of the record with this id in each of the user's scopes that has one."""
    return {scope: number for number, scope, _, _ in queries.starting_with(ws.cache, id) if scope in SCOPES}


def _undone(ws: Workspace) -> set[str]:
    retired = set(queries.select(ws.cache, retired=True)).difference(queries.select(ws.cache))
    records = (stored.record for stored in queries.load(ws.cache, list(retired)))
    return {record.id for record in records if was_undone(record)}


class _Planner:
    def __init__(self, ws: Workspace, files: FileIndex, scope: str | None) -> None:
        self.plan = ImportPlan()
        self._ws = ws
        self._files = files
        self._scope = scope
        self._purged = queries.purged_ids(ws.cache)
        self._undone = _undone(ws)
        self._planned: dict[tuple[str, str], str] = {}  # ids, by scope and by id or text digest

    def add(self, source: Source) -> None:
        entries: list[PlannedMemory] = []
        skipped = list(source.skipped)
        for item in self._of_this_project(source, skipped):
            with _skipping(skipped, source, item.line, item.key):
                entries.append(self._entry(source, _cleaned(item)))
        for scope, record in source.histories:
            with _skipping(skipped, source, None, record.id[:8]):
                entries.append(self._restored(source, record, scope))
        by_key = {entry.item.key: entry for entry in entries if entry.item.key}
        self.plan.sources.append(source.name)
        if source.note and source.tracked:
            self.plan.notes[source.path] = source.note
        self.plan.entries += [_chained(entry, by_key) for entry in entries]
        self.plan.skipped += sorted(skipped, key=lambda skip: skip.line or 0)

    def _of_this_project(self, source: Source, skipped: list[LeftOut]) -> list[SourceItem]:
        """Other tools keep all projects in one place. Where one has this repository's name, take it alone."""
        repo = self._ws.repo
        names = (repo.common_dir.parent.name.lower(), repo.root and repo.root.name.lower())
        projects = Counter(item.project for item in source.items if item.project)
        others = {project for project in projects if project.lower() not in names}
        if len(others) == len(projects):
            return [replace(item, tags=(*item.tags, item.project or "")) for item in source.items]
        for project in sorted(others):
            reason = f"{counted(projects[project])} of another project, {project}"
            skipped.append(LeftOut(source.name, None, reason))
        return [item for item in source.items if item.project not in others]

    def _entry(self, source: Source, item: SourceItem) -> PlannedMemory:
        reason = item.retirement.reason if item.retirement else ""
        self._refuse_secrets(
            [item.text, reason, item.tags, item.globs, item.labels, item.session, source.name]
        )
        scope = self._scope or item.scope or (self._ws.scopes.default() if source.shared else "private")
        # What the team has need not be kept privately too, but a private copy does not serve the team.
        visible = SCOPES if scope == "private" else (scope,)
        digest = text_digest(item.text)
        # An import that was undone can be made again, under the next id.
        ids = {where: unused_id(_derived_id(where, source, item, digest), self._undone) for where in SCOPES}
        self._refuse_purged(*ids.values(), item.id)
        known = self._known(item, digest, visible, ids)
        if known is None:
            self._planned[scope, ids[scope]] = ids[scope]
            if item.retirement is None:
                self._planned[scope, digest] = ids[scope]
        files, ties = self._files_of(source, item, scope), self._ties(source, item, scope)
        return PlannedMemory(
            known or ids[scope], item, source.name, scope, files, known is not None, ties=ties
        )

    def _ties(self, source: Source, item: SourceItem, scope: str) -> tuple[Tie, ...]:
        note, fact = source.note, item.fact
        if not (source.tracked and note and fact and fact.own) or scope == "user":
            return ()
        if len(note.body) > limits.LINKED_FILE_BYTES:
            return ()
        lines = (fact.own[0].line, fact.own[-1].end) if note.is_markdown else None
        return (Tie(source.path, source.blob, lines, make_quote(note, fact)),)

    def _files_of(self, source: Source, item: SourceItem, scope: str) -> tuple[str, ...]:
        if item.blobs or scope == "user":
            return tuple(item.blobs)[: limits.LINKS]
        return self._files.named_in(item.text.replace(f"{self._ws.repo.root}{os.sep}", "/"), source.path)

    def _known(self, item: SourceItem, digest: str, scopes: Sequence[str], ids: dict[str, str]) -> str | None:
        """The id of the memory that this item is already, even if it was edited or retired since."""
        for scope in scopes:
            for id in filter(None, (ids[scope], item.id)):
                if (scope, id) in self._planned or scope in stored_as(self._ws, id):
                    return id
            if item.retirement is None and (scope, digest) in self._planned:
                return self._planned[scope, digest]
        cache = self._ws.cache
        # Another tool may have gone back to a text that it had retired, and then that text is news.
        same = queries.select(cache, scopes=scopes, retired=item.key is None, terms=[("text", [digest])])
        return next((e.record.id for e in queries.load(cache, same) if e.record.id not in self._undone), None)

    def _restored(self, source: Source, record: Record, exported_from: str) -> PlannedMemory:
        scope = self._scope or exported_from
        self._refuse_purged(record.id)
        if scope not in (exported_from, "private"):
            raise InputError(f"its {exported_from} history cannot go to {scope}", hint="Leave out --scope.")
        missing = self._missing_events(record, scope)
        self._refuse_secrets([event.data for event in missing])
        revision = record.heads[-1]
        retired = record.retired_by(revision)
        item = SourceItem(revision.text, retirement=Retirement() if retired else None)
        item = replace(item, kind=record.kind, tags=tuple(record.tags), globs=tuple(record.globs))
        files = tuple(link.path for version in revision.versions[-1:] for link in version.links)
        successor = retired[-1].data.get("successor") if retired else None
        return PlannedMemory(record.id, item, source.name, scope, files, not missing, successor, missing)

    def _missing_events(self, record: Record, scope: str) -> tuple[Event, ...]:
        stored = stored_as(self._ws, record.id)
        if scope not in stored:
            # One that is in another scope was moved there, and must not come back.
            return () if stored else tuple(record.events)
        have = {event.id for event in queries.load(self._ws.cache, [stored[scope]])[0].record.events}
        return tuple(event for event in record.events if event.id not in have)

    def _refuse_purged(self, *ids: str | None) -> None:
        if self._purged.intersection(ids):
            raise InputError("it was purged from this repository", hint="A purge cannot be undone.")

    def _refuse_secrets(self, value: object) -> None:
        reason = secret_in(self._ws, value)
        if reason:
            raise InputError(reason, hint="Use --allow-secret if it is none.")


@contextmanager
def _skipping(skipped: list[LeftOut], source: Source, line: int | None, key: str | None) -> Iterator[None]:
    """One bad memory is reported, and the rest import."""
    try:
        yield
    except InputError as error:
        skipped.append(LeftOut(source.name, line, f"memory {key}: {error.message}" if key else error.message))


def _cleaned(item: SourceItem) -> SourceItem:
    return replace(
        item,
        text=clean_text(item.text),
        tags=tuple(clean_tags(tag for tag in item.tags if tag.strip("# "))),
        globs=tuple(clean_label(glob, "glob") for glob in item.globs),
        labels=clean_labels(item.labels),
        session=clean_label(item.session, "session") if item.session else None,
    )


def _derived_id(scope: str, source: Source, item: SourceItem, digest: str) -> str:
    """The same in every run and clone, so that two imports of one fact are one memory."""
    origin = f"{source.tool} {item.key} {item.time}" if item.key else ""
    return hashlib.sha256(f"import {scope} {origin} {digest}".encode(errors="replace")).hexdigest()[:16]


def _chained(entry: PlannedMemory, by_key: dict[str, PlannedMemory]) -> PlannedMemory:
    retirement = entry.item.retirement
    successor = by_key.get(retirement.successor or "") if retirement else None
    if successor is None or successor.id == entry.id or successor.scope != entry.scope:
        return entry
    return replace(entry, successor=successor.id)
