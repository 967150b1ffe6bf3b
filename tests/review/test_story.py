"""A pull request from end to end, with the real commands and hooks."""

import json
import subprocess


def test_an_author_a_reviewer_without_gitmem_and_a_third_clone_agree(team, author):
    author.mem("init", "--yes")
    assert author.mem("sync", "--check", code=1).stdout.startswith("Out of date")
    with author.mcp() as client:
        assert client.call("sync").startswith("Updated .gitmem/, AGENTS.md")
    author.land()

    author.branch()
    kept = author.remember("TIMEOUT is 30 seconds", "config.py::TIMEOUT")
    edited = author.remember("RETRIES is 3", "config.py::RETRIES")
    deleted = author.remember("Skip the tests when in a hurry")
    author.write({"one.txt": "1", "two.txt": "2"})
    author.git("add", "one.txt", "two.txt")
    author.git("commit", "-qm", "One path", "one.txt")
    assert not author.files()
    author.git("commit", "-qam", "The rest")
    assert author.files().keys() == {kept, edited, deleted} and not author.git("status", "--porcelain")
    assert len(author.json("review")["added"]) == 3
    author.git("push", "-q", "origin", "feature")

    reviewer = team.clone("Reviewer", "--branch=feature")
    reviewer.change(edited, "RETRIES is 3", "RETRIES is 3, for idempotent calls only")
    reviewer.delete(deleted)
    reviewer.merge()
    assert not reviewer.git("for-each-ref", "refs/gitmem")

    author.git("switch", "-q", "main")
    author.git("pull", "-q")
    third = team.clone("Third")
    third.mem("init", "--yes")
    expected = {
        kept: ("TIMEOUT is 30 seconds", "note", "active", True, "fresh"),
        edited: ("RETRIES is 3, for idempotent calls only", "note", "active", True, "fresh"),
        deleted: ("Skip the tests when in a hurry", "note", "active", False, "elsewhere"),
    }
    assert third.state() == author.state() == expected
    assert third.events() == author.events()
    # Each derived the reviewer's edit, which is no work of theirs.
    assert third.memories.status().sharing.unpushed == author.memories.status().sharing.unpushed == 0
    assert third.json("pin", kept)["memories"][0]["pinned"]
    third.mem("sync", "--check", code=1)


def test_whatever_ends_with_marks_alone_says_how_to_commit_them(author, approved):
    author.mem("init", "--yes")
    author.commit({"config.py": "TIMEOUT = 5\n", "src/a.py": ""})
    answer = json.dumps({"id": approved[0], "verdict": "false", "text": "TIMEOUT is 5 seconds"})
    author.mem("settle", "--json")
    told = author.mem("settle", "--answers", "-", input=answer, folder="src").stderr
    commands = told.strip().partition("alone: ")[2]
    subprocess.run(f"{commands} -qm Settle", shell=True, cwd=author.root / "src", check=True)
    assert "TIMEOUT is 5" in author.git("show", "HEAD") and not author.git("status", "--porcelain")

    with author.mcp() as client:
        assert "git mem sync && git add .gitmem" in client.call("forget", id=approved[1])
    done = subprocess.run(["git", "commit", "-am", "Forget"], cwd=author.root, capture_output=True, text=True)
    subprocess.run(
        f"{done.stderr.strip().partition('run: ')[2]} -qm Forget", shell=True, cwd=author.root, check=True
    )
    assert approved[1] not in author.git("ls-files") and not author.git("status", "--porcelain")


def test_hooks_serve_a_fresh_clone_before_anyone_runs_init(team, approved):
    sandbox = team.clone("Sandbox", "--depth=1")
    event = {"hook_event_name": "PostToolUse", "session_id": "a", "cwd": str(sandbox.root)}
    event |= {"tool_name": "Read", "tool_input": {"file_path": "config.py"}}
    assert "TIMEOUT is 30 seconds" in sandbox.mem("hook", input=json.dumps(event)).stdout

    sandbox.write({".gitmem/retries.txt": "RETRIES is 3\n\nLink: config.py::RETRIES\n"})
    sandbox.commit()
    assert (
        "RETRIES is 3 (config.py::RETRIES; unapproved)" in sandbox.mem("hook", input=json.dumps(event)).stdout
    )
