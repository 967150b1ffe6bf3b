"""What people are told: the save's reply, `diff`, and `check` on a change."""

from functools import partial

import pytest

from gitmem.core.comparing import compare, effects_of_range, effects_of_staging
from gitmem.core.render.evidence import anchored, compared
from gitmem.freshness.mentions import files_named
from gitmem.memories import current
from gitmem.util.errors import InputError
from support import workspace


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("fetch times out after 30 seconds", "It rests on fetch in client.py"),
        ("Lunch is at noon", "Link client.py::Symbol or client.py:START-END instead."),
    ],
)
def test_a_save_says_what_it_anchored_to(memories, keep, text, said):
    (row,) = anchored(memories.show(keep(memories, text, "client.py"))[0].links)
    assert row.endswith(said)


def test_a_text_suggests_the_files_that_it_names(project, memories):
    project.commit({"a/util.py": "", "b/util.py": "", "b/Dockerfile": ""})
    with current(memories) as ws:
        named = partial(files_named, ws.repo)
        assert named("See client.py, util.py, os.path and the Dockerfile.", ws.cwd) == [
            "client.py",
            "b/Dockerfile",
        ]
        assert named("a/util.py reads config.py", project.root / "a") == ["util.py", "../config.py"]


def test_diff_shows_the_evidence_then_and_now(project, memories, keep, client):
    id = keep(memories)
    project.write({"client.py": "import os\n" + client.replace("30", "60").replace("end()", "stop()")})
    (evidence,) = compare(workspace(memories), id).evidence
    assert (evidence.then.lines, evidence.now.lines) == ((4, 7), (5, 8))
    assert evidence.diff.split("\n")[:3] == [
        "@@ -4,4 +5,4 @@",
        "-def fetch(url, timeout=30):",
        "+def fetch(url, timeout=60):",
    ]


def test_diff_finds_cited_lines_whose_values_all_changed(project, memories, keep):
    settings = (
        "CONFIG = {\n" + "".join(f'    "{key}": True,\n' for key in ("ENV", "DEBUG", "SORT", "ASCII")) + "}\n"
    )
    project.commit({"app.py": settings})
    id = keep(memories, "SORT and ASCII are both True", "app.py:4-5")
    project.write({"app.py": settings.replace("True", "None").replace("None", "True", 2)})
    assert compare(workspace(memories), id).evidence[0].now.lines == (4, 5)


def test_diff_keeps_a_version_that_git_never_had(project, memories, keep, client, tmp_path):
    project.write({"client.py": client.replace("30", "45")})
    id = keep(memories, "fetch times out after 45 seconds")
    project.commit({"client.py": client.replace("30", "60")})
    assert "timeout=45" in compare(workspace(memories), id).evidence[0].diff

    clone = project.clone(tmp_path / "clone")
    clone.git("fetch", "-q", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    shown = compared(compare(workspace(clone.open()), id), "")
    assert "lacks the version" in shown
    assert "timeout=60" in shown


def test_a_notice_has_the_few_lines_that_matter(project, memories, keep, client):
    id = keep(memories)
    noise = "".join(f"    step{number}()\n" for number in range(9))
    project.write(
        {
            "client.py": client.replace(
                "def fetch(url, timeout=30):\n", f"def fetch(url, timeout=60):\n{noise}"
            )
        }
    )
    with current(memories) as ws:
        rows = ws.judge.changed_lines(memories.show(id)[0].links)
    assert rows[:2] == ["- def fetch(url, timeout=30):", "+ def fetch(url, timeout=60):"]
    assert len(rows) <= 4


def test_staged_reports_only_what_the_index_outdates(project, memories, keep, client):
    id = keep(memories)
    keep(memories, "TIMEOUT is 30", "config.py"), keep(memories, "close flushes", "client.py::close")
    project.commit({"config.py": "TIMEOUT = 1\n"})
    project.write({"client.py": client.replace("30", "60")})
    assert effects_of_staging(workspace(memories)).outdated == []

    project.git("add", "client.py")
    project.write({"client.py": client.replace("flush", "drop")})
    assert [(m.id, m.reason) for m in effects_of_staging(workspace(memories)).outdated] == [
        (id, "client.py::fetch changed in a staged edit")
    ]


def test_a_range_reports_what_its_commits_outdate(project, memories, keep, client):
    id, other = keep(memories), keep(memories, "TIMEOUT is 30", "config.py")
    project.git("switch", "-qc", "feature")
    project.commit({"client.py": client.replace("30", "60")})
    project.git("switch", "-q", "main")
    project.commit({"config.py": "TIMEOUT = 1\n"})
    for revisions, expected in {
        "main...feature": [id],
        "HEAD~..": [other],
        "feature": [other],
        "HEAD": [],
    }.items():
        assert [memory.id for memory in effects_of_range(workspace(memories), revisions).outdated] == expected
    for revisions in ("nowhere..HEAD", "--all"):
        with pytest.raises(InputError, match="no commit"):
            effects_of_range(workspace(memories), revisions)


def test_the_commands_are_wired(project, client):
    assert "-f client.py" in project.mem("remember", "client.py is old").stdout
    saved = project.mem("remember", "fetch times out after 30 seconds", "-f", "client.py").stdout
    assert "It rests on fetch" in saved
    project.write({"client.py": client.replace("30", "60")})
    project.git("add", "-A")
    (stale,) = project.json("check", "--staged", code=1)["memories"]
    assert "+def fetch(url, timeout=60):" in project.mem("diff", stale["id"]).stdout
    assert project.json("diff", stale["id"])["evidence"][0]["now"]["path"] == "client.py"


def test_recall_shows_the_diff_after_a_rename(project, memories, keep, client):
    id = keep(memories)
    project.commit({"client.py": None, "http.py": client.replace("timeout=30", "timeout=60")})
    assert memories.recall("fetch times out").changes == {
        id: ["- def fetch(url, timeout=30):", "+ def fetch(url, timeout=60):"]
    }
