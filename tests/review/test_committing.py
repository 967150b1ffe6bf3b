"""The pre-commit step. The story in test_story.py runs it through a real hook."""

from gitmem.review.settled import is_settled


def test_unstaged_edits_stay_unstaged(author, approved):
    author.write({"AGENTS.md": "Staged\n" + author.read()})
    author.git("add", "AGENTS.md")
    author.write({"AGENTS.md": author.read() + "Unstaged\n", "config.py": "TIMEOUT = 60\n"})
    author.retype("the VPN", "the office VPN")
    id = author.remember("Builds use Bazel")
    assert author.hook() == "added 1 line in AGENTS.md"
    staged = author.git("show", ":AGENTS.md")
    assert staged.startswith("Staged") and id in staged and approved[0] in staged
    assert "Unstaged" not in staged and "office" not in staged
    assert author.read() == staged.replace("the VPN", "the office VPN") + "\nUnstaged\n"
    author.git("add", "config.py")
    assert author.hook() == "removed 1 line in AGENTS.md"


def test_it_stages_what_sync_wrote_but_not_what_a_person_took_out(author, approved):
    kept, deleted = author.remember("Builds use Bazel"), author.remember("Skip the tests")
    author.memories.forget(approved[1])
    author.sync()
    author.delete_line(deleted)
    author.hook()
    assert author.listed() == {approved[0], kept} and not author.git("diff")


def test_it_changes_nothing_before_the_first_sync_when_off_or_in_the_framework(author):
    repo = author.memories._workspace.repo
    author.remember("Deploys need the VPN")
    assert is_settled(repo) and author.hook() is None
    author.sync()
    author.commit()
    assert author.hook() is None and is_settled(repo)
    author.remember("Builds use Bazel")
    assert not is_settled(repo)
    assert "run `git mem sync`" in author.hook(may_write=False)
    author.git("config", "gitmem.autoSync", "false")
    assert author.hook() is None and not author.git("status", "--porcelain")
