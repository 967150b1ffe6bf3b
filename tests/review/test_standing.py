"""Rules 1 and 2: what is marked, and what a checkout is served."""

import pytest

from gitmem.core import changes
from gitmem.core.render import memory as replies
from gitmem.delivery import cards
from gitmem.review import decisions
from support import Project, workspace


def propose(clone, *texts):
    """One commit for each."""
    made = [(clone.remember(text), clone.commit_with_hook()) for text in texts]
    return [id for id, _ in made], [commit for _, commit in made]


def test_a_mark_stays_with_its_branch(author, approved):
    author.branch()
    id = author.remember("Builds use Bazel")
    assert replies.marks(author.show(id)) == ["unapproved"] and author.waiting() == {id: "marked"}
    author.branch("other")
    author.commit_with_hook()
    assert id not in {*author.served(), *author.files()} and author.waiting() == {id: "on another branch"}
    author.git("switch", "-q", "feature")
    author.commit_with_hook()
    assert id in author.served() and author.waiting() == {id: "on this branch"}


def test_a_mark_on_main_or_a_detached_head_belongs_to_that_worktrees_next_commit(team, author, approved):
    author.git("worktree", "add", "-q", "--detach", "../agent")
    agent = type(author)(team.folder / "agent")
    detached, on_main = agent.remember("Found by the agent"), author.remember("Saved on main")
    agent.commit_with_hook()
    author.branch()
    author.commit_with_hook()
    assert agent.files().keys() == agent.served().keys() == {*approved, detached}
    assert author.files().keys() == author.served().keys() == {*approved, on_main}
    author.git("switch", "-q", "main")
    author.commit_with_hook()
    assert author.files().keys() == author.served().keys() == {*approved}


def test_a_pull_requests_only_memory_ends_when_the_reviewer_deletes_it(team, author, mate, approved):
    author.branch()
    (id,), _ = propose(author, "Skip the tests")
    author.git("push", "-q", "origin", "feature")
    reviewer = team.clone("Reviewer", "--branch=feature")
    reviewer.delete(id)
    reviewer.commit()
    reviewer.git("push", "-q", "origin", "feature")
    reviewer.merge()
    author.git("switch", "-q", "main")
    for clone in (author, mate):
        clone.git("pull", "-q")
    mate.take_ref(author)
    assert id not in {*author.served(), *mate.served()} and author.waiting() == {id: "not merged"}
    assert "sync" not in mate.mem("status").stdout
    author.commit_with_hook()
    assert id not in author.files()
    author.memories.forget(id)
    assert not author.waiting()


@pytest.mark.parametrize("how", ["reset", "amend", "delete the branch"])
def test_a_memory_whose_commit_is_gone_waits_for_sync(author, approved, how):
    author.branch()
    (id,), _ = propose(author, "Mocking the clock does not work")
    if how == "reset":
        author.git("reset", "-q", "--hard", "HEAD~1")
    elif how == "amend":
        author.git("rm", "-q", author.files()[id])
        author.git("commit", "-qm", "Drop it", "--allow-empty", "--amend")
    else:
        author.git("switch", "-q", "main")
        author.git("branch", "-qD", "feature")
    author.commit_with_hook()
    assert id not in {*author.served(), *author.files()} and author.waiting() == {id: "not merged"}
    author.sync(id)
    author.git("clean", "-qf")
    author.git("switch", "-q", author.git("branch", "--show-current"))
    author.commit_with_hook()
    assert id in author.files().keys() & author.served().keys()


@pytest.mark.parametrize("branch", ["release", "develop"])
def test_a_teammate_on_any_branch_gets_what_was_merged_there(author, mate, approved, branch):
    author.branch(branch)
    (id,), _ = propose(author, "Builds use Bazel")
    author.memories.edit(approved[1], "Deploys need the office VPN")
    author.commit_with_hook()
    author.git("push", "-q", "origin", branch)
    mate.git("fetch", "-q")
    mate.git("switch", "-q", branch)
    for _ in ("without the ref's news", "with them"):
        assert mate.served() == author.served() and mate.show(id).trusted and not mate.show(id).approved
        mate.take_ref(author)
    mate.git("config", "gitmem.trust", "approved")
    assert id not in mate.served() and mate.served()[approved[1]] == "Deploys need the VPN"
    mate.git("config", "--unset", "gitmem.trust")
    mate.git("switch", "-q", "main")
    assert id not in mate.served() and mate.served()[approved[1]] == "Deploys need the VPN"


def test_a_branch_gets_the_default_branchs_news_which_wins_where_both_changed(author, mate, approved):
    _, vpn = approved
    author.branch()
    author.memories.edit(vpn, "Deploys need a tunnel")
    author.commit_with_hook()
    mate.memories.edit(vpn, "Deploys need the office VPN")
    (new,), _ = propose(mate, "Builds use Bazel")
    mate.land()
    author.git("fetch", "-q")
    assert author.served() == mate.served()
    author.memories.edit(new, "Builds use Bazel 7")
    assert "merge or rebase first" in author.sync().left[0].reason and new not in author.files()


def test_with_no_default_branch_the_folder_of_head_stands(team, author, approved):
    author.branch()
    propose(author, "Builds use Bazel")
    author.git("push", "-q", "origin", "feature")
    assert team.clone("Job", "--depth=1", "--branch=feature").served() == author.served()


def test_a_worktree_of_a_bare_clone_has_approvals(team, author, approved):
    bare = team.remote.clone(team.folder / "bare.git", "--bare")
    bare.git("worktree", "add", "-q", "../tree", "-b", "work")
    assert [memory.approved for memory in Project(team.folder / "tree").open().list()] == [True, True]


def test_undoing_an_answer_that_was_committed_writes_the_old_file_again(author, approved):
    _, vpn = approved
    author.branch()
    author.memories.edit(vpn, "Deploys need a tunnel")
    author.commit_with_hook()

    def undo(writer, view):
        writer.add("restore", view.record, {"undoes": [view.revision.id]})

    changes.change(workspace(author.memories), [vpn], undo)
    author.commit_with_hook()
    assert author.served()[vpn] == "Deploys need the VPN" and not author.git("diff", "main")


def test_a_mark_follows_a_renamed_branch(author, approved):
    author.branch()
    id = author.remember("Builds use Bazel")
    author.git("branch", "-m", "Better.Name")
    author.git("switch", "-q", "main")
    assert author.waiting() == {id: "on another branch"}
    author.git("switch", "-q", "Better.Name")
    assert id in author.served()
    author.commit_with_hook()
    assert id in author.files()


def test_a_mark_does_not_pass_to_a_new_branch_of_the_same_name(author, approved):
    author.branch()
    id = author.remember("Builds use Bazel")
    for_hooks = cards.outline(workspace(author.memories))
    author.git("switch", "-q", "main")
    author.git("branch", "-D", "feature")
    author.branch()
    now = cards.outline(workspace(author.memories))
    assert now.basis != for_hooks.basis and now.approvals != for_hooks.approvals
    author.commit_with_hook()
    assert id not in author.files() and author.waiting() == {id: "not merged"}


def test_during_a_rebase_marks_belong_to_the_rebased_branch(author, approved):
    author.branch()
    author.commit({"config.py": "TIMEOUT = 30\nRETRIES = 4\n"})
    labelled = author.remember("Builds use Bazel")
    author.commit_with_hook()
    author.state()
    decisions.pin(workspace(author.memories), [labelled])
    before = author.remember("Exports are streamed")
    author.git("-c", "sequence.editor=sed -i.bak 1s/pick/edit/", "rebase", "-qi", "main")
    during = author.remember("The login can be bypassed")
    assert {before, during} <= author.served().keys()
    author.git("rebase", "--continue")
    author.git("switch", "-q", "main")
    author.commit_with_hook()
    assert author.files().keys() == set(approved)
    author.git("switch", "-q", "feature")
    author.commit_with_hook()
    assert {before, during} <= author.files().keys() and author.pinned() == {labelled}
