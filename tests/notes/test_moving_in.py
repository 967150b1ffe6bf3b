"""The samples are what Mnemolith 0.2.2, ERINYS 0.6.0 and frugal-memory 0.2.0 stored for our own facts."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import
from support import Project, workspace

SAMPLES = Path(__file__).parent / "samples"


def database(tool, folder):
    path = folder / "memory #1.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        for table, rows in json.loads((SAMPLES / f"{tool}.json").read_text()).items():
            db.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
            db.executemany(f"INSERT INTO {table} VALUES (:{', :'.join(rows[0])})", rows)
    return path


def run(memories, path):
    return apply_import(workspace(memories), plan_import(workspace(memories), [path]))


def saying(saved, words):
    (memory,) = (memory for memory in saved if words in memory.text)
    return memory


def test_mnemolith(project, memories):
    project.commit({"config.py": "TIMEOUT = 30\n", "worker.py": "RETRIES = 3\n"})
    project.commit({"worker.py": "RETRIES = 5\n", "config.py": "# In seconds.\nTIMEOUT = 30\n"})
    saved = run(memories, SAMPLES / "mnemolith.json")
    assert saying(saved, "Postgres").successor == saying(saved, "MySQL").id
    assert saying(saved, "Postgres").created.startswith("2026-12-25T12:22:43")
    assert (saying(saved, "VPN").state, saying(saved, "VPN").reason) == (
        "forgotten",
        "The VPN was switched off",
    )
    assert (saying(saved, "TIMEOUT").freshness, saying(saved, "RETRIES").freshness) == ("fresh", "stale")
    assert {memory.scope for memory in saved} == {"private"}
    assert run(memories, SAMPLES / "mnemolith.json") == []


def test_a_mnemolith_memory_of_an_edit_that_was_never_committed_is_stale(project, memories):
    project.commit({"worker.py": "RETRIES = 5\n"})
    assert saying(run(memories, SAMPLES / "mnemolith.json"), "RETRIES").freshness == "stale"


def test_erinys(memories, tmp_path):
    saved = run(memories, database("erinys", tmp_path))
    postgres, mysql, sqlite = (saying(saved, name) for name in ("Postgres", "MySQL", "SQLite"))
    assert (postgres.successor, mysql.successor, sqlite.state) == (mysql.id, sqlite.id, "active")
    assert (postgres.kind, postgres.reason) == ("decision", "Migrated")
    payments = saying(saved, "gateway")
    assert (payments.kind, payments.tags[:2]) == ("pitfall", ("payments", "retries"))
    assert payments.text == "Never retry payments: the gateway charges twice."
    assert saying(saved, "ripgrep").scope == "user"
    assert "website" in saying(saved, "fonts").tags


def test_erinys_templates_are_left_out_and_a_distillation_retires_with_its_source(memories, tmp_path):
    path = database("erinys-distilled", tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "UPDATE observations SET metadata = replace(metadata, 'template_fallback', 'llm') WHERE id = 2"
        )

    plan = plan_import(workspace(memories), [path])

    assert {entry.item.key: entry.state for entry in plan.new} == {
        "1": "replaced",
        "2": "forgotten",
        "5": "active",
    }
    assert plan.skipped[0].reason.startswith("2 distillations")


def test_only_this_repositorys_project_is_taken(tmp_path):
    memories = Project.create(tmp_path / "Website").open()
    plan = plan_import(workspace(memories), [database("erinys", tmp_path)])
    assert [entry.item.key for entry in plan.new] == ["6", "7"]
    assert "5 memories of another project, bench" in plan.skipped[0].reason


def test_frugal_memory(memories, tmp_path):
    saved = run(memories, database("frugal", tmp_path))
    mysql = saying(saved, "MySQL")
    assert (mysql.kind, mysql.tags, mysql.created[:19]) == (
        "decision",
        ("bench", "database"),
        "2026-12-25T12:23:06",
    )
    assert saying(saved, "Postgres").successor == mysql.id
    assert (saying(saved, "VPN").state, saying(saved, "nightly").kind) == ("forgotten", "measurement")


@pytest.mark.parametrize("tool", ["erinys", "frugal"])
def test_a_database_is_left_untouched_and_imports_once(memories, tmp_path, tool):
    (folder := tmp_path / "data").mkdir()
    before = (path := database(tool, folder)).read_bytes()
    assert run(memories, path) != []
    assert run(memories, path) == []
    assert (list(folder.iterdir()), path.read_bytes()) == ([path], before)


def test_a_later_import_follows_a_tool_that_is_still_running(memories, tmp_path):
    mysql = saying(run(memories, path := database("frugal", tmp_path)), "MySQL")
    with closing(sqlite3.connect(path)) as db:
        row = (6, "Orders are stored in Postgres.", "2026-12-26 09:00:00", "entscheidung")
        db.execute("INSERT INTO eintrag (id, content, ts, art) VALUES (?, ?, ?, ?)", row)
        db.execute("INSERT INTO veraltet (id, durch) VALUES (2, 6)")
        db.commit()
        (postgres,) = run(memories, path)
    assert postgres.state == "active"
    assert memories.show(mysql.id)[0].successor == postgres.id
