"""Settings that change what git prints, or which repositories it opens."""

import pytest

from gitmem.notes.importing import commit_with
from support import Project

SETTINGS = """
[color]
ui = always
diff = always
grep = always
[core]
autocrlf = input
splitIndex = true
[diff]
external = false
noprefix = true
renames = copies
[i18n]
logOutputEncoding = UTF-16
[log]
follow = true
showRoot = false
showSignature = true
[safe]
bareRepository = explicit
[status]
showUntrackedFiles = no
[submodule]
recurse = true
"""
FETCH = "def fetch(url):\n    return get(url, timeout=30)\n"


@pytest.fixture(autouse=True)
def settings(scratch_home):
    with (scratch_home / ".gitconfig").open("a") as file:
        file.write(SETTINGS)


def test_a_symbol_is_followed_and_the_commit_that_broke_it_is_named(project, memories):
    project.commit({"client.py": FETCH, "net.py": "import os\n"})
    id = memories.remember("fetch has a timeout of 30", files=["client.py::fetch"]).memory.id
    project.write({"client.py": "PORT = 80\n", "net.py": f"import os\n\n\n{FETCH}"})
    assert memories.show(id)[0].freshness == "fresh"

    project.write({"net.py": "import os\n"})
    culprit = project.commit({"client.py": FETCH.replace("30", "60")})
    (stale,) = memories.check()
    assert culprit[:7] in memories.show(stale.id)[0].reason


def test_a_version_is_found_in_the_first_commit(project, memories):
    links = memories.remember("TIMEOUT is 30", files=["config.py"]).memory.links
    assert commit_with(memories._workspace.repo, links) == project.git("rev-parse", "HEAD")


def test_a_file_that_safecrlf_would_not_add_can_be_linked(project, memories):
    project.git("config", "core.safecrlf", "true")
    project.write({"port.py": "PORT = 80\r\n"})
    assert memories.remember("PORT is 80", files=["port.py"]).memory.freshness == "fresh"


def test_the_archive_opens_outside_a_repository(scratch_home):
    home = Project(scratch_home)
    home.mem("archive", "add", "Stemming helps", "--source", "arXiv:2004.12832", "--evidence", "full")
    assert "Stemming helps" in home.mem("archive", "list").stdout
