import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gitmem.markdown import frontmatter
from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import
from gitmem.notes.json_export import export_json
from gitmem.notes.vault import export_vault, read, render
from support import workspace


@pytest.fixture
def filled(memories):
    timeout = memories.remember(
        "TIMEOUT is 30.", files=["config.py"], kind="interface", tags=["net"], when="a call hangs"
    ).memory
    memories.edit(timeout.id, "TIMEOUT is 30 seconds.")
    old = memories.remember("Orders are in Postgres.").memory
    memories.remember("Orders are in MySQL.", replaces=old.id)
    memories.remember("My <b>sandbox</b> is [[here]].\n---\nReally.", scope="private")
    return memories


def histories(memories):
    return sorted(
        (m["id"], m["scope"], m["state"], m["events"]) for m in export_json(workspace(memories))["memories"]
    )


def test_json_imports_back_whole(project, filled, tmp_path):
    filled.remember("Prefers short subjects.", scope="user")
    (file := tmp_path / "all.json").write_text(project.mem("export").stdout)
    other = project.clone(tmp_path / "other", name="Reviewer")
    other.git("config", "gitmem.userStore", str(tmp_path / "user.git"))
    assert len(other.json("import", file, "--yes")["memories"]) == 5
    assert histories(other.open()) == histories(filled)
    assert plan_import(workspace(other.open()), [file]).new == []


def test_a_newer_export_adds_only_the_missing_history(project, filled, tmp_path):
    other, file = project.clone(tmp_path / "other").open(), tmp_path / "all.json"
    for expected in (4, 1):
        file.write_text(json.dumps(export_json(workspace(filled))))
        assert len(apply_import(workspace(other), plan_import(workspace(other), [file]))) == expected
        assert histories(other) == histories(filled)
        filled.forget(filled.list()[0].id)


def test_damaged_memories_and_private_history_are_held_back(project, filled, tmp_path):
    document = export_json(workspace(filled))
    document["memories"][1]["events"][0]["clock"] = "soon"
    document["memories"][2]["text"] = "Changed in the file."
    (file := tmp_path / "all.json").write_text(json.dumps(document))
    plan = plan_import(workspace(project.clone(tmp_path / "other").open()), [file], scope="team")
    assert [entry.text for entry in plan.new] == ["TIMEOUT is 30 seconds."]
    assert len(plan.skipped) == 3


def test_the_vault_has_front_matter_and_links_that_resolve(project, filled, tmp_path):
    assert project.json("export", "--format", "markdown", "-o", tmp_path / "vault")["memories"] == 4
    notes = {path.stem: path.read_text() for path in (tmp_path / "vault").rglob("*.md")}
    (timeout,) = (text for name, text in notes.items() if name.startswith("timeout"))
    front = yaml.safe_load(timeout.split("---\n")[1])
    assert (front["kind"], front["tags"], front["files"]) == ("interface", ["net"], ["config.py"])
    assert any("Replaced by [[orders-are-in-mysql" in text for text in notes.values())
    assert {name for text in notes.values() for name in re.findall(r"\[\[([^]|]+)\|", text)} == set(notes) - {
        "Memories"
    }
    plan = plan_import(workspace(filled), [tmp_path / "vault"])
    assert (len(plan.entries), plan.new) == (4, [])


def test_a_second_export_updates_its_own_notes_only(filled, tmp_path):
    export_vault(workspace(filled), vault := tmp_path / "vault")
    (changed,) = vault.glob("memories/timeout*")
    changed.write_text("My own words.")
    (vault / "memories/mine.md").write_text("Mine.")
    assert export_vault(workspace(filled), vault, scope="team").kept == [f"memories/{changed.name}"]
    assert (changed.read_text(), (vault / "memories/mine.md").read_text()) == ("My own words.", "Mine.")
    assert list(vault.glob("memories/my-*")) == []


PIECES = [
    "a",
    " ",
    "\n",
    "`",
    "```",
    "\\",
    "<b>",
    "![x](y)",
    "[[z]]",
    "---",
    "# ",
    "<!-- links -->",
    "<",
    "|",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: "".join(pieces).strip()).filter(bool))
def test_text_is_inert_in_a_vault_and_reads_back(text):
    front, body = frontmatter.separate(render({"id": "0" * 16, "state": "active"}, text, []))
    assert read(front, body)[0].text == text
    html = MarkdownIt().render(body)
    assert not re.search("<b>|<img|<a ", html)
    assert html.endswith("<!-- links -->\n")
    assert html.count("<!--") == 1
