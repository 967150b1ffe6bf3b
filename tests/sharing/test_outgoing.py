"""What a push takes along, and what stays in the clone."""

import os
import random
from collections import defaultdict

import pytest

from gitmem.core import changes
from gitmem.sharing.branches import Push
from gitmem.sharing.caller import named_sources
from gitmem.sharing.summary import describe
from gitmem.upkeep import edges
from sharing.team import REF
from support import workspace

SECRET = "The login form leaks sessions"


def play(clone, script):
    """Git commands, split at semicolons. `save` saves SECRET, and `work NAME` commits a file."""
    for step in map(str.strip, script.split(";")):
        if step == "save":
            clone.save(SECRET)
        elif step == "stop":  # in the middle of a rebase
            clone.git("-c", "sequence.editor=echo break >>", "rebase", "--interactive", "main")
        elif step.startswith("work "):
            clone.commit({step.split()[1]: step})
        else:
            clone.git(*step.split())


def test_a_typo_fix_from_main_sends_nothing_of_a_local_branch(team):
    author = team.join("Author", hooks=True)
    play(author, "switch -c embargo; save; switch main; work typo")
    author.save("harmless")
    assert "pushed 1 memory" in author.run("push")
    assert not team.remote.stores(SECRET) and not team.remote.stores("embargo")
    assert "1 memory waiting for the branch embargo" in author.mem("status").stdout
    assert "gitmem" not in author.run("push")

    assert "pushed 1 memory" in author.run("push", "origin", "embargo:renamed")
    assert team.join("Teammate").texts() == [SECRET, "harmless"] and author.tip() == team.remote.tip()


def test_a_branch_that_is_up_to_date_takes_its_memories_only_if_it_is_pushed(team):
    author = team.join("Author", hooks=True)
    play(author, "switch -c topic; work fix; push -u origin HEAD; save; push origin main")
    assert not team.remote.stores(SECRET)
    assert "pushed 1 memory" in author.run("push")


@pytest.mark.parametrize(
    ("arguments", "sources"),
    [("", "HEAD"), ("-o a -u origin", "HEAD"), ("origin +a:b c", "a c"), ("-d origin a", ""), ("--tags", "")],
)
def test_the_branches_that_a_push_names(arguments, sources):
    assert named_sources(arguments.split()) == sources.split()


GOES = {
    "renamed": "save; branch -m fix",
    "stacked": "save; work a; switch -c more; work b",
    "merged": "work a; save; switch main; merge embargo",
    "merged and deleted": "save; work a; switch main; work b; merge embargo; branch -d embargo",
    "rebased, merged and deleted": "work a; save; switch main; work b; rebase main embargo; switch main;"
    "merge embargo; branch -d embargo",
    "squashed": "save; work a; work b; switch main; work c; merge --squash embargo; commit -m S",
    "squashed and deleted": "save; work a; switch main; merge --squash embargo; commit -m S; branch -D embargo",
    "detached": "switch --detach; save; switch main",
}
WAITS = {
    "no commits of its own": "save; switch main; work a",
    "only its base's commits": "switch main; work a; switch embargo; merge main; save; switch main",
    "rebased without commits": "save; switch main; work a; rebase main embargo; switch main",
    "saved during a rebase": "work a; stop; save; rebase --continue;switch main",
    "commits reset away": "save; work a; reset --hard main; switch main",
    "merged in part": "work a; save; work b; switch main; merge embargo~1",
    "picked in part": "save; work a; work b; switch main; cherry-pick embargo",
    "renamed": "save; work a; branch -m fix; switch main",
    "deleted": "save; work a; switch main; branch -D embargo",
    "deleted without commits": "save; switch main; branch -d embargo; work a",
    "name used again": "work a; save; switch main; branch -D embargo; switch -c embargo; work b",
    "name used again and merged": "work a; save; switch main; branch -D embargo; switch -c embargo; work b;"
    "switch main; merge embargo; branch -d embargo",
    "no reflogs": "save; work a; switch main; reflog expire --expire=all --all",
}


@pytest.mark.parametrize("case", GOES)
def test_it_goes_with_what_contains_its_branch(author, case):
    play(author, f"switch -c embargo; {GOES[case]}")
    assert len(author.push().sent) == 1


@pytest.mark.parametrize("case", WAITS)
def test_it_waits_in_doubt_until_all_is_pushed(team, author, case):
    play(author, f"switch -c embargo; {WAITS[case]}")
    assert sum(author.push().waiting.values()) == 1 and team.remote.tip() is None
    assert len(author.push(code=Push(everything=True)).sent) == 1


def test_it_goes_after_its_worktree_was_merged_and_removed(team, author):
    author.git("worktree", "add", "-b", "task", "../task")
    task = type(author)(team.folder / "task")
    play(task, "save; work a")
    assert not author.push().sent
    play(author, "merge task; worktree remove ../task; branch -d task")
    assert len(author.push().sent) == 1


def test_status_says_that_a_change_under_review_waits_for_its_commit(author):
    author.mem("sync", "--folder"), author.commit(), author.save(SECRET)
    assert "1 memory waiting for a pushed commit with the file for review" in describe(author.summary())


def undo(clone, id):
    changes.change(workspace(clone.memories), [id], lambda w, view: changes.undo_saving(w, view.record))


@pytest.mark.parametrize(
    "withdraw",
    [lambda clone, id: clone.memories.forget(id), lambda clone, id: clone.move([id], "private"), undo],
)
def test_a_withdrawn_memory_is_never_sent_and_can_be_restored(team, author, withdraw):
    id = author.save(SECRET)
    withdraw(author, id), author.save("harmless")
    assert len(author.push(code=Push(everything=True)).sent) == 1
    assert not team.remote.stores(SECRET) and not team.remote.stores(id)
    assert "1 memory withdrawn before any push" in "".join(describe(author.summary()))

    author.git("switch", "-c", "topic"), author.memories.restore(id), author.git("switch", "main")
    assert author.push().waiting == {"topic": 1} and not team.remote.stores(SECRET)
    author.git("switch", "topic")
    assert author.push().sent == [id] and SECRET in team.join("Teammate").texts()


def test_an_undone_import_leaves_a_teammates_own_import_alone(author, teammate):
    for clone in (author, teammate):
        clone.write({"NOTES.md": "- Deploys to staging need the VPN.\n"})
        clone.mem("import", "NOTES.md", "--scope", "team", "--yes")
    undo(author, author.memories.list()[0].id)
    teammate.push(), author.push(), teammate.pull()
    assert teammate.texts() == ["Deploys to staging need the VPN."]


def test_an_export_from_another_repository_waits_for_none_of_its_branches(project, author):
    project.git("switch", "-c", "theirs"), project.commit(), project.open().remember("one")
    project.mem("export", "-o", "all.json")
    author.mem("import", project.root / "all.json", "--yes")
    assert len(author.push().sent) == 1


def test_what_a_withdrawn_memory_replaced_stays_too(team, author):
    old, new = author.save_all([SECRET, "The form is fixed"])
    author.memories.replace(old, new), author.memories.forget(new)
    assert not author.push().sent and team.remote.tip() is None


def test_a_replacement_that_was_undone_leaves_nothing_waiting(author):
    old = author.save("one")
    author.push()
    new = author.save("two")
    author.memories.replace(old, new), undo(author, new)
    assert author.push().waiting == {"a withdrawn memory": 1}
    author.memories.restore(old)
    assert author.push().waiting == {}


def test_nothing_goes_before_what_it_builds_on(team, author, teammate):
    edited, replaced, related, forgotten = author.save_all(["one", "two", "three", "four"])
    author.push(), author.git("switch", "-c", "embargo")
    secret = author.save(SECRET)
    author.memories.edit(edited, "one, secretly"), author.git("switch", "main")
    author.memories.edit(edited, "one, still secretly"), author.memories.replace(replaced, secret)
    edges.link(workspace(author.memories), related, "relates-to", secret)
    author.memories.forget(forgotten)

    done = author.push()
    assert (done.sent, done.waiting) == ([forgotten], {"embargo": 4})
    assert not team.remote.stores("secretly") and not team.remote.stores(secret)
    teammate.pull()
    assert teammate.texts() == ["one", "three", "two"]


def test_a_purge_sends_nothing_of_the_branch_that_it_is_made_on(team, author):
    id = author.save("a leak")
    author.push(), play(author, "switch -c embargo; save")
    assert author.purge(id).pushed == ["origin"]
    assert not team.remote.reaches("a leak") and not team.remote.stores(SECRET)


def test_what_a_remote_had_goes_back(team, author, teammate):
    for clone in (teammate, author):
        clone.git("switch", "-c", "topic")
        id = clone.save(clone.root.name)
        clone.push(), clone.memories.forget(id), clone.push()
    play(author, "switch main; branch -D topic")
    before = team.remote.git("ls-tree", "-r", REF)
    team.remote.git("update-ref", "-d", REF), author.push()
    assert team.remote.git("ls-tree", "-r", REF) == before


ACTIONS = {"save": 6, "edit": 4, "forget": 2, "restore": 1, "purge": 1, "switch": 4, "merge": 1, "push": 4}


class Model:
    """The rules, for a clone whose branches start at the first commit and are never rewritten."""

    def __init__(self):
        self.branch, self.merged = "main", set()
        self.changes = {}  # by memory: the branch, the action and the wording of each
        self.sent = defaultdict(set)  # by memory: the numbers of those that the remote has
        self.purged = set()

    def push(self, branches):
        for id in self.changes.keys() - self.purged:
            made, going, worded = self.changes[id], set(self.sent[id]), None
            for number, (branch, action, wording) in enumerate(made):
                basis = number - 1 if action == "restore" else worded
                if branch in branches and (basis is None or basis in going):
                    going.add(number)
                worded = number if wording else worded
            last_wording = max((n for n in going if made[n][2]), default=0)
            arrives_forgotten = any(
                made[n][1] == "forget" and n + 1 not in going for n in going if n > last_wording
            )
            if self.sent[id] or not (made[-1][1] == "forget" or arrives_forgotten):
                self.sent[id] = going

    def wordings(self):
        """Each with its memory, and whether it was sent."""
        for id, made in self.changes.items():
            yield from ((id, text, n in self.sent[id]) for n, (_, _, text) in enumerate(made) if text)


@pytest.mark.parametrize("seed", range(int(os.environ.get("OUTGOING_SEEDS", "2"))))
def test_the_remote_holds_exactly_what_the_rules_let_go(team, author, seed):
    chance, model = random.Random(seed), Model()
    for step in range(40):
        act(author, model, chance, f"wording number {step};")
        objects = team.remote.git(
            "cat-file", "--batch-all-objects", "--batch-check=%(objecttype) %(objectname)"
        )
        texts = [row.split()[1] for row in objects.splitlines() if not row.startswith("tree")]
        stored = team.remote.git("cat-file", "--batch", input="\n".join(texts))
        assert all((text in stored) == is_sent for _, text, is_sent in model.wordings())

    author.push(code=Push(everything=True)), model.push({"main", *model.merged, *branches_of(author)})
    assert not any(team.remote.reaches(text) for id, text, _ in model.wordings() if id in model.purged)
    ours = {m.id: (m.text, m.state) for m in author.memories.list(all=True) if model.sent[m.id]}
    assert {m.id: (m.text, m.state) for m in team.join("Teammate").memories.list(all=True)} == ours


def branches_of(clone):
    return clone.git("branch", "--format=%(refname:short)").split()


def act(clone, model, chance, wording):
    (action,) = chance.choices([*ACTIONS], [*ACTIONS.values()])
    forgotten = {id: made[-1][1] == "forget" for id, made in model.changes.items() if id not in model.purged}
    id = chance.choice([id for id in forgotten if forgotten[id] == (action == "restore")] or [None])
    if action == "push":
        clone.push(), model.push({"main", model.branch, *(model.merged if model.branch == "main" else ())})
    elif action in ("switch", "merge"):
        move_on(clone, model, chance, merge=action == "merge")
    elif action == "save" or id is None:
        model.changes[clone.save(wording)] = [(model.branch, "save", wording)]
    elif action == "purge":
        clone.purge(id), model.purged.add(id), model.push({"main"})
    else:
        getattr(clone.memories, action)(id, *[wording] * (action == "edit"))
        model.changes[id].append((model.branch, action, wording if action == "edit" else None))


def move_on(clone, model, chance, *, merge):
    if merge and model.branch != "main":
        play(clone, f"work {model.branch}; switch main; merge {model.branch}; branch -d {model.branch}")
        model.merged.add(model.branch)
    model.branch = chance.choice([*branches_of(clone), "main", f"topic-{chance.getrandbits(32)}"])
    root = clone.git("rev-list", "--max-parents=0", "main")
    clone.git(
        "switch", *([model.branch] if model.branch in branches_of(clone) else ["-c", model.branch, root])
    )
