"""An imported memory rests on its paragraph, and importing again follows the note."""

import pytest

from gitmem.core import changes
from gitmem.core.writing import writing
from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import
from gitmem.util.errors import InputError
from support import workspace

VPN = "- Deploys need the VPN, which is _only_ open on weekdays, so plan a release with care.\n"
SEED = "To reset the data, run:\n\n```sh\nmake seed\n```\n"
RULES = f"# Shop\n\n## Rules\n\n{VPN}- Keep commits small.\n\n## Data\n\n{SEED}"


def run(memories, *paths):
    return apply_import(workspace(memories), plan_import(workspace(memories), paths))


def freshness(memories, saved):
    return [memories.show(memory.id)[0].freshness for memory in saved]


def served(memories):
    return sorted(memory.text for memory in memories.list() if not memory.withheld)


@pytest.fixture
def saved(project, memories):
    project.commit({"AGENTS.md": RULES})
    return run(memories)


def test_rewrapping_or_moving_a_paragraph_keeps_it_fresh(project, memories, saved):
    rewrapped = VPN.replace("- ", "* ").replace(" open", "\n  open").replace("_only_", "*only*")
    for files in (
        {"AGENTS.md": "\ufeff" + RULES.replace(VPN, rewrapped).replace("\n", "\r\n")},
        {"AGENTS.md": RULES.replace(VPN, "- A new rule comes first.\n") + f"\n## Other\n\n{VPN}"},
        {"AGENTS.md": RULES.replace(VPN, ""), "CLAUDE.md": VPN.removeprefix("- ")},
    ):
        project.commit(files)
        assert freshness(memories, saved) == ["fresh"] * 3


def test_any_change_of_words_withholds_that_rule_alone(project, memories, saved):
    for text, changed in (
        (RULES.replace("with care", "with haste"), 0),
        (RULES.replace(VPN, ""), 0),
        (RULES.replace(VPN, f"{VPN}  Except for hotfixes.\n"), 0),
        (RULES.replace(VPN, f"{VPN}  - except for hotfixes\n"), 0),
        (RULES.replace(VPN, "") + f"\n## Don't\n\n{VPN}", 0),
        (RULES.replace("make seed", "make fill") + "\nOnce, it was:\n\n```sh\nmake seed\n```\n", 2),
    ):
        project.commit({"AGENTS.md": text})
        assert freshness(memories, saved) == ["stale" if n == changed else "fresh" for n in range(3)]


def test_importing_again_revises_under_the_same_id(project, memories, saved):
    reworded = RULES.replace("weekdays", "Mondays").replace(SEED, "Ask an admin for a fresh copy.\n")
    project.commit({"AGENTS.md": reworded})
    assert [memory.id for memory in run(memories)] == [saved[0].id, saved[2].id]
    assert freshness(memories, saved) == ["fresh"] * 3
    assert len(memories.list(all=True)) == 3
    assert run(memories) == []
    project.git("checkout", "-q", "HEAD~")
    assert served(memories) == sorted(memory.text for memory in saved)
    assert run(memories) == []


def test_a_rule_that_is_reworded_on_its_way_to_another_note_keeps_its_id(project, memories, saved):
    project.commit({"AGENTS.md": "@CLAUDE.md\n", "CLAUDE.md": RULES.replace("weekdays", "Mondays")})
    assert [memory.id for memory in run(memories)] == [saved[0].id]
    assert [memory.links[0].path for memory in memories.list()] == ["CLAUDE.md"] * 3


def test_a_new_heading_and_an_old_wording_make_no_copy(project, memories, saved):
    for text in (RULES.replace("## Rules", "## Habits"), RULES):
        project.commit({"AGENTS.md": text})
        assert [memory.id for memory in run(memories)] == [memory.id for memory in saved[:2]]
    assert served(memories) == sorted(memory.text for memory in saved)


def test_two_paragraphs_that_become_one_leave_one_memory(project, memories):
    first, second = "The cache is keyed by tenant.\n", "Admin pages are never cached at all.\n"
    project.commit({"AGENTS.md": f"{first}\nDeploys need the VPN.\n\nThis one is a remark.\n\n{second}"})
    run(memories)
    project.commit({"AGENTS.md": f"{first}\nBut mind the following:\n\n{second}"})
    run(memories)
    assert served(memories) == [f"{first}But mind the following:\n{second}".strip()]


def test_confirming_after_a_deletion_lets_it_stand_alone(project, memories, saved):
    project.commit({"AGENTS.md": RULES.replace(VPN, "")})
    assert [view.memory.id for view in plan_import(workspace(memories)).gone] == [saved[0].id]
    memories.confirm(saved[0].id)
    project.commit({"AGENTS.md": None})
    assert freshness(memories, saved) == ["unlinked", "stale", "stale"]


def test_confirming_its_code_keeps_the_tie_and_an_edit_ends_it(project, memories):
    project.commit({"AGENTS.md": "The TIMEOUT in `config.py` is 30 seconds.\n"})
    (memory,) = run(memories)
    project.commit({"config.py": "TIMEOUT = 15 * 2\n", "AGENTS.md": "Hello there, agent.\n\n" + memory.text})
    memories.confirm(memory.id)
    assert [link.is_note for link in memories.show(memory.id)[0].links] == [False, True]
    assert [link.path for link in memories.edit(memory.id, "TIMEOUT is half a minute.").links] == [
        "config.py"
    ]


def test_an_earlier_import_gains_the_tie_or_the_new_wording(project, memories):
    texts = ("Deploys need the VPN.", "Keep all commits small.", "Its paragraph was deleted on purpose.")
    with writing(workspace(memories), "team") as writer:
        ids = [writer.create({"text": text, "source": "AGENTS.md:1"}).memory for text in texts]
    project.commit({"AGENTS.md": "- Deploys need the VPN.\n- Keep all commits tiny.\n- Use tabs here.\n"})
    assert [memory.id == ids[1] for memory in run(memories)] == [True, False]
    project.commit({"AGENTS.md": "Nothing is left.\n"})
    assert [memories.show(id)[0].freshness for id in ids] == ["stale", "stale", "unlinked"]


def test_a_rule_of_two_folders_applies_to_both(project, memories):
    rule = "Use pnpm, never npm.\n"
    project.commit({"api/AGENTS.md": rule, "web/AGENTS.md": rule, "cli/AGENTS.md": rule})
    (memory,) = run(memories, "api", "web")
    assert memory.globs == ("api/**", "web/**")
    assert run(memories, "cli") == []
    assert set(memories.show(memory.id)[0].globs) == {"api/**", "web/**", "cli/**"}
    project.commit({"api/AGENTS.md": "Use yarn, never npm.\n"})
    assert freshness(memories, [memory]) == ["stale"]
    run(memories)
    assert {(m.text, m.globs, m.freshness) for m in memories.list()} == {
        (rule.strip(), ("cli/**", "web/**"), "fresh"),
        ("Use yarn, never npm.", ("api/**",), "fresh"),
    }
    project.commit({"AGENTS.md": rule})
    run(memories)
    assert memories.show(memory.id)[0].globs == ()


def test_a_note_that_gets_committed_is_kept_once(project, memories):
    project.write({"AGENTS.md": RULES})
    assert {memory.scope for memory in run(memories)} == {"private"}
    project.commit({"AGENTS.md": RULES.replace("weekdays", "Mondays")})
    run(memories)
    assert [memory.scope for memory in memories.list()] == ["team"] * 3


def test_a_decision_that_is_superseded_later_is_withheld(project, memories):
    record = "# Use Redis\n\nStatus: {}\n\n## Decision\n\nWe keep sessions in Redis.\n"
    project.commit({"adr/3.md": record.format("accepted")})
    saved = run(memories, "adr")
    project.commit({"adr/3.md": record.format("superseded by 4")})
    assert set(freshness(memories, saved)) == {"stale"}
    run(memories, "adr")
    assert memories.list() == []


def test_a_note_that_changes_after_the_preview_is_refused(project, memories):
    project.commit({"AGENTS.md": RULES})
    plan = plan_import(workspace(memories))
    project.write({"AGENTS.md": "Other words now.\n"})
    with pytest.raises(InputError, match="changed after the preview"):
        apply_import(workspace(memories), plan)


@pytest.mark.parametrize(("tool", "returns"), [("cli", False), ("dashboard", True)])
def test_the_reason_undone_counts_only_as_the_first_dashboard_stored_it(project, memories, tool, returns):
    project.commit({"CLAUDE.md": VPN})
    (saved,) = run(memories)

    project.open(tool=tool).forget(saved.id, reason="undone")

    assert bool(run(memories)) == returns


def test_a_memory_whose_saving_was_undone_is_imported_again(project, memories):
    project.commit({"CLAUDE.md": VPN})
    (saved,) = run(memories)

    changes.change(workspace(memories), [saved.id], lambda w, view: changes.undo_saving(w, view.record))

    assert [memory.text for memory in run(memories)] == [saved.text]


def test_a_private_copy_goes_exactly_when_the_team_gets_its_text(project, memories):
    project.write({"CLAUDE.md": f"{VPN}- Keep commits small.\n"})
    run(memories)
    project.commit()
    plan = plan_import(workspace(memories))

    apply_import(workspace(memories), plan, only=[plan.new[0].id])

    assert sorted((m.text[:4], m.scope) for m in memories.list()) == [("Depl", "team"), ("Keep", "private")]
