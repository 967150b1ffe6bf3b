import shutil

import pytest

from gitmem.sharing import guests
from gitmem.util.errors import GitmemError, InputError, UnknownMemoryError
from support import Project, workspace

FACT = "The library retries BACKOFF of 2 seconds"


@pytest.fixture
def library(tmp_path):
    library = Project.create(tmp_path / "library")
    library.commit({"retry.py": "BACKOFF = 2\n"})
    library.open().remember(FACT, files=["retry.py::BACKOFF"])
    return library


def test_a_guest_is_recalled_under_its_name_and_judged_by_its_own_branch(library, memories):
    assert guests.add(workspace(memories), "Lib", "../library").memories == 1

    (found,) = memories.recall("retry backoff").memories
    assert (found.id.partition("#")[0], found.scope, found.freshness) == ("lib", "guest", "fresh")
    assert memories.list() == []

    library.commit({"retry.py": "BACKOFF = 9\n"})
    guests.update(workspace(memories), "lib")
    result = memories.recall("retry backoff")
    assert (result.memories, [memory.id for memory in result.withheld]) == ([], [found.id])
    assert memories.check() == []


def test_without_its_code_the_links_are_marked_unchecked(library, project):
    project.mem("guest", "add", "lib", library.root.as_uri(), "--no-code")
    assert "unchecked" in project.mem("recall", "retry backoff").stdout


def test_a_guest_is_read_only_and_known_only_by_its_own_name(library, memories):
    guests.add(workspace(memories), "lib", str(library.root))
    id = memories.recall("retry backoff").memories[0].id

    for change in (memories.forget, memories.confirm, lambda id: memories.remember("New", replaces=id)):
        with pytest.raises(InputError, match="read-only"):
            change(id)
    for wrong in (id.replace("lib#", "other#"), id.removeprefix("lib#")):
        with pytest.raises(UnknownMemoryError):
            memories.show(wrong)


def test_a_guest_is_never_pushed_on_synced_or_delivered(library, project, tmp_path):
    project.mem("guest", "add", "lib", library.root)
    project.git("config", "gitmem.trust", "all")
    project.commit({"retry.py": "BACKOFF = 2\n"})
    mirror = Project.create(tmp_path / "mirror.git", "--bare")

    project.git("push", "-q", "--mirror", str(mirror.root))
    project.mem("sync", "--all")

    assert "gitmem" not in mirror.git("for-each-ref")
    assert "BACKOFF" not in (project.root / "AGENTS.md").read_text()
    assert "BACKOFF" not in project.mem("context", "retry.py").stdout


def test_an_unreachable_guest_keeps_its_last_copy_and_says_how_old_it_is(library, project):
    project.mem("guest", "add", "lib", library.root)
    Project(project.root / ".git/gitmem/guests/lib.git").git(
        "config", "gitmem.guestFetched", "2020-03-05T00:00:00Z"
    )
    shutil.move(library.root, library.root.with_name("moved"))

    said = project.mem("guest", "update", code=1).stdout

    assert "days ago" in said and "Not updated" in said
    assert FACT in project.mem("recall", "retry backoff").stdout


def test_removing_a_guest_takes_its_memories_away(library, memories):
    guests.add(workspace(memories), "lib", str(library.root))
    guests.remove(workspace(memories), "lib")
    assert (guests.listed(workspace(memories)), memories.recall("retry backoff").memories) == ([], [])


def test_a_guest_may_use_another_hash_function(tmp_path, memories):
    other = Project.create(tmp_path / "other", "--object-format=sha256")
    other.commit({"retry.py": "BACKOFF = 2\n"})
    other.open().remember(FACT, files=["retry.py"])
    guests.add(workspace(memories), "lib", str(other.root))
    assert memories.recall("retry backoff").memories[0].freshness == "fresh"


@pytest.mark.parametrize(
    ("name", "url"),
    [("archive", "../library"), ("../x", "../library"), ("a", "-x"), ("a", "."), ("a", "../no")],
)
def test_a_failed_add_leaves_nothing_behind(library, project, memories, name, url):
    with pytest.raises(GitmemError):
        guests.add(workspace(memories), name, url)
    assert not list(project.root.glob(".git/gitmem/guests/*"))


def test_a_read_only_server_has_no_writing_tools_and_records_no_use(project, memories):
    saved = memories.remember("Deploys need the VPN").memory
    with project.mcp("--read-only", "--tools", "upkeep,archive,lab") as client:
        assert all(tool.annotations.read_only_hint for tool in client.tools())
        client.call("recall", query="deploys")
        client.call("show", ids=[saved.id])
    assert not memories.recall("deploys").matches[saved.id].opened
