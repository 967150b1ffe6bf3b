import re

import pytest

from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import
from gitmem.notes.sources import Sources
from gitmem.util.errors import InputError
from support import workspace

RULES = "# AGENTS.md\n\n## Limits\n- The TIMEOUT in `config.py` is 30 seconds.\n- Deploys need the VPN.\n"
TOKEN = "ghp_" + "Zx9Kq2Lm7Vb4Nc8Rt1Yw6Hs3Jd5Fg0PaUeXo"


def run(memories, *paths, **options):
    return apply_import(workspace(memories), plan_import(workspace(memories), paths, **options))


def test_a_fact_is_linked_to_the_file_it_names(project, memories):
    project.commit({"AGENTS.md": RULES})
    timeout, vpn = run(memories)
    assert (timeout.scope, timeout.freshness, vpn.freshness) == ("team", "fresh", "fresh")
    project.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    assert [memory.id for memory in memories.check()] == [timeout.id]


def test_notes_are_found_and_untracked_ones_stay_private(project, memories, scratch_home):
    tracked = ["GEMINI.md", "web/AGENTS.md", ".cursor/rules/a.mdc", ".github/instructions/b.instructions.md"]
    project.commit({name: f"A rule from {n}.\n" for n, name in enumerate(tracked)})
    project.commit(
        {".gitignore": "CLAUDE.local.md\n", "README.md": "No rule.", "vendor/x/AGENTS.md": "Theirs."}
    )
    project.write({"CLAUDE.local.md": "My sandbox is on port 81.\n"})
    auto = scratch_home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root)) / "memory"
    auto.mkdir(parents=True)
    (auto / "MEMORY.md").write_text("- [Port](port.md) — which port\n")
    (auto / "port.md").write_text(f"---\ntype: project\n---\nThe port is not in {project.root}/config.py.\n")
    assert len(Sources(workspace(memories)).found()) == 7
    saved = run(memories)
    assert sorted(memory.scope for memory in saved) == ["private"] * 2 + ["team"] * 4
    assert [memory.globs for memory in saved if memory.globs] == [("web/**",)]
    assert [link.path for memory in saved for link in memory.links if not link.is_note] == ["config.py"]


def test_a_second_run_brings_back_nothing_edited_or_forgotten(project, memories):
    project.commit({"AGENTS.md": RULES, "CLAUDE.md": RULES.replace("AGENTS", "CLAUDE")})
    timeout, vpn = run(memories)
    memories.edit(timeout.id, "TIMEOUT is half a minute.")
    memories.forget(vpn.id)
    tip = project.git("rev-parse", "refs/gitmem/memory")
    assert run(memories) == []
    assert project.git("rev-parse", "refs/gitmem/memory") == tip


def test_two_clones_give_a_fact_the_same_id(project, memories, tmp_path):
    project.commit({"AGENTS.md": RULES})
    other = project.clone(tmp_path / "other", name="Reviewer").open()
    assert [memory.id for memory in run(memories)] == [memory.id for memory in run(other)]


def test_crlf_and_a_bom_change_nothing(project, memories):
    note = "---\nglobs: *.py\n---\n" + RULES
    project.write({"a/rules.md": note, "b/rules.md": "\ufeff" + note.replace("\n", "\r\n")})
    clean, saved = ([entry.item for entry in plan_import(workspace(memories), [name]).new] for name in "ab")
    assert clean == saved != []


def test_our_own_section_is_skipped(project, memories):
    section = "<!-- gitmem:begin -->\n- A line of ours.\n<!-- gitmem:end -->\n"
    project.commit({"AGENTS.md": f"Before the section.\n\n{section}\nAfter the section.\n"})
    plan = plan_import(workspace(memories))
    assert [(e.text, e.item.line) for e in plan.new] == [
        ("Before the section.", 1),
        ("After the section.", 7),
    ]
    assert [skipped.place for skipped in plan.skipped] == ["AGENTS.md:3"]


def test_a_secret_is_skipped_and_never_shown(project):
    project.commit({"AGENTS.md": f"{RULES}- The CI token is {TOKEN}\n\n## Login\nUse {TOKEN} to log in.\n"})
    result = project.json("import", "--yes")
    assert len(result["memories"]) == 2
    assert [(skipped["line"], "secret" in skipped["reason"]) for skipped in result["skipped"]] == [
        (6, True),
        (9, True),
    ]
    assert TOKEN not in str(result)


def test_includes_and_symlinks_never_share_a_file_from_outside(project, memories, tmp_path):
    (tmp_path / "diary.md").write_text("Something personal, kept outside.\n")
    (project.root / "GEMINI.md").symlink_to(tmp_path / "diary.md")
    project.commit({"CLAUDE.md": "@docs/git.md\n\n@../diary.md\n", "docs/git.md": "Squash each branch.\n"})
    assert [memory.text for memory in run(memories, "CLAUDE.md")] == ["git: Squash each branch."]
    assert [memory.scope for memory in run(memories, "GEMINI.md")] == ["private"]


def test_only_the_chosen_entries_are_saved(project, memories):
    project.commit({"AGENTS.md": RULES})
    chosen = plan_import(workspace(memories)).new[1]
    assert memories.list() == []
    apply_import(workspace(memories), plan_import(workspace(memories)), only=[chosen.id])
    assert [memory.id for memory in memories.list()] == [chosen.id]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.md", b"\x89PNG\0\0", "binary"),
        ("bad.md", "Café rules".encode("latin-1"), "not UTF-8"),
        ("bad.md", b"x" * (4 * 2**20 + 1), "too large"),
        ("bad.md", b"---\ntags: [a\n---\nText\n", "front matter"),
        ("bad.json", b'{"format": "gitmem-ex', "not valid JSON"),
        ("bad.json", b"[1]", "not an export"),
        ("bad.json", b'{"format": "mnemolith-export", "format_version": 1, "projects": 3}', "damaged"),
        ("bad.db", b"SQLite format 3\0" + b"x" * 200, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(project, memories, name, content, cause):
    project.write({name: content, "good.md": "Deploys need the VPN.\n"})
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        plan_import(workspace(memories), [name])
    plan = plan_import(workspace(memories), [name, "good.md"])
    assert len(plan.new) == 1
    assert [(skipped.source, cause in skipped.reason) for skipped in plan.skipped] == [(name, True)]


def test_the_command_previews_and_never_saves_without_consent(project):
    assert "Found no" in project.mem("import").stdout
    project.commit({"AGENTS.md": RULES})
    assert "Deploys need the VPN." in project.mem("import", "--dry-run").stdout
    assert "--yes" in project.mem("import", code=2).stderr
    assert project.open().list() == []
    assert "Imported 2 private memories" in project.mem("import", "--yes", "--scope", "private").stdout
