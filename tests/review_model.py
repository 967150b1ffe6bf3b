"""The rules of docs/review.md on a small model: no git, no code, and so no freshness.

A commit maps ids to texts. A store is a set of events. Each numbered comment names a rule.
"""

from itertools import count
from typing import NamedTuple

from review_histories import PEOPLE, pick


class Commit:
    def __init__(self, parent, entries, copy_of=None):
        self.parent, self.entries, self.copy_of = parent, entries, copy_of
        self.line = [*parent.line, self] if parent else [self]  # first parents, oldest first


class Event(NamedTuple):
    id: str
    type: str  # text, retire, restore or listed
    memory: str
    value: object  # a text; for `listed`, the series and the run
    ends: frozenset  # the texts that it supersedes or retires, or the retirements that it undoes
    seen: int  # how many commits of main its writer had taken in
    derived: bool = False


def plain(text):
    return text and " ".join(text.split())


def heads(events):
    texts = [event for event in events if event.type == "text"]
    superseded = {id for event in texts for id in event.ends}
    return [event for event in texts if event.id not in superseded]


def retirements(events):
    undone = {id for event in events if event.type == "restore" for id in event.ends}
    return [event for event in events if event.type == "retire" and event.id not in undone]


def surviving(events):
    retired = {id for event in retirements(events) for id in event.ends}
    return [head for head in heads(events) if head.id not in retired]


def ids(events):
    return frozenset(event.id for event in events)


class Clone:
    def __init__(self, main):
        self.main, self.head, self.store = main, main, {}
        self.series, self.unlisted, self.listed = None, {}, {}

    def events(self, id):
        return [event for _, event in sorted(self.store.items()) if event.memory == id]

    def memories(self):
        return {event.memory for event in self.store.values() if event.type == "text"}

    def take_in(self):
        for id in self.memories() | self.main.entries.keys():
            text, events = plain(self.main.entries.get(id)), self.events(id)
            says = {head.value for head in heads(events)} == {text} and not retirements(events)  # 1
            if not (says if text else not surviving(events)):
                self.replay(id)

    def replay(self, id):
        undone_by_return = frozenset()
        for seen, commit in enumerate(self.main.line[1:], 2):
            old, new = plain(commit.parent.entries.get(id)), plain(commit.entries.get(id))
            if old == new:
                continue
            then = [event for event in self.events(id) if event.id == id or event.seen < seen + event.derived]

            def derive(type, value, ends, seen=seen):
                name = f"{seen} {id} {type}"
                if name in self.store:  # It was derived from fewer events than have arrived since.
                    name += f" {sorted(ends)}"
                self.store[name] = Event(name, type, id, value, frozenset(ends), seen, True)

            if new is None:  # 4
                undone_by_return = ids(retirements(then))
                if surviving(then):
                    derive("retire", None, ids(heads(then)))
                continue
            outdated = [head for head in heads(then) if head.value == old]
            if outdated or new not in {event.value for event in then}:  # 2 and 3
                derive("text", new, ids(outdated or heads(then)))
            returning = [e for e in retirements(then) if e.derived or e.id in undone_by_return]
            if old is None and returning:
                derive("restore", None, ids(returning))

    def is_left_out(self, id, branches):  # 6
        steps = [event for event in self.store.values() if event.type == "listed"]
        landed = {id for commit in self.main.line for id in commit.entries}
        own = [step.value for step in steps if step.memory == id]
        if id in landed or not own:
            return False
        series, run = max(own, key=lambda value: value[1])
        picked = {commit.copy_of for commit in self.main.line}
        if any(id in head.entries and picked & {*head.line} for head in branches):
            return False  # Its branch is still open: one commit of it was cherry-picked.
        # Only its first listing tells when an entry landed: it may have been listed again after a reset.
        firsts = {step.memory: step.value for step in sorted(steps, key=lambda step: -step.value[1])}
        return any(firsts[id][0] == series and firsts[id][1] >= run for id in landed & firsts.keys())


class Model:
    def __init__(self):
        self.main, self.remote, self.numbers = Commit(None, {}), {}, count()
        self.clones = {name: Clone(self.main) for name in (*PEOPLE, "Newcomer")}
        self.saved, self.edited, self.deleted, self.deleted_on_main = set(), set(), set(), set()

    def entries(self):
        return {id: plain(text) for id, text in self.main.entries.items()}

    def state(self, person):
        clone, state = self._current(person), {}
        for id in clone.memories():
            text = plain(clone.main.entries.get(id))
            approved = text in {event.value for event in clone.events(id)} and text is not None
            alive = surviving(clone.events(id))
            branches = [other.head for other in self.clones.values()]
            active = approved or (bool(alive) and not clone.is_left_out(id, branches))
            state[id] = (text if approved else heads(clone.events(id))[-1].value, active, approved)
        return state

    def record(self, person):
        return self._current(person).store

    def save(self, person, dice, text):
        id = f"m{next(self.numbers)}"
        self.saved.add(id)
        self._write(person, "text", id, text, (), event=id)
        self.commit(person)

    def edit(self, person, dice, text):
        clone = self.clones[person]
        if id := pick(clone.head.entries.keys() & clone.memories(), dice):
            self.edited.add(id)
            self._write(person, "text", id, text, ids(heads(clone.events(id))))

    def forget(self, person, dice, text):
        clone = self.clones[person]
        if id := pick(clone.head.entries.keys() & clone.memories(), dice):
            self.deleted.add(id)
            self._write(person, "retire", id, None, ids(heads(clone.events(id))))

    def commit(self, person):
        clone = self.clones[person]
        ever_here = {id for commit in clone.head.line for id in commit.entries}
        vanished = {id: text for id, text in clone.listed.items() if id not in ever_here}  # 5
        changes, clone.unlisted = vanished | clone.unlisted, {}
        run = next(self.numbers)
        clone.series = clone.series or f"series {run}"
        for id, text in changes.items():
            if text and id not in clone.head.entries:
                clone.listed[id] = text
                self._write(person, "listed", id, (clone.series, run), ())
        clone.head = Commit(clone.head, changed(clone.head.entries, changes))

    def reset(self, person):
        clone = self.clones[person]
        if clone.head not in self.main.line:
            clone.head = clone.head.parent

    def reviewer_edits(self, person, dice, text):
        self._review(person, dice, text)

    def reviewer_deletes(self, person, dice, text):
        self._review(person, dice, None)

    def merge(self, person):
        """Seen along first parents, a merge is a squash."""
        self.squash(person)

    def squash(self, person):
        self.commit(person)
        clone = self.clones[person]
        base = next(commit for commit in reversed(clone.head.line) if commit in self.main.line)
        self._land(base, clone.head)
        self.fetch(person)
        clone.head, clone.series, clone.listed = self.main, None, {}

    def cherry_pick(self, person, dice, text):
        own = [commit for commit in self.clones[person].head.line if commit not in self.main.line]
        if own:
            commit = own[dice % len(own)]
            self._land(commit.parent, commit, copy_of=commit)

    def revert(self, person, dice, text):
        if self.main.parent:
            self.deleted |= self.main.entries.keys() - self.main.parent.entries.keys()
            self._land(self.main, self.main.parent)

    def respace(self):
        self.main = Commit(self.main, {id: f" {text}" for id, text in self.main.entries.items()})

    def fetch(self, person):
        self.clones[person].main = self.main
        self.clones[person].take_in()

    def share(self, person):
        """Of two derived events with one id, every clone keeps the same."""
        clone = self.clones[person]
        for id, event in clone.store.items():
            self.remote[id] = min(event, self.remote.get(id, event), key=lambda e: sorted(e.ends))
        clone.store = dict(self.remote)
        clone.take_in()

    def _current(self, person):
        if person == "Newcomer":
            self.clones[person].main = self.main
            self.share(person)
        return self.clones[person]

    def _write(self, person, type, id, value, ends, event=None):
        clone = self.clones[person]
        event = event or f"e{next(self.numbers):04}"
        clone.store[event] = Event(event, type, id, value, frozenset(ends), len(clone.main.line))
        if type != "listed":
            clone.unlisted[id] = value

    def _review(self, person, dice, text):
        """On the person's branch, or else on main."""
        clone = self.clones[person]
        on_main = dice % 2
        tip = self.main if on_main else clone.head
        if id := pick(tip.entries, dice // 2):
            commit = Commit(tip, changed(tip.entries, {id: text}))
            if text is None:
                self.deleted.add(id)
            if on_main:
                self._land(tip, commit)
            else:
                clone.head = commit

    def _land(self, old, new, copy_of=None):
        before, after = old.entries, new.entries
        changes = {id: after.get(id) for id in {*before, *after} if before.get(id) != after.get(id)}
        self.deleted_on_main |= {id for id, text in changes.items() if not text and id in self.main.entries}
        self.main = Commit(self.main, changed(self.main.entries, changes), copy_of)


def changed(entries, changes):
    return {id: text for id, text in (entries | changes).items() if text}
