"""Random histories: clones converge, nothing is retired without a deletion, and main serves only its files.

Set HISTORIES to play more of them on real repositories.
"""

import os
import subprocess
from itertools import count

import pytest

from review_histories import PEOPLE, pick, play
from review_model import Model


def test_the_rules_hold_on_the_model():
    for seed in range(300):
        play(Model(), seed, length=30)


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "3"))))
def test_real_repositories_serve_what_the_model_does(team, author, seed):
    assert play(Repositories(team, author), seed, length=25) == play(Model(), seed, length=25)


class Repositories:
    """The model's moves on real clones. A third one, without gitmem, is the host and its reviewers."""

    def __init__(self, team, author):
        author.sync()
        author.land()
        self.team, self.host, self.numbers = team, team.clone("Host"), count()
        self.clones, self.mains, self.names, self.deleted = {}, {}, {}, set()
        self.start = self.host.git("rev-parse", "HEAD")
        self.host.git("push", "-q", "origin", "HEAD:refs/heads/release")
        for person in PEOPLE:
            self._join(person)

    def files_on_main(self):
        return self._texts(self.host)

    def served(self, person):
        return {self.names[id]: text for id, text in self.clones[person].served().items()}

    def served_on_main(self, person):
        return {self.names[id]: text for id, text in self._on_main(person).served().items()}

    def record(self, person):
        clone = self._on_main(person)
        return clone.events() if clone.git("for-each-ref", "refs/gitmem/") else set()

    def retired(self, person):
        return {self.names[id] for id, state in self._on_main(person).state().items() if state[2] != "active"}

    def save(self, person, dice, text):
        self.names[self.clones[person].remember(text)] = text

    def edit(self, person, dice, text):
        if name := pick(self.served(person), dice):
            self.clones[person].memories.edit(self._id(name), text)

    def forget(self, person, dice, text):
        if name := pick(self.served(person), dice):
            self.deleted.add(name)
            self.clones[person].memories.forget(self._id(name))

    def commit(self, person, *_):
        self.clones[person].commit_with_hook({f"code-{next(self.numbers)}.txt": person})

    def reset(self, person, *_):
        if self._is_unmerged(person):
            self.clones[person].git("reset", "-q", "--hard", "HEAD~1")

    def stack(self, person, *_):
        self.commit(person)
        self._land(person, "merge", "--squash")
        self._start_branch(person, "HEAD")

    def reviewer_edits(self, person, dice, text):
        self._review(person, dice, text)

    def reviewer_deletes(self, person, dice, text):
        self._review(person, dice, None)

    def merge(self, person, *_, how="--no-ff"):
        self.commit(person)
        self._land(person, "merge", how)
        self._start_branch(person, "origin/main")

    def squash(self, person, *_):
        self.merge(person, how="--squash")

    def release(self, person, *_):
        self.commit(person)
        self._start_branch(person, "origin/release")
        self.clones[person].git("push", "-qf", "origin", "HEAD@{1}:release")

    def cherry_pick(self, person, *_):
        if self._is_unmerged(person):
            self._land(person, "cherry-pick")

    def revert(self, *_):
        commit = self.host.git("rev-parse", "HEAD")
        if commit != self.start:
            self.host.git("read-tree", "-u", "--reset", "HEAD~1")
            self.host.commit(message=f"Undo that\n\nThis reverts commit {commit}.")
            self.host.git("push", "-q", "origin", "main")

    def fetch(self, person, *_):
        """Only the code, so that the ref may lag behind it."""
        self.clones[person].git("fetch", "-q", "--refmap=", "origin", "+refs/heads/*:refs/remotes/origin/*")
        self.clones[person].memories.list(limit=1)

    def share(self, person, *_):
        """Only the ref."""
        clone = self.clones[person]
        clone.git("fetch", "-q", "--refmap=", "origin", "+refs/gitmem/*:refs/gitmem-remotes/origin/*")
        clone.memories.list(limit=1)
        if clone.git("for-each-ref", "refs/gitmem/"):
            clone.git("push", "-q", "origin", "refs/gitmem/memory")

    def _id(self, name):
        return next(id for id in self.names if self.names[id] == name)

    def _texts(self, clone):
        return {self.names[id]: clone.read(path).partition("\n")[0] for id, path in clone.files().items()}

    def _join(self, person):
        clone = self.clones[person] = self.team.clone(person).join()
        clone.git("worktree", "add", "-q", "--detach", f"../{person}-main")
        self.mains[person] = type(clone)(self.team.folder / f"{person}-main")
        self._start_branch(person, "origin/main")

    def _start_branch(self, person, start):
        self.fetch(person)
        self.clones[person].git("switch", "-q", "--no-track", "-c", f"work-{next(self.numbers)}", start)

    def _on_main(self, person):
        if person not in self.clones:
            self._join(person)
        self.mains[person].git("switch", "-q", "--detach", "origin/main")
        return self.mains[person]

    def _is_unmerged(self, person):
        self.host.git("fetch", "-q", str(self.clones[person].root), "HEAD")
        return bool(self.host.git("rev-list", "FETCH_HEAD", "^main"))

    def _review(self, person, dice, text):
        if dice % 2 == 0:
            self.commit(person)
        clone = self.host if dice % 2 else self.clones[person]
        texts = self._texts(clone)
        name = pick(texts, dice // 2)
        if name and text:
            clone.change(self._id(name), texts[name], text)
        elif name:
            self.deleted.add(name)
            clone.delete(self._id(name))
        if name:
            clone.land() if clone is self.host else clone.commit()

    def _land(self, person, *command):
        """In a conflict, the incoming files win."""
        host = self.host
        host.git("fetch", "-q", str(self.clones[person].root), "HEAD")
        options = ("--no-commit", "--strategy-option=no-renames", "FETCH_HEAD")
        if subprocess.run(["git", *command, *options], cwd=host.root, capture_output=True).returncode:
            for path in host.git("diff", "--name-only", "--diff-filter=U").split():
                theirs = host.git("ls-tree", "FETCH_HEAD", path)
                host.git(*(("checkout", "FETCH_HEAD") if theirs else ("rm", "-qf")), "--", path)
        host.land()
