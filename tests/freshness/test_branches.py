"""Verdicts across branches, clones and rewritten history."""

import pytest

from gitmem.core.current_text import current_text
from gitmem.core.lookup import find
from gitmem.freshness.verdicts import Verdict
from gitmem.memories import current

SIXTY = "fetch times out after 60 seconds"


def teammate(project, folder, *options):
    """A clone that has main and the memories, and nothing else."""
    clone = project.clone(folder, "--single-branch", "--branch=main", *options, name="Teammate")
    clone.git("fetch", "-q", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    return clone


def collect_garbage(project):
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")


def served(memories):
    return [memory.text for memory in memories.list() if not memory.withheld]


@pytest.fixture
def on_feature(project, client):
    project.git("switch", "-qc", "feature")
    project.commit({"client.py": client.replace("30", "60")})


@pytest.mark.parametrize("change", ["edit", "replace", "forget"])
def test_a_change_made_for_new_code_applies_only_with_that_code(project, memories, keep, client, change):
    id = keep(memories)
    project.git("switch", "-qc", "feature")
    project.commit({"client.py": client.replace("30", "60")})
    if change == "replace":
        keep(memories, SIXTY, replaces=id)
    else:
        memories.edit(id, SIXTY) if change == "edit" else memories.forget(id)
    new = [] if change == "forget" else [SIXTY]
    assert served(memories) == new

    project.git("switch", "-q", "main")
    assert served(memories) == ["fetch times out after 30 seconds"]
    assert memories.check() == []

    project.git("merge", "-q", "--squash", "feature")
    project.commit()
    assert served(memories) == new
    assert memories.check() == []


def test_everywhere_overrides_the_condition(project, memories, keep, client):
    id = keep(memories)
    project.write({"client.py": client.replace("30", "60")})
    memories.forget(id, everywhere=True)
    project.write({"client.py": client})
    assert served(memories) == []


@pytest.mark.parametrize(("freshness", "old_stands"), [("fresh", 1), ("touched", 1), ("unchecked", 0)])
@pytest.mark.parametrize("change", ["edit", "forget"])
def test_an_old_text_stands_only_where_code_bears_it_out(
    project, memories, keep, client, change, freshness, old_stands
):
    id = keep(memories)
    project.write({"client.py": client.replace("30", "60")})
    memories.edit(id, SIXTY) if change == "edit" else memories.forget(id)
    with current(memories) as ws:
        record = find(ws, id).record
    shown = current_text(record, {revision.id: Verdict(freshness) for revision in record.live})
    assert (shown.retirement is None and "30" in shown.revision.text) == old_stands


@pytest.mark.parametrize("link", ["client.py::fetch", "new.py"])
def test_unmerged_code_is_elsewhere(project, memories, keep, verdict, tmp_path, on_feature, link):
    project.commit({"new.py": "def fetch(timeout=60): ...\n"})
    id = keep(memories, SIXTY, link)
    project.git("switch", "-q", "main")
    project.commit({"config.py": "TIMEOUT = 1\n"})
    for reader in (
        project,
        teammate(project, tmp_path / "full"),
        teammate(project, tmp_path / "s", "--depth=1"),
    ):
        assert verdict(reader.open(), id) == "elsewhere"
        assert reader.open().check() == []


def test_an_uncommitted_edit_is_elsewhere_for_others(project, memories, keep, verdict, client, tmp_path):
    project.write({"client.py": client.replace("30", "60")})
    id = keep(memories, SIXTY)
    assert verdict(teammate(project, tmp_path / "clone").open(), id) == "elsewhere"

    project.write({"client.py": client.replace("30", "90")})
    assert verdict(memories, id) == "stale"


@pytest.mark.parametrize("landing", ["merge", "squash", "rebase"])
def test_verdicts_survive_landing_and_gc(
    project, memories, keep, verdict, client, tmp_path, on_feature, landing
):
    id = keep(memories, SIXTY)
    blob = memories.show(id)[0].links[0].blob
    project.git("switch", "-q", "main")
    project.commit({"client.py": client.replace("end()", "stop()")})
    if landing == "rebase":
        project.git("rebase", "-q", "main", "feature")
        project.git("switch", "-q", "main")
    project.git("merge", "-q", "--squash" if landing == "squash" else "--no-edit", "feature")
    project.commit()
    project.git("branch", "-qD", "feature")
    collect_garbage(project)
    assert (blob in project.git("cat-file", "--batch-all-objects", "--batch-check")) == (landing == "merge")
    clone = teammate(project, tmp_path / "clone")
    assert [verdict(reader.open(), id) for reader in (project, clone)] == ["fresh", "fresh"]

    culprit = project.commit({"client.py": client.replace("30", "90")})
    clone.git("pull", "-q")
    for reader in (project, clone):
        (memory,) = reader.open().check()
        assert culprit[:8] in reader.open().show(memory.id)[0].reason


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("end()", "stop()", "fresh"), ("plain", "html", "touched"), ("30", "60", "stale")],
)
@pytest.mark.parametrize("day", ["2000-01-01", "2090-01-01"])
def test_a_shallow_clone_judges_without_the_old_blob(
    project, memories, keep, verdict, client, tmp_path, monkeypatch, old, new, expected, day
):
    id = keep(memories)
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{day}T00:00:00Z")
    project.commit({"client.py": client.replace(old, new)})
    assert verdict(teammate(project, tmp_path / "clone", "--depth=1").open(), id) == expected


def test_an_older_commit_raises_no_alarm(project, memories, keep, verdict, client):
    project.commit({"client.py": client.replace("30", "60")})
    id = keep(memories, SIXTY)
    project.git("switch", "-q", "--detach", "HEAD~")
    assert verdict(memories, id) == "elsewhere"


def test_an_amended_commit_makes_its_memory_stale(project, memories, keep, verdict, client, on_feature):
    id = keep(memories, SIXTY)
    project.write({"client.py": client.replace("30", "90")})
    project.git("commit", "-qa", "--amend", "--no-edit")
    assert verdict(memories, id) == "stale"


@pytest.mark.parametrize("copy", ["tests/test_client.py", "other.py"])
def test_an_edited_symbol_is_not_followed_to_a_namesake(
    project, memories, keep, verdict, client, tmp_path, copy
):
    id = keep(memories)
    project.commit({"client.py": client.replace("30", "60"), copy: "def fetch(url, timeout=30):\n    pass\n"})
    shallow = teammate(project, tmp_path / "clone", "--depth=1")
    assert [verdict(reader.open(), id) for reader in (project, shallow)] == ["stale", "stale"]


def test_the_reason_names_the_commit_and_not_a_merge(project, memories, keep, client):
    id = keep(memories)
    project.git("branch", "stable")
    culprit = project.commit({"client.py": client.replace("30", "60")})
    project.git("switch", "-q", "stable")
    for name in ("stop", "halt"):
        project.commit({"client.py": client.replace("end()", f"{name}()")})
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-edit", "stable")
    assert culprit[:8] in memories.show(id)[0].reason


def test_a_revert_brings_a_memory_back(project, memories, keep, verdict, client):
    id = keep(memories)
    project.commit({"client.py": client.replace("30", "60")})
    assert verdict(memories, id) == "stale"
    project.git("revert", "--no-edit", "HEAD")
    assert verdict(memories, id) == "fresh"


def test_each_worktree_has_its_own_verdict(project, memories, keep, verdict, client, tmp_path):
    id = keep(memories)
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    other = type(project)(tmp_path / "tree")
    other.write({"client.py": client.replace("30", "60")})
    assert [verdict(other.open(), id), verdict(memories, id)] == ["stale", "fresh"]
