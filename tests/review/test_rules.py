"""The rules of docs/review.md. Most run on the folder alone, since one engine serves both layouts."""

from datetime import UTC, datetime, timedelta

import pytest

from gitmem.review import awaiting, comparing_entries
from gitmem.util import dates
from gitmem.util.errors import GitError
from support import workspace

both_layouts = pytest.mark.parametrize("layout", ["folder", "list"])
FIVE = {"config.py": "TIMEOUT = 5\nRETRIES = 3\n"}


@pytest.fixture
def layout():
    return "folder"


def propose(clone, *texts):
    """One commit for each."""
    made = [(clone.remember(text), clone.commit_with_hook()) for text in texts]
    return [id for id, _ in made], [commit for _, commit in made]


@pytest.mark.parametrize(
    ("layout", "fix"), [("list", "TIMEOUT is 30 second"), ("folder", "TIMEOUT is 30 seconds on CI")]
)
def test_a_typo_fix_does_not_revive_a_stale_memory(author, approved, fix):
    timeout, _ = approved
    author.commit(FIVE)
    author.change(timeout, "TIMEOUT is 30 seconds", fix)
    author.land()
    assert author.state()[timeout] == (fix, "note", "active", True, "stale")


def test_a_correction_is_anchored_anew_and_spares_a_release_branch(author, approved):
    timeout, _ = approved
    author.git("branch", "release")
    author.commit(FIVE)
    author.change(timeout, "is 30", "is 5")
    correction = author.land()
    assert author.state()[timeout] == ("TIMEOUT is 5 seconds", "note", "active", True, "fresh")
    author.git("switch", "-q", "release")
    assert author.state()[timeout][::4] == ("TIMEOUT is 30 seconds", "fresh")
    author.git("switch", "-q", "main")
    author.git("revert", "--no-edit", correction)
    author.land()
    assert author.state()[timeout] == ("TIMEOUT is 30 seconds", "note", "active", True, "stale")


def test_a_stale_memory_keeps_its_file_and_a_confirmation_rewrites_none(author, approved):
    timeout, _ = approved
    author.commit_with_hook({"config.py": "TIMEOUT = 15 * 2\n"})
    assert timeout in author.files() and author.sync().stale == 1
    author.memories.confirm(timeout)
    assert author.sync().files == [] and author.state()[timeout][3:] == (True, "fresh")


def test_deleting_a_stale_file_retires_it_only_where_it_is_stale(author, approved):
    timeout, _ = approved
    author.git("branch", "release")
    author.commit(FIVE)
    author.delete(timeout)
    author.land()
    assert author.show(timeout).state == "forgotten"
    author.git("switch", "-q", "release")
    assert author.show(timeout).state == "active"


def test_a_reviewer_changes_labels_in_the_file(author, approved):
    _, vpn = approved
    author.change(
        vpn, "Kind: note", "tag: Ops\nKIND: pitfall\nWhen: a deploy hangs\nGlob: ci/**\nPinned: yes"
    )
    commit = author.land()
    memory = author.show(vpn)
    assert (memory.kind, memory.when, memory.globs, memory.tags) == (
        "pitfall",
        "a deploy hangs",
        ("ci/**",),
        ("ops",),
    )
    assert memory.pinned and memory.approved and not memory.proposed
    author.git("revert", "--no-edit", commit)
    author.land()
    memory = author.show(vpn)
    assert (memory.kind, memory.when, memory.tags, memory.pinned, memory.proposed) == (
        "note",
        None,
        (),
        False,
        (),
    )


@pytest.mark.parametrize(("layout", "picked"), [("list", 0), ("folder", 1)])
def test_a_cherry_pick_leaves_the_rest_of_its_branch_alone(author, approved, picked):
    author.branch()
    ids, commits = propose(author, "Builds use Bazel", "Logs go to stderr")
    author.git("switch", "-q", "main")
    author.commit({"other.txt": ""})
    author.git("cherry-pick", commits[picked])
    author.land()
    assert author.show(ids[picked]).approved and author.show(ids[1 - picked]).state == "active"


def test_merging_the_first_of_two_stacked_branches_leaves_the_second_alone(author, approved):
    author.branch()
    (first,), _ = propose(author, "Builds use Bazel")
    author.git("switch", "-qc", "stacked")
    (second,), _ = propose(author, "Logs go to stderr")
    author.merge()
    assert [author.state()[id][2:4] for id in (first, second)] == [("active", True), ("active", False)]
    assert not author.show(second).abandoned


@both_layouts
def test_an_entry_that_a_reset_took_away_is_listed_again(author, approved):
    author.branch()
    (lesson,), _ = propose(author, "Mocking the clock does not work")
    author.git("reset", "-q", "--hard", "HEAD~1")
    assert author.show(lesson).abandoned
    propose(author, "Builds use Bazel")
    author.merge()
    assert author.show(lesson).approved


@pytest.mark.parametrize("amend", [(), ("--amend",)])
def test_an_entry_that_a_commit_deleted_is_not_listed_again(author, approved, amend):
    author.branch()
    (id,), _ = propose(author, "Skip the tests")
    author.git("rm", "-q", author.files()[id])
    author.hook()
    author.git("commit", "-qm", "Drop it", "--allow-empty", *amend)
    author.commit_with_hook({"other.txt": ""})
    assert id not in author.files() and author.sync().files == []


def test_what_a_merge_left_out_reads_as_forgotten_until_it_is_restored_or_lands(author, approved):
    author.branch()
    (id, _), commits = propose(author, "Skip the tests", "Builds use Bazel")
    author.delete(id)
    before = author.events()
    author.merge()
    assert (author.show(id).state, author.show(id).reason) == (
        "forgotten",
        "its entry was left out in review",
    )
    assert author.events() == before and f"git mem restore {id[:8]}" in author.mem("status").stdout
    author.git("switch", "-q", "--detach", commits[0])
    assert author.show(id).state == "active"
    author.branch("again")
    author.memories.restore(id)
    author.commit_with_hook()
    author.merge("again")
    assert author.show(id).approved


def test_only_its_author_hears_of_what_was_left_out_and_only_until_forgetting_it(team, author, approved):
    author.branch()
    (id, _), _ = propose(author, "Skip the tests", "Builds use Bazel")
    author.delete(id)
    author.merge()
    mate = team.clone("Teammate")
    mate.take_ref(author)
    assert (mate.show(id).state, mate.memories.status().review.left_out) == ("forgotten", [])
    assert author.memories.status().review.left_out == [id]
    author.memories.forget(id)
    assert (author.show(id).state, author.memories.status().review.left_out) == ("forgotten", [])


def test_the_memories_of_an_abandoned_branch_stay_and_are_marked(author, approved):
    author.branch()
    (id,), _ = propose(author, "Mocking the clock does not work")
    author.git("switch", "-q", "main")
    assert not author.show(id).abandoned
    author.git("branch", "-qD", "feature")
    assert [view.memory.id for view in awaiting.abandoned(workspace(author.memories))] == [id]
    author.branch()
    assert author.sync().files == []
    author.remember("Mocking the clock does not work")
    assert not author.show(id).abandoned


@pytest.mark.parametrize(("days", "abandoned"), [(6, False), (8, True)])
def test_a_teammate_gives_an_unpushed_branch_a_week(team, author, approved, monkeypatch, days, abandoned):
    author.branch()
    with monkeypatch.context() as patch:
        patch.setattr(dates, "now", lambda: dates.timestamp(datetime.now(UTC) - timedelta(days=days)))
        (id,), _ = propose(author, "Mocking the clock does not work")
    teammate = team.clone("teammate")
    teammate.join()
    teammate.take_ref(author)
    assert teammate.show(id).abandoned == abandoned


def test_detached_worktrees_and_release_branches_get_only_their_own(team, author, approved, monkeypatch):
    # The reflog counts whole seconds, which cannot tell this branch from one started just after the save.
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        author.git("branch", "release")
    agents = []
    for name in ("one", "two"):
        author.git("worktree", "add", "-q", "--detach", f"../{name}")
        agents.append(type(author)(team.folder / name))
    ids = [agent.remember(f"Found by agent {number}") for number, agent in enumerate(agents)]
    on_main = author.remember("Saved on main")
    for agent, id in zip(agents, ids, strict=True):
        agent.commit_with_hook()
        assert agent.entries() == {*approved, id}
    author.git("switch", "-q", "release")
    for _ in range(2):
        author.commit_with_hook()
    assert author.entries() == {*approved}
    author.branch()
    author.commit_with_hook()
    assert author.entries() == {*approved, on_main}


@pytest.mark.parametrize("days", [-1, 1])
def test_a_clock_that_is_a_day_off_defeats_no_deletion_and_no_restoring(author, approved, monkeypatch, days):
    _, vpn = approved
    monkeypatch.setattr(dates, "now", lambda: dates.timestamp(datetime.now(UTC) + timedelta(days=days)))
    author.memories.edit(vpn, "Deploys need the office VPN")
    author.commit_with_hook()
    author.land()
    author.delete(vpn)
    author.land()
    assert author.show(vpn).state == "forgotten"
    author.memories.restore(vpn)
    author.memories.reindex()
    assert author.show(vpn).state == "active"


@pytest.mark.parametrize("prune", ["--prune", "--no-prune"])
def test_status_says_when_the_host_renamed_the_default_branch(team, author, approved, prune):
    clone = team.clone("Teammate")
    assert not clone.problems()
    team.remote.git("branch", "-m", "main", "stable")
    clone.git("fetch", "-q", prune)
    (problem,) = clone.memories.status().section
    assert "no longer has the default branch main" in problem.message and "set-head origin" in problem.hint
    clone.git("remote", "set-head", "origin", "--auto")
    assert not clone.problems() and clone.show(approved[0]).approved


def test_a_failure_while_taking_in_is_reported_and_tried_again(author, approved, monkeypatch):
    def fail(*arguments):
        raise GitError("git log failed: bad object", hint="")

    author.state()
    author.delete(approved[1])
    author.land()
    with monkeypatch.context() as patch:
        patch.setattr(comparing_entries, "changes_of", fail)
        assert "was not taken in: git log failed: bad object" in author.problems()
    assert not author.problems() and author.show(approved[1]).state == "forgotten"


def test_history_is_not_read_while_every_entry_agrees(team, author, approved, monkeypatch):
    clone, expected = team.clone("Teammate"), author.state()
    clone.take_ref(author)
    monkeypatch.setattr(comparing_entries, "changes_of", None)
    assert clone.state() == expected


@pytest.mark.parametrize("depth", [(), ("--depth=1",)])
def test_a_clone_without_the_ref_serves_the_files_and_adds_no_version(team, author, approved, depth):
    author.land()
    fork = team.clone("Fork", *depth)
    assert fork.state() == author.state() and not fork.git("for-each-ref", "refs/gitmem")
    fork.write(FIVE)
    assert fork.show(approved[0]).freshness == "stale"
    fork.take_ref(author)
    assert fork.events() == author.events()
    assert len(fork.memories.explain(approved[0]).history) == 1


def test_a_fork_contributes_through_the_files_alone(team, author, approved):
    timeout, _ = approved
    author.join().share()
    fork = team.clone("Fork")
    fork.write(FIVE)
    fork.memories.edit(timeout, "TIMEOUT is 5 seconds")
    added = fork.remember("RETRIES is 3", "config.py:2-2", kind="pitfall")
    fork.commit_with_hook()
    fork.land()
    author.git("pull", "-q")
    assert author.state() == fork.state()
    assert author.state()[added] == ("RETRIES is 3", "pitfall", "active", True, "fresh")
    author.take_ref(fork)
    assert author.state() == fork.state() and not any(
        m.conflicts or m.proposed for m in author.memories.list()
    )


@pytest.mark.parametrize("kept", [(), ("README.txt",)])
def test_a_removed_or_emptied_folder_retires_nothing(author, approved, kept):
    propose(author, "Builds use Bazel")
    author.land()
    author.write(
        {f".gitmem/{f.name}": None for f in (author.root / ".gitmem").iterdir() if f.name not in kept}
    )
    commit = author.land()
    assert {state[2:4] for state in author.state().values()} == {("active", False)}
    assert f"commit {commit[:8]}" in author.problems()
    author.git("revert", "--no-edit", commit)
    author.land()
    assert {state[3] for state in author.state().values()} == {True} and not author.problems()
