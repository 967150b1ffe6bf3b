"""Random histories: clones converge, nothing is lost without a deletion, and white space changes nothing.

Set HISTORIES to play more of them on real repositories.
"""

import os
import subprocess
from itertools import count

import pytest

from gitmem.section.entry import plain
from gitmem.section.files import EMPTIED
from gitmem.section.working_tree import entries_on_disk
from review_histories import PEOPLE, pick, play
from review_model import Model


def test_the_rules_hold_on_the_model():
    for seed in range(150):
        play(Model(), seed, length=30)


class Repositories:
    """The model's moves on real clones. A third one, without gitmem, is the host and its reviewers."""

    def __init__(self, team, author):
        author.sync(folder=True)
        author.land()
        self.team, self.host, self.numbers = team, team.clone("Host"), count()
        self.clones, self.mains, self.branches = {}, {}, {}
        self.saved, self.edited, self.deleted, self.deleted_on_main = set(), set(), set(), set()
        for person in PEOPLE:
            self._join(person)

    def entries(self):
        return {id: plain(entry.text) for id, entry in self._read(self.host).items()}

    def state(self, person):
        found = self._on_main(person).memories.list(all=True)
        return {m.id: (plain(m.text), m.state == "active", m.approved) for m in found}

    def record(self, person):
        return self._on_main(person).events() if self.saved else set()

    def save(self, person, dice, text):
        self.saved.add(self.clones[person].remember(text))
        self.commit(person)

    def edit(self, person, dice, text):
        for id in self._any_active(person, dice):
            self.edited.add(id)
            self.clones[person].memories.edit(id, text)

    def forget(self, person, dice, text):
        for id in self._any_active(person, dice):
            self.deleted.add(id)
            self.clones[person].memories.forget(id)

    def commit(self, person):
        self.clones[person].commit_with_hook({f"code-{next(self.numbers)}.txt": person})

    def reset(self, person):
        if self._own_commits(person):
            self.clones[person].git("reset", "-q", "--hard", "HEAD~1")

    def reviewer_edits(self, person, dice, text):
        self._review(person, dice, text)

    def reviewer_deletes(self, person, dice, text):
        self._review(person, dice, None)

    def merge(self, person, how="--no-ff"):
        self.commit(person)
        self._push(person)
        self._land("merge", "--no-commit", how, f"origin/{self.branches[person]}")
        self.host.git("push", "-q", "origin", f":{self.branches[person]}")
        self.fetch(person)
        self._start_branch(person)

    def squash(self, person):
        self.merge(person, "--squash")

    def cherry_pick(self, person, dice, text):
        commits = self._own_commits(person)
        if commits:
            self._push(person)
            self._land("cherry-pick", "--no-commit", commits[dice % len(commits)])

    def revert(self, person, dice, text):
        if self.host.git("rev-list", "--count", "HEAD") != "2":
            before = self.entries().keys()
            self._land("read-tree", "-u", "--reset", "HEAD~1")
            self.deleted |= before - self.entries().keys()

    def respace(self):
        for path in self.host.files().values():
            self.host.write({path: self.host.read(path).replace(" number", "  number")})
        self.host.land()

    def fetch(self, person):
        """Only the code, so that the ref may lag behind it."""
        self.clones[person].git(
            "fetch", "-q", "--prune", "--refmap=", "origin", "+refs/heads/*:refs/remotes/origin/*"
        )
        self.clones[person].memories.list(limit=1)

    def share(self, person):
        self.clones[person].share()

    def _join(self, person):
        clone = self.clones[person] = self.team.clone(person).join()
        clone.git("worktree", "add", "-q", "--detach", f"../{person}-main")
        self.mains[person] = type(clone)(self.team.folder / f"{person}-main")
        self._start_branch(person)

    def _start_branch(self, person):
        old, self.branches[person] = self.branches.get(person), f"work-{next(self.numbers)}"
        self.clones[person].git("switch", "-q", "--no-track", "-c", self.branches[person], "origin/main")
        if old:
            self.clones[person].git("branch", "-qD", old)

    def _on_main(self, person):
        if person not in self.clones:
            self._join(person)
        self.mains[person].git("switch", "-q", "--detach", "origin/main")
        return self.mains[person]

    def _read(self, clone):
        return entries_on_disk(clone.root, self.saved)

    def _any_active(self, person, dice):
        clone = self.clones[person]
        active = {memory.id for memory in clone.memories.list()} & self._read(clone).keys()
        return [pick(active, dice)] if active else []

    def _own_commits(self, person):
        return self.clones[person].git("rev-list", "HEAD", "^origin/main").split()

    def _push(self, person):
        self.clones[person].git("push", "-qf", "origin", self.branches[person])
        self.host.git("fetch", "-q")

    def _review(self, person, dice, text):
        clone = self.host if dice % 2 else self.clones[person]
        entries = self._read(clone)
        id = pick(entries, dice // 2)
        if id and text:
            clone.change(id, entries[id].text, text)
        elif id:
            self.deleted.add(id)
            clone.delete(id)
        if clone is self.host:
            self._note_deletions(entries)
            clone.land()
        else:
            clone.commit()

    def _land(self, *command):
        """In a conflict, the incoming entries win."""
        before, host = self._read(self.host), self.host
        incoming = command[-1]
        if subprocess.run(["git", *command], cwd=host.root, capture_output=True).returncode:
            for path in host.git("diff", "--name-only", "--diff-filter=U").split():
                theirs = host.git("ls-tree", incoming, path)
                host.git(*(("checkout", incoming) if theirs else ("rm", "-qf")), "--", path)
        self._note_deletions(before)
        host.land()

    def _note_deletions(self, before):
        after = self._read(self.host)
        self.deleted_on_main |= before.keys() - after.keys()
        if len(before) >= EMPTIED and not after:
            self.deleted_on_main -= before.keys()


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "2"))))
def test_the_rules_hold_on_real_repositories(team, author, seed):
    play(Repositories(team, author), seed, length=25)
