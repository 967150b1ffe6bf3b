"""Verdicts on a working tree: what is a change, and what the reason says."""

import os
import subprocess
import time

import pytest

from gitmem.memories import current
from gitmem.util.errors import LinkError
from support import Project


def test_the_reason_names_the_symbol_and_what_changed_it(project, memories, keep, client):
    id = keep(memories)
    project.write({"client.py": client.replace("30", "60")})
    assert memories.show(id)[0].reason == "client.py::fetch changed in an uncommitted edit"

    culprit = project.commit(message="Wait longer")
    project.commit({"client.py": client.replace("30", "60").replace("plain", "html")})
    assert memories.show(id)[0].reason == f'client.py::fetch changed in {culprit[:8]} "Wait longer"'


def test_a_verdict_follows_the_file_there_and_back(project, memories, keep, verdict, client):
    id = keep(memories)
    for old, new, expected in [
        ("= 3\n", "= 4\n", "fresh"),
        ("plain", "html", "touched"),
        ("30", "60", "stale"),
        ("30", "30", "fresh"),
    ]:
        project.write({"client.py": client.replace(old, new)})
        assert verdict(memories, id) == expected


def test_a_memory_takes_its_worst_link(project, memories, keep, verdict):
    id = keep(memories, "fetch times out after 30 seconds, as TIMEOUT says", "client.py::fetch", "config.py")
    project.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    assert verdict(memories, id) == "stale"


@pytest.mark.parametrize("link", ["client.py", "client.py::fetch", "client.py:4-7"])
@pytest.mark.parametrize("how", ["untracked", "staged", "committed"])
def test_a_renamed_file_is_followed(project, memories, keep, verdict, client, link, how):
    id = keep(memories, "fetch times out after 30 seconds", link)
    project.write({"client.py": None, "net/http.py": "import os\n" + client})
    if how != "untracked":
        project.git("add", "-A") if how == "staged" else project.commit()
    assert memories.show(id)[0].reason == "moved to net/http.py::fetch"
    assert verdict(memories, id) == "fresh"

    project.write({"net/http.py": client.replace("30", "60")})
    assert verdict(memories, id) == "stale"


def test_a_symbol_is_followed_into_another_file(project, memories, keep, verdict, client):
    id = keep(memories)
    start, end = client.index("def fetch"), client.index("def close")
    project.write({"client.py": client[:start] + client[end:]})
    assert memories.show(id)[0].reason == "client.py::fetch was removed in an uncommitted edit"

    project.write({"config.py": "TIMEOUT = 30\n" + client[start:end]})
    assert verdict(memories, id) == "fresh"
    assert str(memories.confirm(id).links[0]) == "config.py::fetch"


def test_a_copy_that_was_there_all_along_is_not_the_evidence(project, memories, keep, verdict, client):
    project.commit({"vendor/client.py": client})
    id = keep(memories)
    project.commit({"client.py": None})
    assert verdict(memories, id) == "stale"


def test_a_setting_does_not_move_to_another_project(project, memories, keep, verdict):
    project.commit({"app.toml": "[app]\nport = 80\nname = 'a'\n"})
    id = keep(memories, "The port is 80", "app.toml::app.port")
    project.commit({"app.toml": "[app]\nname = 'a'\n", "example/app.toml": "[app]\nport = 80\n"})
    assert verdict(memories, id) == "stale"


def test_confirm_finds_lines_again_by_content(project, memories, keep, verdict, client):
    id = keep(memories, "fetch asks for plain text", "client.py:5")
    project.write({"client.py": "import os\n\n" + client.replace("text/plain", "text/*")})
    assert verdict(memories, id) == "stale"
    assert memories.confirm(id).links[0].lines == (7, 7)

    project.write({"client.py": client})
    assert verdict(memories, id) == "fresh"


def test_confirm_needs_a_new_link_only_when_the_symbol_is_gone(project, memories, keep, client):
    on_lines, on_symbol = keep(memories, "We ask for plain text", "client.py:5"), keep(memories)
    project.write({"client.py": "def fetch(url):\n    return urlopen(url).read()\n"})
    assert "its evidence in client.py::fetch was removed" in memories.show(on_lines)[0].reason
    assert str(memories.confirm(on_lines).links[0]) == "client.py::fetch"

    project.write({"client.py": "RETRIES = 3\n"})
    with pytest.raises(LinkError, match="gone"):
        memories.confirm(on_symbol)


def test_binaries_and_symlinks_are_compared_whole(project, memories, keep, verdict):
    (project.root / "current").symlink_to("client.py")
    project.commit({"logo.png": b"\x89PNG\0one"})
    ids = keep(memories, "The logo is blue", "logo.png"), keep(memories, "current is the client", "current")
    project.write({"client.py": "changed = 1\n"})
    assert [verdict(memories, id) for id in ids] == ["fresh", "fresh"]

    project.write({"logo.png": b"\x89PNG\0two", "current": None})
    (project.root / "current").symlink_to("config.py")
    assert [verdict(memories, id) for id in ids] == ["stale", "stale"]


def test_a_submodule_that_was_never_checked_out_is_not_gone(project, memories, keep, verdict):
    project.git("update-index", "--add", "--cacheinfo", f"160000,{project.git('rev-parse', 'HEAD')},lib")
    (project.root / "lib").mkdir()
    assert verdict(memories, keep(memories, "We pin the library", "lib")) == "fresh"


def test_a_path_that_git_refuses_fails_no_other(project, memories, keep, verdict, client):
    odd, plain = keep(memories, "TIMEOUT is 30", "config.py"), keep(memories)
    project.write({"config.py": None, "client.py": client + "# more\n"})
    Project.create(project.root / "config.py")
    assert {memory.id: memory.freshness for memory in memories.list()} == {odd: "stale", plain: "fresh"}


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
@pytest.mark.parametrize("content", ["A = 1\n", "A = 1\r\n"])
def test_a_link_has_the_blob_that_git_add_gives(tmp_path, keep, options, content):
    project = Project.create(tmp_path / "other", *options)
    project.commit({".gitattributes": "* text=auto\n", "a.py": content})
    memories = project.open()
    (memory,) = memories.show(keep(memories, "A is 1", "a.py"))
    assert memory.links[0].blob == project.git("rev-parse", "HEAD:a.py")


def test_an_edit_that_keeps_size_and_time_is_seen(project, memories, keep, verdict, client):
    id, before = keep(memories), os.stat(project.root / "client.py")
    project.write({"client.py": client.replace("30", "60")})
    os.utime(project.root / "client.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert verdict(memories, id) == "stale"


def test_an_ignored_file_links_only_from_the_private_scope(project, memories, keep, verdict):
    project.commit({".gitignore": ".env\n", ".env": "PORT=8000\n"})
    with pytest.raises(LinkError, match="ignored"):
        keep(memories, "PORT is 8000", ".env")
    assert verdict(memories, keep(memories, "PORT is 8000", ".env", scope="private")) == "fresh"


def test_no_file_content_goes_on_the_ref(project, memories, keep):
    keep(memories, "Fetching gives up after a while", "client.py")
    stored = project.git("show", "refs/gitmem/memory")
    assert "anchor" in stored
    assert not any(word in stored for word in ("Accept", "headers", "timeout", "response"))


def test_judging_again_starts_no_process(project, memories, keep, client, monkeypatch):
    keep(memories), keep(memories, "close flushes the session", "client.py")
    keep(memories, "TIMEOUT is 30", "config.py")
    project.commit({"config.py": None})
    project.write({"client.py": client.replace("30", "60")})
    time.sleep(0.05)  # A file written just now cannot be told from its next version by its time.

    def look():
        listed = memories.list()
        with current(memories) as ws:
            return listed, [ws.judge.changed_lines(memory.links) for memory in listed]

    first = look()
    monkeypatch.setattr(subprocess, "Popen", None)
    assert look() == first


def test_a_damaged_cache_of_verdicts_loses_nothing(project, memories, keep, verdict, client):
    id = keep(memories)
    project.write({"client.py": client.replace("30", "60")})
    assert verdict(memories, id) == "stale"
    memories.close()
    (cache,) = (project.root / ".git/gitmem").rglob("answers-*.sqlite")
    cache.write_bytes(b"not a database" * 100)
    assert verdict(project.open(), id) == "stale"
