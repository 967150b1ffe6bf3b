"""Rule 3: what follows from a change to a file on the default branch."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from gitmem.core.comparing import compare
from gitmem.review import deriving, folder
from gitmem.util import dates
from gitmem.util.errors import GitError
from support import workspace

FIVE = {"config.py": "TIMEOUT = 5\nRETRIES = 3\n"}


@pytest.mark.parametrize("fix", ["TIMEOUT is 30 second", "TIMEOUT is 30 seconds on CI"])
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
    assert timeout in author.files()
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
        patch.setattr(deriving, "FolderHistory", fail)
        assert "was not taken in: git log failed: bad object" in author.problems()
    assert not author.problems() and author.show(approved[1]).state == "forgotten"


def test_history_is_not_read_while_every_entry_agrees(team, author, approved, monkeypatch):
    clone, expected = team.clone("Teammate"), author.state()
    clone.take_ref(author)
    monkeypatch.setattr(folder, "log", None)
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
    author.remember("Builds use Bazel")
    author.commit_with_hook()
    author.land()
    author.state()
    author.write(
        {f".gitmem/{f.name}": None for f in (author.root / ".gitmem").iterdir() if f.name not in kept}
    )
    commit = author.land()
    assert {state[2:4] for state in author.state().values()} == {("active", False)}
    assert f"commit {commit[:8]}" in author.problems()
    author.git("revert", "--no-edit", commit)
    author.land()
    assert {state[3] for state in author.state().values()} == {True} and not author.problems()


def test_a_file_that_lands_as_it_was_written_adds_no_event(author, approved):
    author.branch()
    id = author.remember("Builds use Bazel")
    author.memories.edit(approved[1], "Deploys need the office VPN")
    author.memories.forget(approved[0])
    author.commit_with_hook()
    before = author.events()
    author.merge()
    assert author.show(id).approved and author.events() == before and not author.waiting()


def test_a_deleted_file_retires_and_its_return_restores(author, approved):
    _, vpn = approved
    author.delete(vpn)
    commit = author.land()
    assert author.show(vpn).reason == f"its file was deleted in review ({commit[:8]})"
    author.git("revert", "--no-edit", commit)
    author.land()
    assert author.state()[vpn][2:4] == ("active", True) and not author.waiting()


@pytest.mark.parametrize("how", ["squash", "merge", None])
def test_a_revert_retires_nothing_and_its_author_can_send_the_memory_again(author, approved, how):
    id = author.remember("Builds use Bazel")
    commit = author.commit_with_hook({"BUILD": ""})
    author.land()
    if how:
        author.branch()
    author.git("revert", "--no-edit", commit)
    if how == "squash":  # A host's message for it
        author.git("switch", "-q", "main")
        author.git("merge", "-q", "--squash", "feature")
        author.commit(message='Revert "Work" (#2)')
    author.merge(how=how) if how == "merge" else author.land()
    assert (author.show(id).state, author.waiting()) == ("active", {id: "not merged"})
    author.sync(id)
    author.land()
    assert author.show(id).approved


def test_a_revert_undoes_an_edit_and_so_does_its_revert(author, approved):
    _, vpn = approved
    author.memories.edit(vpn, "Deploys need no VPN")
    author.sync()
    commit = author.land()
    for text in ("Deploys need the VPN", "Deploys need no VPN"):
        author.git("revert", "--no-edit", commit)
        commit = author.git("rev-parse", "HEAD")
        author.land()
        memory = author.show(vpn)
        assert (memory.text, memory.approved, memory.conflicts, memory.proposed) == (text, True, (), ())


def test_a_second_reading_undoes_no_later_decision(team, author, approved):
    timeout, vpn = approved
    author.memories.edit(timeout, "TIMEOUT is half a minute")
    author.memories.forget(vpn)
    author.sync()
    author.land()
    author.memories.edit(timeout, "TIMEOUT is 30 seconds")
    author.memories.restore(vpn)
    before = author.events()
    author.memories.reindex()
    late = team.clone("Late")
    late.take_ref(author)
    assert late.events() == author.events() == before
    assert author.served() == {timeout: "TIMEOUT is 30 seconds", vpn: "Deploys need the VPN"}


def test_a_deletion_also_covers_a_memory_that_arrives_after_it(team, author, mate, approved):
    id = author.remember("Skip the tests")
    author.commit_with_hook()
    author.land()
    late = team.clone("Late")
    late.delete(id)
    late.land()
    mate.git("pull", "-q")
    assert id not in mate.served()
    mate.take_ref(author)
    assert mate.show(id).state == "forgotten"


def test_an_unmoved_default_branch_costs_no_process(author, approved, monkeypatch):
    author.show(approved[1])
    author.show(approved[1])
    monkeypatch.setattr(subprocess, "Popen", None)
    assert author.show(approved[1]).approved


def test_a_blobless_clone_fetches_the_past_files_at_once(team, author, approved, monkeypatch, tmp_path):
    for number in range(8):
        author.write({".gitmem/fact.txt": f"Fact number {number}"})
        author.land()
    team.remote.git("config", "uploadpack.allowFilter", "true")
    clone = team.clone("Blobless", "--filter=blob:none")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert "Fact number 7" in clone.served().values()
    assert (tmp_path / "trace").read_text().count("built-in: git fetch") == 1


def test_a_later_clone_shows_the_code_of_a_version_that_a_squash_dropped(team, author, approved):
    function = "def fetch():\n    return get(timeout=30)\n"
    author.branch()
    author.write({"client.py": function})
    id = author.remember("fetch times out after 30 seconds", "client.py::fetch")
    author.commit_with_hook()
    author.commit({"client.py": f"import os\n\n\n{function}"})
    author.merge()
    author.write({"client.py": author.read("client.py").replace("30", "5")})
    author.land()
    late = team.clone("Late")
    late.take_ref(author)
    (evidence,) = compare(workspace(late.memories), id).evidence
    assert evidence.then.text == function.strip() and "-    return get(timeout=30)" in evidence.diff
