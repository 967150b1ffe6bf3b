"""Files whose blobs are not their content, or are not here: Git LFS, git-crypt and partial clones."""

import shutil

import pytest

from gitmem.core.comparing import compare, effects_of_staging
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
