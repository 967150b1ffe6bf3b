"""Whenever `git gc --prune=now` strikes in a write, the ref stays whole."""

import pytest

from gitmem.git import held_packs, packs
from gitmem.git.repository import Repository
from gitmem.sharing import backups, union
from gitmem.util.errors import GitError
from support import Project, workspace

REF = "refs/gitmem/memory"


@pytest.fixture
def pruning(project, monkeypatch):
    """Starts a gc each time that the objects are written and the ref has not moved yet."""
    move = Repository.move_ref

    def start():
        monkeypatch.setattr(
            Repository, "move_ref", lambda *args: project.git("gc", "-q", "--prune=now") or move(*args)
        )

    return start


def texts(project):
    assert project.git("fsck", "--no-dangling") == ""
    memories = project.open()
    memories.reindex()
    return sorted(memory.text for memory in memories.list())


def fetch_one(project, folder):
    """Leaves a teammate's memory here as loose objects that no ref reaches."""
    teammate = Project.create(folder)
    teammate.open().remember("theirs")
    project.git("fetch", "-q", str(folder), REF)
    return project.git("rev-parse", "FETCH_HEAD")


def test_a_save_a_purge_and_a_merge(project, memories, pruning, tmp_path, monkeypatch):
    monkeypatch.setattr(packs, "WRITES_PER_PACK", 2)
    store = workspace(memories).scopes.writable("team")
    pruning()
    ids = [memories.remember(text).memory.id for text in ("one", "two", "three")]
    union.purge(store, ids[:1])
    union.merge(store, fetch_one(project, tmp_path / "teammate"))
    assert texts(project) == ["theirs", "three", "two"]


def test_a_restored_backup(project, memories, pruning, tmp_path):
    other = Project.create(tmp_path / "other").open()
    other.remember("backed up")
    backups.create(workspace(other), tmp_path / "backup", "team")
    pruning()
    backups.restore(workspace(memories), tmp_path / "backup")
    assert texts(project) == ["backed up"]


def test_a_fetch_that_lost_an_object_is_not_merged(project, memories, tmp_path):
    memories.remember("ours")
    store, fetched = workspace(memories).scopes.writable("team"), fetch_one(project, tmp_path / "teammate")
    before, (blob,) = store.tip(), store.files(fetched).values()
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(GitError):
        union.merge(store, fetched)
    assert store.tip() == before


def test_a_write_starts_again_if_its_temporary_files_are_pruned(project, memories, monkeypatch):
    write, prunes = held_packs._write_synced, [("prune",)]
    monkeypatch.setattr(
        held_packs, "_write_synced", lambda *args: write(*args) or (prunes and project.git(*prunes.pop()))
    )
    memories.remember("one")
    assert not prunes and texts(project) == ["one"]


def test_packs_are_joined_beside_a_multi_pack_index_and_left_to_a_running_gc(project, memories, monkeypatch):
    monkeypatch.setattr(packs, "WRITES_PER_PACK", 3)
    folder = project.root / ".git/objects/pack"
    memories.remember("listed")
    project.git("multi-pack-index", "write")
    for text in ("two", "three"):
        memories.remember(text)
    assert len([*folder.glob("*.pack")]) == 2 and project.git("multi-pack-index", "verify") == ""

    (project.root / ".git/gc.pid").touch()
    for text in ("four", "five", "six"):
        memories.remember(text)
    assert len([*folder.glob("*.pack")]) == 5 and not [*folder.glob("*.keep")]
    assert len(texts(project)) == 6
