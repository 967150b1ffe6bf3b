"""`doctor --fix` starts a damaged ref again from all that can be read."""

import shutil

import pytest

from gitmem import GitmemError
from gitmem.setup import doctor
from gitmem.sharing import union
from sharing.team import Clone
from support import Project, workspace

REF = "refs/gitmem/memory"
TEXTS = ["fact one", "fact three", "fact two"]


def loosen(project):
    """As the first release left its objects: each in a file of its own."""
    for pack in project.root.glob(".git/objects/pack/*.pack"):
        moved = pack.rename(project.root / ".git/unpacking")
        for other in pack.parent.glob(f"{pack.stem}.*"):
            other.unlink()
        project.git("-c", "alias.unpack=!git unpack-objects -q < .git/unpacking", "unpack")
        moved.unlink()


def file_of(project, name):
    id = project.git("rev-parse", name)
    return project.root / ".git/objects" / id[:2] / id[2:]


def blob_saying(project, text):
    return project.git("grep", "-l", text, REF)


def lose_cache(project):
    Project.close_all()
    shutil.rmtree(project.root / ".git/gitmem/cache")


def mend(project):
    """What the repair says, and the texts afterwards."""
    memories = project.open()
    (check,) = doctor.refs(memories._workspace)
    assert check.status == "fault"
    said = check.repair()
    assert project.git("gc", "-q") == project.git("fsck", "--no-dangling") == ""
    assert [check.status for check in doctor.refs(memories._workspace)] == ["ok"]
    return said, sorted(memory.text for memory in memories.list())


@pytest.fixture
def saved(project, memories):
    for text in ("fact one", "fact two", "fact three"):
        memories.remember(text)
    memories.close()
    loosen(project)


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize("name", [REF, f"{REF}^{{tree}}", f"{REF}~1"])
def test_a_lost_commit_or_tree_loses_no_memory(project, saved, name, has_cache):
    file_of(project, name).unlink()
    if not has_cache:
        lose_cache(project)
    said, texts = mend(project)
    assert texts == TEXTS
    assert ("Nothing was lost" in said) == (has_cache or name == f"{REF}~1")


@pytest.mark.parametrize("content", [b"", b"not an object"])
def test_a_corrupt_event_comes_back_from_the_cache_which_reindex_spares(project, saved, content):
    file = file_of(project, blob_saying(project, "fact two"))
    file.unlink()
    file.write_bytes(content)
    with pytest.raises(GitmemError, match="damaged"):
        project.open().reindex()
    assert mend(project) == ("Nothing was lost.", TEXTS)


def test_an_empty_ref_file(project, saved):
    project.write({f".git/{REF}": ""})
    assert mend(project)[1] == TEXTS


def test_the_remote_fills_in_and_what_is_lost_is_named(project, tmp_path):
    origin = Project.create(tmp_path / "origin.git", "--bare")
    project.git("remote", "add", "origin", str(origin.root))
    author = Clone(project.root)
    author.init()
    author.save("was pushed"), author.push(), author.save("never pushed"), author.save("readable")
    lose_cache(project)
    loosen(project)
    for file in [file_of(project, blob_saying(project, text)) for text in ("was pushed", "never pushed")]:
        file.unlink()

    said, texts = mend(project)
    assert texts == ["readable", "was pushed"]
    assert said.startswith("Lost: 1 change.") and '"never pushed"' in said and "was pushed" not in said


def test_a_purged_memory_stays_purged(project, memories):
    id = memories.remember("a secret").memory.id
    memories.remember("fact one")
    union.purge(workspace(memories).scopes.writable("team"), [id])
    memories.remember("fact two")
    lose_cache(project)
    loosen(project)
    file_of(project, f"{REF}^{{tree}}").unlink()
    assert mend(project)[1] == ["fact one", "fact two"]
    assert "secret" not in project.git("log", "-p", REF)


def test_the_cache_of_an_earlier_release_is_kept_for_the_repair(project, saved):
    (cache,) = project.root.glob(".git/gitmem/cache/memories-*.sqlite")
    cache.rename(cache.with_name("memories-earlier.sqlite"))
    for file in [file_of(project, name) for name in (blob_saying(project, "fact two"), f"{REF}^{{tree}}")]:
        file.unlink()

    assert "doctor" in project.mem("list", code=2).stderr
    assert "Nothing was lost" in project.mem("doctor", "--fix", code=None).stdout
    assert sorted(memory.text for memory in project.open().list()) == TEXTS


@pytest.mark.parametrize("why", ["an upgrade", "the ref moved back"])
def test_a_new_cache_takes_over_the_only_copy_of_an_event(project, saved, why):
    if why == "an upgrade":
        (cache,) = project.root.glob(".git/gitmem/cache/memories-*.sqlite")
        cache.rename(cache.with_name("memories-earlier.sqlite"))
    else:
        project.open().remember("fact four")
        project.git("update-ref", REF, f"{REF}~1")
    file_of(project, blob_saying(project, "fact two")).unlink()

    assert sorted(memory.text for memory in project.open().list()) == TEXTS
    assert not (project.root / ".git/gitmem/cache/memories-earlier.sqlite").exists()
    assert mend(project) == ("Nothing was lost.", TEXTS)


@pytest.mark.parametrize("flags", [(), ("--as-branch",)])
def test_a_clone_that_lost_all_it_had_fetched_can_pull_again(project, tmp_path, flags):
    project.open().remember("fact one")
    project.git("branch", "gitmem-memory", REF)
    clone = project.clone(tmp_path / "clone", "--single-branch")
    clone.git("remote", "set-branches", "origin", "*")
    clone.mem("init", "--yes", *flags)
    clone.git("pull", "-q")
    loosen(clone)
    file_of(clone, REF).unlink()

    assert mend(clone) == ("Nothing was lost.", ["fact one"])
    clone.git("pull", "-q")
