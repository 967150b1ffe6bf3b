"""The private and user scopes, and moving between scopes."""

import pytest

from gitmem import GitmemError
from sharing.team import Clone


def test_the_default_scope_is_a_setting(author):
    author.git("config", "gitmem.scope", "Private")
    author.save("one")
    assert [memory.scope for memory in author.memories.list()] == ["private"] and author.tip() is None
    with pytest.raises(GitmemError, match="never leave"):
        author.push("private")


def test_the_user_store_serves_every_project_and_can_live_elsewhere(author, teammate, tmp_path):
    author.save("everywhere", "user")
    assert teammate.texts() == ["everywhere"]
    dotfiles = Clone.create(tmp_path / "dotfiles")
    teammate.git("config", "gitmem.userStore", str(dotfiles.root))
    teammate.save("elsewhere", "user")
    assert (
        teammate.texts() == ["elsewhere"] and dotfiles.tip() and dotfiles.git("status", "--porcelain") == ""
    )
    for place, complaint in (("relative", "another place"), (str(tmp_path), "cannot make the user store")):
        teammate.git("config", "gitmem.userStore", place)
        with pytest.raises(GitmemError, match=complaint):
            teammate.save("nowhere", "user")


def test_the_user_store_travels_through_a_remote_of_its_own(team, author, teammate, tmp_path):
    own = Clone.create(tmp_path / "own.git", "--bare")
    teammate.git("config", "gitmem.userStore", str(tmp_path / "laptop.git"))
    author.save("desktop", "user"), teammate.save("laptop", "user"), author.save("the team's")
    with pytest.raises(GitmemError, match="no remote"):
        author.push("user")
    for wrong in ("origin", team.url, "."):
        with pytest.raises(GitmemError, match="belongs to this project"):
            author.init(wrong, scope="user")

    author.mem("init", "--scope=user", "--remote=../own.git", "--yes"), author.push("user")
    teammate.init(own.root.as_uri(), scope="user"), teammate.push("user")
    assert len(author.json("pull", "--scope=user")["received"]) == 1
    assert teammate.texts() == ["desktop", "laptop"]
    assert team.remote.tip() is None and not own.stores("the team's")


def test_only_the_current_text_moves_to_the_team(team, author):
    saved = author.memories.remember(
        "my rude first draft", files=["config.py"], kind="pitfall", tags=["net"], scope="private"
    )
    author.memories.edit(saved.memory.id, "TIMEOUT is 30")
    author.write({"config.py": "TIMEOUT = 5\n"})
    ((old, new),) = author.move([saved.memory.id], "team")
    assert (new.scope, new.text, new.kind, new.tags, new.freshness) == (
        "team",
        old.text,
        "pitfall",
        ("net",),
        "stale",
    )
    assert [memory.id for memory in author.memories.list()] == [new.id]
    author.push()
    assert not team.remote.stores("rude") and not team.remote.stores(old.id)


def test_moving_out_of_the_team_offers_a_purge(author):
    id = author.save("too personal")
    assert f"git mem purge {id[:8]}" in author.mem("move", id, "--scope", "private").stdout
    author.purge(id)
    assert [(m.text, m.scope) for m in author.memories.list(all=True)] == [("too personal", "private")]


def test_what_must_stay_private(author):
    author.write({".gitignore": ".env\n", ".env": "MODE=dev\n"})
    ignored = author.memories.remember("MODE is dev", files=[".env"], scope="private").memory.id
    secret, fine = author.save("ghp_" + "a1B2c3" * 6, "private"), author.save("fine", "private")
    for id, scope, complaint in (
        (ignored, "team", "ignores"),
        (secret, "team", "GitHub"),
        (fine, "private", "already"),
    ):
        with pytest.raises(GitmemError, match=complaint):
            author.move([fine, id], scope)
    assert author.tip() is None and len(author.texts()) == 3
