"""Many links at once: each file is parsed once, and other cores give the same answers."""

import subprocess
import sys

import pytest

from gitmem.core.saving import Draft, save
from gitmem.evidence import syntax_trees
from gitmem.freshness import workers
from gitmem.util.errors import LinkError
from support import workspace

FILES = 70  # More than the outlines that are kept in memory.


def code(number, limit):
    return f"def low{number}():\n    return {limit}\n\n\ndef high{number}():\n    return 9\n"


def drafts():
    """The two facts on one file lie far apart."""
    facts = [(f"low{n} returns 1", n) for n in range(FILES)] + [
        (f"high{n} returns 9", n) for n in range(FILES)
    ]
    return [Draft(text, files=[f"m{n}.py"], place=f"Line {at}") for at, (text, n) in enumerate(facts, 1)]


def save_edit_and_check(project, memories):
    project.commit({f"m{n}.py": code(n, 1) for n in range(FILES)})
    save(workspace(memories), drafts())
    project.write({f"m{n}.py": code(n, 2 if n == 3 else 1) + "X = 1\n" for n in range(FILES)})
    assert [memory.text for memory in memories.check()] == ["low3 returns 1"]


def test_each_version_of_a_file_is_parsed_once(project, memories, monkeypatch):
    parsed, parse = [], syntax_trees.SgRoot
    monkeypatch.setattr(
        syntax_trees, "SgRoot", lambda source, name: parsed.append(source) or parse(source, name)
    )
    save_edit_and_check(project, memories)
    whole = [source for source in parsed if source.startswith("def low")]
    assert len(whole) == len(set(whole)) == 2 * FILES


@pytest.mark.parametrize("working", [True, False])
def test_workers_give_the_same_answers_or_are_done_without(project, memories, monkeypatch, working):
    monkeypatch.setattr(workers, "_BYTES_PER_WORKER", 1)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    if working:
        monkeypatch.setattr(syntax_trees, "SgRoot", None)
        project.commit({"pickle.py": "raise SystemExit\n"})
        monkeypatch.chdir(project.root)
    else:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        monkeypatch.setattr(
            workers, "_start", lambda: subprocess.Popen([sys.executable, "-c", "pass"], **pipes)
        )
    save_edit_and_check(project, memories)


def test_a_bad_link_in_a_batch_is_named_by_its_line(project, memories):
    batch = [
        Draft("fetch waits", files=["client.py"]),
        Draft("It is gone", files=["client.py::gone"], place="Line 2"),
    ]
    with pytest.raises(LinkError, match="Line 2"):
        save(workspace(memories), batch)
