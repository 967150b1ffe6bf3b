"""The rules of docs/review.md, with the list."""

import subprocess

import pytest

from gitmem.review.replies import synced

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_a_line_that_lands_is_approved_and_writes_nothing(author):
    author.branch()
    id = author.remember("Deploys need the VPN")
    author.sync()
    author.commit()
    before = author.events()
    assert not author.show(id).approved
    author.merge()
    assert author.show(id).approved
    assert author.events() == before


def test_an_edited_line_is_a_revision_anchored_at_that_commit(author, approved):
    timeout, _ = approved
    author.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    author.retype("is 30 seconds (note;", "is 60 seconds (pitfall;")
    author.land()
    assert author.state()[timeout] == ("TIMEOUT is 60 seconds", "pitfall", "active", True, "fresh")
    assert not author.show(timeout).conflicts


def test_a_deleted_line_retires_and_its_return_restores(author, approved):
    _, vpn = approved
    author.delete_line(vpn)
    commit = author.land()
    assert (author.show(vpn).state, author.show(vpn).reason) == (
        "forgotten",
        f"its line was deleted in review ({commit[:8]})",
    )
    author.git("revert", "--no-edit", commit)
    author.land()
    assert author.state()[vpn][2:4] == ("active", True)


def test_a_line_moved_to_the_overflow_file_is_not_deleted(author, approved):
    author.retype("budget=12000", "budget=60")
    author.sync(all=True)
    author.land()
    assert len(author.listed()) == len(author.listed("AGENTS.more.md")) == 1
    assert all(author.show(id).approved for id in approved)


@pytest.mark.parametrize("dropped_by", ["sync", "sync, a commit later", "hand"])
def test_a_line_dropped_as_stale_is_not_retired(author, approved, dropped_by):
    timeout, _ = approved
    author.write({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    if "later" in dropped_by:
        author.land()
    author.delete_line(timeout) if dropped_by == "hand" else author.sync()
    author.land()
    assert timeout not in author.listed()
    assert author.state()[timeout][2:] == ("active", False, "stale")


def test_a_drop_on_a_branch_that_was_given_up_excuses_no_deletion(author, approved):
    timeout, _ = approved
    author.branch()
    author.write({"config.py": "TIMEOUT = 60\n"})
    author.sync()
    author.commit()
    author.git("switch", "-q", "main")
    author.delete_line(timeout)
    author.land()
    assert author.show(timeout).state == "forgotten"


@pytest.mark.parametrize("how", ["squash", "merge", "rebase"])
def test_a_proposal_that_lands_without_a_line_retires_it(author, approved, how):
    author.branch()
    ids = []
    for text in ("Builds use Bazel", "Skip the tests", "Logs go to stderr"):
        ids.append(author.remember(text))
        author.sync()
        author.commit()
    author.delete_line(ids[1])
    author.merge(how=how)
    assert [author.state()[id][2:4] for id in ids] == [
        ("active", True),
        ("forgotten", False),
        ("active", True),
    ]
    assert len(author.memories.explain(ids[2]).history) == 1


def test_a_proposal_of_which_no_line_lands_stays_unapproved(author, approved):
    author.branch()
    id = author.remember("Builds use Bazel")
    author.sync()
    author.commit({"BUILD": ""})
    author.delete_line(id)
    author.merge()
    assert author.state()[id][2:4] == ("active", False)


def test_an_edit_and_a_retirement_that_review_took_back_are_undone(author, approved):
    timeout, vpn = approved
    lines = author.line(timeout), author.line(vpn)
    author.branch()
    author.remember("Builds use Bazel")
    author.memories.edit(timeout, "TIMEOUT is half a minute")
    author.memories.forget(vpn)
    author.sync()
    author.retype(author.line(timeout), "".join(lines))
    author.merge()
    assert author.state()[timeout] == ("TIMEOUT is 30 seconds", "note", "active", True, "fresh")
    assert author.state()[vpn][2:4] == ("active", True)


def test_a_revert_undoes_an_edit_and_so_does_its_revert(author, approved):
    _, vpn = approved
    author.memories.edit(vpn, "Deploys need no VPN")
    author.sync()
    commit = author.land()
    for text in ("Deploys need the VPN", "Deploys need no VPN"):
        author.git("revert", "--no-edit", commit)
        commit = author.git("rev-parse", "HEAD")
        author.land()
        memory = author.show(vpn)
        assert (memory.text, memory.approved, memory.conflicts, memory.proposed) == (text, True, (), ())


def test_a_line_without_an_id_is_adopted_unless_it_holds_a_secret(author, approved):
    author.add_line("* RETRIES is 3 (pitfall; `config.py::RETRIES`)")
    author.add_line(f"- The token is {SECRET}")
    author.add_line("- The cache is in Redis (note; `missing.py`)")
    author.land()
    assert sorted(found for id, found in author.state().items() if id not in approved) == [
        ("RETRIES is 3", "pitfall", "active", True, "fresh"),
        ("The cache is in Redis", "note", "active", True, "elsewhere"),
    ]
    assert "line 10 of AGENTS.md was not taken in" in author.problems()
    assert SECRET not in author.problems()


def test_an_adopted_line_keeps_its_id_and_folds_into_the_original(team, author, approved):
    fork = team.clone("Fork")
    assert fork.state() == author.state()
    fork.take_ref(author)
    assert fork.state() == author.state()
    assert fork.show(approved[0]).author.startswith("Author")
    assert not fork.show(approved[0]).conflicts


@pytest.mark.parametrize("damage", ["removed", "no end", "conflict", "emptied", "binary"])
def test_a_damaged_section_retires_nothing_and_is_reported(author, approved, damage):
    ids = [*approved, author.remember("Builds use Bazel")]
    author.sync()
    author.land()
    whole = author.read()
    author.write({"AGENTS.md": {
        "removed": None,
        "no end": whole.replace("<!-- gitmem:end -->", ""),
        "conflict": whole.replace(author.line(ids[0]), "<<<<<<< HEAD\n=======\n>>>>>>> x\n"),
        "emptied": "".join(row for row in whole.splitlines(keepends=True) if not row.startswith("- [")),
        "binary": whole.encode() + b"\xff\0",
    }[damage]})  # fmt: skip
    author.land()
    assert {author.show(id).state for id in ids} == {"active"}
    assert "On main" in author.problems()
    author.write({"AGENTS.md": whole})
    author.land()
    assert all(author.show(id).approved for id in ids)
    assert not author.problems()


def test_a_purged_memory_is_not_adopted_from_its_line(author, approved):
    _, vpn = approved
    author.mem("purge", vpn, "--yes")
    assert vpn not in author.state()
    assert f"purged memory {vpn[:8]}" in author.problems()
    assert [(entry.id, entry.text) for entry in author.sync().removed] == [(vpn, "")]
    author.land()
    assert not author.problems()


def test_a_new_clone_replays_history_without_undoing_later_decisions(team, author, approved):
    timeout, vpn = approved
    author.retype("is 30 seconds", "is thirty seconds")
    author.delete_line(vpn)
    author.land()
    author.memories.restore(vpn)
    author.memories.edit(timeout, "TIMEOUT is half a minute")
    author.sync()
    author.land()
    late = team.clone("Late")
    late.take_ref(author)
    assert late.state() == author.state()
    assert late.events() == author.events()


def test_a_record_of_sync_that_arrives_after_its_commit_still_counts(team, author, approved):
    early = team.clone("Early")
    early.take_ref(author)
    author.branch()
    author.remember("Builds use Bazel")
    rejected = author.remember("Skip the tests")
    author.sync()
    author.delete_line(rejected)
    author.merge()
    early.git("pull", "-q")
    assert rejected not in early.state()
    early.take_ref(author)
    assert early.show(rejected).state == "forgotten"


def test_a_shallow_boundary_adds_nothing_and_anchors_nothing(team, author, approved):
    author.delete_line(approved[1])
    author.land()
    shallow = team.clone("Shallow", "--depth=1")
    assert shallow.state() == {approved[0]: ("TIMEOUT is 30 seconds", "note", "active", True, "unchecked")}
    assert not shallow.git("for-each-ref", "refs/gitmem")
    shallow.git("fetch", "-q", "--unshallow")
    assert shallow.state() == {approved[0]: author.state()[approved[0]]}


def test_an_unmoved_default_branch_costs_no_process(author, approved, monkeypatch):
    author.show(approved[1])
    author.show(approved[1])
    monkeypatch.setattr(subprocess, "Popen", None)
    assert author.show(approved[1]).approved


def test_status_names_outdated_lines_until_they_are_synced(author, approved):
    author.remember("Builds use Bazel")
    assert author.memories.status().section == []
    author.write({"config.py": "TIMEOUT = 60\n"})
    assert [p.message for p in author.memories.status().section] == ["AGENTS.md has 1 outdated line."]
    author.sync()
    assert author.memories.status().section == []


def test_a_clone_without_the_ref_does_not_revive_a_dropped_line(team, author, approved):
    timeout, vpn = approved
    author.write({"config.py": "TIMEOUT = 60\n"})
    author.sync()
    author.land()
    fork = team.clone("Fork")
    assert list(fork.state()) == [vpn]
    fork.take_ref(author)
    assert fork.state() == author.state()
    assert fork.show(timeout).freshness == "stale"


ODD = "Call __init__ for *.py and a_b, not _c or (d)[e], 2 * 3 * 4 at http://example.com/x only after the backup"


@pytest.mark.parametrize(
    "changes",
    [
        {"__init__": "**init**", "*.py": "\\*.py", "a_b": "a\\_b", "2 * 3 * 4": "2 \\* 3 \\* 4"},  # Prettier
        {
            "http://example.com/x": "<http://example.com/x>",
            " _c": "_c",
            "(d)[e]": "[d](e)",
            "- [": "* [",
        },
        {" only after": "\nonly after", "- [": "-\u00a0["},
    ],
)
def test_a_formatter_or_a_wrap_changes_nothing(author, changes):
    id = author.remember(ODD)
    author.sync()
    author.land()
    before = author.events()
    for old, new in changes.items():
        author.retype(old, new)
    author.land()
    assert (author.state()[id], author.events()) == ((ODD, "note", "active", True, "unlinked"), before)
    author.retype("the backup", "a backup")
    author.land()
    assert author.show(id).text == ODD.replace("the backup", "a backup")


def test_sync_names_the_stale_lines_that_a_new_branch_inherits(author, approved):
    author.write({"config.py": "TIMEOUT = 60\n"})
    author.land()
    author.branch()
    told = synced(author.sync())
    assert "1 stale line" in told and "up to date" not in told


def test_sync_says_when_codex_would_cut_the_file_or_git_ignores_it(author):
    author.write({"AGENTS.md": "word " * 6550 + "\n"})
    assert "Codex reads only the first 32" in synced(author.sync())
    author.write({"AGENTS.md": None, ".gitignore": "AGENTS.md\n"})
    told = synced(author.sync())
    assert "git ignores AGENTS.md" in told and "Commit this" not in told


def test_a_blobless_clone_fetches_the_past_lists_at_once(team, author, approved, monkeypatch, tmp_path):
    for number in range(8):
        author.add_line(f"- Fact number {number}")
        author.land()
    team.remote.git("config", "uploadpack.allowFilter", "true")
    clone = team.clone("Blobless", "--filter=blob:none")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert len(clone.state()) == 10
    assert (tmp_path / "trace").read_text().count("built-in: git fetch") == 1
