"""A purge leaves the text nowhere, and nothing brings it back."""

from itertools import count

import pytest

from gitmem import GitmemError
from gitmem.git import packs
from gitmem.git.repository import Repository
from gitmem.sharing import transport
from gitmem.sharing.union import PURGES_WITHOUT_CONSENT
from sharing.team import REF, TRACKING, file

SECRET = "swordfish-opens-the-vault"


@pytest.fixture
def leaked(author, teammate):
    """The id of a memory that both have."""
    author.save("harmless")
    id = author.save(f"Note that {SECRET}")
    author.push(), teammate.pull()
    return id


@pytest.mark.parametrize("branch", [False, True])
def test_it_leaves_history_cache_reflogs_and_every_clone(team, branch):
    author, teammate = (
        team.join(name, "--config=core.logAllRefUpdates=always", branch=branch)
        for name in ("Author", "Teammate")
    )
    author.save("harmless")
    id = author.save(f"Note that {SECRET}")
    author.memories.edit(id, f"Still, {SECRET}"), author.push(), teammate.git("fetch")
    assert teammate.memories.recall(SECRET).memories and teammate.stores(SECRET)

    done = author.purge(id)
    assert (done.purged, done.pushed, done.on_disk) == ([id], ["origin"], False)
    assert not author.stores(SECRET) and not team.remote.reaches(SECRET)
    teammate.git("fetch")
    assert teammate.texts() == ["harmless"] and teammate.summary().purged == [id]
    assert not teammate.stores(SECRET)
    assert author.git("fsck", "--no-dangling") == teammate.git("fsck", "--no-dangling") == ""
    with pytest.raises(GitmemError, match="was purged"):
        teammate.memories.restore(id)


def test_an_offline_teammates_edit_cannot_bring_it_back(team, author, teammate, leaked):
    teammate.memories.edit(leaked, f"Edited: {SECRET}"), teammate.save("unrelated")
    author.purge(leaked)
    assert teammate.push().purged == [leaked]
    author.pull()
    assert author.texts() == teammate.texts() == ["harmless", "unrelated"]
    assert not any(clone.reaches(SECRET) for clone in (author, teammate, team.remote))


def test_concurrent_purges_both_hold(team, author, teammate, leaked):
    other = teammate.save("another leak")
    teammate.push(), author.pull()
    for clone, id in ((author, leaked), (teammate, other)):
        clone.git("config", "gitmem.autoPush", "false")
        assert clone.purge(id).unpushed
    author.push(), teammate.push(), author.pull()
    for clone in (author, teammate, team.remote):
        assert not clone.reaches(SECRET) and not clone.reaches("another leak")
    assert author.texts() == ["harmless"]


@pytest.mark.parametrize("blunder", ["force", "merge"])
def test_old_history_pushed_by_hand_is_dropped_again(team, author, teammate, leaked, blunder):
    author.purge(leaked)
    if blunder == "merge":
        teammate.git("fetch")
        teammate.git(
            "update-ref",
            REF,
            teammate.git("commit-tree", "-m", "Merge", "-p", REF, "-p", TRACKING, f"{TRACKING}^{{tree}}"),
        )
    teammate.git("push", "-qf", "origin", REF)
    assert team.remote.reaches(SECRET)
    author.push()
    assert not team.remote.reaches(SECRET) and not author.stores(SECRET)


def test_damaged_and_future_events_of_the_memory_go_too(author, leaked):
    author.tamper(
        file("2030-01/01/a/future.json", f'{{"version": 2, "memory": "{leaked}", "text": "{SECRET}"}}'),
        file("2030-01/01/a/cut.json", f'{{"memory": "{leaked}", "text": "{SECRET}'),
    )
    author.purge(leaked)
    assert not author.reaches(SECRET)


def test_many_purges_at_once_wait_for_consent(team, author, teammate):
    ids = author.save_all([f"fact {number}" for number in range(PURGES_WITHOUT_CONSENT + 1)])
    author.push(), teammate.pull(), author.save("new"), author.purge(*ids), teammate.save("mine")

    assert teammate.pull().held == teammate.summary().held == sorted(ids)
    assert len(teammate.texts()) == len(ids) + 2 and teammate.summary().unpushed == 1
    with pytest.raises(GitmemError, match="bring them back"):
        teammate.push()
    assert not team.remote.reaches("fact 0")

    teammate.move(ids[:1], "private")
    assert sorted(teammate.json("purge", "--incoming", "--yes")["purged"]) == sorted(ids)
    teammate.push(), author.pull()
    assert (teammate.texts(), author.texts(), teammate.summary().held) == (
        ["fact 0", "mine", "new"],
        ["mine", "new"],
        [],
    )


def test_it_names_what_still_holds_the_secret_without_repeating_it(author):
    token = "ghp_" + "a1B2c3" * 6
    id, other = author.save(f"Deploy with {token} on Fridays"), author.save(f"CI uses {token}")
    added = author.commit({"deploy.sh": f"TOKEN={token}\n", "gone.txt": token})
    author.commit({"gone.txt": None})
    quoted = author.commit(message=f"Stop using {token}")
    author.write({"config.py": f"# Deploy with {token} on Fridays\n", "untracked.txt": token})

    assert "--yes" in author.mem("purge", id, code=2).stderr
    author.mem("purge", id, "--dry-run")
    said = author.mem("purge", id[:8], "--yes").stdout
    assert "rotate" in said and token not in said
    assert "hold the text: config.py, deploy.sh, untracked.txt\n" in said
    assert f"{quoted[:12]}, {added[:12]}\n" in said and f"from it: {other[:8]}\n" in said


@pytest.mark.parametrize("scope", ["private", "user"])
def test_other_scopes_can_be_purged(author, scope, scratch_home):
    author.save("harmless", scope)
    assert not author.purge(author.save(SECRET, scope)).on_disk
    store = (
        author.root / ".git/gitmem/private.git"
        if scope == "private"
        else next(scratch_home.rglob("user.git"))
    )
    assert author.texts() == ["harmless"] and not type(author)(store).stores(SECRET)


def test_it_rewrites_our_own_packs(author, monkeypatch):
    monkeypatch.setattr(packs, "WRITES_PER_PACK", 2)
    id = author.save(SECRET)
    author.save("harmless"), author.git("commit-graph", "write", "--reachable")
    assert not author.purge(id).on_disk
    assert not author.stores(SECRET) and author.git("fsck", "--no-dangling") == ""


def test_it_leaves_the_users_packs_and_lost_commits_alone(author, leaked):
    for keep in author.root.glob(".git/objects/pack/*.keep"):
        keep.unlink()  # As after some more writes.
    author.git("gc", "-q")
    lost = author.git("commit-tree", "-m", "A dropped stash", "HEAD^{tree}")
    assert author.purge(leaked).on_disk
    assert not author.reaches(SECRET) and author.git("cat-file", "-t", lost) == "commit"
    author.git("gc", "-q", "--prune=now")
    assert not author.stores(SECRET)


def test_a_branch_of_the_users_keeps_its_objects_and_is_named(author, leaked):
    author.git("branch", "backup", REF)
    done = author.purge(leaked)
    assert done.commits and done.on_disk and author.git("fsck", "--no-dangling") == ""


@pytest.mark.parametrize("has_taken_in", [True, False])
def test_a_clone_that_borrows_our_objects_can_still_pull(team, author, has_taken_in):
    author.save("harmless"), author.push()
    borrower = team.join("Borrower", f"--reference={author.root}")
    id = author.save(SECRET)
    author.push(), borrower.git("pull"), has_taken_in and borrower.texts()
    assert not author.purge(id).on_disk and not author.stores(SECRET)
    borrower.git("pull")
    assert borrower.texts() == ["harmless"] and not borrower.stores(SECRET)
    assert borrower.git("fsck", "--no-dangling") == author.git("fsck", "--no-dangling") == ""


def test_a_borrower_that_has_dropped_its_copies_recovers(team, author):
    author.save("harmless")
    id = author.save(SECRET)
    author.push()
    borrower = team.join("Borrower", f"--reference={author.root}")
    borrower.save("mine"), borrower.git("gc", "-q"), author.purge(id), borrower.git("pull")
    assert borrower.texts() == ["harmless", "mine"] and borrower.git("fsck", "--no-dangling") == ""


@pytest.mark.parametrize(
    ("module", "step", "call"),
    [
        (packs, "erase", 1),
        (packs, "_delete", 2),
        (transport, "push", 1),
        (Repository, "move_ref", 2),
        (packs, "erase", 2),
    ],
)
def test_an_interrupted_purge_finishes_when_it_is_run_again(
    team, author, leaked, monkeypatch, module, step, call
):
    real, calls = getattr(module, step), count(1)

    def interrupted(*args, **options):
        if next(calls) == call:
            raise KeyboardInterrupt
        return real(*args, **options)

    monkeypatch.setattr(module, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        author.purge(leaked)
    assert "Purged 1 memory, also on origin" in author.mem("purge", leaked[:8], "--yes").stdout
    assert not author.stores(SECRET) and not team.remote.reaches(SECRET)


def test_the_next_command_finishes_a_teammates_purge_that_was_interrupted(
    author, teammate, leaked, monkeypatch
):
    author.purge(leaked)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(packs, "erase", lambda *_: 1 / 0)
        teammate.pull()
    assert teammate.texts() == ["harmless"] and not teammate.stores(SECRET)
