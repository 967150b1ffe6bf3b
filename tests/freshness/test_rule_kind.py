"""A rule outlasts its code, and a change that alters that code is told the rule."""

import pytest

from gitmem.core.comparing import effects_of_range, effects_of_staging
from gitmem.upkeep.settling import cases
from gitmem.upkeep.settling.answers import read_answer, settle
from gitmem.util import dates
from support import workspace

PAY = """\
def charge(order):
    log(order)
    if order.amount <= 0:
        raise ValueError("amount")
    return gateway.send(order)
"""
CHECK = '    if order.amount <= 0:\n        raise ValueError("amount")\n'
RULE = "Never remove the check of order.amount in charge: the gateway refunds a negative amount"


@pytest.fixture
def rule(project, memories, keep):
    project.commit({"pay.py": PAY})
    return keep(memories, RULE, "pay.py::charge", kind="rule")


def waiting(memories):
    return [view.memory.id for view in cases.queue(workspace(memories))]


def answer(memories, id, verdict="true", **fields):
    ws = workspace(memories)
    stamps = {id: cases.case(ws, *cases.named(ws, [id])).stamp}
    settle(ws, [read_answer({"id": id, "verdict": verdict, **fields})], stamps)
    return memories.show(id)[0]


def hits(effects):
    return [(hit.memory.id, hit.path, hit.line) for hit in effects.rules]


@pytest.mark.parametrize(
    ("code", "expected"),
    [(PAY.replace("log(", "trace("), "fresh"), (PAY.replace(CHECK, ""), "touched"), (None, "touched")],
)
def test_its_verdict_is_one_step_milder(project, memories, rule, verdict, code, expected):
    project.commit({"pay.py": code})
    assert verdict(memories, rule) == expected
    assert waiting(memories) == ([rule] if expected == "touched" else [])
    assert memories.check() == []


def test_facts_are_settled_first(project, memories, keep):
    project.commit({"pay.py": PAY})
    fact = keep(memories, "charge raises ValueError if order.amount <= 0", "pay.py::charge")
    rule = keep(memories, RULE, "pay.py::charge", kind="rule")
    project.commit({"pay.py": PAY.replace(CHECK, "")})
    assert waiting(memories) == [fact, rule]


def test_settle_turns_a_lesson_into_a_rule_and_restore_undoes_all_of_that(project, memories, keep):
    lesson = keep(memories, "Keep the timeout of fetch at 30 or less", kind="pitfall")
    project.commit({"client.py": None})
    settled = answer(memories, lesson, kind="rule")
    assert (settled.kind, settled.freshness, waiting(memories)) == ("rule", "unlinked", [])
    (restored,) = memories.restore(lesson)
    assert (restored.kind, restored.freshness) == ("pitfall", "stale")


def test_a_correction_stands_when_the_memory_becomes_a_rule(project, memories, keep, client):
    id = keep(memories)
    project.commit({"client.py": client.replace("30", "60")})
    corrected = answer(memories, id, "false", text="Keep the timeout of fetch at 60", kind="rule")
    assert (corrected.text, corrected.freshness) == ("Keep the timeout of fetch at 60", "fresh")


def test_forgetting_it_with_its_code_spares_other_branches(project, memories, rule):
    project.git("switch", "-qc", "refunds")
    project.commit({"pay.py": PAY.replace(CHECK, "")})
    assert memories.forget(rule)[0].state == "forgotten"
    project.git("switch", "-q", "-")
    assert memories.show(rule)[0].state == "active"


def test_a_change_to_its_evidence_names_it_with_the_line(project, memories, rule):
    project.write({"pay.py": "import gateway\n\n" + PAY.replace("log(", "trace(").replace("<= 0", "== 0")})
    project.git("add", "-A")
    staged = effects_of_staging(workspace(memories))
    assert (hits(staged), staged.outdated) == ([(rule, "pay.py", 5)], [])
    project.commit()
    assert hits(effects_of_range(workspace(memories), "HEAD~..HEAD")) == [(rule, "pay.py", 5)]


def test_it_is_told_again_only_if_the_evidence_is_hit_again(project, memories, rule):
    altered = PAY.replace("<= 0", "< 1")
    project.commit({"pay.py": altered})
    project.commit({"pay.py": altered + "\n\ndef other():\n    pass\n"})
    assert hits(effects_of_range(workspace(memories), "HEAD~..HEAD")) == []
    project.commit({"pay.py": PAY.replace(CHECK, "")})
    assert hits(effects_of_range(workspace(memories), "HEAD~..HEAD")) == [(rule, "pay.py", 3)]


def test_a_deleted_file_has_no_line(project, memories, rule):
    project.git("rm", "-q", "pay.py")
    assert hits(effects_of_staging(workspace(memories))) == [(rule, "pay.py", None)]


def test_a_memory_of_uncommitted_code_is_outdated_by_the_next_edit(project, memories, keep, client):
    project.write({"client.py": client.replace("30", "45")})
    id = keep(memories, "fetch times out after 45 seconds")
    project.write({"client.py": client.replace("30", "60")})
    project.git("add", "-A")
    assert [memory.id for memory in effects_of_staging(workspace(memories)).outdated] == [id]


@pytest.mark.parametrize("files", [[], ["client.py::fetch"]])
def test_after_its_last_day_it_is_stale_until_someone_says_true(memories, monkeypatch, files):
    id = memories.remember("Pin urllib3 for fetch", kind="rule", files=files, until="2999-01-01").memory.id
    monkeypatch.setattr(dates, "today", lambda: "2999-01-01")
    assert memories.check() == []
    monkeypatch.setattr(dates, "today", lambda: "2999-01-02")
    assert [(m.id, m.reason) for m in memories.check()] == [(id, "it held until 2999-01-01")]
    assert waiting(memories) == [id]
    settled = answer(memories, id)
    assert (settled.until, settled.withheld, waiting(memories)) == (None, False, [])
    assert memories.restore(id)[0].until == "2999-01-01"


def test_an_expired_memory_can_be_forgotten_corrected_and_replaced(memories, keep):
    first, second, third = (keep(memories, f"fetch needs pin {n}", until="2001-01-01") for n in "abc")
    assert memories.forget(first)[0].state == "forgotten"
    assert memories.edit(second, "fetch needs pin d").freshness == "fresh"
    assert memories.remember("fetch needs pin e", replaces=third).memory.freshness == "fresh"
    assert [memory.text[-1] for memory in memories.list()] == ["e", "d"]


def test_confirming_with_a_folder_says_where_it_applies(project, memories):
    project.commit({"tests/test_a.py": "a = 1\n"})
    id = memories.remember("Use real repositories in tests", kind="rule").memory.id
    assert memories.confirm(id, files=["tests/"]).globs == ("tests/**",)
