"""A push says when the pull request would lack the branch's memories."""

import subprocess

import pytest


@pytest.mark.parametrize("layout", ["folder"])
def test_a_push_names_work_that_came_after_the_last_commit(author, approved):
    author.mem("init", "--yes")
    author.branch()
    author.remember("Exports are streamed")
    author.commit({"export.py": ""})
    assert "git mem sync" not in push(author)
    author.memories.edit(approved[1], "Deploys need the office VPN")
    assert "this branch lacks your work on 1 memory: run `git mem sync`" in push(author)


def push(clone):
    command = ["git", "push", "origin", "feature"]
    return subprocess.run(command, cwd=clone.root, check=True, capture_output=True, text=True).stderr
