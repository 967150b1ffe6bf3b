"""Where a memory applies, at which action it speaks, and until when."""

import json

import pytest

from gitmem import GitmemError
from gitmem.core.batch import parse_batch
from gitmem.sharing.moving import move
from gitmem.upkeep.topics import label
from gitmem.util.globs import matches
from support import Project, workspace

LABELS = {
    "kind": "rule",
    "globs": ("src/**/*.{ts,tsx}",),
    "on_command": ("git push --force",),
    "on_code": ("fetch(url, {", "utcnow("),
    "until": "2999-03-05",
}


def labels_of(memory):
    return {name: getattr(memory, name) for name in LABELS}


def test_python_a_batch_a_successor_and_a_move_keep_them(memories):
    first = memories.remember("Never force a push", **LABELS).memory
    (batched,) = memories.remember_batch(parse_batch(json.dumps({"text": "Use UTC", **LABELS})))
    successor = memories.remember("Never force a push to main", replaces=first.id).memory
    ((_, moved),) = move(workspace(memories), [batched.id], "private")
    assert [labels_of(memory) for memory in (first, batched, successor, moved)] == [LABELS] * 4


def test_label_replaces_and_clears_them(memories):
    id = memories.remember("Never force a push", on_command="git push -f").memory.id
    assert labels_of(label(workspace(memories), [id], **LABELS)[0]) == LABELS
    (memory,) = label(workspace(memories), [id], on_code=[""], until="")
    assert labels_of(memory) == LABELS | {"on_code": (), "until": None}


@pytest.mark.parametrize(("format", "name"), [("json", "out.json"), ("markdown", "vault")])
def test_the_command_gives_them_and_an_export_keeps_them(project, tmp_path, format, name):
    flags = ["--glob", *LABELS["globs"], "--on-command", *LABELS["on_command"], "--until", LABELS["until"]]
    guards = [word for guard in LABELS["on_code"] for word in ("--on-code", guard)]
    project.mem("remember", "Never force a push", "--kind", "rule", *flags, *guards)
    project.mem("export", "--format", format, "-o", tmp_path / name)
    other = Project.create(tmp_path / "other")
    other.mem("import", tmp_path / name, "--yes")
    assert [labels_of(memory) for memory in other.open().list()] == [LABELS]


def test_the_tools_give_and_clear_them(project, memories):
    with project.mcp("--tools", "upkeep") as client:
        client.call("remember", text="Never force a push", **LABELS)
        (memory,) = memories.list()
        client.call("label", ids=[memory.id], on_code=[])
    assert [labels_of(memory), labels_of(memories.list()[0])] == [LABELS, LABELS | {"on_code": ()}]


def test_a_date_is_read_as_elsewhere(memories):
    assert memories.remember("Pin urllib3", until="5 March 2999").memory.until == "2999-03-05"
    with pytest.raises(GitmemError, match="ambiguous"):
        memories.remember("Pin requests", until="03/05/2999")


@pytest.mark.parametrize(
    ("link", "glob"),
    [
        ("tests/", "tests/**"),
        ("./tests", "tests/**"),
        ("tests/**", "tests/**"),
        ("*.py", "*.py"),
        ("app/[id]/", "app/[id]/**"),
    ],
)
def test_a_folder_or_a_pattern_becomes_a_glob(project, memories, link, glob):
    project.commit({"tests/test_a.py": "a = 1\n", "app/[id]/page.tsx": "let a = 1\n"})
    memory = memories.remember("Keep it short", files=[link, "app/[id]/page.tsx"]).memory
    assert (memory.globs, memory.paths_now) == ((glob,), ["app/[id]/page.tsx"])


def test_brackets_are_part_of_a_name(memories):
    assert matches("app/[id]/**", "app/[id]/page.tsx")
    assert not matches("app/[id]/**", "app/i/page.tsx")
    assert matches("*.[ch]", "src/main.c") and matches("[Bb]in/v[0-9]", "Bin/v2")
    with pytest.raises(GitmemError, match="no file"):
        memories.remember("Keep it short", files=["app/[slug]/page.tsx"])
