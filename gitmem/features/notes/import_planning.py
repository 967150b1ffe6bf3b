"""Decides, for everything that the sources hold, whether it is new, known or to be left out."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitmem import limits
from gitmem.cache import queries
from gitmem.core.scopes import SCOPES
from gitmem.core.vocabulary import clean_label, clean_tags, clean_text
from gitmem.core.workspace import Workspace
from gitmem.errors import InputError
from gitmem.features.notes.find import is_instructions
from gitmem.features.notes.items import Item, Retirement, Skipped
from gitmem.features.notes.json_export import History
from gitmem.features.notes.plan import Entry, ImportPlan
from gitmem.features.notes.sources import Source, Sources, secret_in
from gitmem.freshness.mentions import FileIndex
from gitmem.text import counted, text_digest

_PURGED = "it was purged from this repository"


def plan_import(ws: Workspace, paths: Sequence[str | os.PathLike[str]], scope: str | None) -> ImportPlan:
    finder = Sources(ws)
    sources = finder.read(paths)
    failures = [skipped for source in sources for skipped in source.skipped if skipped.hint]
    if failures and len(failures) == len(sources):
        causes = "\n".join(f"Cannot import {failure.source}: {failure.reason}" for failure in failures)
        raise InputError(causes, hint=failures[0].hint or "")
    total = sum(len(source.items) for source in sources)
    limits.require_within(total, limits.BATCH_MEMORIES, "memories in one import", hint="Name fewer files.")
    # Instruction files change with every `sync`, and are no evidence for a fact.
    planner = _Planner(ws, FileIndex(name for name in finder.files if not is_instructions(name)), scope)
    # Tracked notes go first, so that a fact which is also in a private note goes to the team.
    for source in sorted(sources, key=lambda source: not source.tracked):
        planner.add(source)
    return planner.plan


def clean_scope(scope: str | None) -> str | None:
    if (scope := scope and scope.strip().lower()) not in (None, *SCOPES):
        raise InputError(f"There is no scope {scope!r}.", hint=f"Use one of {', '.join(SCOPES)}.")
    return scope


def stored_as(ws: Workspace, id: str) -> dict[str, int]:
    """The number of the record with this id in each of the user's scopes that has one."""
    return {scope: number for number, scope, _, _ in queries.starting_with(ws.cache, id) if scope in SCOPES}


class _Planner:
    def __init__(self, ws: Workspace, files: FileIndex, scope: str | None) -> None:
        self.plan = ImportPlan(allow_secret=ws.allow_secrets)
        self._ws = ws
        self._files = files
        self._scope = scope
        self._purged = queries.purged_ids(ws.cache)
        self._planned: dict[tuple[str, str], str] = {}  # ids, by scope and by id or text digest

    def add(self, source: Source) -> None:
        entries: list[Entry] = []
        skipped = list(source.skipped)
        everything: list[Item | History] = [*self._ours(source, skipped), *source.histories]
        for found in everything:
            try:
                if isinstance(found, Item):
                    entries.append(self._entry(source, found))
                else:
                    entries.append(self._restored(source, found))
            except InputError as error:
                line, key = (
                    (found.line, found.key) if isinstance(found, Item) else (None, found.record.id[:8])
                )
                skipped.append(Skipped(source.name, line, f"memory {key}: " * bool(key) + error.message))
        by_key = {entry.item.key: entry for entry in entries if entry.item.key}
        self.plan.sources.append(source.name)
        self.plan.entries += [_chained(entry, by_key) for entry in entries]
        self.plan.skipped += sorted(skipped, key=lambda skip: skip.line or 0)

    def _ours(self, source: Source, skipped: list[Skipped]) -> Iterator[Item]:
        """Other tools keep all projects in one place. Where one has this repository's name, take it alone."""
        repo = self._ws.repo
        names = {folder.name.lower() for folder in (repo.root, repo.common_dir.parent) if folder}
        projects = {item.project for item in source.items if item.project}
        ours = {project for project in projects if project.lower() in names}
        for project in sorted(projects - ours) if ours else ():
            count = counted(sum(item.project == project for item in source.items))
            skipped.append(Skipped(source.name, None, f"{count} of another project, {project}"))
        for item in source.items:
            if item.project and not ours:
                yield replace(item, tags=(*item.tags, item.project))
            elif not item.project or item.project in ours:
                yield item

    def _entry(self, source: Source, item: Item) -> Entry:
        item = replace(
            item,
            text=clean_text(item.text),
            tags=tuple(clean_tags(tag for tag in item.tags if tag.strip("# "))),
            globs=tuple(clean_label(glob, "glob") for glob in item.globs),
            session=clean_label(item.session, "session") if item.session else None,
        )
        reason = item.retirement.reason if item.retirement else ""
        self._refuse_secrets([item.text, reason, item.tags, item.globs, item.session, source.name])
        shared = source.tracked and source.tool is None
        scope = self._scope or item.scope or (self._ws.scopes.default() if shared else "private")
        # What the team has need not be kept privately too, but a private copy does not serve the team.
        visible = SCOPES if scope == "private" else (scope,)
        digest = text_digest(item.text)
        ids = {where: _derived_id(where, source, item, digest) for where in SCOPES}
        if self._purged.intersection([*ids.values(), item.id]):
            raise InputError(_PURGED, hint="A purge cannot be undone.")
        known = self._known(item, digest, visible, ids)
        if known is None:
            self._planned[scope, ids[scope]] = ids[scope]
            if item.retirement is None:
                self._planned[scope, digest] = ids[scope]
        root = self._ws.repo.root
        named = item.text.replace(f"{root}{os.sep}", "/")
        files = () if scope == "user" else self._files.named_in(named, source.path)
        files = tuple(item.blobs) or files
        return Entry(known or ids[scope], item, source.name, scope, files[: limits.LINKS], known is not None)

    def _known(self, item: Item, digest: str, scopes: Sequence[str], ids: dict[str, str]) -> str | None:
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
        return queries.load(cache, same[:1])[0].record.id if same else None

    def _restored(self, source: Source, history: History) -> Entry:
        record, scope = history.record, self._scope or history.scope
        if record.id in self._purged:
            raise InputError(_PURGED, hint="A purge cannot be undone.")
        if scope not in (history.scope, "private"):
            raise InputError(f"its {history.scope} history cannot go to {scope}", hint="Leave out --scope.")
        stored = stored_as(self._ws, record.id)
        held = queries.load(self._ws.cache, [stored[scope]])[0].record.events if scope in stored else []
        have = {event.id for event in held}
        moved = bool(stored) and scope not in stored
        missing = () if moved else tuple(event for event in record.events if event.id not in have)
        self._refuse_secrets([event.data for event in missing])
        revision = record.heads[-1]
        retired = record.retired_by(revision)
        item = Item(
            revision.text,
            kind=record.kind,
            tags=tuple(record.tags),
            globs=tuple(record.globs),
            retirement=Retirement() if retired else None,
        )
        files = tuple(link.path for version in revision.versions[-1:] for link in version.links)
        successor = retired[-1].data.get("successor") if retired else None
        return Entry(record.id, item, source.name, scope, files, not missing, successor, missing)

    def _refuse_secrets(self, value: object) -> None:
        if reason := secret_in(self._ws, value):
            raise InputError(reason, hint="Use --allow-secret if it is none.")


def _derived_id(scope: str, source: Source, item: Item, digest: str) -> str:
    """The same in every run and clone, so that two imports of one fact are one memory."""
    origin = f"{source.tool} {item.key} {item.time}" if item.key else ""
    return hashlib.sha256(f"import {scope} {origin} {digest}".encode(errors="replace")).hexdigest()[:16]


def _chained(entry: Entry, by_key: dict[str, Entry]) -> Entry:
    retirement = entry.item.retirement
    successor = by_key.get(retirement.successor or "") if retirement else None
    if successor is None or successor.id == entry.id or successor.scope != entry.scope:
        return entry
    return replace(entry, successor=successor.id)
