"""Files whose blobs are not their content, or are not here: Git LFS, git-crypt and partial clones."""

import json
import shutil

import pytest

from gitmem.core.comparing import compare, effects_of_staging
from gitmem.sharing import moving
from gitmem.util.errors import LinkError
from support import workspace


def protect(project, tool):
    """Put client.py under the tool's filter."""
    if not shutil.which(f"git-{tool}"):
        pytest.skip(f"git-{tool} is not installed")
    if tool == "lfs":
        project.git("lfs", "install", "--local", "--skip-repo")
    else:
        project.git("crypt", "init")
    project.write({".gitattributes": f"client.py filter={'lfs' if tool == 'lfs' else 'git-crypt'} -text\n"})
    project.git("add", "--renormalize", "client.py")
    project.commit()


def clone_with_memories(project, folder, *options):
    clone = project.clone(folder, *options)
    clone.git("fetch", "-q", "--no-filter", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    return clone


@pytest.mark.parametrize("tool", ["lfs", "crypt"])
def test_the_content_is_judged_and_not_the_blob(project, memories, keep, verdict, client, tool):
    protect(project, tool)
    id = keep(memories)
    shutil.rmtree(project.root / ".git/gitmem/snapshots")
    project.write({"client.py": client.replace("end()", "stop()")})
    project.git("add", "-A")
    assert effects_of_staging(workspace(memories)).outdated == []
    project.commit()
    assert verdict(memories, id) == "fresh"

    culprit = project.commit({"client.py": client.replace("30", "60")})
    project.commit({"client.py": client.replace("30", "60") + "X = 1\n"})
    assert culprit[:8] in memories.show(id)[0].reason
    assert "-def fetch(url, timeout=30):" in compare(workspace(memories), id).evidence[0].diff


@pytest.mark.parametrize("tool", ["lfs", "crypt"])
def test_a_clone_without_the_content_judges_once_it_has_it(
    project, memories, keep, verdict, client, tmp_path, tool
):
    protect(project, tool)
    id = keep(memories)
    project.commit({"client.py": client.replace("end()", "stop()")})
    clone = clone_with_memories(project, tmp_path / "clone")
    theirs = clone.open()
    assert verdict(theirs, id) == "unchecked"
    for change in (
        lambda: theirs.confirm(id),
        lambda: theirs.edit(id, "fetch waits 30 s"),
        lambda: keep(theirs, "Other"),
    ):
        with pytest.raises(LinkError, match="cannot be read"):
            change()

    if tool == "lfs":
        clone.git("lfs", "install", "--local", "--skip-repo")
        clone.git("lfs", "pull")
    else:
        clone.git("crypt", "unlock", str(project.root / ".git/git-crypt/keys/default"))
    assert verdict(theirs, id) == "fresh"


@pytest.mark.parametrize("moves", [False, True])
def test_a_blob_that_cannot_be_fetched_leaves_no_verdict(
    project, memories, keep, verdict, client, tmp_path, moves
):
    project.git("config", "uploadpack.allowFilter", "true")
    project.commit({"net/http.py": client})
    id = keep(memories, "fetch times out after 30 seconds", "net/http.py::fetch")
    edited = client.replace("end()", "stop()")
    project.commit({"net/http.py": None, "web/get.py": edited} if moves else {"net/http.py": edited})
    clone = clone_with_memories(project, tmp_path / "clone", "--sparse", "--filter=blob:none")

    clone.git("remote", "set-url", "origin", str(tmp_path / "offline"))
    assert verdict(clone.open(), id) == "unchecked"
    clone.git("remote", "set-url", "origin", project.root.as_uri())
    assert verdict(clone.open(), id) == "fresh"


def stored_links(project):
    lines = project.git("grep", "-h", "links", "refs/gitmem/memory").splitlines()
    return [link for line in lines for link in json.loads(line)["data"]["links"]]


@pytest.mark.parametrize("tool", ["crypt", "another"])
def test_the_ref_has_no_anchor_of_an_encrypted_file(project, memories, verdict, tool):
    secrets = "database:\n  launch_code: {}\n  port: 5432\nmail:\n  host: {}\n"
    project.commit({"secrets.yml": secrets.format(7, "a")})
    earlier = memories.remember("The port is 5432", files=["secrets.yml"], scope="private").memory.id
    if tool == "crypt":
        protect(project, tool)
    else:
        for command in ("clean", "smudge"):
            project.git("config", f"filter.git-crypt.{command}", "tr a-zA-Z n-za-mN-ZA-M")
    project.write({".gitattributes": "secrets.yml filter=git-crypt\n"})
    project.git("add", "--renormalize", ".")
    project.commit()

    id = memories.remember("The database listens on port 5432", files=["secrets.yml"]).memory.id
    project.commit({"secrets.yml": secrets.format(7, "b")})
    assert verdict(memories, id) == "fresh"
    memories.confirm(id)
    memories.edit(id, "The database port is 5432")
    moving.move(workspace(memories), [earlier], "team")
    assert [link["anchor"] for link in stored_links(project)] == [{"encrypted": True}] * 4

    project.write({"secrets.yml": secrets.format(7, "b").replace("5432", "6543")})
    project.git("add", "-A")
    assert len(effects_of_staging(workspace(memories)).outdated) == 2
    assert verdict(memories, id) == "stale"


def test_an_encrypted_note_is_imported_privately(project):
    project.commit({"client.py": "", "CLAUDE.md": "# Rules\n\n- The vault opens only from the office\n"})
    protect(project, "crypt")
    project.commit({".gitattributes": "CLAUDE.md filter=git-crypt\n"})
    project.mem("import", "--yes")
    assert [memory.scope for memory in project.open().list()] == ["private"]
