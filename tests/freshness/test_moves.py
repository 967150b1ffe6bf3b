"""Code that moves: it is followed, and shown and found where it is now."""

import pytest

from gitmem.catching_up import sync
from gitmem.core.comparing import compare, effects_of_range, effects_of_staging
from gitmem.core.render.evidence import compared
from gitmem.core.render.memory import line
from gitmem.freshness.moves import Moves
from gitmem.util.documents import to_json
from support import workspace

LIMIT = "LIMIT = 30\n"
OTHER = "import os\n\n\ndef other(a):\n    b = a + 1\n    c = b * 2\n    return c\n"
IMPORTERS = {f"user{n}.py": "from z.c import LIMIT\n\nprint(LIMIT)\n" for n in range(14)}
MOVED = {"a.py": OTHER, "b.py": LIMIT}
RENAMED = {"a.py": None, "b.py": LIMIT + OTHER}


@pytest.fixture
def limit(project, memories, keep):
    project.commit({"a.py": LIMIT + OTHER})
    return keep(memories, "LIMIT is 30", "a.py::LIMIT")


def ids(memories, *files):
    return [memory.id for memory in memories.list(files=files)]


def test_a_constant_that_moved_twice_is_found_among_its_importers(project, memories, limit):
    project.commit(MOVED)
    project.commit({"b.py": "X = 1\n", "z/c.py": LIMIT, **IMPORTERS})
    assert memories.show(limit)[0].reason == "moved to z/c.py::LIMIT"


def test_a_constant_is_followed_commit_by_commit_after_a_squash(project, memories, keep, tmp_path):
    project.git("switch", "-qc", "feature")
    project.commit({"a.py": LIMIT + OTHER}, "On the branch")
    id = keep(memories, "LIMIT is 30", "a.py::LIMIT")
    project.git("switch", "-q", "main")
    for files in ({"a.py": LIMIT + OTHER}, MOVED, {"b.py": "X = 1\n", "c.py": LIMIT}):
        project.commit(files)
    clone = project.clone(tmp_path / "clone", "--single-branch")
    clone.git("fetch", "-q", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    assert clone.open().show(id)[0].reason == "moved to c.py::LIMIT"


@pytest.mark.parametrize(
    ("before", "culprit", "after", "what"),
    [
        ([MOVED], {"b.py": "X = 1\n"}, [], "b.py::LIMIT (moved from a.py) was removed"),
        ([RENAMED], {"b.py": None}, [], "b.py (moved from a.py) was removed"),
        ([{"a.py": "LIMIT = 60\n" + OTHER}], {"a.py": OTHER}, [], "a.py::LIMIT was removed"),
        ([{"a.py": OTHER}, {"a.py": LIMIT + OTHER}], {"a.py": OTHER}, [], "a.py::LIMIT was removed"),
        (
            [RENAMED],
            {"b.py": "LIMIT = 60\n" + OTHER},
            [{"b.py": None, "c.py": "LIMIT = 60\n" + OTHER}],
            "c.py::LIMIT (moved from a.py) changed",
        ),
    ],
)
def test_the_reason_names_the_commit_that_did_it(project, memories, limit, before, culprit, after, what):
    commits = [project.commit(files, "Step") for files in (*before, culprit, *after)]
    assert memories.show(limit)[0].reason == f'{what} in {commits[len(before)][:8]} "Step"'


def test_removed_code_is_looked_for_again_only_where_it_may_be(
    project, memories, verdict, limit, monkeypatch
):
    project.commit({"a.py": OTHER})
    assert verdict(memories, limit) == "stale"
    project.commit({"b.py": "X = 1\n"})
    with monkeypatch.context() as patch:
        patch.setattr(Moves, "follow", None)
        assert verdict(memories, limit) == "stale"
    project.commit({"b.py": "X = 1\n" + LIMIT})
    assert verdict(memories, limit) == "fresh"


def test_a_judge_in_a_hurry_withholds_without_the_commit_and_keeps_nothing(project, memories, limit):
    culprit = project.commit({"a.py": "LIMIT = 60\n" + OTHER})
    project.commit({"a.py": "LIMIT = 60\n"})
    workspace(memories).judge.hurry(-1)
    assert memories.show(limit)[0].reason == "a.py::LIMIT changed"
    assert culprit[:8] in project.open().show(limit)[0].reason


def test_a_change_outdates_code_that_moved_before_it(project, memories, limit):
    project.commit(MOVED)
    project.write({"b.py": "LIMIT = 60\n"})
    project.git("add", "-A")
    assert [memory.id for memory in effects_of_staging(workspace(memories)).outdated] == [limit]
    project.commit()
    assert [memory.id for memory in effects_of_range(workspace(memories), "HEAD~..HEAD").outdated] == [limit]


def test_a_renamed_file_is_shown_and_found_under_its_new_name(project, memories, keep, client):
    id = keep(memories, "fetch asks for plain text", "client.py:5")
    project.commit({"client.py": None, "net/http.py": "import os\n" + client})
    (memory,) = memories.show(id)
    assert "(net/http.py:6-6)" in line(memory)
    (link,) = to_json(memory)["links"]
    assert (link["path"], link["now"]) == (
        "client.py",
        {"path": "net/http.py", "symbol": None, "lines": [6, 6]},
    )
    assert "now" not in memory.links[0].stored()
    assert [ids(memories, place) for place in ("net/http.py", "net", "client.py", "config.py")] == [
        [id]
    ] * 3 + [[]]


def test_a_filter_follows_a_symbol_out_of_a_file_and_back(project, memories, keep, limit):
    stays = keep(memories, "other doubles its sum", "a.py::other")
    assert ids(memories, "b.py") == []
    project.write(MOVED)
    assert (ids(memories, "a.py"), ids(memories, "b.py")) == ([stays], [limit])
    project.write({"a.py": LIMIT + OTHER, "b.py": "from a import LIMIT\n"})
    assert (ids(memories, "a.py"), ids(memories, "b.py")) == ([stays, limit], [])


def test_a_filter_finds_a_renamed_binary_and_a_renamed_symbol(project, memories, keep, client):
    project.commit({"logo.png": b"\x89PNG\0one"})
    logo, timeout = keep(memories, "The logo is blue", "logo.png"), keep(memories, "We wait for 30 seconds")
    project.commit(
        {
            "logo.png": None,
            "img/a.png": b"\x89PNG\0one",
            "client.py": None,
            "b.py": client.replace("fetch", "load"),
        }
    )
    assert (ids(memories, "img/a.png"), ids(memories, "b.py")) == ([logo], [timeout])
    assert str(memories.show(timeout)[0].links[0]) == "b.py::load"


def test_confirming_after_a_rename_vouches_for_the_code_where_it_is(project, memories, keep, verdict, client):
    id = keep(memories)
    changed = client.replace("timeout=30", "timeout=THIRTY")
    project.commit({"client.py": None, "http.py": changed})
    shown = compared(compare(workspace(memories), id), "")
    assert "+++ now: http.py" in shown and "+def fetch(url, timeout=THIRTY):" in shown

    (link,) = memories.confirm(id).links
    assert (link.path, link.blob, link.now) == ("http.py", project.git("rev-parse", "HEAD:http.py"), ())
    project.write({"http.py": changed.replace("THIRTY", "SIXTY")})
    assert verdict(memories, id) == "stale"


@pytest.mark.parametrize(
    ("typed", "tracked"),
    [
        ("Client.PY::fetch", "client.py"),
        ("DOCS/cafe\u0301.py", "docs/caf\u00e9.py"),
        ("caf\u00e9.py", "cafe\u0301.py"),
    ],
)
def test_a_link_is_stored_in_gits_spelling(project, memories, keep, client, typed, tracked):
    project.commit({tracked: client})
    id = keep(memories, "fetch times out after 30 seconds", typed)
    assert memories.show(id)[0].links[0].path == tracked
    assert ids(memories, typed) == [id]


def test_a_review_file_keeps_its_link_and_an_export_shows_the_present_one(project, memories, limit, tmp_path):
    sync(workspace(memories), (), folder=True)
    project.commit()
    project.commit(RENAMED)
    assert memories.show(limit)[0].approved
    sync(workspace(memories), (), all=True)
    assert project.git("status", "--porcelain") == ""
    assert "Link: a.py::LIMIT" in next((project.root / ".gitmem").glob(f"{limit}*")).read_text()

    project.mem("export", "--format", "markdown", "--output", tmp_path / "vault")
    notes = "".join(note.read_text() for note in (tmp_path / "vault").rglob("*.md"))
    assert "b.py::LIMIT" in notes and "`a.py`" not in notes
