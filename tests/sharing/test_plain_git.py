"""Memories ride on plain `git push` and `git pull`, through the real hooks, and never get in their way."""

import os

import pytest

from gitmem.git.remotes import BRANCH
from gitmem.sharing.caller import is_dry_run, push_arguments
from sharing.team import REF


@pytest.fixture
def author(team):
    author = team.join("Author", hooks=True)
    author.save("one")
    return author


def test_push_sends_memories_with_or_without_code(team):
    author = team.clone("Author")
    author.hook("pre-push", "echo ran >> .git/ran"), author.init(hooks=True), author.save("one")
    head = author.commit({"new.py": "X = 1\n"})
    assert "pushed 1 memory to origin" in author.run("push")
    assert (team.remote.tip("refs/heads/main"), team.remote.tip()) == (head, author.tip())
    assert (author.root / ".git/ran").read_text() == "ran\n"

    author.save("two")
    assert "pushed 1 memory" in author.run("push")
    assert "gitmem" not in author.run("push")


def test_a_push_opens_one_more_connection_for_news_and_once_a_day(team, author):
    log = team.folder / "connections"
    for key, program in (("uploadpack", "upload-pack"), ("receivepack", "receive-pack")):
        author.git("config", f"remote.origin.{key}", f"echo >> {log}; git {program}")

    def connections():
        log.write_text("")
        author.run("push")
        return len(log.read_text())

    assert (connections(), connections()) == (2, 1)
    team.remote.git("update-ref", "-d", REF)
    assert connections() == 1 and team.remote.tip() is None
    os.utime(author.root / ".git/gitmem/last-push", (0, 0))
    assert "pushed 1 memory" in author.run("push")
    assert connections() == 1 and team.remote.tip() == author.tip()


def test_what_must_not_publish(team, author):
    fork = team.fork()
    author.git("remote", "add", "fork", str(fork.root)), author.git("config", "alias.try", "push -vn")
    for command in (
        "push --dry-run",
        "try",
        "push fork main",
        "-c gitmem.autoPush=false push",
        f"-c remote.origin.pushurl={fork.root} push",
    ):
        assert "gitmem" not in author.run(*command.split())
        assert team.remote.tip() is fork.tip() is None, command


@pytest.mark.parametrize(
    ("command", "dry"),
    [
        ("git push origin main", False),
        ("/usr/bin/git -C push -c a=b push --dry", True),
        ("git push -fun origin", True),
        ("git push -o -n", False),
        ("git push -onotify --no-thin", False),
        ("git push -n --no-dry-run", False),
        ("git push origin -- -n", False),
        ("git-push -n", True),
        ("git stash push", None),
        ("sh -c git push", None),
    ],
)
def test_a_dry_run_is_recognised_as_git_would(command, dry):
    arguments = push_arguments(command.split())
    assert (None if arguments is None else is_dry_run(arguments)) is dry


def test_a_mirror_push_names_the_ref_too_and_carries_nothing_private(team, author):
    author.save("for my eyes", "private"), author.save("for all my projects", "user")
    assert "this push copies refs/gitmem/memory" in author.run("push", "--mirror")
    assert team.remote.tip() == author.tip()
    assert not team.remote.stores("for my eyes") and not team.remote.stores("for all my projects")


def test_a_refused_ref_lets_the_code_through(team, author):
    team.remote.hook("update", "case $1 in refs/heads/*) ;; *) exit 1 ;; esac")
    head = author.commit()
    said = author.run("push")
    assert "1 memory not pushed" in said and "--as-branch" in said
    assert team.remote.tip("refs/heads/main") == head and author.summary().unpushed == 1


@pytest.mark.parametrize("pull", ["pull", "pull origin main", "pull --rebase origin main"])
def test_pull_brings_memories(team, author, pull):
    teammate = team.join("Teammate", hooks=True)
    author.commit({"new.py": "X = 1\n"}), author.git("push", "--no-verify"), author.push()
    if "--rebase" in pull:
        teammate.commit({"other.py": "Y = 1\n"})
    assert teammate.run(*pull.split()).count("received 1 memory from origin") == 1
    assert teammate.tip() == author.tip()


def test_a_local_merge_stays_off_the_network_and_a_checkout_takes_in_a_purge(team, author):
    author.push()
    teammate = team.join("Teammate", hooks=True)
    author.purge(author.memories.list()[0].id), author.commit(), author.git("push", "--no-verify")
    teammate.git("fetch", "origin", "main")
    assert "gitmem" not in teammate.run("merge", "FETCH_HEAD")
    teammate.git("fetch")
    assert "1 memory purged" in teammate.run("switch", "-c", "topic")
    assert teammate.tip() == author.tip()


def test_the_memory_branch_is_never_a_remotes_first(team):
    author = team.join("Author", hooks=True, branch=True)
    team.remote.git("update-ref", "-d", "refs/heads/main"), author.git("fetch", "--prune"), author.save("one")
    author.git("remote", "set-head", "origin", "--delete")
    assert "has no branch yet" in author.run("push") and team.remote.tip(BRANCH) is None
    assert "pushed 1 memory" in author.run("push") and team.remote.tip(BRANCH)


@pytest.mark.parametrize("has_upstream", [False, True])
def test_pull_works_in_a_bare_clone_with_worktrees(team, author, has_upstream):
    bare = team.clone("bare.git", "--bare")
    bare.git("worktree", "add", "../checkout", "main")
    checkout = type(author)(team.folder / "checkout")
    if has_upstream:
        checkout.git("push", "--set-upstream", "origin", "main")
    before = checkout.git("config", "--local", "--list")
    checkout.init(hooks=True), checkout.run("pull")
    head = author.commit()
    author.run("push")
    assert "received 1 memory" in checkout.run("pull") and checkout.git("rev-parse", "HEAD") == head
    checkout.mem("uninstall", "--yes")
    assert checkout.git("config", "--local", "--list") == before
