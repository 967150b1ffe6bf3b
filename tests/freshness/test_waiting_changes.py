"""A change made on an unmerged branch, to a memory that is not stale, takes nothing from main."""

import pytest

from gitmem.core.all_memories import all_memories
from gitmem.upkeep.edges import link
from support import workspace

OLD = "fetch times out after 30 seconds"
NEW = "fetch times out after 30 seconds, and asks for html"


def served(memories):
    """Also holds the list that a long-lived process keeps to the truth."""
    assert all_memories(workspace(memories)) == memories.list(all=True)
    return [memory.text for memory in memories.list() if not memory.withheld]


@pytest.fixture
def touched(project, memories, keep, verdict, client):
    id = keep(memories)
    project.git("switch", "-qc", "feature")
    project.commit({"client.py": client.replace("plain", "html")})
    assert verdict(memories, id) == "touched"
    return id


@pytest.mark.parametrize("change", ["edit", "replace", "forget"])
def test_main_keeps_a_touched_memory_until_the_branch_merges(project, memories, touched, change):
    if change == "replace":
        memories.remember(NEW, replaces=touched)
    else:
        memories.edit(touched, NEW) if change == "edit" else memories.forget(touched)
    new = [] if change == "forget" else [NEW]
    assert served(memories) == new

    project.git("switch", "-q", "main")
    assert served(memories) == [OLD]
    assert not memories.show(touched)[0].conflicts

    project.git("merge", "-q", "--squash", "feature")
    assert served(memories) == new
    project.commit()
    assert served(memories) == new


def test_main_keeps_it_although_it_is_touched_there_too(project, memories, touched, verdict, client):
    memories.remember(NEW, replaces=touched)
    project.git("switch", "-q", "main")
    project.commit({"client.py": client.replace("plain", "xml")})
    assert (served(memories), verdict(memories, touched)) == ([OLD], "touched")


def test_it_does_not_come_back_when_its_successor_goes_stale(project, memories, touched, client):
    memories.remember(NEW, replaces=touched)
    project.commit({"client.py": client.replace("plain", "xml")})
    assert served(memories) == []


def test_it_does_not_come_back_when_a_squash_skips_its_first_successor(project, memories, touched, client):
    first = memories.remember(NEW, replaces=touched).memory
    project.commit({"client.py": client.replace("plain", "xml")})
    memories.remember(NEW.replace("html", "xml"), replaces=first.id)
    project.git("switch", "-q", "main")
    assert served(memories) == [OLD]
    project.git("merge", "-q", "--squash", "feature")
    project.commit()
    assert served(memories) == [NEW.replace("html", "xml")]


@pytest.mark.parametrize(("everywhere", "on_main"), [(False, ["We use Postgres"]), (True, [])])
def test_main_keeps_any_memory_whose_successor_rests_on_unmerged_code(project, memories, everywhere, on_main):
    old = memories.remember("We use Postgres").memory
    project.git("switch", "-qc", "feature")
    project.commit({"db.py": "ENGINE = 'mysql'\n"})
    memories.remember("ENGINE is mysql", files=["db.py"], replaces=old.id, everywhere=everywhere)
    assert served(memories) == ["ENGINE is mysql"]
    project.git("switch", "-q", "main")
    assert served(memories) == on_main


def test_a_memory_that_is_touched_only_through_its_source_is_forgotten_at_once(memories, keep, verdict):
    source, id = memories.remember("Servers are slow").memory.id, keep(memories)
    link(workspace(memories), id, "derived-from", source)
    memories.forget(source)
    assert verdict(memories, id) == "touched"
    assert memories.forget(id)[0].state == "forgotten"
