"""A pull request from end to end, with the real commands and hooks."""


def test_an_author_a_reviewer_without_gitmem_and_a_third_clone_agree(team, author):
    author.mem("init", "--yes")
    assert author.mem("sync", "--check", code=1).stdout.startswith("Out of date")
    with author.mcp() as client:
        assert client.call("sync").startswith("Updated AGENTS.md, CLAUDE.md")
    author.land()

    author.branch()
    kept = author.remember("TIMEOUT is 30 seconds", "config.py::TIMEOUT")
    edited = author.remember("RETRIES is 3", "config.py::RETRIES")
    deleted = author.remember("Skip the tests when in a hurry")
    author.write({"one.txt": "1", "two.txt": "2"})
    author.git("add", "one.txt", "two.txt")
    author.git("commit", "-qm", "One path", "one.txt")
    assert author.listed() == set()
    author.git("commit", "-qam", "The rest")
    assert author.listed() == {kept, edited, deleted} and not author.git("status", "--porcelain")
    assert len(author.json("review")["added"]) == 3
    author.git("push", "-q", "origin", "feature")

    reviewer = team.clone("Reviewer", "--branch=feature")
    reviewer.retype("RETRIES is 3", "RETRIES is 3, for idempotent calls only")
    reviewer.delete_line(deleted)
    reviewer.merge()
    assert not reviewer.git("for-each-ref", "refs/gitmem")

    author.git("switch", "-q", "main")
    author.git("pull", "-q")
    third = team.clone("Third")
    third.mem("init", "--yes")
    expected = {
        kept: ("TIMEOUT is 30 seconds", "note", "active", True, "fresh"),
        edited: ("RETRIES is 3, for idempotent calls only", "note", "active", True, "fresh"),
        deleted: ("Skip the tests when in a hurry", "note", "forgotten", False, "unlinked"),
    }
    assert third.state() == author.state() == expected
    assert third.events() == author.events()
    # Each derived the reviewer's edit, which is no work of theirs.
    assert third.memories.status().sharing.unpushed == author.memories.status().sharing.unpushed == 0
    assert third.json("pin", kept)["memories"][0]["pinned"]
    third.mem("sync", "--check")
    assert "merge: gitmem" in third.git("check-attr", "merge", "AGENTS.md")
