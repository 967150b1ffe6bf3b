import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem.markdown import cutting
from gitmem.markdown.note import Note
from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import
from gitmem.notes.moving_out import apply_moves, plan_moves
from gitmem.util.errors import InputError
from support import workspace

GENERAL = "# Shop\n\n## Style\n\n- Keep commits small.\n- Run `scripts/check.sh` before each commit.\n"
NARROW = """- Components in `web/ui/` take no state.

## Limits

In production:

- The TIMEOUT in `config.py` is 30 seconds.

### Billing

Refunds round half to even.

---

"""
END = "## Tone\n\n<!-- ask before changing -->\nWrite short messages.\n"
RULES = GENERAL + NARROW + END


def move(memories, *paths, **options):
    plan = plan_import(workspace(memories), paths, **options)
    moves = plan_moves(workspace(memories), plan)
    apply_import(workspace(memories), plan)
    apply_moves(workspace(memories), moves)


@pytest.fixture
def shop(project):
    project.commit({"AGENTS.md": RULES, "web/ui/button.js": "", "billing/refunds.py": ""})
    return project


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_narrow_rules_leave_the_file_and_stay_served(shop, memories, start, line_end):
    head = shop.commit({"AGENTS.md": start + RULES.replace("\n", line_end)})
    move(memories)
    left = start + f"{GENERAL}\n{END}".replace("\n", line_end)
    assert (shop.root / "AGENTS.md").read_bytes() == left.encode()
    assert (shop.git("rev-parse", "HEAD"), shop.git("status", "--short")) == (head, "M AGENTS.md")
    shop.commit()
    found = memories.list()
    assert [memory.withheld for memory in found] == [False] * 6
    assert sum(link.is_note for memory in found for link in memory.links) == 3
    assert [memory.globs for memory in found if memory.globs] == [("web/ui/**",)]
    assert plan_import(workspace(memories)).new == []
    shop.git("checkout", "-q", head)
    assert all(memory.links[-1].is_note for memory in memories.list())


@pytest.mark.parametrize(
    "rules",
    [
        "# Billing\n\nKeep changes small.\n\n## Working on Billing\n\nAdd a test for each change of logic.\n",
        "## Checks\n\n- Run the tests with `scripts/test.sh`.\n",
        "## Useful commands\n\n- `scripts/test.sh` checks everything.\n",
    ],
)
def test_the_projects_name_and_everyday_commands_make_no_rule_narrow(project, memories, rules):
    project.commit({"AGENTS.md": rules, "billing/refunds.py": "", "scripts/test.sh": "pytest\n"})
    move(memories)
    assert (project.root / "AGENTS.md").read_text() == rules


def test_steps_under_a_heading_have_more_than_the_heading_as_their_title(project, memories):
    project.commit({"AGENTS.md": "## Releasing\n\n1. Tag it.\n2. Push the tag.\n"})
    move(memories)
    assert [memory.title for memory in memories.list()] == ["Releasing: 1. Tag it. 2. Push the tag."]


def test_what_no_memory_would_serve_stays_in_the_file(shop, memories):
    saved = apply_import(workspace(memories), plan_import(workspace(memories)))
    memories.forget(saved[2].id)
    shop.commit({"config.py": "TIMEOUT = 60\n"})
    move(memories)
    left = (shop.root / "AGENTS.md").read_text()
    assert ("take no state" in left, "TIMEOUT" in left, "Refunds" in left) == (True, True, False)


def test_only_committed_notes_of_the_team_are_moved(shop, memories):
    with pytest.raises(InputError, match="team would lose"):
        move(memories, scope="private")
    shop.write({"CLAUDE.md": NARROW})
    with pytest.raises(InputError, match="only notes that are committed"):
        move(memories, "CLAUDE.md")
    shop.write({"AGENTS.md": RULES + "More.\n"})
    with pytest.raises(InputError, match=r"AGENTS\.md has uncommitted changes"):
        move(memories)
    assert memories.list() == []


def test_the_command_previews_the_file_and_the_saving(shop):
    preview = shop.mem("import", "--move", "--dry-run").stdout
    assert "-Refunds round half to even." in preview
    assert re.search(r"3 items out, 3 left\. From \d+ to \d+ tokens", preview)
    assert (shop.root / "AGENTS.md").read_text() == RULES
    (moved,) = shop.json("import", "--move", "--all", "--yes")["moves"]
    assert moved["after"] == (shop.root / "AGENTS.md").read_text() == "<!-- ask before changing -->\n"


def test_a_checklist_moves_whole_or_not_at_all():
    note = Note("AGENTS.md", "- [ ] Register it in `a/b.py` first.\n- [ ] Write a test for it.\n")
    assert cutting.removable(note, note.facts[:1], note.facts) == set()
    assert len(cutting.removable(note, note.facts, note.facts)) == 2


OPENINGS = ["", "", "- ", "- ", "  - ", "1. ", "## ", "### ", "> ", "This ", "| "]
ENDINGS = ["", ":", ".", ".\n", " is so.\n", "\n```", "\n|---|", " long" * 300, "\n<tag>", "\n<!-- hm -->"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(ENDINGS), st.booleans()), max_size=10))
def test_every_word_is_moved_or_stays(shapes):
    text = "\n".join(f"{start}word{n}x{end}" for n, (start, end, _) in enumerate(shapes))
    note = Note("AGENTS.md", text)
    wanted = [fact for fact, (*_, is_wanted) in zip(note.facts, shapes, strict=False) if is_wanted]
    leaving = cutting.removable(note, wanted, note.facts)
    after = cutting.without(text, note, leaving)
    words, moved = set(re.findall(r"word\d+x", text)), " ".join(fact.text for fact in leaving)
    assert [word for word in words if word not in after + moved] == []
    assert after.count("<!-- hm -->") == text.count("<!-- hm -->") or "<!-- hm -->" in moved
    staying = " ".join(fact.body for fact in note.facts if fact not in leaving)
    assert [word for word in words if word in staying and word not in after] == []
