import os

import pytest

from gitmem.review import decisions
from gitmem.review.due import how_to_commit
from gitmem.util.errors import InputError
from support import workspace

NOTES = "# Notes\n\nUse tabs.  \n\n\tIndented"


@pytest.mark.parametrize("text", ["", NOTES, "\ufeff" + NOTES.replace("\n", "\r\n") + "\r\n"])
def test_every_byte_outside_the_pointer_stays_and_a_second_run_changes_nothing(author, text):
    author.write({"AGENTS.md": text})
    id = author.remember("Deploys need the VPN")
    assert "AGENTS.md" in author.sync(check=True).files and not (author.root / ".gitmem").exists()
    author.sync()
    author.write({"AGENTS.md": author.read() + "Tail \x0c text"})
    decisions.pin(workspace(author.memories), [id])
    author.sync()
    written, events = author.read(), author.events()
    assert written.startswith(text) and written.endswith("Tail \x0c text")
    assert f"- [{id}] Deploys need the VPN (note)" in written
    assert written.count("\r\n") == (written.count("\n") if "\r" in text else 0)
    assert (author.sync().files, author.read(), author.events()) == ([], written, events)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("CLAUDE.md", "Be brief.\r\n", "Be brief.\r\n\r\n@AGENTS.md\r\n"),
        ("CLAUDE.md", "See @./AGENTS.md.", "See @./AGENTS.md."),
        ("CLAUDE.md", "Not `@AGENTS.md`", "Not `@AGENTS.md`\n\n@AGENTS.md\n"),
        (".claude/CLAUDE.md", "Be brief.\n", "Be brief.\n\n@../AGENTS.md\n"),
    ],
)
def test_claude_code_sees_the_pointer_once(author, name, before, after):
    author.write({name: before})
    author.sync()
    author.sync(folder=True)
    assert author.read(name) == after


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
@pytest.mark.parametrize(("link", "file"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_symlink_stays_one(author, link, file):
    author.write({file: NOTES})
    (author.root / link).symlink_to(file)
    id = author.remember("Deploys need the VPN")
    assert author.sync().files[2:] == [file]
    assert (author.root / link).is_symlink() and "@AGENTS" not in author.read()
    author.land()
    assert author.show(id).approved


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Grüße".encode("latin-1"), "not saved as UTF-8"),
        (b"a\0b", "binary"),
        (b"<!-- gitmem:folder -->\n", "no closing comment"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_alone(author, content, cause):
    author.write({"AGENTS.md": content})
    with pytest.raises(InputError, match=cause):
        author.sync()
    assert (author.root / "AGENTS.md").read_bytes() == content


def test_only_folder_brings_the_pointer_back(author, approved):
    author.write({"AGENTS.md": NOTES})
    assert author.sync().files == []
    assert author.sync(folder=True).files == ["AGENTS.md"]


def test_sync_says_when_codex_would_cut_the_file(author):
    author.write({"AGENTS.md": "word " * 6550 + "\n"})
    assert "Codex reads only the first 32" in author.sync().notes[0]


def test_starting_review_takes_ones_own_memories_but_not_an_open_branchs(team, author):
    mate = team.clone("Teammate")
    theirs = mate.remember("Logs go to stderr")
    author.take_ref(mate)
    author.branch("merged")
    merged = author.remember("Builds use Bazel")
    author.merge("merged", how="merge")
    author.branch("embargo")
    author.remember("The login can be bypassed")
    author.commit()
    author.git("switch", "-q", "main")
    author.memories.remember("Mine alone", scope="private")
    assert author.sync().others == 1 and author.files().keys() == {merged}
    author.sync(all=True)
    assert author.files().keys() == {merged, theirs}


def test_a_persons_change_to_a_file_is_never_undone(author, approved):
    author.branch()
    edited = author.remember("Builds use Bazel")
    author.sync()
    author.change(edited, "use Bazel", "use Bazel 7")
    author.change(approved[1], "the VPN", "the office VPN")
    author.delete(approved[0])
    author.memories.edit(approved[1], "Deploys need a VPN")
    done = author.sync()
    assert (done.files, [each.id for each in done.left]) == ([], [approved[1]])
    author.sync(approved[1])
    author.commit_with_hook()
    assert author.served() == {edited: "Builds use Bazel 7", approved[1]: "Deploys need a VPN"}


def test_a_file_that_sync_removes_is_no_problem(author, approved):
    author.memories.edit(approved[1], "Deploys need the new VPN")
    author.sync()
    author.memories.forget(approved[1])
    synced = author.sync()
    assert len(synced.removed) == 1 and synced.notes == []


def test_how_to_commit_is_told_unless_code_has_changed(author, approved):
    os.utime(author.root / "config.py", (1, 1))
    author.remember("Lunch is at noon")
    assert "git mem sync" in how_to_commit(workspace(author.memories))
    author.write({"config.py": "TIMEOUT = 30\n"})
    author.remember("Releases are weekly")
    assert how_to_commit(workspace(author.memories)) is None
