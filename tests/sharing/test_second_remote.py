"""Public code on origin, and the memories in a private repository."""

import subprocess

import pytest

from gitmem.setup import team_checks
from sharing.team import Clone
from support import workspace


@pytest.fixture
def private(tmp_path):
    return Clone.create(tmp_path / "private.git", "--bare")


def test_plain_push_and_pull_carry_memories_through_it_alone(team, private):
    author, teammate = team.clone("Author"), team.clone("Teammate")
    before = author.git("config", "--local", "--list")
    said = author.mem("init", "--remote", "../private.git", "--yes").stdout
    assert f"Everyone who can read {private.root.resolve()}" in said and "as public as the code" in said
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


def test_doctor_warns_that_review_makes_them_public(author, private):
    author.init(str(private.root)), author.write({".gitmem/README.txt": "Review these.\n"})
    assert "as public as the code" in team_checks.remote(workspace(author.memories)).detail
