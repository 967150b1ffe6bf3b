"""The cache can be lost at any time."""

import hashlib
import inspect
import re
import shutil

import pytest

from gitmem.store import event_types, events, fold, labels, links, shapes
from gitmem.store.cache import tables
from gitmem.util.text import text_digest


def test_the_cache_is_rebuilt_whenever_the_code_that_fills_it_changes():
    code = "".join(
        map(inspect.getsource, [tables, event_types, events, fold, labels, links, shapes, text_digest])
    )
    code = re.sub(r"SCHEMA_VERSION = .*|#.*|\s", "", code)
    digest = hashlib.sha256(code.encode()).hexdigest()[:8]
    assert digest == tables.SCHEMA_VERSION, (
        f'Set SCHEMA_VERSION = "{digest}" in gitmem/store/cache/tables.py.'
    )


def lose(cache):
    shutil.rmtree(cache)


def overwrite(cache):
    for file in cache.rglob("*"):
        if file.is_file():
            file.write_bytes(b"not a database" * 500)


def damage_the_middle(cache):
    for file in cache.rglob("*.sqlite"):
        content = file.read_bytes()
        file.write_bytes(content[:8192] + b"\xff" * (len(content) - 8192))


def outdate(cache):
    (file,) = cache.glob("memories-*.sqlite")
    file.rename(cache / "memories-0.sqlite")


@pytest.mark.parametrize("harm", [lose, overwrite, damage_the_middle, outdate])
def test_recall_survives_harm_to_the_cache(project, harm):
    with project.open() as memories:
        saved = memories.remember("Deploys need the VPN", files=["config.py"]).memory
    harm(project.root / ".git/gitmem/cache")
    assert [memory.id for memory in project.open().recall("vpn").memories] == [saved.id]


def test_a_running_process_survives_losing_the_cache(project, memories):
    memories.remember("Deploys need the VPN")
    project.open().reindex()
    project.open().remember("The VPN drops at midnight")
    assert len(memories.recall("vpn").memories) == 2


def test_the_cache_follows_a_ref_that_moved_back(project, memories):
    memories.remember("one")
    memories.remember("two")
    project.git("update-ref", "refs/gitmem/memory", "refs/gitmem/memory^")
    assert [memory.text for memory in memories.list()] == ["one"]


def test_reading_works_where_the_git_folder_is_read_only(project, memories, monkeypatch):
    memories.remember("Deploys need the VPN")
    memories.close()
    shutil.rmtree(project.root / ".git/gitmem/cache")
    monkeypatch.setattr("os.access", lambda *_: False)  # Permissions do not bind root.
    assert len(project.open().recall("vpn").memories) == 1
    assert not (project.root / ".git/gitmem/cache").exists()
