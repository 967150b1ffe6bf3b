"""`init`, as a newcomer meets it, and its undoing."""

import shutil

import pytest

from gitmem import GitmemError
from gitmem.sharing import projects
from gitmem.sharing.summary import describe
from sharing.team import Clone


def settings_of(clone):
    git = clone.root / ".git"
    return {file: file.read_bytes() for file in (git / "config", *git.glob("hooks/*"), *git.glob("info/*"))}


def test_it_shows_asks_fetches_repeats_and_is_undone(team, author):
    theirs = author.save("theirs")
    author.push()
    teammate = team.clone("Teammate")
    teammate.save("mine"), teammate.save("not for the team", "private")
    before = settings_of(teammate)
    assert "git mem init" in teammate.mem("status").stdout

    refused = teammate.mem("init", code=2)
    assert "publishes 1 memory" in refused.stdout and "] mine" in refused.stdout and "--yes" in refused.stderr
    assert settings_of(teammate) == before and teammate.texts() == ["mine", "not for the team"]

    assert teammate.json("init", "--yes")["received"] == [theirs]
    assert teammate.git("status", "--porcelain") == "" and team.remote.tip() == author.tip()
    assert teammate.root.resolve() in [project.path for project in projects.listed()]
    assert ".push" not in teammate.git("config", "--list")
    after = settings_of(teammate)
    assert teammate.json("init", "--yes")["steps"] == [] and settings_of(teammate) == after
    assert "1 memory not pushed" in "".join(describe(teammate.summary()))
    assert len(teammate.json("push")["sent"]) == 1

    teammate.mem("uninstall", "--yes")
    assert settings_of(teammate) == before and teammate.git("for-each-ref", "refs/gitmem-remotes") == ""
    assert teammate.texts() == ["mine", "not for the team", "theirs"]


def test_no_remote_is_said_and_fails_no_command(project):
    alone = Clone(project.root)
    assert "no remote" in alone.plan().notes[0] and alone.init() is None
    assert not alone.summary().needs_init
    for action in (alone.push, alone.pull):
        with pytest.raises(GitmemError, match="no remote"):
            action()
    assert "no remote" in project.mem("push").stdout
    assert project.json("pull")["remote"] is None


def test_an_unreachable_remote_is_no_error(team):
    author = team.clone("Author")
    shutil.rmtree(team.remote.root)
    assert "Could not reach origin" in author.plan().notes[0]
    assert author.init() is None and author.summary().remote == "origin"


def test_among_several_remotes_it_does_not_guess_and_keeps_one(team):
    author, fork = team.clone("Author", "--origin=upstream"), team.fork()
    author.git("remote", "add", "fork", str(fork.root))
    assert "--remote" in author.plan().notes[0]
    with pytest.raises(GitmemError, match="no remote 'typo'"):
        author.init("typo")
    author.init("fork"), author.init("upstream"), author.init(), author.save("one"), author.push()
    assert (fork.tip(), team.remote.tip()) == (None, author.tip())
    assert author.git("config", "--list").count("gitmem-remotes") == 1


def test_a_new_clone_does_not_offer_to_publish_the_teams_own_lines(team, author):
    author.save("reviewed"), author.mem("sync"), author.commit(), author.git("push")
    assert len(author.push().sent) == 1  # What sync notes for itself does not count.
    teammate = team.clone("Teammate")
    assert teammate.plan().publishes == []
    teammate.init()
    assert teammate.texts() == ["reviewed"] and teammate.summary().unpushed == 0
