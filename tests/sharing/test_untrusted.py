"""Anyone who can push can put anything on the ref."""

import json

import pytest

from gitmem.memories import current
from gitmem.store.events import Origin, canonical, event_id, make_event
from gitmem.util import limits
from sharing.team import REF, file

WHEN = "2026-03-05T14:30:00.000000Z"


def event(text, **options):
    origin = Origin("Stranger <stranger@example.com>", "cli")
    return make_event(
        "remember",
        "e" * 16,
        {"text": text},
        collection="memories",
        clock=1,
        recorded=WHEN,
        since=WHEN,
        origin=origin,
        **options,
    )


def forged(**changes):
    body = canonical(json.loads(event("forged").body) | changes)
    id = event_id(body)
    return file(f"2026-03/05/{id[0]}/{id}.json", body.decode())


@pytest.fixture
def shared(team, author, teammate):
    """The path of the one event that Author and Teammate both have. Teammate is about to misbehave."""
    team.remote.git("config", "receive.fsckObjects", "false")
    author.save("one"), author.push(), teammate.pull()
    return author.git("ls-tree", "-r", "--name-only", REF)


def force(clone):
    clone.git("push", "-qf", "origin", REF)


def test_bad_events_are_kept_skipped_and_reported(author, teammate, shared):
    outside = [
        {"path": path, "blob": "0" * 40} for path in ("../../etc/passwd", "/etc/passwd", ".git/config")
    ]
    teammate.tamper(
        file("2026-03/05/a/broken.json", "{"),
        file("2026-03/05/a/huge.json", " " * (limits.EVENT_BYTES + 1)),
        forged(version=2),
        *(forged(data={"text": "out", "links": [link]}) for link in outside),
        file(event("good").path, event("good").body.decode()),
    )
    force(teammate), author.save("two"), author.push()
    assert author.texts() == ["good", "one", "two"]
    reasons = sorted(skipped.reason[:9] for skipped in author.memories.status().skipped)
    assert reasons == ["bad value"] * 3 + ["larger th", "not JSON", "written i"]


@pytest.mark.parametrize(
    "attack", ["delete", "force", "overwrite", "folder", "file", "symlink", "submodule", "marker"]
)
def test_nothing_is_lost_and_the_remote_heals(team, author, teammate, shared, attack):
    (memory,) = author.memories.list()
    change = {
        "delete": f"D {shared}",
        "force": "deleteall",
        "overwrite": file(shared, ""),
        "folder": file(f"{shared}/x.json", "{}"),
        "file": file(shared.partition("/")[0], "{}"),
        "symlink": file(shared, "/etc/passwd", mode="120000"),
        "submodule": f"M 160000 {teammate.tip()} {shared}",
        "marker": file(f"purged/{memory.id}", "x", mode="120000"),
    }[attack]
    if attack == "force":
        teammate.git("update-ref", "-d", REF)
    teammate.tamper(change), force(teammate)
    author.git("fetch")
    assert author.texts() == ["one"]
    assert bool(author.summary().ignored) == (attack not in ("delete", "force", "overwrite"))
    author.push()
    assert team.join("Newcomer").texts() == ["one"]
    assert author.git("fsck", "--no-dangling") == ""


def test_a_ref_that_is_no_commit_is_replaced(team, author, shared):
    team.remote.git("update-ref", REF, team.remote.git("rev-parse", "main:config.py"))
    author.pull()
    assert author.texts() == ["one"] and author.summary().ignored
    author.push()
    assert team.remote.tip() == author.tip()


def test_a_tree_bomb_is_refused_and_reading_goes_on(author, teammate, shared, monkeypatch):
    monkeypatch.setattr(limits, "MERGED_FILES", 5000)
    tree = teammate.git("mktree", input="")
    for _ in range(8):
        tree = teammate.git("mktree", input="".join(f"040000 tree {tree}\t{name}\n" for name in range(10)))
    teammate.git("update-ref", REF, teammate.git("commit-tree", "-m", "Bomb", tree))
    force(teammate), author.git("fetch")
    assert author.texts() == ["one"] and "Too many" in author.summary().failure
    teammate.git("push", "-q", "origin", f":{REF}")
    assert author.push().sent and not author.summary().failure


@pytest.mark.parametrize("order", [1, -1])
def test_two_derivations_of_one_event_settle_the_same_way_in_any_order(author, teammate, order):
    rivals = [event(text, derived="commit and line") for text in ("left", "right")]
    blobs = {author.git("hash-object", "--stdin", input=e.body.decode()): e.data["text"] for e in rivals}
    for clone, rival in zip((author, teammate), rivals[::order], strict=True):
        with current(clone.memories) as ws:
            ws.scopes.writable("team").append([rival], "Adopt", "Stranger <stranger@example.com>")
    author.push(), teammate.push(), author.pull()
    assert author.texts() == teammate.texts() == [blobs[min(blobs)]]
    assert author.tip() == teammate.tip()
