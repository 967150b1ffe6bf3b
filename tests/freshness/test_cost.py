"""Cost follows the work. These count processes and parses; bench/growth.py measures the time."""

import os

import pytest

from gitmem.evidence import syntax_trees
from gitmem.evidence.anchoring import make_anchor
from gitmem.evidence.judging import judge
from gitmem.freshness import regions
from gitmem.freshness.blobs import read_blob
from gitmem.git.process import Git
from gitmem.util import limits
from gitmem.util.errors import LinkError
from support import workspace


@pytest.fixture
def started(monkeypatch):
    """Runs a function, and returns the git commands that it started."""
    commands, start = [], Git.start
    monkeypatch.setattr(Git, "start", lambda git, *args, **k: commands.append(args) or start(git, *args, **k))

    def started(function):
        commands.clear()
        function()
        return list(commands)

    return started


@pytest.mark.parametrize("corrected", [True, False])
def test_earlier_wordings_and_confirmations_start_no_process(project, memories, keep, started, corrected):
    project.commit({"a.py": "LIMIT = 10\n", "b.py": "from a import LIMIT\n"})
    id, counts = keep(memories, "LIMIT is 10", "a.py::LIMIT"), []
    for value in range(11, 17):
        project.commit({"a.py": f"LIMIT = {value}\n"})
        counts.append(len(started(memories.list)))
        memories.edit(id, f"LIMIT is {value}") if corrected else memories.confirm(id)
    assert counts[-1] <= counts[2]

    project.git("mv", "a.py", "c.py")
    project.commit({"c.py": "LIMIT = 16\n"})
    project.commit({"c.py": "LIMIT = 16\nOTHER = 1\n"})
    assert [(m.text, m.freshness) for m in memories.list()] == [
        (f"LIMIT is {16 if corrected else 10}", "fresh")
    ]


def test_an_early_wording_comes_back_where_its_code_has_moved(project, memories, keep, client):
    id = keep(memories)
    for seconds in ("40", "50", "60"):
        project.commit({"client.py": client.replace("30", seconds)})
        memories.edit(id, f"fetch times out after {seconds} seconds")
    project.git("mv", "client.py", "http.py")
    project.commit({"http.py": client})
    assert [(m.text, m.freshness) for m in memories.list()] == [("fetch times out after 30 seconds", "fresh")]


def test_status_starts_no_process_for_each_branch(project, keep, started, tmp_path):
    clone = project.clone(tmp_path / "clone")
    clone.mem("init", "--yes")
    clone.git("config", "core.hooksPath", os.devnull)
    memories, counts = clone.open(), []
    for numbers in (range(2), range(2, 8)):
        for number in numbers:
            clone.git("switch", "-qc", f"task-{number}", "main")
            clone.commit({f"task{number}.py": f"def run{number}():\n    return {number}\n"})
            keep(memories, f"run{number} returns {number}", f"task{number}.py::run{number}")
        clone.git("switch", "-q", "main")
        assert len(memories.status().sharing.waiting) == numbers.stop
        clone.commit({f"new{numbers.stop}.py": "NEW = 1\n"})
        counts.append(len(started(memories.status)))
    assert counts[1] <= counts[0]

    # The merge leaves the files as they were, and only the history tells that the code was here.
    clone.git("merge", "-q", "--no-edit", "task-0")
    clone.commit({"task0.py": None})
    assert [memory.text for memory in memories.check()] == ["run0 returns 0"]


def test_only_a_question_about_one_memory_reads_the_history(project, memories, keep, client, started):
    id = keep(memories, "close calls flush and end", "client.py::close")
    culprit = project.commit({"client.py": client.replace("flush", "drain")})
    assert not any("log" in command for command in started(memories.check))
    assert memories.check()[0].reason == "client.py::close changed"
    assert culprit[:8] in memories.show(id)[0].reason
    assert culprit[:8] in memories.recall("close calls flush").withheld[0].reason


def test_a_huge_file_is_neither_hashed_nor_read(project, memories, keep, verdict, started, monkeypatch):
    monkeypatch.setattr(limits, "LINKED_FILE_BYTES", 1000)
    monkeypatch.setattr(limits, "HASHED_FILE_BYTES", 100_000)
    project.write({"weights.bin": "w" * 200_000, "local.bin": "w" * 200_000, ".gitignore": "local.bin\n"})
    with pytest.raises(LinkError, match="git does not have it"):
        keep(memories, "The weights are halved", "weights.bin")
    project.commit()
    tracked = keep(memories, "The weights are halved", "weights.bin")
    ignored = keep(memories, "My copy is halved too", "local.bin", scope="private")
    blob, repo = project.git("rev-parse", "HEAD:weights.bin"), workspace(memories).repo
    assert len(read_blob(repo, "weights.bin", blob)) == 1001
    assert repo.read_object("HEAD:.gitignore") == b"local.bin\n"

    os.utime(project.root / "weights.bin", (1, 1))
    assert [verdict(memories, id) for id in (tracked, ignored)] == ["fresh", "fresh"]
    project.write({"weights.bin": "x" * 200_001, "local.bin": "x" * 200_001})
    assert not any({"hash-object", "update-index"} & set(command) for command in started(memories.list))
    assert [verdict(memories, id) for id in (tracked, ignored)] == ["stale", "stale"]


def test_a_change_away_from_the_evidence_is_outlined_alone(project, memories, keep, client, monkeypatch):
    keep(memories)
    outlined, outline = [], syntax_trees.outline_tree
    monkeypatch.setattr(
        syntax_trees, "outline_tree", lambda text, g: outlined.append(text) or outline(text, g)
    )
    project.write({"client.py": client.replace("flush", "drain")})
    assert [memory.freshness for memory in memories.list()] == ["fresh"]
    assert outlined and not any("fetch" in text for text in outlined)


PYTHON = "import os\n\n\ndef charge(cents):\n    audit(cents)\n    send(cents)\n\n\ndef other():\n    pass\n"
RUST = "use a::b;\n\nfn charge(cents: u32) {\n    audit(cents);\n    send(cents);\n}\n\nfn other() {}\n"


@pytest.mark.parametrize("cited", [{}, {"symbol": "charge"}, {"lines": (5, 5)}])
@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "import os\n", "import os\nimport re\n"),
        ("a.py", "import os\n", "import os  # for paths\n"),
        ("a.py", "pass\n", "lock()\n"),
        ("a.py", "pass\n", "pass\ncharge = None\n"),
        ("a.py", "    send(cents)\n", ""),
        ("a.py", "    send(cents)\n", "    send(cents)\n    undo()\n"),
        ("a.py", "\ndef charge", "@cached\ndef charge"),
        ("a.py", "import os\n", 'import os\n"""\n'),
        ("a.rs", "\n\nfn charge", "\n#[test]\n// Only there.\nfn charge"),
        ("a.rs", "use a::b;\n", "/*\n"),
        ("a.rs", "fn other() {}\n", "fn other() {\n}\n"),
    ],
)
def test_that_gives_the_findings_of_the_whole_file(cited, path, old, new):
    then = PYTHON if path == "a.py" else RUST
    now = then.replace(old, new).encode()
    anchor = make_anchor(path, then.encode(), "charge calls audit and takes no lock", **cited)
    found = regions._compare_all(path, now, [("key", anchor.to_json(), then.encode())])
    assert found["key"] == judge(anchor, path, now)
