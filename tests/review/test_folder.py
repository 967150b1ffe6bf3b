"""A file for each memory: its format, what `sync` writes beside it, and the move from a list."""

import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.core.saving import Draft, save
from gitmem.review import decisions
from gitmem.review.replies import synced
from gitmem.section.entry_file import make_file, parse_file, render_file
from gitmem.store.labels import UNSET
from gitmem.store.links import Link
from gitmem.util.errors import InputError
from gitmem.util.text import is_hidden
from support import workspace

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PATH = ".gitmem/3f2a91c07be4d815-fetch.txt"
CLEAN = """\
fetch times out after 30 seconds, when: the export is slow.

Kind: pitfall
When: a large download is cut off
Link: client.py::fetch 652b9bbf
Tag: net
Pinned: yes
"""
PIECES = [*"\n\r\t \u202e\u200b\x1b\u2028é", "\n\n", "Kind: x", "link:", "<U+0041>", "<<<<<<< ", "word"]


@pytest.fixture
def layout():
    return "folder"


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).map(str.strip).filter(bool))
def test_any_text_comes_back_and_nothing_in_it_is_hidden(text):
    entry = make_file(
        PATH, text, [Link("a b.py", "1" * 40, lines=(1, 2))], UNSET | {"when": "so", "tags": ("a",)}
    )
    written = render_file(entry)
    assert parse_file(PATH, written.encode()) == entry
    assert not any(map(is_hidden, written.replace("\n", "").replace("\t", "")))


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN.replace("\n", "  \n\n").rstrip(),
        CLEAN.replace("Kind: pitfall", "KIND:Pitfall")
        .replace("Tag: net", "tags : #Net")
        .replace("yes", "True"),
        CLEAN.replace(", when:", ",\nwhen:")
        .replace("the export", "the\nexport")
        .replace("is cut", "is\ncut"),
        CLEAN.replace("Kind: pitfall\n", "").replace(" 652", "\n652") + "Kind:\u00a0pitfall",
        CLEAN.replace(", when:", ", when:\t").replace("\n\n", "\n"),
    ],
)
def test_a_file_as_people_save_it_says_the_same(typed):
    assert parse_file(PATH, typed.encode()).same_as(parse_file(PATH, CLEAN.encode()))


def test_a_sentence_below_the_trailers_is_part_of_the_text():
    assert parse_file(PATH, f"{CLEAN}\nOnly after the backup.".encode()).text.endswith(
        "\nOnly after the backup."
    )


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_each_bad_file_is_named_with_its_cause_and_nothing_is_retired(author, approved):
    timeout, vpn = approved
    bad = {
        ".gitmem/empty.txt": (" \n", "it is empty"),
        ".gitmem/binary.txt": (b"a\0b", "it is a binary file"),
        ".gitmem/large.txt": ("a " * 2**18, "it is larger than 256 KiB"),
        ".gitmem/long.txt": ("a " * 20_000, "too many characters"),
        ".gitmem/latin.txt": ("Grüße".encode("latin-1"), "it is not saved as UTF-8"),
        ".gitmem/secret.txt": (f"The token is {SECRET}", "it holds what looks like"),
        ".gitmem/kind.txt": ("A fact\n\nKind: rumour", "there is no kind 'rumour'"),
        ".gitmem/link.txt": ("A fact\n\nLink: ../a.py", "one of its links"),
        ".gitmem/notes.md": ("A fact", "its name does not end in .txt"),
        author.files()[timeout]: ("<<<<<<< a\nA\n=======\nB\n>>>>>>> b\n", "it holds conflict markers"),
    }
    author.write({path: content for path, (content, _) in bad.items()})
    author.write({f".gitmem/{vpn}-copy.txt": "Deploys need nothing", ".gitmem/good.txt": "Builds use Bazel"})
    (author.root / ".gitmem/linked.txt").symlink_to("../config.py")
    before = "\n".join(author.sync().notes)
    author.land()
    for told in (before, author.problems()):
        for path, (_, cause) in bad.items():
            assert f"{path} was not taken in: {cause}" in told
        assert "linked.txt was not taken in: it is a symlink" in told
        assert f"{vpn}-copy.txt" in told and SECRET not in told
    assert sorted(state[::2] for state in author.state().values()) == [
        ("Builds use Bazel", "active", "unlinked"),
        ("Deploys need the VPN", "active", "unlinked"),
        ("TIMEOUT is 30 seconds", "active", "fresh"),
    ]


def test_a_file_without_an_id_keeps_its_memory_when_it_is_edited(author, approved):
    author.write({".gitmem/retries.txt": "RETRIES is 3\n\nLink: config.py::RETRIES\n"})
    author.land()
    (id,) = author.state().keys() - approved
    author.change(id, "is 3", "is 3, for reads only")
    author.land()
    assert author.state()[id] == ("RETRIES is 3, for reads only", "note", "active", True, "fresh")
    author.memories.edit(id, "RETRIES is 3 at most")
    assert author.sync().files == [".gitmem/retries.txt"]


def test_a_purged_memory_is_not_adopted_and_sync_deletes_its_file(author, approved):
    _, vpn = approved
    assert "`git mem sync` takes" in author.mem("purge", vpn, "--yes").stdout
    assert vpn not in author.state() and f"purged memory {vpn[:8]}" in author.problems()
    assert [(entry.id, entry.text) for entry in author.sync().removed] == [(vpn, "")]
    author.land()
    assert vpn not in author.files() and not author.problems()


def test_two_hundred_memories_add_under_600_bytes_to_agents_md(author):
    author.write({"AGENTS.md": "# Notes\r\n", "CLAUDE.md": "Be brief.\n"})
    save(workspace(author.memories), [Draft(f"Fact number {number}") for number in range(200)])
    author.sync(folder=True)
    assert len(author.files()) == 200 and author.read("CLAUDE.md").endswith("@AGENTS.md\n")
    assert author.read().startswith("# Notes\r\n") and len(author.read().encode()) - len("# Notes\r\n") < 600
    assert author.sync().files == []


def test_agents_md_holds_the_pinned_memories_that_hold(author, approved):
    timeout, vpn = approved
    decisions.pin(workspace(author.memories), approved)
    assert "pinned memories in AGENTS.md" in author.hook()
    assert author.listed() == {timeout, vpn} and "Pinned: yes" in author.read(author.files()[vpn])
    author.land()
    author.commit_with_hook({"config.py": "TIMEOUT = 5\n"})
    assert author.listed() == {vpn} and not author.git("status", "--porcelain")
    author.retype("the VPN", "no VPN")
    assert 'edited to "Deploys need no VPN"' in synced(author.sync())
    assert "need the VPN" in author.read()


@pytest.mark.parametrize("case", ["ignored", "generated", "none", "docs/AI.md"])
def test_review_works_without_agents_md(author, case):
    before = "<!-- Generated by ruler. Do not edit. -->\n" if case == "generated" else "# Notes\n"
    author.write({"AGENTS.md": before, ".gitignore": "AGENTS.md" if case == "ignored" else ""})
    if case in ("none", "docs/AI.md"):
        author.git("config", "gitmem.agentsFile", case)
    id = author.remember("Deploys need the VPN")
    author.sync(folder=True)
    author.land()
    assert author.show(id).approved and author.read() == before and not author.problems()
    assert (author.root / "docs/AI.md").exists() == (case == "docs/AI.md")


def test_an_ignored_folder_is_refused(author):
    author.write({".gitignore": "*.txt\n"})
    with pytest.raises(InputError, match="git ignores"):
        author.sync(folder=True)


def test_the_hook_stages_the_folder_and_says_how_to_commit_only_a_memory(author):
    author.commit({"AGENTS.md": "# Notes\n"})
    first = author.remember("Deploys need the VPN")
    author.sync(folder=True)
    author.git("add", "-u")
    author.hook()
    author.git("commit", "-qm", "Start review")
    assert first in author.git("ls-files") and not author.git("status", "--porcelain")
    author.remember("Builds use Bazel")
    assert "run `git add .gitmem` and commit again" in author.hook()
    author.remember("Logs go to stderr")
    assert "run `git add .gitmem` before you commit" in synced(author.sync())


@pytest.mark.parametrize("layout", ["list"])
def test_moving_a_list_is_one_commit_that_keeps_every_id_and_approval(author, approved):
    author.retype("budget=12000", "budget=60")
    author.write({"AGENTS.md": f"Above\n\n{author.read()}\nBelow\n"})
    author.add_line("- Typed by hand (pitfall; `config.py::RETRIES`)")
    decisions.pin(workspace(author.memories), approved[1:])
    author.sync(all=True)
    author.land()
    before, events = author.state(), author.events()
    assert "must upgrade" in synced(author.sync(folder=True))
    author.land()
    assert (author.state(), author.events(), author.files().keys()) == (before, events, before.keys())
    assert author.listed() == {approved[1]} and not (author.root / "AGENTS.more.md").exists()
    assert author.read().startswith("Above\n\n<!-- gitmem:folder") and author.read().endswith(
        "-->\n\nBelow\n"
    )
    assert not author.problems()


@pytest.mark.parametrize("layout", ["list"])
def test_sync_resolves_the_conflict_of_an_open_branch_that_still_has_the_list(author, approved):
    timeout, vpn = approved
    author.branch()
    added = author.remember("Builds use Bazel")
    author.memories.edit(timeout, "TIMEOUT is half a minute")
    author.memories.forget(vpn)
    author.sync()
    author.commit({"AGENTS.md": "From the branch\n\n" + author.read()})
    author.git("switch", "-q", "main")
    author.sync(folder=True)
    author.land()
    author.git("switch", "-q", "feature")
    assert subprocess.run(["git", "merge", "main"], cwd=author.root, capture_output=True).returncode
    assert author.sync().repaired
    assert author.read().startswith("From the branch\n\n<!-- gitmem:folder") and not author.listed()
    author.merge()
    assert {id: state[0] for id, state in author.state().items() if state[3]} == {
        timeout: "TIMEOUT is half a minute",
        added: "Builds use Bazel",
    }


def test_a_list_that_an_old_clone_brings_back_is_moved_too(author, approved):
    lines = f"- [{approved[1]}] Deploys need nothing (note)\n- Builds use Bazel\n"
    author.write({"AGENTS.md": f"{author.read()}\n<!-- gitmem:begin -->\n{lines}<!-- gitmem:end -->\n"})
    author.land()
    assert "only .gitmem/ counts" in author.problems() and len(author.state()) == 2
    author.sync()
    author.land()
    assert sorted(state[0] for state in author.state().values() if state[3]) == [
        "Builds use Bazel",
        "Deploys need the VPN",
        "TIMEOUT is 30 seconds",
    ]
    assert "gitmem:begin" not in author.read() and not author.problems()
