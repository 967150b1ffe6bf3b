"""Backups, `eval` and `stats`."""

import json

import pytest

from gitmem.collections import archive, journal
from gitmem.memories import current
from gitmem.sharing import backups, union
from gitmem.store.ref import REF
from gitmem.upkeep import evaluation
from gitmem.upkeep.stats import stats
from gitmem.util.errors import InputError
from support import Project, workspace


def evaluate(memories, file=None):
    ws = workspace(memories)
    return evaluation.evaluate(ws, evaluation.read(ws, str(file)) if file else evaluation.logged(ws))


def test_a_backup_restores_into_an_empty_repository(project, memories, save, tmp_path):
    (team,), _, _ = save("Alpha"), save("Beta", scope="private"), save("Gamma", scope="user")
    memories.edit(team, "Alpha, reworded")
    memories.remember("Alpha's successor", replaces=team)
    entry = archive.add(
        workspace(memories), "A finding", source="arXiv:2004.12832", evidence="full"
    ).memory.id
    summary = journal.summarise(workspace(memories), findings=["A finding"]).id
    ids = [entry, summary, *(memory.id for memory in memories.list(all=True))]
    before = [memories.explain(id) for id in ids]
    backups.create(workspace(memories), project.root / "backup")
    assert project.git("status", "--porcelain") == ""

    empty = Project.create(tmp_path / "empty")
    empty.git("config", "--global", "gitmem.userStore", str(tmp_path / "user.git"))
    restored = empty.open()
    assert restored.list(all=True) == []
    assert len(backups.restore(workspace(restored), project.root / "backup")) == 3
    assert [restored.explain(id) for id in ids] == before
    assert empty.git("log", REF) == project.git("log", REF)


def test_a_restore_keeps_newer_work_and_purges(memories, save, tmp_path):
    edited, purged = save("Alpha", "Beta")
    backups.create(workspace(memories), tmp_path / "backup")
    memories.edit(edited, "Alpha, reworded")
    with current(memories) as ws:
        union.purge(ws.scopes.writable("team"), [purged])
    assert [bundle.events for bundle in backups.restore(workspace(memories), tmp_path / "backup")] == [0]
    assert [memory.text for memory in memories.list(all=True)] == ["Alpha, reworded"]


def test_a_bad_backup_changes_nothing(memories, save, tmp_path):
    save("Alpha")
    save("Beta", scope="private")
    _, private = backups.create(workspace(memories), folder := tmp_path / "backup")
    with pytest.raises(InputError, match="new or empty"):
        backups.create(workspace(memories), folder)
    private.path.write_bytes(private.path.read_bytes()[:-30])
    empty = Project.create(tmp_path / "empty").open()
    for place, message in ((folder, "private.bundle cannot be read"), (tmp_path, "no backup")):
        with pytest.raises(InputError, match=message):
            backups.restore(workspace(empty), place)
    assert empty.list() == []


def test_eval_scores_a_file_and_leaves_no_trace(memories, save, tmp_path):
    vpn, tabs, gone = save("Deploys need the VPN", "Makefiles are indented with tabs", "Lunch is at noon")
    memories.forget(gone)
    cases = [
        ("do deploys need a VPN", [vpn[:8]]),
        ("is the VPN needed", [tabs]),
        ("zebra", []),
        ("lunch", gone),
    ]
    lines = (json.dumps({"Query": query, "answers": answers}) for query, answers in cases)
    (file := tmp_path / "questions.jsonl").write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    found = evaluate(memories, file)
    assert found[:7] == (2, 0.5, 0.5, 0.5, 1, 1.0, 1)
    assert found.misses == [("is the VPN needed", [tabs], [vpn])]
    found = stats(workspace(memories))
    assert (found.active, found.retired, found.events, found.queries, found.used) == (2, 1, 4, 0, 0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("query,answers", "JSON"),
        ('{"query": "x"}', "answers"),
        ('{"query": "x", "answers": ["ff"]}', "No memory"),
    ],
)
def test_a_bad_question_is_named_by_its_line(memories, tmp_path, line, message):
    (file := tmp_path / "questions.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(InputError, match=f"Line 2: .*{message}"):
        evaluate(memories, file)


def test_logged_queries_are_scored_without_what_recall_learned_from_them(memories, save):
    save("Deploys need the VPN", "Deploys need two approvals")
    with pytest.raises(InputError, match="No logged query"):
        evaluate(memories)
    _, second = memories.recall("what do deploys need").memories
    memories.show(second.id)
    assert evaluate(memories)[:4] == (1, 0, 1, 0.5)
