"""The pre-commit step. test_story.py runs it through a real hook."""

import pytest

from gitmem.review import committing, decisions
from gitmem.review.layout import may_need_files
from support import workspace


def test_unstaged_edits_stay_unstaged(author, approved):
    author.write({"AGENTS.md": "Staged\n" + author.read()})
    author.git("add", "AGENTS.md")
    author.write({"AGENTS.md": author.read() + "Unstaged\n"})
    author.change(approved[0], "30 seconds", "half a minute")
    decisions.pin(workspace(author.memories), approved[1:])
    assert author.hook() == "changed 1 file in .gitmem/, and updated the pinned memories in AGENTS.md"
    staged = author.git("show", ":AGENTS.md")
    assert staged.startswith("Staged") and approved[1] in staged and author.read() == staged + "\nUnstaged\n"
    assert author.git("diff", "--name-only").split() == [author.files()[approved[0]], "AGENTS.md"]


def test_it_stages_a_new_folder_that_sync_wrote(author):
    author.commit({"AGENTS.md": "# Notes\n"})
    id = author.remember("Deploys need the VPN")
    assert author.hook() is None and not author.git("status", "--porcelain")
    author.sync()
    author.git("add", "-u")
    author.hook()
    author.git("commit", "-qm", "Start review")
    assert id in author.git("ls-files") and not author.git("status", "--porcelain")


def test_it_is_skipped_only_while_nothing_is_marked(author, approved):
    repo = author.memories._workspace.repo
    assert author.hook() is None and not may_need_files(repo, ["config.py"])
    assert may_need_files(repo, [author.files()[approved[0]]])
    author.remember("Builds use Bazel")
    assert "run `git mem sync`" in author.hook(may_write=False) and may_need_files(repo, [])
    author.git("config", "gitmem.autoSync", "false")
    assert author.hook() is None and not author.git("status", "--porcelain") and not may_need_files(repo, [])
    author.git("config", "gitmem.autoSync", "true")
    assert may_need_files(repo, []) and author.hook().startswith("added 1 file")


@pytest.mark.parametrize("step", ["write_texts", "_stage"])
def test_an_interruption_stages_nothing_that_is_not_on_disk(author, approved, monkeypatch, step):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    id = author.remember("Builds use Bazel")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(committing, step, interrupt)
        author.hook()
    assert not author.git("diff", "--name-only", "--diff-filter=D")
    author.git("commit", "-qam", "Without the hook", "--allow-empty")
    author.commit_with_hook()
    assert id in author.git("ls-files")


def test_a_sparse_clone_gets_its_files(team, approved):
    sparse = team.clone("Sparse", "--sparse")
    assert not (sparse.root / ".gitmem").exists()
    id = sparse.remember("Builds use Bazel")
    sparse.memories.edit(approved[1], "Deploys need the office VPN")
    assert "git add --sparse .gitmem" in sparse.hook()
    sparse.git("commit", "-qam", "Work")
    assert not sparse.git("status", "--porcelain") and len(sparse.git("ls-files", ".gitmem").split()) == 4
    assert sparse.waiting() == {id: "on this branch", approved[1]: "on this branch"}


def test_it_removes_the_unstaged_file_of_a_memory_that_was_forgotten_after_sync(author, approved):
    id = author.remember("Builds use Bazel")
    author.sync()
    author.memories.forget(id)
    assert author.hook() is None and not author.git("status", "--porcelain")
