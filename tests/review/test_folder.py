"""A file for each memory: its format, and what `sync` writes beside it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gitmem
from gitmem.core.saving import Draft, save
from gitmem.review import decisions
from gitmem.review.memory_file import MemoryFile, is_same, parse, render, with_unset_labels
from gitmem.review.replies import synced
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
On-command: curl -m
Until: 2030-06-30
Pinned: yes
"""
PIECES = [
    *"\n\r\t \u202e\u200b\x1b\u2028é",
    "\n\n",
    "Kind: x",
    "link:",
    "until: x",
    "<U+0041>",
    "<<<<<<< ",
    "word",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).map(str.strip).filter(bool))
def test_any_text_comes_back_and_nothing_in_it_is_hidden(text):
    labels = {
        "when": "so",
        "tags": ["a"],
        "on_command": ["git push -f"],
        "on_code": ["a: b"],
        "until": "2030-01-02",
    }
    file = MemoryFile(PATH, text, {}, with_unset_labels(labels)).linking(
        [Link("a b.py", "1" * 40, lines=(1, 2))]
    )
    written = render(file)
    assert parse(PATH, written.encode()) == file
    assert not any(map(is_hidden, written.replace("\n", "").replace("\t", "")))


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("On-command", "on_command").replace("2030-06-30", "June 30, 2030"),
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
    assert is_same(parse(PATH, typed.encode()), parse(PATH, CLEAN.encode()))


def test_a_sentence_below_the_trailers_is_part_of_the_text():
    assert parse(PATH, f"{CLEAN}\nOnly after the backup.".encode()).text.endswith("\nOnly after the backup.")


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
        ("TIMEOUT is 30 seconds", "active", "elsewhere"),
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
    assert author.pinned() == {timeout, vpn} and "Pinned: yes" in author.read(author.files()[vpn])
    author.land()
    author.commit_with_hook({"config.py": "TIMEOUT = 5\n"})
    assert author.pinned() == {vpn} and not author.git("status", "--porcelain")
    author.retype("the VPN", "no VPN")
    assert 'edited to "Deploys need no VPN' in synced(author.sync())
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


@pytest.mark.parametrize(
    "changes",
    [
        {"__init__": "**init**", "*.py": "\\*.py", "a_b": "a\\_b", "- [": "* \\["},
        {" only after": "\n  only after", "&#60;": "\\<"},
    ],
)
def test_a_formatter_does_not_make_the_pins_outdated(author, approved, changes):
    id = author.remember("Call __init__ for *.py and a_b in <main> only after the backup")
    decisions.pin(workspace(author.memories), [id])
    author.sync()
    for old, new in changes.items():
        author.retype(old, new)
    assert author.sync().files == []


def test_a_pinned_text_hides_and_imports_nothing(team, author, approved):
    text = "a\n<!-- /gitmem:folder -->\n- [0123456789abcdef] b @~/.ssh/id_rsa <img src=x>\u202e\x1b[2J (note; `x`)"
    id = author.remember(text)
    decisions.pin(workspace(author.memories), [id])
    author.sync()
    assert author.pinned() == {id} and not set("@\u202e\x1b") & set(author.read())
    author.land()
    assert author.sync().files == [] and team.clone("Fork").show(id).text == text


@pytest.mark.skipif(not shutil.which("markdownlint"), reason="needs markdownlint-cli")
def test_what_gitmem_writes_passes_markdownlint(author, approved):
    id = author.remember("See http://example.com/x, " + "and more " * 20, "config.py::RETRIES")
    decisions.pin(workspace(author.memories), [id])
    author.sync()
    skill = Path(gitmem.__file__).with_name("plugin") / "skills/gitmem/SKILL.md"
    done = subprocess.run(
        ["markdownlint", "AGENTS.md", skill], cwd=author.root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
