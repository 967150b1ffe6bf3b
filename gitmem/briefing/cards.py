"""Works out what to say about each file, and leaves it in the snapshot for the next hook."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from gitmem.briefing import selection, snapshot
from gitmem.briefing.code_changes import outdated_by_edits
from gitmem.briefing.composing import quoted
from gitmem.briefing.globs import matches
from gitmem.briefing.snapshot import Card, Snapshot, key_of
from gitmem.cache import queries
from gitmem.catching_up import take_in
from gitmem.core.approval import default_branch
from gitmem.core.memory import Memory
from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.render.memory import line
from gitmem.store.fold import Record

# In a larger store the other cards are made when their file is opened.
_MEMORIES_PREPARED = 2000


def outline(ws: Workspace) -> Snapshot:
    """A current snapshot that tells which files matter. It keeps the cards that still stand, and makes none."""
    return _saved(ws, _outline(ws))


def with_cards(ws: Workspace, root: Path, paths: Collection[str] = ()) -> Snapshot:
    """A current snapshot with cards for `paths`, and for the files that the next hooks are likely to ask about."""
    made = _outline(ws)
    wanted = {path for path in paths if made.concerns(path)}
    for path in _prepared(ws):
        card = made.card(root, path)
        # What counts as outdated also changes with each commit.
        if not card or card.outdated:
            wanted.add(path)
    if wanted:
        made.cards.update(_cards(ws, root, wanted, made))
    return _saved(ws, made)


def _follow_moves(ws: Workspace, made: Snapshot, views: Sequence[View]) -> None:
    """Note where the evidence of these memories, which have just been judged, has gone."""
    for link in (link for view in views for link in view.memory.links):
        for path in ws.judge.moved_to([link]):
            if link.path not in made.moved.setdefault(path, []):
                made.moved[path].append(link.path)
                made.cards.pop(path, None)


def note_key(memory: Memory) -> str:
    """An edited text is news again."""
    return f"{memory.id}-{key_of(memory.text)}"


def _saved(ws: Workspace, made: Snapshot) -> Snapshot:
    made = made._replace(absent=snapshot.absent(ws.repo, [*made.linked, *made.moved]))
    snapshot.save(ws.repo, ws.cache.derived_dir, made)
    return made


def _outline(ws: Workspace) -> Snapshot:
    stores = [str(place) for place in ws.scopes.places().values()]
    # Stamped first, so that a write from now on makes the snapshot old and never wrong.
    rules, tips = snapshot.rules(ws.repo), snapshot.tips(ws.repo, stores)
    take_in(ws)
    linked, globs = (queries.term_values(ws.cache, field) for field in ("path", "glob"))
    default = default_branch(ws)
    approvals = key_of(repr(queries.landed_lines(ws.cache)))
    branch = [default.ref, default.commit]
    made = Snapshot(stores, rules, branch, approvals, tips, ws.cache.change, linked, [], {}, globs, {})
    before = snapshot.read(ws.repo, ws.cache.derived_dir)
    if before:
        made.moved.update(before.moved)
        if (before.rules, before.approvals) == (rules, approvals):
            made.cards.update(_unaffected_cards(ws, before))
    lost = set(snapshot.absent(ws.repo, [*linked, *made.moved])).difference(before.absent if before else ())
    _follow_moves(ws, made, active(ws, selection.linked_to(ws, made.origins(lost))))
    return made


def _unaffected_cards(ws: Workspace, before: Snapshot) -> dict[str, Card]:
    """Those that nothing written since can have changed."""
    numbers = queries.changed_since(ws.cache, before.change)
    if len(numbers) > _MEMORIES_PREPARED:
        return {}
    records = [entry.record for entry in queries.load(ws.cache, numbers)]
    ids, paths = {record.id for record in records}, set[str]().union(*map(_linked_paths, records))
    globs = {glob for record in records for glob in record.globs}

    def is_affected(path: str, card: Card) -> bool:
        noted = {key.partition("-")[0] for key in (*card.holding, *card.outdated)}
        return bool(paths & card.stamps.keys() or ids & noted) or any(matches(glob, path) for glob in globs)

    return {path: card for path, card in before.cards.items() if not is_affected(path, Card(*card))}


def _prepared(ws: Workspace) -> Iterator[str]:
    room = _MEMORIES_PREPARED
    for path, memories in queries.linked_paths(ws.cache):
        room -= memories
        if room < 0:
            return
        yield path


def _cards(ws: Workspace, root: Path, paths: set[str], made: Snapshot) -> dict[str, Card]:
    # Stamped before judging, so that an edit from now on makes a card old and never wrong.
    stamps = {path: snapshot.stamp_of(root / path) for path in {*made.linked, *made.moved, *paths}}
    views = selection.about(ws, paths | made.origins(paths))
    _follow_moves(ws, made, views)
    views = [view for view in views if selection.is_trusted(view.memory)]
    cards = {path: Card({}, {}, {}) for path in paths}
    watched = {path: {path, *made.moved.get(path, ())} for path in paths}
    replaced = _replaced_paths(ws, views)
    shown_on = {}
    for view in views:
        places = selection.places(ws, view.memory)
        shown_on[view.memory.id] = (places & paths) | _covered(view.memory, paths)
        rests_on = _linked_paths(view.record) | places | replaced.get(view.record.id, set())
        for path in shown_on[view.memory.id] | (rests_on & paths):
            watched[path] |= rests_on
    for path, card in cards.items():
        card.stamps.update({p: stamps.get(p) or snapshot.stamp_of(root / p) for p in watched[path]})
    _write_notes(ws, cards, views, shown_on)
    return cards


def _write_notes(
    ws: Workspace, cards: dict[str, Card], views: list[View], shown_on: dict[str, set[str]]
) -> None:
    for memory in outdated_by_edits(ws, views):
        for path in shown_on[memory.id]:
            cards[path].outdated[f"{note_key(memory)}-stale"] = line(memory)
    for memory in selection.by_importance(selection.deliverable(view.memory for view in views)):
        for path in shown_on[memory.id]:
            cards[path].holding[note_key(memory)] = quoted(memory)


def _covered(memory: Memory, paths: set[str]) -> set[str]:
    return {path for glob in memory.globs for path in paths if matches(glob, path)}


def _linked_paths(record: Record) -> set[str]:
    return {link.path for revision in record.live for version in revision.versions for link in version.links}


def _replaced_paths(ws: Workspace, views: list[View]) -> dict[str, set[str]]:
    """A successor is withheld where a memory that it replaces still holds, so those files count too."""
    found: dict[str, set[str]] = {}
    heirs = {view.record.id: {view.record.id} for view in views}
    frontier = list(heirs)
    while frontier:
        older = queries.load(ws.cache, queries.select(ws.cache, terms=[("successor", frontier)]))
        frontier = [entry.record.id for entry in older if entry.record.id not in heirs]
        for _, _, record in older:
            for retirement in record.retirements:
                for heir in list(heirs.get(retirement.data.get("successor", ""), ())):
                    found.setdefault(heir, set()).update(_linked_paths(record))
                    heirs.setdefault(record.id, set()).add(heir)
    return found
