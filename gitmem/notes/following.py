"""Brings earlier imports in line with what their notes say now, so that nothing is imported beside itself."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from gitmem.core.changes import was_undone
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.markdown import quotes
from gitmem.markdown.blocks import join
from gitmem.markdown.instruction_files import merged_globs
from gitmem.markdown.note import Note
from gitmem.notes.plan import ImportPlan, Needless, PlannedMemory, unused_id
from gitmem.review.tracked_notes import first_source
from gitmem.store.cache import queries
from gitmem.store.fold import Record
from gitmem.store.links import Link
from gitmem.util import limits
from gitmem.util.text import text_digest

_NOW_SHARED = "moved to the team scope"
_MOST_TIES = limits.LINKS // 2
_TELLING_CHARACTERS = 40
_COLON = re.compile(r":\s")
# The share of their words that two texts have in common. More is asked unless the old one stood right there.
_ALIKE_IN_PLACE, _ALIKE_OTHERWISE = 0.5, 0.7


def follow_notes(ws: Workspace, plan: ImportPlan, notes: dict[str, Note]) -> None:
    """`notes` are all that were read, by the name of their source."""
    if not notes:
        return
    records = queries.load(ws.cache, queries.select(ws.cache, scopes=SCOPES, retired=True))
    imports = views(ws, [n for n, _, record in records if first_source(record) and not was_undone(record)])
    _Follower(ws.judge, plan, notes, imports).run()


def ties_of(view: View) -> list[Link]:
    return [link for link in view.memory.links if link.is_note]


class _Follower:
    def __init__(self, judge: Judge, plan: ImportPlan, notes: dict[str, Note], imports: list[View]) -> None:
        self._judge, self._plan, self._notes = judge, plan, notes
        self._ids = {view.record.id for view in imports}
        self._active = [view for view in imports if view.memory.state == "active"]
        self._by_text = {
            (view.scope, text_digest(revision.text)): view
            for view in reversed(imports)
            for revision in view.record.revisions.values()
        }
        self._by_text |= {(view.scope, text_digest(view.memory.text)): view for view in self._active}
        self._claimed: set[int] = set()  # the memories that some entry stands for

    def run(self) -> None:
        entries, places = self._plan.entries, dict[tuple[str, str], list[int]]()
        for place, entry in enumerate(entries):
            if entry.source in self._notes:
                places.setdefault((entry.scope, text_digest(entry.text)), []).append(place)
        for key, (first, *copies) in places.items():
            entry = _merged([entries[place] for place in (first, *copies)])
            entries[first] = self._compared(entry, self._by_text.get(key))
            self._drop_private_copy(entry)
        self._revise_reworded()
        for first, *copies in places.values():
            for place in copies:
                entries[place] = replace(entries[place], id=entries[first].id, known=True)

    def _compared(self, entry: PlannedMemory, view: View | None) -> PlannedMemory:
        """`view` is the earlier import that has this text, or once had."""
        if view is None:
            return entry
        is_active, ties = view.memory.state == "active", ties_of(view)
        if text_digest(view.memory.text) == text_digest(entry.text):
            self._claimed.add(view.number)
            return self._retied(entry, view) if is_active else _known(entry, view)
        if is_active and ties and view.memory.freshness != "elsewhere":
            # The note has gone back to an earlier wording, or has it again beside the later one.
            return replace(entry, id=unused_id(entry.id, self._ids), known=False)
        self._claimed.add(view.number)
        return _known(entry, view)

    def _retied(self, entry: PlannedMemory, view: View) -> PlannedMemory:
        if not entry.ties:
            return _known(entry, view)
        others = [link for link in ties_of(view) if self._is_to_unread_note(link)]
        if others:
            entry = _with_globs(entry, [view.memory.globs, entry.item.globs])
        had = {link.path: link.quote for link in ties_of(view) if link not in others}
        same_globs = set(entry.item.globs) == set(view.memory.globs)
        if same_globs and had == {tie.path: tie.quote for tie in entry.ties}:
            return _known(entry, view)
        same_text = quotes.text_digest(entry.text) == quotes.text_digest(view.memory.text)
        return replace(entry, id=view.record.id, known=same_text, revises=view, kept_ties=tuple(others))

    def _is_to_unread_note(self, link: Link) -> bool:
        """Whether a tie is to a note that this import does not read, and that still has the paragraph."""
        return link.present.path not in self._notes and self._judge.glance([link]) == ["holds"]

    def _drop_private_copy(self, entry: PlannedMemory) -> None:
        """A note that was imported before it was committed."""
        digest = text_digest(entry.text)
        copy = self._by_text.get(("private", digest)) if entry.scope == "team" else None
        if copy and copy.memory.state == "active" and text_digest(copy.memory.text) == digest:
            self._claimed.add(copy.number)
            self._plan.needless.append(Needless(copy, _NOW_SHARED, entry.id))

    def _revise_reworded(self) -> None:
        """Within each note first. What is left may have gone to another that applies to the same files."""
        by_home: dict[str, list[View]] = {}
        tied_by_globs: dict[tuple[str, ...], list[View]] = {}
        for view in self._unclaimed(self._active):
            home = self._home(view)
            if home:
                by_home.setdefault(home, []).append(view)
            if home and ties_of(view):
                tied_by_globs.setdefault(view.memory.globs, []).append(view)
        for home, old in by_home.items():
            self._pair(old, self._additions(source=home), in_place=True)
        for globs, old in tied_by_globs.items():
            self._pair(self._unclaimed(old), self._additions(globs=globs), in_place=False)
        for home, old in by_home.items():
            for view in self._unclaimed(old):
                self._let_go(view, self._notes.get(home))

    def _unclaimed(self, imports: list[View]) -> list[View]:
        return [view for view in imports if view.number not in self._claimed]

    def _additions(self, source: str | None = None, globs: tuple[str, ...] | None = None) -> list[int]:
        """The places of the entries that would be new memories."""
        return [
            place
            for place, entry in enumerate(self._plan.entries)
            if entry.source in self._notes and not (entry.known or entry.revises)
            if source in (None, entry.source) and globs in (None, entry.item.globs)
        ]

    def _pair(self, old: list[View], new: list[int], *, in_place: bool) -> None:
        entries = self._plan.entries
        texts = [(view.memory.text, in_place and bool(ties_of(view))) for view in old]
        for one, two in _rewordings(texts, [entries[place].text for place in new]).items():
            view, entry = old[one], entries[new[two]]
            self._claimed.add(view.number)
            if entry.scope == view.scope:
                entries[new[two]] = replace(entry, id=view.record.id, revises=view)
            elif view.scope == "private":
                self._plan.needless.append(Needless(view, _NOW_SHARED, entry.id))

    def _home(self, view: View) -> str | None:
        """The note whose changes an earlier import follows, if this import reads it or it was deleted."""
        if view.memory.freshness in ("elsewhere", "unchecked"):
            return None
        paths = [link.present.path for link in ties_of(view)]
        if paths:
            unread = self._judge.checkout.blobs(set(paths) - self._notes.keys())
            return None if any(unread.values()) else paths[0]
        source = first_source(view.record)
        return source if source in self._notes and not _was_tied(view.record) else None

    def _let_go(self, view: View, note: Note | None) -> None:
        ties = ties_of(view)
        if note and _is_withdrawn(view.memory.text, note):
            self._plan.needless.append(Needless(view, f"its decision is {note.withdrawn[0].status}"))
        elif ties and view.memory.withheld:
            self._plan.gone.append(view)
        elif ties:
            self._plan.needless.append(Needless(view, "its words are part of another memory now"))


def _merged(entries: list[PlannedMemory]) -> PlannedMemory:
    """One text in several notes is one memory. It rests on each, and applies wherever any of them does."""
    ties = {tie.path: tie for entry in reversed(entries) for tie in entry.ties}
    merged = replace(entries[0], ties=tuple(reversed(ties.values()))[:_MOST_TIES])
    return _with_globs(merged, [entry.item.globs for entry in entries])


def _with_globs(entry: PlannedMemory, each: list[tuple[str, ...]]) -> PlannedMemory:
    return replace(entry, item=replace(entry.item, globs=merged_globs(each)))


def _known(entry: PlannedMemory, view: View) -> PlannedMemory:
    return replace(entry, id=view.record.id, known=True)


def _was_tied(record: Record) -> bool:
    """It has left its note. A new line that reads like it is most likely another rule of the same pattern."""
    versions = (version for revision in record.revisions.values() for version in revision.versions)
    return any(link.is_note for version in versions for link in version.links)


def _is_withdrawn(text: str, note: Note) -> bool:
    records = "\n".join(join(record.blocks) for record in note.withdrawn)
    return bool(records) and (not note.facts or text[-_TELLING_CHARACTERS:].rpartition(": ")[2] in records)


def _rewordings(old: Sequence[tuple[str, bool]], new: Sequence[str]) -> dict[int, int]:
    """For the place of an old text, that of its new one. Each old text has a flag: it is tied to this note."""
    scores = [
        (-_likeness(text, other), one, two)
        for one, (text, _) in enumerate(old)
        for two, other in enumerate(new)
    ]
    pairs: dict[int, int] = {}
    free = dict(enumerate(new))
    for score, one, two in sorted(scores):
        if (
            -score >= (_ALIKE_IN_PLACE if old[one][1] else _ALIKE_OTHERWISE)
            and one not in pairs
            and two in free
        ):
            pairs[one] = two
            del free[two]
    left = {one: text for one, (text, in_place) in enumerate(old) if in_place and one not in pairs}
    return pairs | _only_changes(left, free)


def _only_changes(old: dict[int, str], new: dict[int, str]) -> dict[int, int]:
    """A text that was written anew is known only as the one change under its heading."""
    lost, gained = Counter(map(_heading, old.values())), Counter(map(_heading, new.values()))
    under = {_heading(text): place for place, text in new.items()}
    headings = {place: _heading(text) for place, text in old.items()}
    return {place: under[name] for place, name in headings.items() if lost[name] == gained[name] == 1}


def _heading(text: str) -> str:
    heading, *rest = _COLON.split(text, maxsplit=1)
    return heading if rest else ""


def _likeness(one: str, other: str) -> float:
    """Neighbours share their headings and their introduction, so those do not count."""
    these, those = _COLON.split(one), _COLON.split(other)
    start = 1 if len(these) > 1 and len(those) > 1 else 0
    while start < min(len(these), len(those)) - 1 and these[start] == those[start]:
        start += 1
    return _overlap(" ".join(these[start:]), " ".join(those[start:]))


def _overlap(one: str, other: str) -> float:
    these, those = _words(one), _words(other)
    return 2 * len(these & those) / (len(these) + len(those) or 1)


@lru_cache(maxsize=2**12)
def _words(text: str) -> frozenset[str]:
    """In scripts without spaces, each character counts as a word."""
    return frozenset(re.findall(r"[^\W\u3040-\u9fff]+|\w", text.lower()))
