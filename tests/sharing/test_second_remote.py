"""Public code on origin, and the memories in a private repository."""

import subprocess

import pytest

from gitmem import GitmemError
from gitmem.git.remotes import SIGNPOST
from gitmem.setup import doctor
from sharing.team import Clone
from support import workspace


@pytest.fixture
def private(tmp_path):
    return Clone.create(tmp_path / "private.git", "--bare")


def test_plain_push_and_pull_carry_memories_through_it_alone(team, private):
    author, teammate = team.clone("Author"), team.clone("Teammate")
    before = author.git("config", "--local", "--list")
    said = author.mem("init", "--remote", "../private.git", "--yes").stdout
    assert f"Everyone who can read {private.root.resolve()}" in said and "Push a signpost to origin" in said
    teammate.git("remote", "add", "private", str(private.root))
    teammate.init("private", hooks=True), teammate.init()

    author.save("one"), author.commit()
    assert "pushed 1 memory to gitmem" in author.run("push")
    assert "received 1 memory from private" in teammate.run("pull")
    assert (team.remote.tip(), private.tip()) == (None, author.tip())

    mirror = subprocess.run(["git", "push", "--mirror"], cwd=author.root, capture_output=True, text=True)
    assert mirror.returncode and "--no-verify" in mirror.stderr and not team.remote.tip()
    author.mem("uninstall", "--yes")
    assert author.git("config", "--local", "--list") == before


def test_init_says_who_can_read_even_before_there_is_a_memory(team):
    said = team.clone("Author").mem("init", "--dry-run").stdout
    assert "If that repository is public, so are they" in said and "--remote URL" in said


def test_changing_over_says_what_stays_behind(team, author, private):
    author.save("one"), author.push()
    plan = author.plan(str(private.root))
    assert "git push origin :refs/gitmem/memory" in plan.notes[0] and len(plan.publishes) == 1
    assert not author.plan(team.url).memories_only


def test_no_file_for_review_is_written(team, private):
    author = team.clone("Author")
    author.mem("sync", "--folder"), author.commit()
    author.init(str(private.root), hooks=True), author.save("for the team alone")
    author.commit({"new.py": "X = 1\n"})
    assert "private repository" in author.mem("sync", code=2).stderr
    assert "pushed 1 memory" in author.run("push") and not team.remote.stores("for the team alone")


@pytest.mark.parametrize("only_branches", [False, True])
def test_a_signpost_stops_a_plain_init_until_the_team_decides_otherwise(team, author, private, only_branches):
    if only_branches:
        team.remote.hook("update", "case $1 in refs/heads/*) ;; *) exit 1 ;; esac")
    author.save("for the team alone"), author.init(str(private.root)), author.push()
    assert not team.remote.stores("for the team alone") and not team.remote.stores("private.git")
    assert not [step for step in author.plan().steps if "signpost" in step]

    newcomer = team.clone("Newcomer", "--single-branch")
    with pytest.raises(GitmemError, match="private repository"):
        newcomer.init()
    assert "Delete the signpost" in newcomer.plan("origin").steps[-1]
    newcomer.init("origin", branch=only_branches), newcomer.save("public"), newcomer.push()
    assert team.join("Late").texts() == ["public"]


def test_setup_after_uninstall_stops_even_where_origin_took_no_signpost(team, author, private):
    team.remote.hook("update", "exit 1")
    assert "signpost on origin is unchanged" in author.mem("init", "--remote", private.root, "--yes").stdout
    author.mem("uninstall", "--yes")
    assert "git mem init --remote URL" in author.mem("setup", "--yes", code=2).stderr
    assert author.summary().remote is None


def test_clones_that_could_not_see_the_signpost_at_init_stop_too(team, author, teammate, private):
    offline = team.clone("Offline")
    author.init(str(private.root)), teammate.git("fetch")
    away = team.remote.root.rename(team.folder / "away")
    offline.init(), away.rename(team.remote.root)
    for clone in (teammate, offline):
        clone.save("for the team alone")
        with pytest.raises(GitmemError, match="private repository"):
            clone.push()
    assert team.remote.tip() is None


def test_doctor_asks_for_a_missing_signpost(author, private):
    author.init(str(private.root)), author.git("update-ref", "-d", SIGNPOST)
    assert doctor.remote(workspace(author.memories)).fix == "git mem init"
