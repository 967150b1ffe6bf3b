"""A team that the first release set up, with a list or with a folder."""

import json

import pytest

from promises.frozen_team import LAYOUTS, thaw

APPROVED = {"approved", "pinned", "approved_too", "approved_last", "approved_by_squash", "edit_left_out"}


@pytest.fixture(params=LAYOUTS)
def team(request, tmp_path):
    return thaw(request.param, tmp_path)


def named(team, keep):
    names = {id: name for name, id in team.expected["ids"].items()}
    return {names[memory.id] for memory in team.author.open().list() if keep(memory)}


def served(team):
    return named(team, lambda memory: not memory.withheld)


def test_approvals_stay_and_what_was_left_out_is_not_served(team):
    author, ids = team.author, team.expected["ids"]
    for _ in ("before sync", "after it is merged"):
        assert named(team, lambda memory: memory.approved) >= APPROVED
        assert served(team) == {*APPROVED, "unsynced_on_main"}
        assert "Fridays" not in author.open().show(ids["edit_left_out"])[0].text
        author.mem("sync")
        author.commit()
        author.git("push", "-q", "origin", "main")
    assert named(team, lambda memory: memory.approved) == served(team)
    assert author.json("status")["section"] == [] and not (author.root / "AGENTS.more.md").exists()
    assert "gitmem:begin" not in (author.root / "AGENTS.md").read_text()
    assert ids["pinned"] in (author.root / "AGENTS.md").read_text()
    assert "merge.gitmem" not in author.git("config", "--list")
    assert not (author.root / ".git/info/attributes").exists()


def test_pending_work_stays_with_its_branch(team):
    author = team.author
    author.mem("sync")
    author.commit()
    author.git("push", "-q", "origin", "main")
    for branch, name in (("logging", "unsynced_on_branch"), ("cache", "committed_on_branch")):
        author.git("switch", "-q", branch)
        assert name in served(team)
        author.mem("sync")
        author.commit()
        author.git("merge", "-q", "--no-edit", "main")
        assert served(team) == {*APPROVED, "unsynced_on_main", name}
        assert team.expected["ids"][name] in author.git("ls-files", ".gitmem")


def test_status_and_the_briefing_name_the_step_for_a_list(tmp_path):
    author = thaw("list", tmp_path).author
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "a", "cwd": str(author.root)})
    for told in (author.mem("status").stdout, author.mem("hook", input=event).stdout):
        assert "Run `git mem sync` to turn it into files" in told


def test_lines_as_people_and_formatters_left_them_become_files(tmp_path):
    team = thaw("list", tmp_path)
    author, file = team.author, team.author.root / "AGENTS.md"
    typed = "\n* Typed by hand,\n  and wrapped (pitfall)\n\n<!-- gitmem:end"
    text = file.read_text().replace("- [", "* \\[").replace("\n<!-- gitmem:end", typed)
    author.write({"AGENTS.md": "\ufeff" + text.replace("\n", "\r\n")})
    author.mem("sync")
    author.commit()
    author.git("push", "-q", "origin", "main")
    approved = {memory.text: memory.kind for memory in author.open().list() if memory.approved}
    assert approved["Typed by hand, and wrapped"] == "pitfall" and len(approved) == len(APPROVED) + 2


def test_an_open_branch_with_the_list_undoes_nothing_that_the_default_branch_did_since(tmp_path):
    team = thaw("list", tmp_path)
    author, ids = team.author, team.expected["ids"]
    author.open().forget(ids["approved"])
    author.open().edit(ids["approved_too"], "Corrected after the branch began.")
    author.mem("sync")
    author.commit()
    author.git("push", "-q", "origin", "main")
    author.git("switch", "-q", "cache")
    author.mem("sync")
    assert ids["pinned"] in (author.root / "AGENTS.md").read_text()
    author.commit()
    author.git("merge", "-q", "--no-edit", "main")
    (added,) = author.git("diff", "--name-only", "main", "--", ".gitmem", "AGENTS.md").split()
    assert ids["committed_on_branch"] in added and "approved" not in served(team)


def test_a_memory_that_an_open_branch_took_off_the_list_stays_forgotten(tmp_path):
    team = thaw("list", tmp_path)
    author, id = team.author, team.expected["ids"]["approved"]
    author.git("switch", "-q", "-c", "forgetting")
    author.open().forget(id)
    author.git("switch", "-q", "-c", "listed")  # It has no mark, as if the first release had synced it.
    rows = (author.root / "AGENTS.md").read_text().splitlines(keepends=True)
    author.commit({"AGENTS.md": "".join(row for row in rows if id not in row)})
    for branch in ("main", "listed"):
        author.git("switch", "-q", branch)
        author.mem("sync")
        author.commit()
        author.git("push", "-q", "origin", branch)
    author.git("merge", "-q", "--no-edit", "main")
    author.commit()
    assert "approved" not in served(team) and id not in author.git("ls-files", ".gitmem")
