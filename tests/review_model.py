"""The three rules of docs/review.md on a small model: no git, no code, and so no freshness.

A commit maps memories to texts. A store is a set of events. Each numbered comment names a rule.
"""

from itertools import count
from typing import NamedTuple

from review_histories import PEOPLE, pick


class Commit:
    def __init__(self, parent, files, merged=None, is_revert=False):
        self.parent, self.files, self.is_revert = parent, files, is_revert
        self.line = [*parent.line, self] if parent else [self]  # first parents, oldest first
        self.ancestors = {self}.union(*(other.ancestors for other in (parent, merged) if other))


class Event(NamedTuple):
    id: str
    type: str  # text, retire or restore
    memory: str
    text: str | None
    ends: frozenset  # the texts that it supersedes or retires, or the retirements that it undoes
    seen: int  # how many commits of main its writer had taken in


def merge_base(one, other):
    return max(one.ancestors & other.ancestors, key=lambda commit: len(commit.ancestors))


def differences(old, new):
    return {name: new.get(name) for name in {*old, *new} if old.get(name) != new.get(name)}


def changed(files, changes):
    return {name: text for name, text in (files | changes).items() if text}


def heads(events):
    texts = [event for event in events if event.type == "text"]
    superseded = {id for event in texts for id in event.ends}
    return [event for event in texts if event.id not in superseded]


def retirements(events):
    undone = {id for event in events if event.type == "restore" for id in event.ends}
    return [event for event in events if event.type == "retire" and event.id not in undone]


def is_retired(events):
    retired = {id for event in retirements(events) for id in event.ends}
    return all(head.id in retired for head in heads(events))


class Clone:
    def __init__(self, main):
        self.main, self.head, self.store = main, main, {}
        self.marks = {}  # 1: this branch's; a text, or None for a memory that was forgotten

    def events(self, name):
        return [event for _, event in sorted(self.store.items()) if event.memory == name]

    def blocked(self):
        """The files that main has changed since this branch left it."""
        on_main = differences(merge_base(self.head, self.main).files, self.main.files)
        return on_main.keys() & differences(self.head.files, self.main.files).keys()

    def committed(self):  # 2
        base = merge_base(self.head, self.main).files
        return changed(base, differences(base, self.head.files) | differences(base, self.main.files))

    def served(self):  # 2
        return changed(self.committed(), self.marks)

    def take_in(self):  # 3
        for seen, commit in enumerate(self.main.line[1:], 2):
            for name, text in differences(commit.parent.files, commit.files).items():
                then = [event for event in self.events(name) if event.seen < seen or event.id == name]
                self._follow(commit, seen, name, text, then)

    def _follow(self, commit, seen, name, text, then):
        def derive(type, text, ends):
            id = f"{seen} {name} {type}"
            self.store.setdefault(id, Event(id, type, name, text, frozenset(e.id for e in ends), seen))

        before = [event for event in then if event.text and event.text == commit.parent.files.get(name)][-1:]
        if text is None:
            if not (commit.is_revert or is_retired(then)):
                derive("retire", None, before)
            return
        if text not in {head.text for head in heads(then)}:
            derive("text", text, before or heads(then))
        has_returned = name not in commit.parent.files and any(name in c.files for c in commit.parent.line)
        if has_returned and retirements(then):
            derive("restore", None, retirements(then))


class Model:
    def __init__(self):
        self.main = self.release_branch = Commit(None, {})
        self.remote, self.numbers, self.deleted = {}, count(), set()
        self.clones = {name: Clone(self.main) for name in (*PEOPLE, "Newcomer")}

    def files_on_main(self):
        return self.main.files

    def served(self, person):
        return self.clones[person].served()

    def served_on_main(self, person):
        return Clone(self.clones[person].main).served()

    def record(self, person):
        if person == "Newcomer":
            self.share(person)
            self.fetch(person)
        return self.clones[person].store

    def retired(self, person):
        clone = self.clones[person]
        names = {event.memory for event in clone.store.values()} - clone.main.files.keys()
        return {name for name in names if is_retired(clone.events(name))}

    def save(self, person, dice, text):
        self._write(person, text, text, id=text)

    def edit(self, person, dice, text):
        if name := pick(self.served(person), dice):
            self._write(person, name, text)

    def forget(self, person, dice, text):
        if name := pick(self.served(person), dice):
            self.deleted.add(name)
            self._write(person, name, None)

    def commit(self, person, *_):  # 1
        clone = self.clones[person]
        due = {name: text for name, text in clone.marks.items() if name not in clone.blocked()}
        clone.head = Commit(clone.head, changed(clone.head.files, due))
        self._close_marks(clone)

    def reset(self, person, *_):
        clone = self.clones[person]
        if clone.head not in self.main.ancestors:
            clone.head = clone.head.parent

    def stack(self, person, *_):
        """The branch is squashed, and work goes on in one that was started from it."""
        self.commit(person)
        self._land(self.clones[person].head)
        self.clones[person].marks = {}
        self.fetch(person)

    def reviewer_edits(self, person, dice, text):
        self._review(person, dice, text)

    def reviewer_deletes(self, person, dice, text):
        self._review(person, dice, None)

    def merge(self, person, *_):
        self.commit(person)
        self._land(self.clones[person].head, merged=True)
        self._start_branch(person)

    def squash(self, person, *_):
        self.commit(person)
        self._land(self.clones[person].head)
        self._start_branch(person)

    def release(self, person, *_):
        """The branch becomes the release branch, and its author goes on with the one before."""
        self.commit(person)
        clone = self.clones[person]
        self.release_branch, clone.head, clone.marks = clone.head, self.release_branch, {}
        self.fetch(person)

    def cherry_pick(self, person, *_):
        head = self.clones[person].head
        if head not in self.main.ancestors:
            self._commit_on_main(differences(head.parent.files, head.files))

    def revert(self, *_):
        if self.main.parent:
            self.main = Commit(self.main, self.main.parent.files, is_revert=True)

    def fetch(self, person, *_):
        clone = self.clones[person]
        clone.main = self.main
        clone.take_in()
        self._close_marks(clone)

    def share(self, person, *_):
        """Of two derived events with one id, every clone keeps the same."""
        clone = self.clones[person]
        for id, event in clone.store.items():
            self.remote[id] = min(event, self.remote.get(id, event), key=lambda e: sorted(e.ends))
        clone.store = dict(self.remote)
        clone.take_in()

    def _close_marks(self, clone):
        committed = clone.committed()
        clone.marks = {name: text for name, text in clone.marks.items() if committed.get(name) != text}

    def _start_branch(self, person):
        self.clones[person].head, self.clones[person].marks = self.main, {}
        self.fetch(person)

    def _write(self, person, name, text, id=None):
        clone = self.clones[person]
        shown = [event.id for event in clone.events(name) if event.text == clone.served().get(name)]
        id, type = id or f"e{next(self.numbers):04}", "text" if text else "retire"
        clone.store[id] = Event(id, type, name, text, frozenset(shown[-1:]), len(clone.main.line))
        clone.marks[name] = text

    def _review(self, person, dice, text):
        """On the person's branch, or else on main."""
        clone = self.clones[person]
        if dice % 2 == 0:
            self.commit(person)
        name = pick(self.main.files if dice % 2 else clone.head.files, dice // 2)
        if name and text is None:
            self.deleted.add(name)
        if name and dice % 2:
            self._commit_on_main({name: text})
        elif name:
            clone.head = Commit(clone.head, changed(clone.head.files, {name: text}))
            self._close_marks(clone)

    def _land(self, head, merged=False):
        """In a conflict, the incoming files win."""
        self._commit_on_main(differences(merge_base(head, self.main).files, head.files), merged and head)

    def _commit_on_main(self, changes, merged=None):
        self.main = Commit(self.main, changed(self.main.files, changes), merged)
