"""Few memories arrive, each whole; `explain` says why one would not; and a running server does the search."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gitmem import Draft
from gitmem.delivery import warm_search
from gitmem.upkeep.stats import stats
from hooks.test_agent_events import payload, told, use
from hooks.test_triggers import ERROR, FREEZE, LESSON, REQUEST, ask, imports, run
from support import workspace

WARNING = (
    'pytest warns "PytestAssertRewriteWarning: Module already imported so cannot be rewritten" when a test file '
    "imports the plugin first. Do not assert on it; import the plugin in conftest.py."
)
FAILED_ASSERT = """=== FAILURES ===
___ test_split ___
    def test_split():
>       assert split([1, 2]) == [3]
E       assert [1] == [3]
tests/test_shop.py:4: AssertionError
FAILED tests/test_shop.py::test_split - assert [1] == [3]
1 failed, 1 warning in 0.02s"""
FACTS = {
    "pay": "pay charges the card in cents",
    "ship": "ship needs a postcode",
    "mail": "mail sends an invoice letter",
    "scan": "scan reads a barcode twice",
}
SHOP = "".join(f"def {name}():\n    return '{name}'\n\n\n" for name in FACTS)
needs_sockets = pytest.mark.skipif(not hasattr(socket, "AF_UNIX"), reason="needs Unix sockets")


@pytest.fixture
def shop(project, memories):
    project.commit({"shop.py": SHOP})
    drafts = [Draft(fact, files=[f"shop.py::{name}"]) for name, fact in FACTS.items()]
    return dict(zip(FACTS, memories.remember_batch(drafts), strict=True))


@pytest.fixture
def freeze(memories):
    return memories.remember(FREEZE, when="deploying or releasing to production").memory


def names_in(note):
    return [name for name, fact in FACTS.items() if fact in note]


def read(project, session, **arguments):
    return told(project, "PostToolUse", session_id=session, tool_input={"file_path": "shop.py", **arguments})


def test_a_failed_assert_does_not_bring_the_only_memory(project, memories):
    memories.remember(WARNING)
    command = "python -m pytest tests/test_shop.py"
    assert run(project, command, FAILED_ASSERT) == ""
    warned = "PytestAssertRewriteWarning: Module already imported so cannot be rewritten: anyio"
    assert WARNING in run(project, command, warned)


def test_history_arrives_if_it_has_a_when_line(project, memories):
    bare = memories.remember(LESSON, kind="history").memory
    memories.remember(FREEZE, kind="history", when="deploying or releasing to production")
    assert FREEZE in ask(project, REQUEST) and run(project, "make", ERROR) == ""
    assert "`when` line" in memories.explain(bare.id, error=ERROR).delivery.reason


def test_a_request_brings_one_memory_and_prefers_a_rule_to_a_fact(project, memories):
    fact, rule = "Invoices are rounded to whole cents.", "Always round invoices to whole cents."
    saved = memories.remember_batch([Draft(fact), Draft(rule, kind="rule")])
    request = "Are invoices rounded to cents?"
    said = ask(project, request)
    assert rule in said and fact not in said
    assert "better" in memories.explain(saved[0].id, prompt=request).delivery.reason


def test_many_facts_on_the_subject_do_not_drown_a_lesson_with_a_when_line(project, memories, freeze):
    memories.remember_batch(Draft(f"Hotfix {number} went to production last year.") for number in range(16))
    assert FREEZE in ask(project, REQUEST)


def test_words_keep_their_combining_marks_and_need_no_spaces(project, memories):
    thai, hindi = "ต้องล้างแคชก่อนดีพลอยทุกครั้ง", "डिप्लॉय से पहले कैश साफ़ करना ज़रूरी है"
    memories.remember_batch([Draft(thai), Draft(hindi)])
    assert [memory.text for memory in memories.recall("แคช").memories] == [thai]
    for prompt in ("लॉगिन पेज का रंग बदल दो", "क्या यह बटन पहले से नीला है", "เปลี่ยนสีปุ่มก่อนส่งงาน"):
        assert ask(project, prompt) == ""
    assert hindi in ask(project, "डिप्लॉय से पहले कैश का क्या करना है")


def test_a_whole_file_names_its_symbols_once_and_brings_the_one_that_fits_the_request(project, shop):
    named = "gitmem also has memories on pay, ship, mail, scan: `git mem context shop.py`"
    assert [read(project, "plain"), read(project, "plain")] == [named, ""]
    assert ask(project, "Support dollars and euros", session_id="asked") == ""
    assert names_in(read(project, "asked")) == ["pay"]


def test_reading_or_editing_a_symbol_brings_its_memory_wherever_its_lines_are_now(project, shop):
    moved = "import os\n" * 8 + SHOP
    project.commit({"shop.py": moved})
    assert names_in(read(project, "lines", offset=13, limit=2)) == ["ship"]
    project.write({"shop.py": moved.replace("return 'mail'", "return 'mail'  # by post")})
    assert names_in(use(project, "Edit", path="shop.py")) == ["mail"]


def test_explain_says_whether_a_memory_would_arrive_and_records_no_use(project, memories, shop, freeze):
    def why(memory, **case):
        return memories.explain(memory.id, **case).delivery

    assert why(freeze, prompt=REQUEST).arrives and why(shop["ship"], file="shop.py:5-6").arrives
    assert why(shop["pay"], prompt="Support dollars and euros", file="shop.py").arrives
    project.write({"shop.py": SHOP.replace("def scan", "def look").replace("return 'scan'", "raise OSError")})
    refusals = {
        "small talk": why(freeze, prompt="thanks, go on"),
        "too little": why(freeze, prompt="Replace the favicon with the new logo"),
        "no link": why(freeze, file="shop.py"),
        "not among": why(freeze, error=ERROR),
        "not on those lines": why(shop["pay"], file="shop.py:5-6"),
        "stale": why(shop["scan"], file="shop.py"),
    }
    assert all(not arrives and words in reason for words, (arrives, reason) in refusals.items()), refusals
    assert stats(workspace(memories)).used == 0
    printed = json.loads(project.mem("explain", freeze.short_id, "--file", "shop.py", "--json").stdout)
    assert printed["delivery"] == refusals["no link"]._asdict()


@needs_sockets
def test_a_running_server_searches_for_the_hook_and_a_killed_one_is_cleared_away(project, freeze):
    def request(session):
        said, loaded = imports(payload(project, "UserPromptSubmit", prompt=REQUEST, session_id=session))
        assert FREEZE in said
        return "onnxruntime" in loaded

    told(project, "SessionStart")
    command = [sys.executable, "-m", "gitmem_cli", "mcp"]
    with subprocess.Popen(command, cwd=project.root, stdin=subprocess.PIPE) as server:
        pointer = project.root / ".git/gitmem/servers" / str(server.pid)
        deadline = time.monotonic() + 60
        while not pointer.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        address = Path(os.readlink(pointer))
        assert (address.parent.stat().st_mode & 0o777, address.stat().st_mode & 0o777) == (0o700, 0o600)
        # The first requests may find it busy with loading the model.
        assert not all(request(f"beside {number}") for number in range(10))
        server.kill()
    assert request("after") and not pointer.is_symlink() and not address.parent.exists()


@needs_sockets
@pytest.mark.parametrize("fault", ["busy", "another version", "open to others"])
def test_the_hook_searches_by_itself_if_the_server_will_not_do(project, freeze, monkeypatch, fault):
    listener, heard = warm_search.Listener(), []
    reply = listener._reply

    def faulty_reply(request):
        heard.append(request)
        time.sleep(0.3 if fault == "busy" else 0)
        return reply(request.replace(warm_search._VERSION.encode(), b"0.0 0"))

    monkeypatch.setattr(listener, "_reply", faulty_reply)
    monkeypatch.setattr(warm_search, "_PATIENCE_SECONDS", 0.1 if fault == "busy" else 5)
    listener.announce(project.root / ".git")
    if fault == "open to others":
        listener._address.parent.chmod(0o755)
    assert FREEZE in ask(project, REQUEST)
    assert bool(heard) == (fault != "open to others")
