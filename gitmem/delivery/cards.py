"""Works out what to say about each file, and leaves it in the snapshot for the next hook."""

import time
from collections.abc import Collection, Iterator
from itertools import starmap
from pathlib import Path

from gitmem.catching_up import take_in
from gitmem.core.comparing import effects_of_edits
from gitmem.core.dependence import files_behind, linked_paths, with_dependants, written_or_edited
from gitmem.core.memory import Memory
from gitmem.core.moved_code import departures
from gitmem.core.render.memory import line, rule_at
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.delivery import guards, selection, snapshot
from gitmem.delivery.composing import quoted
from gitmem.delivery.snapshot import FileCard, Mention, Snapshot, Span, key_of
from gitmem.review import layout
from gitmem.review.committed import folders
from gitmem.review.tracked_notes import note_versions, notes_saying
from gitmem.store.cache import queries
from gitmem.store.links import Link
from gitmem.util.globs import matches
from gitmem.util.text import one_line

# The other cards and mentions are made when a hook needs them.
_MEMORIES_PREPARED = 2000
_PREPARING_SECONDS = 0.5
_PREPARED_AT_ONCE = 50


def outline(ws: Workspace) -> Snapshot:
    """A current snapshot that tells which files matter. It keeps the cards that still stand, and makes none."""
    return _saved(ws, _outline(ws))


def renew(
    ws: Workspace, root: Path, *, paths: Collection[str] = (), numbers: Collection[int] = ()
) -> Snapshot:
    """A current snapshot with the cards of these files and the mentions of these records."""
    made = _outline(ws)
    _add(ws, root, made, {path for path in paths if made.concerns(ws.repo, path)}, numbers)
    return _saved(ws, made)


def prepare(ws: Workspace, root: Path) -> Snapshot:
    """A current snapshot with what a session's hooks are likeliest to ask for, as far as a moment allows."""
    made = _outline(ws)
    deadline = time.monotonic() + _PREPARING_SECONDS
    for paths, numbers in _unprepared(ws, root, made):
        if ws.judge.is_late():
            break  # A mention would last, and miss code that has moved.
        _add(ws, root, made, paths, numbers)
        if time.monotonic() > deadline:
            break
    return _saved(ws, made)


def mention_key(memory: Memory) -> str:
    """An edited text is news again."""
    return f"{memory.id}-{key_of(memory.text)}"


def _saved(ws: Workspace, made: Snapshot) -> Snapshot:
    snapshot.save(ws.repo, ws.cache.derived_dir, made)
    return made


def _outline(ws: Workspace) -> Snapshot:
    stores = [str(place) for place in ws.scopes.places().values()]
    # Stamped first, so that a write from now on makes the snapshot old and never wrong.
    rules, tips = snapshot.rules(ws.repo), snapshot.tips(ws.repo, stores)
    take_in(ws)
    basis = layout.basis(ws.repo)
    linked, globs = (queries.term_values(ws.cache, field) for field in ("path", "glob"))
    state, place, head = folders(ws), layout.branch_place(ws.repo), ws.repo.head().commit
    imported = [note_versions(ws, commit, linked) for commit in (state.default_commit, head)]
    approvals = key_of(repr([state.has_review and (state.default_tree, state.head_tree, place), imported]))
    branch = [*basis, state.head_tree]
    change, directory = ws.cache.change, str(ws.cache.derived_dir)
    stamps, departed = snapshot.stamps_of(ws.repo, linked), _departed(ws)
    made = Snapshot(
        stores,
        rules,
        branch,
        approvals,
        tips,
        change,
        linked,
        stamps,
        departed,
        globs,
        guards.stored(ws),
        {},
        {},
        directory,
    )
    before = snapshot.read(ws.repo, ws.cache.derived_dir)
    if before and (before.rules, before.approvals) == (rules, approvals):
        _keep_unaffected(ws, before, made)
    if before and before.departed != departed:
        for path in [p for p, card in made.cards.items() if made.origins(ws.repo, [p]) - card.stamps.keys()]:
            del made.cards[path]  # Code may have come into its file.
    return made


def _departed(ws: Workspace) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for clue, path in sorted({(one.clue, one.path) for one in departures(ws, ws.judge)}):
        found.setdefault(clue, []).append(path)
    return found


def _keep_unaffected(ws: Workspace, before: Snapshot, made: Snapshot) -> None:
    """Take over the mentions and cards that nothing written since can have changed."""
    changed = written_or_edited(ws, before.change)
    if len(changed) > _MEMORIES_PREPARED:
        return
    affected = {number: record for number, _, record in with_dependants(ws, changed)}
    paths = set[str]().union(*map(linked_paths, affected.values()))
    globs = {glob for record in affected.values() for glob in record.globs}
    for mention in starmap(Mention, before.mentions.values()):
        is_of_edits = mention.mark == "outdated" or mention.hit  # That changes with each commit.
        if mention.number not in affected and paths.isdisjoint(mention.stamps) and not is_of_edits:
            made.mentions[str(mention.number)] = mention
    for path, (stamps, numbers) in before.cards.items():
        has_mentions = all(str(number) in made.mentions for number in numbers)
        if has_mentions and paths.isdisjoint(stamps) and not any(matches(glob, path) for glob in globs):
            made.cards[path] = FileCard(stamps, numbers)


def _unprepared(ws: Workspace, root: Path, made: Snapshot) -> Iterator[tuple[set[str], list[int]]]:
    """In small steps: the files that this branch changes, those of the newest memories, then unlinked memories."""
    changed, room = set(selection.changed_on_branch(ws)), _MEMORIES_PREPARED
    step: dict[str, int] = {}
    for path, memories in sorted(queries.linked_paths(ws.cache), key=lambda row: row[0] not in changed):
        room -= memories
        if room > 0 and not made.has_card(root, path):
            step[path] = memories
        if sum(step.values()) >= _PREPARED_AT_ONCE:
            yield set(step), []
            step = {}
    yield set(step), []
    missing = [n for n in queries.select(ws.cache)[:_MEMORIES_PREPARED] if str(n) not in made.mentions]
    for start in range(0, len(missing), _PREPARED_AT_ONCE):
        yield set(), missing[start : start + _PREPARED_AT_ONCE]


def _add(ws: Workspace, root: Path, made: Snapshot, paths: set[str], numbers: Collection[int]) -> None:
    # Stamped before judging, so that an edit from now on makes a mention old and never wrong.
    stamps = {path: snapshot.stamp_of(root / path) for path in {*made.linked, *paths}}

    def stamped(names: set[str]) -> dict[str, str]:
        return {name: stamps.get(name) or snapshot.stamp_of(root / name) for name in names}

    about = selection.about(ws, paths) if paths else []
    judged = about + views(ws, list(numbers))
    behind = files_behind(ws, [view.record for view in judged])
    effects = effects_of_edits(ws, judged)
    outdated = {memory.id for memory in effects.outdated}
    hits = {hit.memory.id: rule_at(hit) for hit in effects.rules}
    links = [link for view in judged for link in view.memory.links]
    lines = dict(zip(map(id, links), ws.judge.lines_now(links), strict=True))
    for view in judged:
        rests_on = behind[view.record.id].union(view.memory.paths_now)
        sources = notes_saying(ws, view.memory)
        mention = _mention(view, stamped(rests_on.union(sources)), outdated=view.memory.id in outdated)
        spans = [span for link in view.memory.links for span in _spans(link, lines[id(link)])]
        made.mentions[str(view.number)] = mention._replace(
            spans=spans, sources=sources, hit=hits.get(view.memory.id, "")
        )
    for path in paths:
        made.cards[path] = FileCard(stamped({path, *made.origins(ws.repo, [path])}), [])
    _fill_cards(made, paths, about)


def _fill_cards(made: Snapshot, paths: set[str], about: list[View]) -> None:
    for view in sorted(about, key=lambda view: selection.importance(view.memory)):
        stamps = made.mentions[str(view.number)].stamps
        shown_on = paths.intersection(view.memory.paths_now) | _covered(view.memory, paths)
        for path in shown_on | (stamps.keys() & paths):
            made.cards[path].stamps.update(stamps)
        for path in shown_on:
            made.cards[path].numbers.append(view.number)


def _mention(view: View, stamps: dict[str, str], *, outdated: bool) -> Mention:
    memory = view.memory
    if outdated and selection.is_trusted(memory):
        return Mention(view.number, stamps, f"{mention_key(memory)}-stale", line(memory), "outdated")
    if not selection.deliverable([memory]):
        return Mention(view.number, stamps)
    mark = "touched" if memory.freshness == "touched" else ""
    return Mention(
        view.number,
        stamps,
        mention_key(memory),
        quoted(memory),
        mark,
        (),
        memory.globs,
        memory.kind,
        bool(memory.when),
    )


def _spans(link: Link, lines: list[tuple[int, int]]) -> list[Span]:
    now = link.present
    if now.lines:
        return [Span(now.path, *now.lines, f"lines {now.lines[0]}-{now.lines[1]}")]
    if now.symbol and lines:
        return [Span(now.path, first, last, one_line(now.symbol, 100)) for first, last in lines]
    return [Span(place.path) for place in link.now or [link]]


def _covered(memory: Memory, paths: set[str]) -> set[str]:
    return {path for glob in memory.globs for path in paths if matches(glob, path)}
